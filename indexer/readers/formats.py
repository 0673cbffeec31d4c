"""Picks a file's reader, and turns whatever goes wrong in it into a failure."""

import importlib
import io
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from duoyi.indexer.documents import Document, Failure, Part
from duoyi.indexer.readers.options import ReadOptions
from duoyi.senses.errors import InputError
from duoyi.senses.textfile import COMPRESSIONS, FileError


class _Format(NamedTuple):
    module: str
    function: str
    holds_records: bool
    extensions: tuple[str, ...]


_FORMATS = {
    "text": _Format("text", "read_text", False, (".txt", ".text", ".log", ".rst", "")),
    "markdown": _Format("text", "read_text", False, (".md", ".markdown")),
    "html": _Format("html", "read_html", False, (".html", ".htm", ".xhtml")),
    "pdf": _Format("pdf", "read_pdf", False, (".pdf",)),
    "docx": _Format("docx", "read_docx", False, (".docx", ".docm")),
    "csv": _Format("tables", "read_csv", True, (".csv",)),
    "tsv": _Format("tables", "read_tsv", True, (".tsv", ".tab")),
    "xlsx": _Format("xlsx", "read_xlsx", True, (".xlsx", ".xlsm")),
    "json": _Format("json", "read_json", True, (".json",)),
    "jsonl": _Format("json", "read_json_lines", True, (".jsonl", ".ndjson")),
}
FORMATS = tuple(_FORMATS)
_BY_EXTENSION = {extension: kind for kind in _FORMATS.values() for extension in kind.extensions}


def holds_records(path: Path, options: ReadOptions) -> bool:
    """Whether the file is a list of documents rather than one."""
    kind = _format_of(path, options)
    return kind is not None and kind.holds_records


def read(path: Path, options: ReadOptions) -> Iterator[Document | Failure]:
    """Yield a file's documents, and a failure for the file or each record that is bad.

    A file with nothing in it gives one document with no text. A whole file's parts are read on
    demand and may raise InputError.
    """
    source = str(path)
    kind = _format_of(path, options)
    if (printable := source.encode(errors="backslashreplace").decode()) != source:
        yield Failure(printable, "the file's name is not UTF-8; rename it")
    elif kind is None:
        yield Failure(
            source, f"unsupported file type; convert it, or use --format ({', '.join(FORMATS)})"
        )
    else:
        module = importlib.import_module(f"{__package__}.{kind.module}")
        items = _guarded(path, getattr(module, kind.function)(path, options))
        try:
            first = None if _is_empty(path) else next(items, None)
            if first is None:
                yield Document(source, "", source=source)
            elif isinstance(first, Part):
                yield Document(source, chain([first], items), source=source)
            else:
                yield first
                yield from items
        except FileError as error:
            yield Failure(source, error.reason)


def _is_empty(path: Path) -> bool:
    try:
        return str(path) != "-" and path.stat().st_size == 0 and path.is_file()
    except OSError:
        return False  # The reader will say why.


def _guarded(path: Path, items: Iterator[Any]) -> Iterator[Any]:
    try:
        yield from items
    except FileError:
        raise
    except InputError as error:
        raise FileError(path, str(error)) from error
    except MemoryError as error:
        raise FileError(path, "takes too much memory to parse; split it") from error
    except Exception as error:  # Parsers raise errors of every type on damaged files.
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise FileError(path, f"damaged or unreadable ({detail}); save it again") from error


def _format_of(path: Path, options: ReadOptions) -> _Format | None:
    if options.format is not None:
        if options.format not in _FORMATS:
            raise InputError(f"unknown format {options.format!r}; use {', '.join(FORMATS)}")
        return _FORMATS[options.format]
    if str(path) == "-":
        return _FORMATS["jsonl" if _starts_with_brace(sys.stdin.buffer) else "text"]
    if path.suffix.lower() in COMPRESSIONS:
        path = Path(path.stem)
    return _BY_EXTENSION.get(path.suffix.lower())


@lru_cache(maxsize=1)  # The answer must not change once the stream has been read.
def _starts_with_brace(stream: BinaryIO) -> bool:
    if isinstance(stream, io.BufferedReader):
        head = stream.peek()
    else:
        head = stream.read(io.DEFAULT_BUFFER_SIZE)
        stream.seek(-len(head), io.SEEK_CUR)
    return head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
