"""Checking an embedded index against its checksums, and its parts against each other."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from duoyi.indexer.stores.embedded.arrays import checksum_of
from duoyi.indexer.stores.embedded.catalogue import Damaged
from duoyi.indexer.stores.embedded.snapshot import EVERYTHING, Snapshot
from duoyi.senses.ragged import lengths_of

_MISMATCH = "{} does not match its checksum"


def vouch_for(segment: Path, checksum: str) -> None:
    """Before copying a segment, since the copy gets a checksum of its own, damage and all."""
    if checksum_of(segment) != checksum:
        raise Damaged(segment.parents[1], _MISMATCH.format(segment.name))


def faults(folder: Path, database: sqlite3.Connection, snapshot: Snapshot) -> Iterator[str]:
    yield from (fault for (fault,) in database.execute("PRAGMA integrity_check") if fault != "ok")
    if not snapshot.model.is_intact():
        yield "its model does not match its fingerprint"
    intact = True
    for name, checksum in database.execute("SELECT name, checksum FROM segments").fetchall():
        if checksum_of(folder / name) != checksum:
            intact = False
            yield _MISMATCH.format(name)
    if not intact:
        return
    stored = [np.empty(0, np.int64)]
    for segment, alive in zip(snapshot.segments, snapshot.allowed(EVERYTHING), strict=True):
        documents = segment.documents.repeat(lengths_of(segment.sentence_bounds))
        stored.append(np.unique(documents if alive is None else documents[alive]))
    listed = np.fromiter((n for (n,) in database.execute("SELECT number FROM documents")), np.int64)
    if unmatched := len(np.setxor1d(np.concatenate(stored), listed)):
        yield f"the catalogue and the segments disagree about {unmatched} documents"
