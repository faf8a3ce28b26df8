"""The SQLite files that outlive a run, and the folder they live in."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from extractors.core.errors import GeoError

FORMAT_VERSION = 1
#: How long to wait for another run that is writing to the same file.
BUSY_SECONDS = 10


class StoreBusyError(GeoError):
    """Another run holds the file."""


def user_folder() -> Path:
    """This user's data folder, whatever store a run was given."""
    from platformdirs import user_data_path

    return user_data_path("blogger-geo", appauthor=False)


def store_folder(chosen: str | os.PathLike[str] | None = None) -> Path:
    """Where answers and decisions are kept: the folder chosen, else `GEO_STORE`, else the user's data folder."""
    folder = Path(chosen or os.environ.get("GEO_STORE") or user_folder()).expanduser()
    if folder.is_file():
        raise GeoError(f"{folder} is a file; the store must be a folder")
    return folder


class Shelves:
    """JSON values by shelf and key. Each write is on disk when it returns; the file appears with the first one."""

    def __init__(self, path: Path, busy_seconds: float = BUSY_SECONDS) -> None:
        self.path = path
        self._busy_seconds = busy_seconds
        self._database: sqlite3.Connection | None = None
        self._has_table = False
        if os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, false in a folder we may not enter
            self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._database:
            self._database.close()

    def get(self, shelf: str, key: str) -> Any:
        """The value, or None."""
        rows = self._select("SELECT value FROM entries WHERE shelf = ? AND key = ?", shelf, key)
        return json.loads(rows[0][0]) if rows else None

    def items(self, shelf: str) -> dict[str, Any]:
        rows = self._select("SELECT key, value FROM entries WHERE shelf = ?", shelf)
        return {key: json.loads(value) for key, value in rows}

    def latest(self, shelf_prefix: str, key: str) -> Any:
        """The newest value under the key on any shelf whose name starts with the prefix, or None."""
        query = "SELECT value FROM entries WHERE key = ? AND instr(shelf, ?) = 1 ORDER BY rowid DESC LIMIT 1"
        rows = self._select(query, key, shelf_prefix)
        return json.loads(rows[0][0]) if rows else None

    def put(self, shelf: str, values: Mapping[str, Any]) -> None:
        """Write all the values or none of them. None removes a key."""
        with self._transaction() as database:
            for key, value in values.items():
                database.execute("DELETE FROM entries WHERE shelf = ? AND key = ?", (shelf, key))
                if value is not None:
                    database.execute("INSERT INTO entries VALUES (?, ?, ?)", (key, shelf, json.dumps(value)))

    def create(self, exclusive: bool = False) -> None:
        """Make the file now. With `exclusive`, shut everyone else out of it until it is closed."""
        with self._transaction() as database:
            if exclusive:
                database.execute("PRAGMA locking_mode = EXCLUSIVE")

    def _open(self) -> sqlite3.Connection:
        with self._explaining():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(self.path, timeout=self._busy_seconds, isolation_level=None)
            query = "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
            version, tables = database.execute(query).fetchone()
        if version != FORMAT_VERSION and (version or tables):
            database.close()
            raise GeoError(
                f"{self.path} has format version {version} and this release reads version {FORMAT_VERSION}; "
                "use the release that wrote it, or another --store"
            )
        self._database, self._has_table = database, bool(tables)
        return database

    def _select(self, query: str, *parameters: str) -> list[Any]:
        if not (self._database and self._has_table):
            return []
        with self._explaining():
            return self._database.execute(query, parameters).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        database = self._database or self._open()
        with self._explaining(), database:
            database.execute("BEGIN EXCLUSIVE")
            if not self._has_table:
                database.execute("CREATE TABLE IF NOT EXISTS entries (key, shelf, value, UNIQUE (key, shelf))")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            yield database
        self._has_table = True

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise StoreBusyError(f"{self.path} is in use by another run; try again when it ends") from error
            raise GeoError(f"cannot use {self.path}: {error}; mend or move it, or choose another --store") from error
