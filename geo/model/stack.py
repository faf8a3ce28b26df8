"""The stack: CatBoost picks one of four slots or Other, starting from the ranker's scores."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from extractors.batch import Batch
from extractors.core.arrays import Floats, Ints
from extractors.core.countries import NOWHERE
from extractors.evidence import EvidenceTable
from geo.model.decider import Decision, Observed
from geo.model.ranker import Ranker
from geo.model.ranker_training import fit_ranker
from geo.model.slots import COUNTRY, GROUP_TITLES, SLOTS, Slots, describe_features

if TYPE_CHECKING:
    import catboost

MOST_TREES = 400
_BOOSTING = {
    "loss_function": "MultiClass",
    "classes_count": SLOTS + 1,
    "early_stopping_rounds": 30,
    "learning_rate": 0.1,
    "depth": 5,
    "l2_leaf_reg": 30,
    "border_count": 32,
    "rsm": 0.4,
    "one_hot_max_size": 255,
    "allow_writing_files": False,
    "logging_level": "Silent",
}
_TREES, _RANKER = "stack.cbm", "ranker.npz"


@dataclass(frozen=True)
class Attribution:
    """SHAP values summed over slots into groups: `base + values.sum(axis=2) == raw`, whose softmax is the answer."""

    groups: list[str]  # the signals, then the keys of GROUP_TITLES
    slots: Ints  # accounts by slots
    raw: Floats  # accounts by classes (the slots, then Other)
    base: Floats  # accounts by classes
    values: Floats  # accounts by classes by groups


class Stack:
    ranker: Ranker

    def __init__(
        self, mix: Floats, seed: int = 0, on_tree: Callable[[int], None] = lambda trees: None, trees: int = MOST_TREES
    ) -> None:
        self.mix, self._seed, self._on_tree, self._most_trees = mix, seed, on_tree, trees
        self.trees_file = b""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @cached_property
    def _trees(self) -> catboost.CatBoost:
        import catboost

        return catboost.CatBoost().load_model(blob=self.trees_file)

    def fit(self, observed: Sequence[Observed]) -> None:
        import catboost

        self.ranker = fit_ranker(observed, self._seed)
        parts = []
        for each in observed:
            examples = each.examples
            slots = self.slots(examples.batch, each.evidence)
            # Each source's own mix is in the baseline, so the trees need not learn to tell sources apart.
            row = (slots.numbers(), slots.categories(), slots.target(examples.truth), slots.baseline(examples.mix))
            parts.append((*row, examples.weight, each.validation))
        numbers, categories, target, baseline, weight, validation = map(np.concatenate, zip(*parts, strict=True))
        # CatBoost refuses a target with one class, which is what a file of easy accounts gives.
        spare = np.flatnonzero(~validation)[: SLOTS + 1]
        target[spare], weight[spare] = np.arange(len(spare)), 1e-9

        def pool(rows: np.ndarray) -> catboost.Pool:
            features = catboost.FeaturesData(np.asfortranarray(numbers[rows]), categories[rows])
            return catboost.Pool(features, target[rows], weight=weight[rows], baseline=baseline[rows])

        def after_iteration(info: Any) -> bool:
            self._on_tree(info.iteration)
            return True

        trees = catboost.CatBoost({**_BOOSTING, "iterations": self._most_trees, "random_seed": self._seed})
        trees.fit(
            pool(~validation), eval_set=pool(validation), callbacks=[SimpleNamespace(after_iteration=after_iteration)]
        )
        # The metadata holds the time and machine of training, which would make two seeded runs differ.
        for key in set(trees.get_metadata()) - {"params", "class_params"}:
            del trees.get_metadata()[key]
        with tempfile.TemporaryDirectory() as folder:
            trees.save_model(f"{folder}/{_TREES}")
            self.trees_file = (Path(folder) / _TREES).read_bytes()

    def slots(self, batch: Batch, evidence: EvidenceTable) -> Slots:
        return Slots(batch, evidence, self.ranker, self.mix)

    def _raw(self, slots: Slots, features: catboost.Pool) -> Floats:
        corrections = self._trees.predict(features, prediction_type="RawFormulaVal", thread_count=1)
        return slots.baseline(self.mix) + corrections.reshape(-1, SLOTS + 1)

    def decide(self, batch: Batch, evidence: EvidenceTable) -> Decision:
        slots = self.slots(batch, evidence)
        raw = self._raw(slots, _features(slots))
        odds = np.exp(raw - raw.max(axis=1, keepdims=True))
        odds[:, :SLOTS] *= slots.country != NOWHERE
        return Decision(
            slots.spread_over_countries(odds / odds.sum(axis=1, keepdims=True)), slots.support, slots.country
        )

    def attribute(self, batch: Batch, evidence: EvidenceTable) -> Attribution:
        """The ranker supplies its own Shapley values, and CatBoost those of the trees."""
        slots = self.slots(batch, evidence)
        features, groups = _features(slots), [*evidence, *GROUP_TITLES]
        shap = self._trees.get_feature_importance(features, type="ShapValues")
        member = np.array([[each.group == group for group in groups] for each in describe_features(list(evidence))])
        values = shap[:, :, :-1] @ member
        ranked = np.zeros_like(values)
        for at, (signal, rows) in enumerate(evidence.items()):
            row, slot = np.nonzero(slots.country[rows.account] == rows.country[:, None])
            ranked[rows.account[row], slot, at] = slots.support[signal][row]
        # What is left of the baseline is the country's share; for Other, that of all the countries it holds.
        ranked[:, :, groups.index(COUNTRY)] = slots.baseline(self.mix) - ranked.sum(axis=2)
        return Attribution(groups, slots.country, self._raw(slots, features), shap[:, :, -1], values + ranked)

    def save(self, folder: Path) -> None:
        (folder / _TREES).write_bytes(self.trees_file)
        self.ranker.save(folder / _RANKER)

    def load(self, folder: Path) -> None:
        self.trees_file = (folder / _TREES).read_bytes()
        self.ranker = Ranker.load(folder / _RANKER)


def _features(slots: Slots) -> catboost.Pool:
    import catboost

    return catboost.Pool(catboost.FeaturesData(slots.numbers(), slots.categories()), thread_count=1)
