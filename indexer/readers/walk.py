"""Finds the files under the paths that a user names."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from duoyi.indexer.documents import Failure

_INDEX_MARKER = "duoyi.json"
_HIDDEN_PREFIXES = (".", "~$")
_HIDDEN_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "$recycle.bin"}


def find_files(
    paths: Iterable[str | os.PathLike[str]], skip: Path | None = None
) -> Iterator[Path | Failure]:
    """Yield each file once, resolved and in sorted order, leaving out hidden files and indexes.

    A hidden file or folder is read if it is named itself. "-" passes through.
    """
    skipped = os.path.realpath(skip) + os.sep if skip else None
    found: dict[str, Failure | None] = {}
    folders: set[str] = set()
    named = {
        name if name == "-" else os.path.realpath(name) for name in (os.fspath(p) for p in paths)
    }
    pending = list(named)
    while pending:
        path = pending.pop()
        if path in folders or (skipped and (path + os.sep).startswith(skipped)):
            continue
        try:
            mode = stat.S_IFREG if path == "-" else Path(path).stat().st_mode
            if stat.S_ISDIR(mode):
                folders.add(path)
                pending += _children(path)
            elif stat.S_ISREG(mode):
                found[path] = None
            elif path in named:
                found[path] = Failure(path, "not a regular file; pipe it in and name - instead")
        except OSError as error:
            found[path] = Failure(path, f"cannot be read ({error.strerror})")
    for path in sorted(found):
        yield found[path] or Path(path)


def _children(folder: str) -> list[str]:
    with os.scandir(folder) as scan:
        entries = list(scan)
    if any(entry.name == _INDEX_MARKER for entry in entries):
        return []
    return [
        os.path.realpath(entry) if entry.is_symlink() else entry.path
        for entry in entries
        if not entry.name.startswith(_HIDDEN_PREFIXES) and entry.name.lower() not in _HIDDEN_NAMES
    ]
