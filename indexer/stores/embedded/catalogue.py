"""The SQLite file that says which segments and documents exist. Its commits are the index's."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duoyi.senses.errors import StoreError

SCHEMA = """
-- A segment runs from a sentence (ordinal) of one document (first) to another document (last).
CREATE TABLE segments (
    name TEXT PRIMARY KEY, ordinal INTEGER NOT NULL, first INTEGER NOT NULL,
    last INTEGER NOT NULL, sentences INTEGER NOT NULL, checksum TEXT NOT NULL
);
-- Rows are never deleted, so a reader may look one up after its snapshot. NULL: forgotten.
CREATE TABLE sources (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, stamp TEXT);
CREATE TABLE documents (
    id TEXT, source INTEGER, number INTEGER NOT NULL, digest INTEGER NOT NULL,
    PRIMARY KEY (source, id)
) WITHOUT ROWID;
-- Documents that were deleted or replaced, but whose sentences still lie in a segment.
CREATE TABLE removed (segment TEXT, document INTEGER, PRIMARY KEY (segment, document))
    WITHOUT ROWID;
CREATE TRIGGER bury AFTER DELETE ON documents BEGIN
    INSERT INTO removed SELECT name, old.number FROM segments
    WHERE old.number BETWEEN first AND last;
END;
"""


class Damaged(StoreError):
    def __init__(self, folder: Path, what: str) -> None:
        super().__init__(
            f"the index {folder} is damaged ({what}); restore a backup, or drop it and index again"
        )


def connect(folder: Path, create: bool = False) -> sqlite3.Connection:
    path = folder / "catalogue.sqlite"
    if not create and not (path.exists() and path.stat().st_size):
        raise Damaged(folder.parent, "its catalogue is missing or empty")
    uri = f"{path.as_uri()}?mode={'rwc' if create else 'rw'}"
    database = sqlite3.connect(
        uri, uri=True, timeout=60, isolation_level=None, check_same_thread=False
    )
    # A rollback journal, not WAL, so that readers need no right to write. With no spilling, a
    # writer holds them up only while it commits. REPLACE fires triggers only if they may recurse.
    database.executescript("PRAGMA cache_spill = OFF; PRAGMA recursive_triggers = ON;")
    if create:
        database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
    return database


def removed_from(database: sqlite3.Connection, segment: str) -> list[int]:
    rows = database.execute("SELECT document FROM removed WHERE segment = ?", (segment,))
    return [document for (document,) in rows]


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turns what the disk and SQLite raise into an error that names the index."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StoreError(
            f"cannot use the index {folder}: {cause}; check its free space and permissions,"
            " then run the command again"
        ) from error
    except sqlite3.DatabaseError as error:
        raise Damaged(folder, str(error)) from error
