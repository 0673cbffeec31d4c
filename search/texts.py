"""Files of queries and of pairs."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from duoyi.senses.textfile import FileError, open_text

_LONGEST_LINE = 1 << 20
_OPENING = 20
_ORDER = "12ab一二"
_HEADING = re.compile(rf"(?:sentence|text|question|query|句子|文本|问题)[ _]?([{_ORDER}])", re.I)


def _lines(path: Path, encoding: str | None) -> Iterator[str]:
    with open_text(path, encoding) as file:
        while line := file.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise FileError(path, f"a line is longer than {_LONGEST_LINE:,} characters")
            yield line


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines that are not blank."""
    return filter(None, map(str.strip, _lines(path, encoding)))


def _tabbed(line: str) -> list[str]:
    """A spreadsheet quotes whole cells; any other quote is part of the text."""
    try:
        return next(csv.reader([line], delimiter="\t", strict=True), [])
    except csv.Error:
        return line.rstrip("\r\n").split("\t")


def _rows(path: Path, encoding: str | None) -> Iterator[list[str]]:
    lines = _lines(path, encoding)
    opening = list(islice(lines, _OPENING))
    separator = max("\t,;", key=lambda mark: sum(mark in line for line in opening))
    if ".csv" not in map(str.lower, path.suffixes) or separator == "\t":
        yield from map(_tabbed, chain(opening, lines))
        return
    try:
        yield from csv.reader(chain(opening, lines), delimiter=separator)
    except csv.Error as error:
        raise FileError(path, f"is not valid CSV ({error})") from error


def _header(opening: list[list[str]]) -> tuple[int, list[int]]:
    """The header's row, or 0 if there is none; and the columns of the texts and of one more."""
    for number, row in enumerate(opening, 1):
        named = sorted(
            (_ORDER.index(match[1].lower()), at)
            for at, cell in enumerate(row)
            if (match := _HEADING.fullmatch(cell.strip()))
        )
        if len(texts := [at for _, at in named]) == 2:
            others = [at for at in range(len(row)) if at not in texts]
            return number, texts + ([at for at in others if at > max(texts)] or others[-1:])[:1]
    return 0, [0, 1, 2]


def read_pairs(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str, str]]:
    """Two texts a row, and the next cell if there is one. Blank rows and a header are skipped."""
    rows = _rows(path, encoding)
    opening = list(islice(rows, _OPENING))
    above, columns = _header(opening)
    may_be_title = not above
    for number, row in enumerate(chain(opening[above:], rows), above + 1):
        if not any(map(str.strip, row)):
            continue
        first, second, *rest = (row[at] if at < len(row) else "" for at in columns)
        if len(row) < 2 or (may_be_title and not second.strip()):
            raise FileError(
                path,
                f"row {number} has one cell; put a tab (in .csv, a comma) between texts, and a"
                " header such as text1, text2 below any title",
            )
        may_be_title = False
        yield first, second, "".join(rest).strip()
