"""JSON and JSON Lines files."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from duoyi.indexer.documents import Document, Failure
from duoyi.indexer.readers.exported import MARKER, restore
from duoyi.indexer.readers.limits import MAX_JSON_VALUES, MAX_PARSED_BYTES, MAX_RECORD_BYTES
from duoyi.indexer.readers.options import ReadOptions
from duoyi.indexer.readers.records import BAD_BYTES, TOO_DEEP, TOO_LARGE, Records
from duoyi.indexer.readers.whole import check_size
from duoyi.senses.errors import InputError
from duoyi.senses.textfile import open_text

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = b"0" * 19
_USE_LINES = "save it as JSON Lines, which has no limit"

_Row = tuple[int, dict[str, Any] | Failure]


def read_json_lines(path: Path, options: ReadOptions) -> Iterator[Document | Failure]:
    records = Records(str(path), options)
    with open_text(path, options.encoding, strict=False) as file:
        yield from _documents(_parse_lines(_lines(file.buffer), records.source), records)


def read_json(path: Path, options: ReadOptions) -> Iterator[Document | Failure]:
    records = Records(str(path), options)
    with open_text(path, options.encoding) as file:
        stream = file.buffer
        first = stream.readline(MAX_RECORD_BYTES + 1)
        second = stream.readline(MAX_RECORD_BYTES + 1)
        # Many tools give JSON Lines this extension.
        if first[:1] == second[:1] == b"{" and first.rstrip().endswith(b"}"):
            rows = _parse_lines(chain([first, second], _lines(stream)), records.source)
        else:
            content = first + second + stream.read(MAX_PARSED_BYTES + 1)
            rows = _parse_whole(content, records)
        yield from _documents(rows, records)


def _documents(rows: Iterator[_Row], records: Records) -> Iterator[Document | Failure]:
    for row, fields in rows:
        if isinstance(fields, Failure):
            yield fields
        elif MARKER in fields:
            yield from restore(chain([(row, fields)], rows), records)
        else:
            yield records.document(fields, row)


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    return iter(partial(stream.readline, MAX_RECORD_BYTES + 1), b"")


def _parse_lines(lines: Iterator[bytes], source: str) -> Iterator[_Row]:
    for row, line in enumerate(lines, 1):
        if len(line) > MAX_RECORD_BYTES:
            yield row, Failure(source, TOO_LARGE, row)
            while line and not line.endswith(b"\n"):
                line = next(lines, b"")
            continue
        try:
            fields = orjson.loads(line)
        except orjson.JSONDecodeError:
            fields = None
        # orjson refuses the NaN that Python writes, and rounds whole numbers past 64 bits.
        if type(fields) is dict and _LONG_NUMBER not in line.translate(_DIGITS_TO_ZERO):
            yield row, fields
            continue
        try:
            # Files joined with cat keep their byte-order marks.
            if text := line.decode().removeprefix("\ufeff").strip(" \t\r\n\x1a"):
                yield row, _checked(_parse(text))
        except UnicodeDecodeError:
            yield row, Failure(source, BAD_BYTES, row)
        except InputError as error:
            opens_file = row == 1 and (line.startswith(b"[") or line.strip() == b"{")
            hint = "; if the file is one JSON value, use --format json" if opens_file else ""
            yield row, Failure(source, f"{error}{hint}", row)


def _parse_whole(content: bytes, records: Records) -> Iterator[_Row]:
    check_size(len(content), MAX_PARSED_BYTES, _USE_LINES)
    if sum(map(content.count, (b",", b"[", b"{"))) > MAX_JSON_VALUES:
        raise InputError(f"holds over {MAX_JSON_VALUES:,} values; {_USE_LINES}")
    if not content.strip():
        return
    for row, value in enumerate(_values(_parse(content.decode()), records), 1):
        try:
            yield row, _checked(value)
        except InputError as error:
            yield row, Failure(records.source, str(error), row)


def _values(value: Any, records: Records) -> Iterable[Any]:
    """A file's records: a list, the only list of objects in an object, or one object."""
    if isinstance(value, dict) and not records.text_key(value):
        lists = [v for v in value.values() if v and isinstance(v, list) and isinstance(v[0], dict)]
        if len(lists) == 1:
            return lists[0]
    return value if isinstance(value, list) else [value]


def _parse(text: str) -> Any:
    try:
        return json.loads(text, parse_int=_whole_number, parse_constant=lambda name: None)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise InputError(f"not valid JSON at {line}column {error.colno} ({error.msg})") from error
    except RecursionError as error:
        raise InputError(TOO_DEEP) from error


def _whole_number(digits: str) -> int | str:
    return int(digits) if len(digits) <= 20 and abs(int(digits)) < 1 << 63 else digits


def _checked(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError('a record must be an object, such as {"text": "..."}')
    try:
        size = len(orjson.dumps(value))
    except TypeError as error:
        if "recursion" in str(error).lower():
            raise InputError(TOO_DEEP) from error
        raise InputError(
            "the record holds half of a character (a lone \\ud800 to \\udfff); remove it"
        ) from error
    if size > MAX_RECORD_BYTES:
        raise InputError(TOO_LARGE)
    return value
