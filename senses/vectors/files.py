"""Reads and writes the word2vec, GloVe and fastText files that vectors are shared in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from pathlib import Path
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from duoyi.senses.textfile import FileError, create_binary, open_binary

MAX_LINE_BYTES = 1 << 20
SAMPLE_LINES = 50
# A space ends a word in these formats, so one inside a word is written as a no-break space.
INNER_SPACE = "\u00a0"

_HEADER = re.compile(rb"(\d{1,12})[ \t]+([1-9]\d{0,4})\s*")
_NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_NOT_TEXT = re.compile("[\x00-\x08\ufffd]")
_EXPECTED = "give a UTF-8 file in word2vec (text or binary), GloVe or fastText .vec format"

_Record = tuple[str, NDArray[np.float32]] | None
"""A word and its vector, or None for a damaged line."""


@dataclass(frozen=True)
class Pretrained:
    words: list[str]
    vectors: NDArray[np.float32]
    skipped_lines: int
    """Lines that were damaged, repeated a word, or were promised by the header and missing."""


def read_vectors(path: str | Path, limit: int | None = None) -> Pretrained:
    """The first `limit` words of a file of vectors. Its content decides its format."""
    words: dict[str, None] = {}
    values = bytearray()
    skipped = 0
    with open_binary(path) as file, np.errstate(over="ignore"):
        promised, records = _records(path, iter(lambda: file.readline(MAX_LINE_BYTES), b""))
        for record in records:
            if record is None or record[0] in words:
                skipped += 1
                continue
            words[record[0]] = None
            values += record[1].tobytes()
            if len(words) == limit:
                break
    if not words or skipped > len(words):
        raise FileError(path, f"holds few or no readable word vectors; {_EXPECTED}")
    if len(words) != limit:
        skipped = max(skipped, promised - len(words))
    vectors = np.frombuffer(values, np.float32).reshape(len(words), -1)
    return Pretrained(list(words), vectors, skipped)


def write_vectors(
    path: str | Path, words: Sequence[str], vectors: NDArray[np.float32], binary: bool = False
) -> None:
    """Write word2vec format, compressed if the extension says so, whole or not at all."""
    # Nine digits give every float32 back exactly.
    numbers = b" ".join([b"%.9g"] * vectors.shape[1])
    with create_binary(path) as file:
        file.write(b"%d %d\n" % vectors.shape)
        for word, row in zip(words, vectors, strict=True):
            name = re.sub(r"\s", INNER_SPACE, word, flags=re.ASCII).encode()
            vector = row.astype("<f4").tobytes() if binary else numbers % tuple(row.tolist())
            file.write(b"%b %b\n" % (name, vector))


def _records(path: str | Path, lines: Iterator[bytes]) -> tuple[int, Iterator[_Record]]:
    """The number of words that the header promises (0 without one), and the file's records."""
    first = next(lines, b"").removeprefix(b"\xef\xbb\xbf")
    if _PICKLE.match(first):
        raise FileError(
            path,
            "is a pickle, which could run code when loaded; "
            "if it is a gensim model, export it with save_word2vec_format",
        )
    header = _HEADER.fullmatch(first)
    sample = [*([] if header else [first]), *islice(lines, SAMPLE_LINES)]
    widths = [_trailing_numbers(line) for line in sample]
    lines = chain(sample, lines)
    if not header:
        if not any(widths):
            return 0, iter(())
        return 0, _text_records(lines, mode(filter(None, widths)))
    promised, dimensions = map(int, header.groups())
    is_text = max(widths, default=0) >= min(dimensions, 4)
    if not is_text and _NOT_TEXT.search(b"".join(sample).decode(errors="replace")):
        return promised, _binary_records(lines, dimensions)
    return promised, _text_records(lines, dimensions)


def _trailing_numbers(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, line.split()[:0:-1])))


def _text_records(lines: Iterator[bytes], dimensions: int) -> Iterator[_Record]:
    for line in filter(bytes.strip, lines):
        word, *numbers = line.rsplit(None, dimensions)
        # A word may hold spaces, but a number at its end means that the vector is too long.
        if len(numbers) != dimensions or _trailing_numbers(word):
            yield None
            continue
        try:
            yield _record(word, np.array(numbers, np.float32))
        except ValueError:
            yield None


def _binary_records(pieces: Iterator[bytes], dimensions: int) -> Iterator[_Record]:
    rest = bytearray()
    for piece in pieces:
        rest += piece
        while (space := rest.find(b" ")) >= 0:
            end = space + 1 + 4 * dimensions
            if end > len(rest):
                break
            vector = np.frombuffer(rest[space + 1 : end], "<f4").astype(np.float32)
            yield _record(bytes(rest[:space]), vector)
            del rest[:end]
        if len(rest) > MAX_LINE_BYTES:
            break
    if rest.strip():
        yield None


def _record(name: bytes, vector: NDArray[np.float32]) -> _Record:
    try:
        word = name.strip().decode().replace(INNER_SPACE, " ")
    except UnicodeDecodeError:
        return None
    return (word, vector) if word and np.isfinite(vector).all() else None
