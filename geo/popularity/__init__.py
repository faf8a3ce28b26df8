"""How will a post do? Three models, which need the extra `popularity`.

`lift`, `growth` and `interactions` take a DataFrame or file names and return a `Result`.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from extractors.core.errors import GeoError

_HOMES = {
    "Result": "geo.popularity.result",
    "growth": "geo.popularity.share_growth.run",
    "interactions": "geo.popularity.post_interactions.run",
    "lift": "geo.popularity.post_lift.run",
}
_EXTRA_MODULES = ("jax", "optax", "pymetis", "sklearn", "vaderSentiment", "xgboost")

__all__ = list(_HOMES)


def missing_modules() -> list[str]:
    """What the extra would install that is not there."""
    return [module for module in _EXTRA_MODULES if find_spec(module) is None]


def require_extra() -> None:
    if missing := missing_modules():
        raise GeoError(
            f"the popularity models need an extra ({', '.join(missing)} not found): "
            'run pip install ".[popularity]" in a clone of blogger-geo'
        )


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'geo.popularity' has no attribute {name!r}")
    require_extra()
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
