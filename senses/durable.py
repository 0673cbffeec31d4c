"""Files and folders that appear whole or not at all, even if the machine loses power."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, to the disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A hidden neighbour in which to make a file or folder. It becomes `path` on a clean exit."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    old = draft.with_suffix(".old")
    try:
        yield draft
        for made in [*draft.rglob("*"), draft]:
            sync(made)
        if draft.is_dir() and path.is_dir():
            path.rename(old)
        draft.replace(path)
        sync(path.parent)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        for leftover in (draft, old):
            if leftover.is_dir():
                shutil.rmtree(leftover, ignore_errors=True)
            else:
                leftover.unlink(missing_ok=True)
