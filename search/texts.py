"""Files of queries and of pairs."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from duoyi.senses.textfile import FileError, open_text

_LONGEST_LINE = 1 << 20
_HEADING = re.compile(r"(sentence|text|question|query|句子|文本|问题)[ _]?[12ab一二]", re.I)


def _lines(path: Path, encoding: str | None) -> Iterator[str]:
    with open_text(path, encoding) as file:
        while line := file.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise FileError(path, f"a line is longer than {_LONGEST_LINE:,} characters")
            yield line


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines that are not blank."""
    return filter(None, map(str.strip, _lines(path, encoding)))


def read_pairs(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str, str]]:
    """Two texts a row, and the third cell if there is one. Blank rows and a header are skipped."""
    lines = _lines(path, encoding)
    opening = [line for _, line in zip(range(20), lines, strict=False)]
    rows: Iterator[list[str]]
    if ".csv" in map(str.lower, path.suffixes) and "\t" not in "".join(opening[:1]):
        separator = max(",;", key=lambda mark: sum(mark in line for line in opening))
        rows = csv.reader(chain(opening, lines), delimiter=separator)
    else:
        # Quotes in a tab-separated file are part of the text.
        rows = (line.rstrip("\r\n").split("\t") for line in chain(opening, lines))
    first = True
    try:
        for number, row in enumerate(rows, 1):
            if not any(map(str.strip, row)):
                continue
            if len(row) < 2:
                raise FileError(
                    path, f"row {number} has one cell; put a tab (in .csv, a comma) between texts"
                )
            if not (first and all(_HEADING.fullmatch(cell.strip()) for cell in row[:2])):
                yield row[0], row[1], "".join(row[2:3]).strip()
            first = False
    except csv.Error as error:
        raise FileError(path, f"is not valid CSV ({error})") from error
