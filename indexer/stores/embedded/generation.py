"""A reader's hold on one generation of an index: its model, catalogue and latest snapshot."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from duoyi.indexer.stores.embedded.arrays import ArrayFile
from duoyi.indexer.stores.embedded.catalogue import Damaged, connect, explained, removed_from
from duoyi.indexer.stores.embedded.segment import Segment
from duoyi.indexer.stores.embedded.snapshot import Snapshot, Sources
from duoyi.senses.model import Model


class Generation:
    def __init__(self, folder: Path, model: Model | None) -> None:
        self.folder = folder
        self.database = connect(folder)
        self.model = Model.load(folder / "model", unless=model)
        self.lock = threading.RLock()
        self._version = -1
        self._segments: dict[str, Segment] = {}
        self._sources = Sources(lru_cache(1 << 16)(self._source_name), self._sources_under)

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.lock, explained(self.folder.parent):
            return self.database.execute(query, values).fetchall()

    def _source_name(self, number: int) -> str:
        return str(self.rows("SELECT name FROM sources WHERE number = ?", number)[0][0])

    def _sources_under(self, path: str) -> list[int]:
        below = path.rstrip(os.sep) + os.sep
        query = "SELECT number FROM sources WHERE name = ? OR name >= ? AND name < ?"
        return [n for (n,) in self.rows(query, path, below, below[:-1] + chr(ord(os.sep) + 1))]

    @contextmanager
    def frozen(self) -> Iterator[Snapshot]:
        """The last commit. No writer commits, and so none deletes a segment, until the exit."""
        with self.lock:
            self.database.execute("BEGIN")
            try:
                version = self.database.execute("PRAGMA data_version").fetchone()[0]
                if version != self._version:
                    self._snapshot, self._version = self._load(), version
                yield self._snapshot
            finally:
                self.database.rollback()

    def _load(self) -> Snapshot:
        names = [name for (name,) in self.rows("SELECT name FROM segments ORDER BY first, ordinal")]
        self._segments = {name: self._segments.get(name) or self._map(name) for name in names}
        removed = [removed_from(self.database, name) for name in names]
        return Snapshot(self.model, list(self._segments.values()), removed, self._sources)

    def _map(self, name: str) -> Segment:
        try:
            return Segment(**ArrayFile(self.folder / name).map())
        except (FileNotFoundError, ValueError, TypeError, OverflowError) as error:
            raise Damaged(self.folder.parent, f"{name} is missing or unreadable") from error
