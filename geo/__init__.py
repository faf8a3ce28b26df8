"""Where does a blogger live? The public API, imported on first use so that the command starts at once."""

from importlib import import_module
from typing import Any

_HOMES = {
    "GeoError": "extractors.core.errors",
    "audience": "geo.api.audiences",
    "decide": "geo.api.labels",
    "evaluate": "geo.api.models",
    "explain": "geo.api.explanations",
    "label_twitter": "geo.api.labels",
    "load_model": "geo.model.store",
    "predict": "geo.api.models",
    "read_accounts": "geo.api.files",
    "report": "geo.api.reports",
    "review_queue": "geo.api.labels",
    "train": "geo.api.models",
}
_SUBPACKAGES = ("popularity", "spark")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"geo.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'geo' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
