"""A model on disk: a folder of CatBoost's own format, JSON and arrays, listed with checksums in `model.json`."""

import json
import tempfile
import zlib
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np

from extractors.core.countries import CODES
from extractors.core.errors import GeoError
from extractors.language import Language
from extractors.signals import make_extractors
from geo.model.model import Model, Source
from geo.model.stack import Stack
from geo.model.voting import Voting

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("shipped")
_MANIFEST, _FINGERPRINTS = "model.json", "trained_on.npz"


def load_model(folder: str | Path | None = None) -> Model:
    """The model in a folder written by `geo train`; the shipped one by default."""
    return _shipped() if folder is None else _open(Path(folder))


@cache
def _shipped() -> Model:
    return _open(SHIPPED)


def _open(folder: Path) -> Model:
    if not (folder / _MANIFEST).is_file():
        raise GeoError(f"{folder}: not a model, since it has no {_MANIFEST}; give a folder written by `geo train`")
    try:
        return _read(folder)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise GeoError(f"{folder}: the model is damaged ({error}); restore it or train it again") from error


def _read(folder: Path) -> Model:
    manifest = json.loads((folder / _MANIFEST).read_bytes())
    if manifest["format_version"] != FORMAT_VERSION:
        versions = f"has format version {manifest['format_version']} and this release reads {FORMAT_VERSION}"
        raise GeoError(f"{folder}: the model {versions}; upgrade blogger-geo")
    for name, checksum in manifest["files"].items():
        if zlib.crc32((folder / name).read_bytes()) != checksum:
            raise ValueError(f"{name} does not match its checksum")
    mix = np.array([manifest["mix"][code] for code in CODES], dtype=float)
    extractors = make_extractors(manifest["signals"], manifest["language_detector"])
    voting, stack = Voting(mix), {"stack": Stack(mix), "voting": None}[manifest["method"]]
    for part in (*extractors, voting, stack):
        if part is not None:
            part.load(folder)
    with np.load(folder / _FINGERPRINTS) as arrays:
        trained_on = np.cumsum(arrays["gaps"])
    sources = [Source(**source) for source in manifest["sources"]]
    return Model(extractors, mix, voting, stack, sources, trained_on, manifest["test"])


def check_destination(folder: Path) -> None:
    """Saving replaces the folder, so it may hold nothing but an earlier model."""
    try:
        names = {path.name for path in folder.iterdir()} if folder.exists() else set()
        ours = {_MANIFEST, *json.loads((folder / _MANIFEST).read_bytes())["files"]} if _MANIFEST in names else set()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise GeoError(f"{folder}: cannot put a model here ({error}); choose a new folder") from error
    if names - ours:
        raise GeoError(
            f"{folder}: holds {min(names - ours)}, which is no part of a model; choose a new or empty folder"
        )


def save_model(model: Model, folder: Path) -> None:
    check_destination(folder)
    folder = folder.resolve()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
            fresh = Path(scratch) / "fresh"
            fresh.mkdir()
            _write(model, fresh)
            if folder.exists():
                folder.rename(Path(scratch) / "earlier")
            fresh.rename(folder)
    except OSError as error:
        raise GeoError(f"{folder}: cannot write the model ({error.strerror})") from error


def _write(model: Model, folder: Path) -> None:
    for part in (*model.extractors, model.voting, model.stack):
        if part is not None:
            part.save(folder)
    np.savez_compressed(folder / _FINGERPRINTS, gaps=np.diff(model.trained_on, prepend=0))
    manifest = {
        "format_version": FORMAT_VERSION,
        "method": model.method,
        "signals": [extractor.name for extractor in model.extractors],
        "language_detector": next((each.detector for each in model.extractors if isinstance(each, Language)), "pycld2"),
        "files": {path.name: zlib.crc32(path.read_bytes()) for path in sorted(folder.iterdir())},
        "mix": dict(zip(CODES, model.mix.tolist(), strict=True)),
        "sources": [asdict(source) for source in model.sources],
        "test": model.test,
    }
    (folder / _MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
