"""Writing to an index whose requests may land in any order, or not at all.

Two orders are kept. A source's stamp is cleared before any of its documents changes, and set after
all have landed. So after a crash the next run looks at that source's documents again.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain
from typing import NamedTuple

import numpy as np

from duoyi.indexer.stores.contract import Batch, Key
from duoyi.indexer.stores.elastic import queries, scan
from duoyi.indexer.stores.elastic.bulk import Bulk
from duoyi.indexer.stores.elastic.connection import Connection, Json
from duoyi.indexer.stores.elastic.documents import (
    Prepared,
    deletions,
    key_of,
    prepare,
    source_record,
)
from duoyi.senses.analysis import Analysis
from duoyi.senses.model import Model
from duoyi.senses.ragged import Ints, locate

_KEYS_AT_ONCE = 2048


class Extent(NamedTuple):
    digest: int
    """-1 unless the document is whole."""
    end: int
    """One past its last stored ordinal."""


def _extent(bucket: Json) -> Extent:
    digests, end = bucket["digests"]["buckets"], int(bucket["last"]["value"]) + 1
    whole = len(digests) == 1 and bucket["doc_count"] == bucket["total"]["value"] == end
    return Extent(digests[0]["key"] if whole else -1, end)


def _numbers(keys: Iterable[str]) -> Ints:
    return np.array([hash(key) for key in keys], np.int64)


class ElasticWriter:
    def __init__(self, connection: Connection, alias: str, bulk: Bulk, model: Model) -> None:
        self._connection, self._alias, self._bulk, self._model = connection, alias, bulk, model
        # What a killed run wrote may not be visible yet.
        connection.refresh(alias)
        with closing(scan.Moment(connection, alias)) as moment:
            hits = chain.from_iterable(moment.pages(queries.kind("source"), ["_shard_doc"]))
            self._stored: dict[str, str] = dict(hit["_source"]["record"] for hit in hits)
        self._old_sources = set(self._stored)
        self._stamps: dict[str, str | None] = {}
        """Those that wait for the commit."""
        self._unseen: dict[str, bool] = {}
        """Keys changed since the last refresh, and whether each has several sentences."""
        self._several = _numbers([])
        """This run's other documents of several sentences, sorted, at 8 bytes each."""
        self._unfinished: Key | None = None

    def sources(self) -> dict[str, str]:
        stamps = self._stored | self._stamps
        return {source: stamp for source, stamp in stamps.items() if stamp is not None}

    def stamp(self, stamps: Mapping[str, str | None]) -> None:
        self._stamps.update(stamps)

    def _record(self, stamps: Mapping[str, str | None]) -> None:
        changed = {name: stamp for name, stamp in stamps.items() if self._stored.get(name) != stamp}
        self._bulk.store(source_record(*pair) for pair in changed.items())
        for name, stamp in changed.items():
            if stamp is None:
                del self._stored[name]
            else:
                self._stored[name] = stamp

    def _touch(self, sources: Iterable[str]) -> None:
        cleared = dict.fromkeys(sources, "")
        for source in cleared:
            self._stamps.pop(source, None)
        self._record(cleared)

    def _settle(self) -> None:
        self._bulk.wait()
        self._connection.refresh(self._alias)
        more = np.sort(_numbers(key for key, several in self._unseen.items() if several))
        self._several = np.insert(self._several, self._several.searchsorted(more), more)
        self._unseen.clear()

    def _see(self, keys: Collection[str]) -> None:
        """Let this run's earlier changes to these documents land, and show."""
        if not self._unseen.keys().isdisjoint(keys):
            self._settle()

    def _extents(self, keys: Sequence[str]) -> dict[str, Extent]:
        found = {}
        for at in range(0, len(keys), _KEYS_AT_ONCE):
            search = queries.extents(keys[at : at + _KEYS_AT_ONCE])
            (answer,) = self._connection.search(self._alias, [search])
            for bucket in answer["aggregations"]["each"]["buckets"]:
                found[bucket["key"]] = _extent(bucket)
        return found

    def digests(self, keys: Sequence[Key]) -> list[int | None]:
        self._see(hashed := list(map(key_of, keys)))
        found = self._extents(hashed)
        return [found[key].digest if key in found else None for key in hashed]

    def ids(self, source: str) -> Iterator[str]:
        found = scan.documents(self._connection, self._alias, {"term": {"source": source}})
        return (name for _, name in found)

    def prepare(self, batch: Batch, analysis: Analysis) -> list[Prepared]:
        return prepare(self._model, batch, analysis)

    def write(self, prepared: list[Prepared]) -> None:
        self._touch(head.source for head, _, _ in prepared)
        self._see([key for head, key, _ in prepared if head.first == 0])
        # A source that is new has nothing to replace, unless this very run put it there.
        ending = [each for each in prepared if each.head.ends]
        _, again = locate(self._several, _numbers(each.key for each in ending))
        before = self._extents(
            [
                key
                for (head, key, _), seen in zip(ending, again.tolist(), strict=True)
                if seen or head.source in self._old_sources
            ]
        )
        excess = (
            deletions(key, range(head.first + head.size, before[key].end))
            for head, key, _ in ending
            if key in before
        )
        self._unseen.update((key, head.first + head.size > 1) for head, key, _ in prepared)
        last = prepared[-1].head
        self._unfinished = None if last.ends else last[:2]
        self._bulk.submit(chain.from_iterable(chain((each.actions for each in prepared), excess)))

    def abandon(self) -> None:
        # Its old version is partly overwritten, so that goes too.
        if self._unfinished is not None:
            self.remove([self._unfinished])
            self._unfinished = None

    def remove(self, keys: Sequence[Key]) -> None:
        self._touch(source for source, _ in keys)
        self._see(hashed := list(map(key_of, keys)))
        found = self._extents(hashed)
        self._unseen.update(dict.fromkeys(found, False))
        self._bulk.submit(
            chain.from_iterable(deletions(key, range(end)) for key, (_, end) in found.items())
        )

    def commit(self) -> None:
        self._bulk.wait()
        self._record(self._stamps)
        self._stamps.clear()
        if self._unseen:
            self._settle()
