"""Opens a file, compressed or not, as a stream of bytes or of text."""

import codecs
import importlib
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from duoyi.senses.durable import staged
from duoyi.senses.errors import InputError

COMPRESSIONS = {
    ".gz": "gzip",
    ".bz2": "bz2",
    ".xz": "lzma",
    ".zst": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
# Text shrinks to a third or a tenth, so a ratio tells a bomb from a corpus where a size cannot.
MAX_EXPANSION = 250
FREE_EXPANSION_BYTES = 64 << 20

# Any bytes fit a one-byte code page: if those competed, damaged UTF-8 would be read as one.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp950"),
)
_BLOCK = 1 << 16
_ASCII_RUN = re.compile(rb"(?:[\x01-\x7f]{64})*")


class FileError(InputError):
    """A file cannot be read. `reason` is the message without the file's name."""

    def __init__(self, path: str | os.PathLike[str], reason: str) -> None:
        super().__init__(path, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.reason}"


@contextmanager
def open_binary(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file's bytes, decompressed if its extension says so. "-" is standard input."""
    path = Path(path)
    if str(path) == "-":
        yield sys.stdin.buffer
        return
    with ExitStack() as stack:
        try:
            file: BinaryIO = stack.enter_context(path.open("rb"))
        except OSError as error:
            raise FileError(path, f"cannot be opened ({error.strerror})") from error
        if module := COMPRESSIONS.get(path.suffix.lower()):
            if file.seekable():
                # A trial on the first bytes refuses a bomb before anyone works on its content.
                for _ in _expand(path, file, module):
                    if file.tell() * MAX_EXPANSION > FREE_EXPANSION_BYTES:
                        break
                file.seek(0)
            file = stack.enter_context(_stream(_expand(path, file, module)))
        yield file


@contextmanager
def create_binary(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that appears whole, compressed if its extension says so. "-" is standard output."""
    path = Path(path)
    if str(path) == "-":
        yield sys.stdout.buffer
        return
    try:
        with ExitStack() as stack:
            # A pipe or a device must be written to, not replaced.
            in_place = path.exists() and not path.is_file()
            target = path if in_place else stack.enter_context(staged(path.resolve()))
            file: BinaryIO = stack.enter_context(target.open("wb"))
            if module := COMPRESSIONS.get(path.suffix.lower()):
                file = stack.enter_context(importlib.import_module(module).open(file, "wb"))
            yield file
    except OSError as error:
        raise FileError(
            path, f"cannot be written ({error.strerror}); choose another place"
        ) from error


@contextmanager
def open_text(
    path: str | os.PathLike[str], encoding: str | None = None, *, strict: bool = True
) -> Iterator[TextIO]:
    """Open a file as text, with its line ends untouched and no byte-order mark.

    Reading raises InputError at a byte that does not decode. `buffer` gives the text as UTF-8.
    Without `strict` such a byte becomes a lone surrogate, for a reader that refuses one record.
    """
    if encoding is not None:
        try:
            "a".encode(encoding)
        except (LookupError, ValueError) as error:
            raise InputError(f"unknown encoding {encoding!r}; try --encoding gb18030") from error
    with open_binary(path) as file:
        utf8 = _stream(_as_utf8(Path(path), file, encoding, strict))
        with io.TextIOWrapper(utf8, "utf-8", "surrogatepass", newline="") as text:
            yield text


def _expand(path: Path, file: BinaryIO, module: str) -> Iterator[bytes]:
    size = 0
    with importlib.import_module(module).open(file) as expanded:
        while True:
            try:
                block = expanded.read(_BLOCK)
                limit = max(FREE_EXPANSION_BYTES, MAX_EXPANSION * file.tell())
            except Exception as error:  # The four libraries' errors share no base.
                raise FileError(path, f"damaged, or not a {path.suffix} file ({error})") from error
            if not block:
                return
            size += len(block)
            if size > limit:
                raise FileError(
                    path,
                    f"expands to over {MAX_EXPANSION} times its size; "
                    "if you trust it, decompress it first",
                )
            yield block


def _as_utf8(path: Path, file: BinaryIO, encoding: str | None, strict: bool) -> Iterator[bytes]:
    block = file.read(_BLOCK)
    if encoding is None:
        # ASCII says nothing about the encoding, so the sample is taken where it stops.
        while block.isascii() and b"\0" not in block:
            if not block:
                return
            yield block
            block = file.read(_BLOCK)
        block += file.read(_BLOCK)
        encoding = _detect(path, _ASCII_RUN.sub(b"", block, count=1))
    decoder = codecs.getincrementaldecoder(encoding)("strict" if strict else "surrogateescape")
    errors = "strict" if strict else "surrogatepass"
    try:
        yield decoder.decode(block).removeprefix("\ufeff").encode(errors=errors)
        while block := file.read(_BLOCK):
            yield decoder.decode(block).encode(errors=errors)
        yield decoder.decode(b"", final=True).encode(errors=errors)
    except UnicodeError as error:
        raise FileError(
            path, f"is not valid {encoding} text; repair it, or name its encoding with --encoding"
        ) from error


def _detect(path: Path, sample: bytes) -> str:
    import chardet

    encoding = chardet.detect(
        sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )["encoding"]
    if encoding is None:
        raise FileError(path, "is not text; if it is, name its encoding with --encoding")
    return encoding


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size] = rest[:size]
        self._rest = rest[size:]
        return size


def _stream(blocks: Iterator[bytes]) -> BinaryIO:
    return io.BufferedReader(_Blocks(blocks), _BLOCK)
