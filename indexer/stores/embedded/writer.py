"""Writing to an embedded index. Segment files count only once the catalogue commits them."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from duoyi.indexer.stores.contract import Batch, Head, Key
from duoyi.indexer.stores.embedded import merge
from duoyi.indexer.stores.embedded.arrays import ArrayFile, Column, write_arrays
from duoyi.indexer.stores.embedded.catalogue import removed_from
from duoyi.indexer.stores.embedded.segment import Segment, build, narrow
from duoyi.indexer.stores.embedded.verify import vouch_for
from duoyi.senses.analysis import Analysis
from duoyi.senses.durable import sync
from duoyi.senses.model import Model
from duoyi.senses.ragged import lengths_of

_ROWS_AT_ONCE = 4000
_WASTE = 0.2
"""The share of a segment's sentences that may be dead before it is rewritten."""


class EmbeddedWriter:
    def __init__(self, folder: Path, database: sqlite3.Connection, model: Model) -> None:
        self._folder, self._database, self._model = folder, database, model
        self._unsynced: set[str] = set()
        self._inherited = dict(database.execute("SELECT name, checksum FROM segments"))
        self._sweep()
        database.execute("BEGIN IMMEDIATE")
        self._numbers = dict(database.execute("SELECT name, number FROM sources"))
        self._cleared: set[str] = set()
        self._document = database.execute("SELECT max(last) FROM segments").fetchone()[0] or 0
        self._unfinished = False

    def sources(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT name, stamp FROM sources WHERE stamp NOT NULL"))

    def stamp(self, stamps: Mapping[str, str | None]) -> None:
        for name, stamp in stamps.items():
            (self._numbers[name],) = self._database.execute(
                "INSERT INTO sources (name, stamp) VALUES (?1, ?2)"
                " ON CONFLICT (name) DO UPDATE SET stamp = ?2 RETURNING number",
                (name, stamp),
            ).fetchone()
        self._cleared.difference_update(stamps)

    def _touch(self, sources: Iterable[str]) -> None:
        fresh = [name for name in dict.fromkeys(sources) if name not in self._cleared]
        self.stamp(dict.fromkeys(fresh, ""))
        self._cleared.update(fresh)

    def _each(self, statement: str, rows: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        # One statement for many rows: executemany would wait for the GIL after each.
        for at in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[at : at + _ROWS_AT_ONCE]
            values = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
            yield from self._database.execute(statement.format(values), list(chain(*some)))

    def digests(self, keys: Sequence[Key]) -> list[int | None]:
        numbered = [(self._numbers.get(source), name) for source, name in keys]
        rows = self._each(
            "SELECT source, id, digest FROM (VALUES {}) CROSS JOIN documents"
            " ON source = column1 AND id = column2",
            numbered,
        )
        found = {(source, name): digest for source, name, digest in rows}
        return [found.get(key) for key in numbered]

    def ids(self, source: str) -> Iterator[str]:
        query = "SELECT id FROM documents WHERE source = ?"
        return (name for (name,) in self._database.execute(query, (self._numbers.get(source),)))

    def prepare(self, batch: Batch, analysis: Analysis) -> tuple[list[Head], Segment]:
        return batch.heads, build(self._model, batch, analysis)

    def write(self, prepared: tuple[list[Head], Segment]) -> None:
        heads, segment = prepared
        self._touch(head.source for head in heads)
        first = self._document + (heads[0].first == 0)
        self._document, self._unfinished = first + len(heads) - 1, not heads[-1].ends
        sources = [self._numbers[head.source] for head in heads]
        numbers = range(first, self._document + 1)
        segment = replace(segment, documents=narrow(np.array(numbers)), sources=narrow(sources))
        self._put(segment)
        rows = [
            (head.id, source, number, head.digest)
            for head, source, number in zip(heads, sources, numbers, strict=True)
            if head.ends
        ]
        list(self._each("INSERT OR REPLACE INTO documents VALUES {}", rows))

    def abandon(self) -> None:
        if self._unfinished:
            bury = "INSERT INTO removed SELECT name, ?1 FROM segments WHERE last = ?1"
            self._database.execute(bury, (self._document,))
            self._unfinished = False

    def remove(self, keys: Sequence[Key]) -> None:
        self._touch(source for source, _ in keys)
        self._database.executemany(
            "DELETE FROM documents WHERE source = ? AND id = ?",
            [(self._numbers[source], name) for source, name in keys],
        )

    def commit(self, finishing: bool = False) -> None:
        self._commit()
        if finishing:
            self._compact()
        while self._merge(finishing):
            self._commit()

    def _commit(self) -> None:
        for (name,) in self._database.execute("SELECT name FROM segments").fetchall():
            if name in self._unsynced:
                sync(self._folder / name)
        if self._unsynced:
            sync(self._folder)
        self._unsynced.clear()
        self._database.execute("COMMIT")
        self._sweep()
        self._database.execute("BEGIN IMMEDIATE")

    def close(self) -> None:
        """Undo what is not committed, and give its space back."""
        with suppress(sqlite3.Error):
            self._database.rollback()
            self._sweep()

    def _sweep(self) -> None:
        listed = {name for (name,) in self._database.execute("SELECT name FROM segments")}
        for path in self._folder.glob("*.segment"):
            # Windows keeps a file that a reader has mapped; a later sweep gets it.
            with suppress(PermissionError):
                if path.name not in listed:
                    path.unlink()

    def _list(self, columns: Iterable[Column], *facts: int) -> str:
        name = f"{os.urandom(8).hex()}.segment"
        checksum = write_arrays(self._folder / name, columns)
        self._unsynced.add(name)
        insert = "INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)"
        self._database.execute(insert, (name, *facts, checksum))
        return name

    def _put(self, segment: Segment) -> None:
        columns = [(name, [array]) for name, array in vars(segment).items()]
        first, last = segment.documents[[0, -1]].tolist()
        self._list(columns, segment.firsts.item(0), first, last, len(segment))

    def _vouch_for(self, *names: str) -> None:
        for name in self._inherited.keys() & names:
            vouch_for(self._folder / name, self._inherited[name])

    def _merge(self, finishing: bool) -> bool:
        listed = self._database.execute(
            "SELECT name, ordinal, first, last, sentences FROM segments ORDER BY first, ordinal"
        ).fetchall()
        chosen = merge.plan([row[4] for row in listed], finishing)
        if chosen is None:
            return False
        names, ordinals, firsts, lasts, sizes = zip(*listed[chosen], strict=True)
        self._vouch_for(*names)
        columns = merge.merged([ArrayFile(self._folder / name) for name in names])
        joined = self._list(columns, ordinals[0], firsts[0], lasts[-1], sum(sizes))
        for name in names:
            move = "UPDATE OR REPLACE removed SET segment = ? WHERE segment = ?"
            self._database.execute(move, (joined, name))
            self._database.execute("DELETE FROM segments WHERE name = ?", (name,))
        return True

    def _compact(self) -> None:
        for (name,) in self._database.execute("SELECT DISTINCT segment FROM removed").fetchall():
            segment = Segment(**ArrayFile(self._folder / name).map())
            dead = np.isin(segment.documents, removed_from(self._database, name))
            if lengths_of(segment.sentence_bounds)[dead].sum() > _WASTE * len(segment):
                self._vouch_for(name)
                for rebuilt in merge.survivors(self._model, segment, ~dead):
                    self._put(rebuilt)
                self._database.execute("DELETE FROM segments WHERE name = ?", (name,))
                self._database.execute("DELETE FROM removed WHERE segment = ?", (name,))
                self._commit()
