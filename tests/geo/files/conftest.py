from pathlib import Path

import pytest

from geo.files import ReadOptions, load_accounts


def _without_nulls(value):
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value.strftime("%Y-%m-%d %H:%M") if hasattr(value, "strftime") else value


@pytest.fixture
def fixtures():
    return Path(__file__).with_name("fixtures")


@pytest.fixture
def said():
    return []


@pytest.fixture
def save(tmp_path):
    def save(content, name="accounts.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(said):
    """The accounts as dicts without their empty fields, and with times as text."""

    def read(sources, **options):
        return _without_nulls(load_accounts(sources, ReadOptions(**options), said.append).to_dicts())

    return read
