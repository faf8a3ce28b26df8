"""The three lift classifiers, all of them XGBoost trees, and their SHAP values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import xgboost

from extractors.core.arrays import Bools, Floats
from geo.popularity.post_lift.history import History
from geo.popularity.post_lift.paper import PaperFeatures
from geo.popularity.post_lift.relative import RelativeFeatures
from geo.popularity.store import stored

_CLASSIFIER = {"objective": "binary:logistic", "max_depth": 5, "learning_rate": 0.1, "n_estimators": 750}
SETTINGS: dict[str, dict[str, Any]] = {
    # Chosen on the tenth of each account's posts that comes before the test posts.
    "relative": _CLASSIFIER
    | {"learning_rate": 0.04, "n_estimators": 300, "min_child_weight": 10, "subsample": 0.8, "colsample_bytree": 0.5},
    "xgb-ip": _CLASSIFIER,
    # XGBoost's forest mode. Squared error on classes splits as Gini does, and a leaf holds its share of popular posts.
    # A tree sees as many distinct posts as a bootstrap would, and a split about the square root of the features.
    "rf-ip": {"objective": "reg:squarederror", "max_depth": 5, "learning_rate": 1, "n_estimators": 1, "reg_lambda": 0}
    | {"num_parallel_tree": 750, "subsample": 0.632, "colsample_bynode": 0.16},
}
METHODS = tuple(SETTINGS)
#: The default also learns from posts with a shorter past than K, which can double its examples.
SHORTEST_PAST = 10


@stored
@dataclass(frozen=True)
class LiftModel:
    method: str
    k: int
    delta: float
    features: RelativeFeatures | PaperFeatures
    trees: xgboost.Booster
    #: The probability above which a post is called popular.
    cutoff: float

    def probability(self, columns: dict[str, Floats], wanted: Bools) -> Floats:
        return self.trees.predict(xgboost.DMatrix(_matrix(columns, wanted))).clip(0, 1).astype(float)

    def effects(self, columns: dict[str, Floats], wanted: Bools) -> pl.DataFrame:
        """SHAP values summed by theme. With `base` they add up to the log-odds, or for the forest the probability."""
        values = self.trees.predict(xgboost.DMatrix(_matrix(columns, wanted)), pred_contribs=True)
        themes = np.array([name.partition(":")[0] for name in (*columns, "base")])
        return pl.DataFrame({str(theme): values[:, themes == theme].sum(axis=1) for theme in dict.fromkeys(themes)})


def _matrix(columns: dict[str, Floats], rows: Bools) -> Floats:
    return np.column_stack([column[rows].astype(np.float32) for column in columns.values()])


def train(method: str, history: History, allowed: Bools, spark: Any = None) -> tuple[LiftModel, dict[str, Floats]]:
    """A model learnt from the allowed posts, and the features of all posts."""
    is_default = method == "relative"
    training = (
        allowed & history.posts.known & (history.depth >= min(history.k, SHORTEST_PAST if is_default else np.inf))
    )
    features, columns = (RelativeFeatures if is_default else PaperFeatures).fit(history, training)
    matrix, popular = _matrix(columns, training), history.popular[training]
    if spark is None:
        # The regressor takes any objective, and unlike the classifier does not mind a single class.
        trees = xgboost.XGBRegressor(**SETTINGS[method]).fit(matrix, popular).get_booster()
    else:
        from geo.popularity.post_lift.cluster import train_on_spark

        trees = train_on_spark(spark, SETTINGS[method], matrix, popular)
    # Cutting at the share of popular posts is what maximises balanced accuracy. The paper cuts at a half.
    cutoff = float(popular.mean()) if is_default else 0.5
    return LiftModel(method, history.k, history.delta, features, trees, cutoff), columns
