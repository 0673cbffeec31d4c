"""CSV and TSV files, and what they share with spreadsheets: a header, then a record a row."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, TextIO

from duoyi.indexer.documents import Document, Failure
from duoyi.indexer.readers.limits import MAX_COLUMNS, MAX_HEADER_ROW, MAX_RECORD_BYTES
from duoyi.indexer.readers.options import ReadOptions
from duoyi.indexer.readers.records import BAD_BYTES, TOO_LARGE, Records
from duoyi.senses.errors import InputError
from duoyi.senses.textfile import open_text

_DELIMITERS = ",\t;|"
_has_bad_bytes = re.compile("[\ud800-\udfff]").search


class Table:
    """The rows under one header."""

    def __init__(self, records: Records, header: Sequence[str]) -> None:
        self._records = records
        self._header = list(header)
        given = [name.strip() for name in header]
        self._text_key, self._id_key = records.keys(given)
        for key in filter(None, (self._text_key, self._id_key)):
            if given.count(key) > 1:
                raise InputError(f"two columns are named {key!r}; rename one")
        self.text_column = given.index(self._text_key)
        names: dict[str, None] = {}
        for number, name in enumerate(given, 1):
            while not name or name in names:
                name = f"{name or 'column'} {number}"
            names[name] = None
        self._names = list(names)

    def document(self, cells: list[Any], row: int) -> Document | Failure | None:
        """None for an empty row or a repeat of the header."""
        fields = {}
        for column, cell in enumerate(cells):
            value = cell.strip() if type(cell) is str else cell
            if value != "":
                name = self._names[column] if column < len(self._names) else f"column {column + 1}"
                fields[name] = cell if column == self.text_column else value
        if not fields or cells == self._header:
            return None
        return self._records.with_keys(fields, row, self._text_key, self._id_key)


def is_blank(cells: Sequence[object]) -> bool:
    return not any(str(cell).strip() for cell in cells)


def read_tsv(path: Path, options: ReadOptions) -> Iterator[Document | Failure]:
    return read_csv(path, options, "\t")


def read_csv(path: Path, options: ReadOptions, usual: str = ",") -> Iterator[Document | Failure]:
    records = Records(str(path), options)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    with open_text(path, options.encoding, strict=False) as file:
        lines = _lines(file)
        found = _find_header(lines, records, usual)
        if found is None:
            return
        header_row, line, delimiter = found
        reader = csv.reader(
            chain([line], lines), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        header = next(reader)
        table = Table(records, header)
        for row in count(header_row + 1):
            first_line = header_row + reader.line_num
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                span = f"lines {first_line} to {header_row + reader.line_num - 1}"
                fix = 'put the cell in quotes and write each " in it as ""'
                reason = TOO_LARGE if "limit" in str(error) else f"stray quote in {span}; {fix}"
                yield Failure(records.source, reason, row)
                continue
            if (len(cells) > len(header) and not is_blank(cells[len(header) :])) or (
                len(cells) <= table.text_column and not is_blank(cells)
            ):
                reason = (
                    f"the header has {len(header)} cells and this row {len(cells)}; "
                    f"put quotes around any cell that holds {delimiter!r} or a line break"
                )
                yield Failure(records.source, reason, row)
            elif _has_bad_bytes("".join(cells)):
                yield Failure(records.source, BAD_BYTES, row)
            elif item := table.document(cells, row):
                yield item


def _lines(file: TextIO) -> Iterator[str]:
    for line in iter(partial(file.readline, MAX_RECORD_BYTES + 1), ""):
        if len(line) > MAX_RECORD_BYTES:
            raise InputError(TOO_LARGE)
        if line != "\x1a":  # The end-of-file mark of old Windows programs.
            yield line


def _find_header(lines: Iterator[str], records: Records, usual: str) -> tuple[int, str, str] | None:
    """The first line with a cell that names the text field: its number, itself, its delimiter."""
    widest: list[str] = []
    for number, line in enumerate(islice(lines, MAX_HEADER_ROW), 1):
        if _has_bad_bytes(line):
            raise InputError(BAD_BYTES)
        for delimiter in dict.fromkeys(usual + _DELIMITERS):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if len(cells) > MAX_COLUMNS:
                raise InputError(f"more than {MAX_COLUMNS} columns; remove the unused ones")
            if records.text_key(cells):
                return number, line, delimiter
            if len(cells) > len(widest) and not is_blank(cells):
                widest = cells
    if widest or any(line.strip() for line in lines):
        raise InputError(records.no_text_field(widest))
    return None
