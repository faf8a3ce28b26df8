"""A saved model: a folder with one JSON file and one file of arrays. Loading it runs no code of the file's."""

import io
import json
from dataclasses import fields
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from xgboost import Booster

from extractors.core.errors import GeoError
from geo.files import replacing

FORMAT = 1
_MANIFEST, _ARRAYS = "popularity.json", "popularity.npz"
_CLASSES: dict[str, type] = {}


def stored[T](kind: type[T]) -> type[T]:
    """Marks a dataclass as part of a model. Its fields are JSON values, arrays, boosters or other such classes."""
    _CLASSES[kind.__name__] = kind
    return kind


def save(model: Any, folder: str | Path) -> None:
    arrays: dict[str, Any] = {}
    content = _pack(model, arrays)
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, **arrays)
    manifest = {"format": FORMAT, "sha256": sha256(packed.getvalue()).hexdigest(), "model": content}
    with replacing(Path(folder, _MANIFEST)) as manifest_file, replacing(Path(folder, _ARRAYS)) as arrays_file:
        manifest_file.write_text(json.dumps(manifest), encoding="utf-8")
        arrays_file.write_bytes(packed.getvalue())


def load[T](model: T | str | Path, kind: type[T]) -> T:
    """The model in a folder. One that is already loaded is passed through."""
    if isinstance(model, kind):
        return model
    if not isinstance(model, str | Path):
        raise GeoError(f"the model is a {type(model).__name__}; give a {kind.__name__} or its folder")
    folder = Path(model).expanduser()
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise GeoError(f"{folder}: model format {manifest['format']!r}, where {FORMAT} is known; train it again")
        if (found := manifest["model"]["class"]) != kind.__name__:
            raise GeoError(f"{folder}: holds a {found!r}, not a {kind.__name__!r}; use the command that saved it")
        packed = (folder / _ARRAYS).read_bytes()
        if sha256(packed).hexdigest() != manifest["sha256"]:
            raise ValueError("the two files do not belong together")
        return _unpack(manifest["model"], np.load(io.BytesIO(packed), allow_pickle=False))
    except OSError as error:
        raise GeoError(f"{error.filename}: {error.strerror}; name a folder that --save wrote") from error
    except (ValueError, KeyError, TypeError) as error:
        raise GeoError(f"{folder}: the saved model is damaged; train it again") from error


def _pack(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray | Booster):
        is_trees, key = isinstance(value, Booster), str(len(arrays))
        arrays[key] = np.frombuffer(value.save_raw("ubj"), np.uint8) if isinstance(value, Booster) else value
        return {"trees" if is_trees else "array": key}
    if type(value).__name__ in _CLASSES:
        parts = {field.name: _pack(getattr(value, field.name), arrays) for field in fields(value)}
        return {"class": type(value).__name__, "fields": parts}
    return [_pack(item, arrays) for item in value] if isinstance(value, list | tuple) else value


def _unpack(value: Any, arrays: Any) -> Any:
    match value:
        case {"array": key}:
            return arrays[key]
        case {"trees": key}:
            return Booster(model_file=bytearray(arrays[key]))
        case {"class": name, "fields": parts}:
            return _CLASSES[name](**{field: _unpack(part, arrays) for field, part in dict(parts).items()})
        case list():
            return [_unpack(item, arrays) for item in value]
    return value
