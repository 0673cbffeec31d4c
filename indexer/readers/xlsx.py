"""Excel workbooks: every sheet is a table."""

import datetime
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from duoyi.indexer.documents import Document, Failure
from duoyi.indexer.readers.limits import MAX_HEADER_ROW, MAX_SHEET_ROWS
from duoyi.indexer.readers.options import ReadOptions
from duoyi.indexer.readers.records import Records
from duoyi.indexer.readers.tables import Table, is_blank
from duoyi.indexer.readers.whole import open_office
from duoyi.senses.errors import InputError

# A sheet with fewer filled cells than this, and no text column, is a cover or a note.
_NOTE_CELLS = 10


class _NoteSheetError(InputError):
    """A sheet that is no table, which is a failure only if the workbook has nothing else."""


def read_xlsx(path: Path, options: ReadOptions) -> Iterator[Document | Failure]:
    # Its warnings are about styles and the like that would be lost on saving.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    source = str(path)
    with (
        open_office(path) as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        sheets: list[Any] = book.worksheets
        notes: list[str] = []
        first = None
        for sheet in sheets:
            sheet.reset_dimensions()  # Many programs state a sheet's size wrongly.
            prefix = source if first is None else f"{source}:{sheet.title}"
            place = f"sheet {sheet.title!r}: " if len(sheets) > 1 else ""
            try:
                for item in _read_sheet(sheet.values, Records(source, options, prefix)):
                    first = first or sheet
                    if isinstance(item, Failure):
                        item = Failure(source, place + item.reason, item.row)
                    elif sheet is not first:
                        item.metadata = {"sheet": sheet.title, **item.metadata}
                    yield item
            except _NoteSheetError as error:
                notes.append(f"{place}{error}")
            except InputError as error:
                yield Failure(source, f"{place}{error}")
        yield from (Failure(source, note, harmless=first is not None) for note in notes)


def _read_sheet(rows: Iterable[Iterable[Any]], records: Records) -> Iterator[Document | Failure]:
    table = None
    filled = 0
    widest: list[str] = []
    for row, values in enumerate(rows, 1):
        if row > MAX_SHEET_ROWS:
            raise InputError(f"more than {MAX_SHEET_ROWS} rows, which Excel does not allow")
        cells = [_plain(value) for value in values]
        if table:
            if item := table.document(cells, row):
                yield item
        elif not is_blank(cells):
            names = [str(cell) for cell in cells]
            if records.text_key(names):
                table = Table(records, names)
                continue
            names = list(filter(None, names))
            widest = max(widest, names, key=len)
            filled += len(names)
            if row >= MAX_HEADER_ROW and filled >= _NOTE_CELLS:
                break
    if widest and not table:
        error = _NoteSheetError if filled < _NOTE_CELLS else InputError
        raise error(records.no_text_field(widest))


def _plain(value: object) -> object:
    if value is None:
        return ""
    if isinstance(value, str):
        # Excel writes a carriage return as _x000D_, and some programs an emoji as two such halves.
        if "_x" in value:
            return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16")
        return value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, datetime.timedelta) or (isinstance(value, int) and abs(value) >= 1 << 63):
        return str(value)
    return value
