"""The export format, in both directions: JSON Lines that read back as the same documents.

A line is an ordinary record with one more field, `_duoyi`. A document takes a line for each of
its parts; `part` numbers them from 0, and `more` is true on all but the last.
"""

import tempfile
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

import orjson

from duoyi.indexer.documents import Document, Failure, Part
from duoyi.indexer.readers.limits import PART_CHARACTERS
from duoyi.indexer.readers.records import Records, check_metadata
from duoyi.indexer.readers.text import pieces
from duoyi.senses.errors import InputError

MARKER = "_duoyi"
_RESERVED = ("id", "text", MARKER)
_TYPES = {
    "source": str,
    "row": int,
    "line": int,
    "page": int,
    "wrapped": bool,
    "part": int,
    "more": bool,
}
_INCOMPLETE = "lines of this exported document are missing or damaged; export it again"


def export_lines(document: Document) -> Iterator[bytes]:
    """Yield a document's lines, each with its line end."""
    metadata = dict(document.metadata)
    common: dict[str, Any] = {"source": document.source, "row": document.row}
    if shadowed := {key: metadata.pop(key) for key in _RESERVED if key in metadata}:
        common["shadowed"] = shadowed
    given = [Part(document.text)] if isinstance(document.text, str) else document.text
    parts = chain.from_iterable(map(_bounded, given))
    first = next(parts, Part(""))
    for number, (part, following) in enumerate(pairwise(chain([first], parts, [None]))):
        assert part is not None
        place = {"line": part.line, "page": part.page, "wrapped": part.wrapped}
        marker = {**common, **place, "part": number, "more": following is not None}
        record = {"id": document.id, "text": part.text, **metadata, MARKER: marker}
        yield orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _bounded(part: Part) -> Iterator[Part]:
    """Cut a part whose line might pass the limit on a record."""
    if len(part.text) <= 4 * PART_CHARACTERS:
        yield part
        return
    line = part.line
    for text in pieces([part.text]):
        yield part._replace(text=text, line=line)
        line += text.count("\n") if line else 0


def restore(
    rows: Iterator[tuple[int, dict[str, Any] | Failure]], records: Records
) -> Iterator[Document | Failure]:
    """Yield the documents of an export's parsed lines. Ordinary records may lie among them."""
    held: _Incomplete | None = None
    lost = None  # The id of a document already reported, whose other lines need no report.
    for row, fields in rows:
        exported = not isinstance(fields, Failure) and _is_exported(fields)
        if held and not (exported and held.is_continued_by(fields)):
            yield Failure(records.source, _INCOMPLETE, held.row)
            held.discard()
            lost = held.first["id"]
            held = None
        if isinstance(fields, Failure):
            yield fields
        elif MARKER not in fields:
            yield records.document(fields, row)
        elif not exported:
            yield Failure(records.source, _INCOMPLETE, row)
        elif not held and fields[MARKER]["part"]:
            if fields["id"] != lost:
                yield Failure(records.source, _INCOMPLETE, row)
            lost = fields["id"]
        elif not held and not fields[MARKER]["more"]:
            yield _document(fields, [_part(fields)], records.source, row)
        else:
            held = held or _Incomplete(fields, row)
            held.add(_part(fields))
            if not fields[MARKER]["more"]:
                parts = held.parts()
                yield _document(held.first, chain([next(parts)], parts), records.source, held.row)
                held = None
    if held:
        held.discard()
        yield Failure(records.source, _INCOMPLETE, held.row)


class _Incomplete:
    """A document whose parts wait in a temporary file, so that half of one is never indexed."""

    def __init__(self, first: dict[str, Any], row: int) -> None:
        self.first = first
        self.row = row
        self._count = 0
        self._file = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115

    def is_continued_by(self, fields: Any) -> bool:
        return (fields["id"], fields[MARKER]["source"], fields[MARKER]["part"]) == (
            self.first["id"],
            self.first[MARKER]["source"],
            self._count,
        )

    def add(self, part: Part) -> None:
        self._file.write(orjson.dumps(tuple(part), option=orjson.OPT_APPEND_NEWLINE))
        self._count += 1

    def parts(self) -> Iterator[Part]:
        with self._file as file:
            file.seek(0)
            for line in file:
                yield Part(*orjson.loads(line))

    def discard(self) -> None:
        self._file.close()


def _is_exported(fields: dict[str, Any]) -> bool:
    marker = fields.get(MARKER)
    return (
        type(marker) is dict
        and type(fields.get("id")) is type(fields.get("text")) is str
        and all(type(marker.get(key)) is kind for key, kind in _TYPES.items())
        and all(0 <= marker[key] < 1 << 31 for key in ("row", "line", "page"))
        and type(marker.get("shadowed", {})) is dict
    )


def _part(fields: dict[str, Any]) -> Part:
    marker = fields[MARKER]
    return Part(fields["text"], marker["line"], marker["page"], marker["wrapped"])


def _document(
    first: dict[str, Any], parts: Iterator[Part] | list[Part], source: str, row: int
) -> Document | Failure:
    marker = first[MARKER]
    metadata = {key: value for key, value in first.items() if key not in _RESERVED}
    metadata.update(marker.get("shadowed", {}))
    try:
        check_metadata(metadata)
    except InputError as error:
        return Failure(source, str(error), row)
    return Document(first["id"], parts, metadata, marker["source"], marker["row"])
