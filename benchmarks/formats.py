"""The same sentences in each format that duoyi reads. In a table, each is a record."""

import csv
import gzip
import html
import json
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from textwrap import wrap

from job import Figures, write_lines
from openpyxl import Workbook

TEAMS = 10
_PDF_FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UTF16-H/DescendantFonts"
    "[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>>>]>>"
)
_PDF_COLUMNS, _PDF_SENTENCES = 40, 20


def _records(sentences: list[str]) -> list[Figures]:
    return [
        {"id": f"r{at}", "text": text, "team": f"t{at % TEAMS}", "number": at}
        for at, text in enumerate(sentences)
    ]


def _rows(sentences: list[str]) -> list[list[object]]:
    records = _records(sentences)
    return [list(records[0]), *(list(record.values()) for record in records)]


def _gzip(path: Path, sentences: list[str]) -> None:
    path.write_bytes(gzip.compress("\n".join(sentences).encode(), 1))


def _markdown(path: Path, sentences: list[str]) -> None:
    write_lines(path, [f"- {text}" for text in sentences])


def _html(path: Path, sentences: list[str]) -> None:
    write_lines(path, [f"<p>{html.escape(text)}</p>" for text in sentences])


def _json(path: Path, sentences: list[str]) -> None:
    write_lines(path, [json.dumps(_records(sentences), ensure_ascii=False)])


def _json_lines(path: Path, sentences: list[str]) -> None:
    write_lines(path, [json.dumps(each, ensure_ascii=False) for each in _records(sentences)])


def _table(dialect: str, path: Path, sentences: list[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, dialect).writerows(_rows(sentences))


def _xlsx(path: Path, sentences: list[str]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    # A leading = would make a formula.
    for row in _rows([text.lstrip("=") for text in sentences]):
        sheet.append(row)
    book.save(path)


def _docx(path: Path, sentences: list[str]) -> None:
    body = "".join(f"<w:p><w:r><w:t>{html.escape(text)}</w:t></w:r></w:p>" for text in sentences)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        xml = f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", xml)


def _pdf(path: Path, sentences: list[str]) -> None:
    starts = range(0, len(sentences), _PDF_SENTENCES)
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(len(starts)))
    pages = f"<</Type/Pages/Kids[{kids}]/Count {len(starts)}>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", pages, _PDF_FONT]
    for start in starts:
        rows = wrap("".join(sentences[start : start + _PDF_SENTENCES]), _PDF_COLUMNS)
        shown = " T* ".join(f"<{row.encode('utf-16-be').hex()}> Tj" for row in rows)
        stream = f"BT /F 12 Tf 16 TL 50 1550 Td {shown} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 1600]/Contents {len(objects) + 2} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    path.write_bytes(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode())


WRITERS: dict[str, Callable[[Path, list[str]], None]] = {
    "txt": write_lines,
    "txt.gz": _gzip,
    "md": _markdown,
    "html": _html,
    "pdf": _pdf,
    "docx": _docx,
    "csv": partial(_table, "excel"),
    "tsv": partial(_table, "excel-tab"),
    "xlsx": _xlsx,
    "json": _json,
    "jsonl": _json_lines,
}
