"""Plain text and Markdown, and the cutting of any long text into parts."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from duoyi.indexer.documents import Part
from duoyi.indexer.readers.limits import PART_CHARACTERS
from duoyi.indexer.readers.options import ReadOptions
from duoyi.senses.textfile import open_text

# From the place least likely to be inside a sentence to the most likely.
_CUTS = [
    re.compile(f".*{place}", re.DOTALL).match
    for place in (
        r"\n\r?\n",
        r"\n(?:(?<=[。！？]\n)|(?<=[。！？]\r\n))",
        r"\n",
        r"\r(?=[^\n])",
        r"。[”’」』）]*+(?=[\w“])",
        r"[！？][”’」』]*+(?=[\w“])",
        r"[.!?] (?=[A-Z])",
        r"[，；, ]",
    )
]


def read_text(path: Path, options: ReadOptions) -> Iterator[Part]:
    with open_text(path, options.encoding) as file:
        line = 1
        for text in pieces(iter(partial(file.read, PART_CHARACTERS), "")):
            yield Part(text, line)
            line += text.count("\n")


def pieces(texts: Iterable[str]) -> Iterator[str]:
    """Regroup text into pieces of at most `PART_CHARACTERS` that end where sentences do."""
    held: list[str] = []
    size = 0
    for addition in texts:
        held.append(addition)
        size += len(addition)
        if size > PART_CHARACTERS:
            text, start = "".join(held), 0
            while size - start > PART_CHARACTERS:
                end = _cut(text, start + PART_CHARACTERS // 2, start + PART_CHARACTERS)
                yield text[start:end]
                start = end
            held, size = [text[start:]], size - start
    if size:
        yield "".join(held)


def _cut(text: str, earliest: int, latest: int) -> int:
    for cut in _CUTS:
        if match := cut(text, earliest, latest):
            return match.end()
    return latest
