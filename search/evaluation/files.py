"""Labelled records, and rows of ids, words or ratings. A bad row stops the whole evaluation."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from duoyi.indexer.documents import Failure
from duoyi.indexer.readers import ReadOptions, holds_records, read
from duoyi.search.texts import read_lines
from duoyi.senses.errors import InputError
from duoyi.senses.normalise import normalise
from duoyi.senses.textfile import FileError


@dataclass(frozen=True)
class Record:
    id: str
    text: str
    fields: dict[str, object]
    path: Path
    row: int

    def error(self, reason: str) -> InputError:
        return InputError(str(Failure(str(self.path), reason, self.row)))

    def get(self, name: str) -> str:
        """A field as text, whatever its type and the case of its name; empty if it is missing."""
        value = self.fields.get(name.casefold())
        if isinstance(value, list | dict):
            raise self.error(f"the field {name!r} must be one string or number")
        if isinstance(value, float):
            return str(value).removesuffix(".0")
        return "" if value is None else str(value).strip()

    def label(self, name: str) -> str:
        if label := normalise(self.get(name)).strip():
            return label
        raise self.error(f"the field {name!r} is missing or empty; fill it in")


def read_records(path: Path, encoding: str | None, text_field: str = "text") -> list[Record]:
    options = ReadOptions(encoding, text_field)
    if not holds_records(path, options):
        raise FileError(
            path, "must be a .jsonl or .json file, or .csv, .tsv or .xlsx with a header"
        )
    records = []
    for item in read(path, options):
        if isinstance(item, Failure):
            if item.harmless:
                continue
            # Not every command here has the options that the readers suggest.
            raise InputError(re.sub("; [^;]*--(text-field|format).*", "", str(item)))
        # An empty file is read as one document, with no row.
        if item.row:
            text = item.text if isinstance(item.text, str) else "".join(p.text for p in item.text)
            fields = {name.strip().casefold(): value for name, value in item.metadata.items()}
            records.append(Record(item.id, text, fields, path, item.row))
    if not records:
        raise FileError(path, "holds no records")
    return records


def read_cells(path: Path, encoding: str | None) -> Iterator[list[str]]:
    """Short cells, parted by tabs, or else by commas, semicolons or spaces. `# ` opens a remark."""
    for line in read_lines(path, encoding):
        cells = re.split(
            "\t" if "\t" in line else "[,;]" if re.search("[,;]", line) else r"\s", line
        )
        cells = list(filter(None, (cell.strip().strip('"') for cell in cells)))
        if cells and not line.startswith("# "):
            yield cells


def bad_row(path: Path, cells: Sequence[str], expected: str) -> FileError:
    return FileError(path, f"the row {' | '.join(cells)[:80]!r} must hold {expected}")


def rated(path: Path, rows: Iterable[Sequence[str]], what: str) -> list[tuple[str, str, float]]:
    """Rows of two things and a number. A first row with a word for its number is a header."""
    found = []
    for at, cells in enumerate(rows):
        try:
            first, second, rating = cells
            if not math.isfinite(float(rating)):
                raise ValueError(rating)
            found.append((first, second, float(rating)))
        except ValueError:
            if at or len(cells) != 3 or not cells[2][:1].isalpha():
                raise bad_row(path, cells, f"{what} and then a number") from None
    if not found:
        raise FileError(path, f"holds no rows; each needs {what} and then a number")
    return found
