"""Files of any format as text to train on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from duoyi.indexer.documents import Failure
from duoyi.indexer.readers import ReadOptions, find_files, read
from duoyi.senses.errors import InputError


def _texts(path: Path, options: ReadOptions) -> Iterator[str]:
    for item in read(path, options):
        if isinstance(item, Failure):
            if not item.harmless:
                raise InputError(str(item))
        else:
            yield from [item.text] if isinstance(item.text, str) else (p.text for p in item.text)


def corpus_of(
    paths: Sequence[Path], encoding: str | None = None, skip: Path | None = None
) -> list[Iterator[str]]:
    """The texts of each file. A bad file stops training, since no model should silently lack it."""
    files = []
    for found in find_files(paths, skip):
        if isinstance(found, Failure):
            raise InputError(str(found))
        files.append(_texts(found, ReadOptions(encoding)))
    return files
