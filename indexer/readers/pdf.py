"""PDF files: a part for each page that has text."""

import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import pypdfium2

from duoyi.indexer.documents import Part
from duoyi.indexer.readers.limits import MAX_PDF_STREAM_BYTES, megabytes
from duoyi.indexer.readers.options import ReadOptions
from duoyi.indexer.readers.text import pieces
from duoyi.indexer.readers.whole import open_seekable
from duoyi.senses.errors import InputError

# PDFium leaves one of these where it has joined a word that was hyphenated across lines.
_JOINS = str.maketrans("", "", "\x02\ufffe")
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_UNREAD = re.compile(rb"/Subtype\s*/Image|/EmbeddedFile")
_BLOCK = 1 << 20
_DICTIONARY = 1024
_LAYERS = 4


def _streams(file: IO[bytes]) -> Iterator[int]:
    """Where the streams start that PDFium may expand to get at the text."""
    for offset in range(0, file.seek(0, 2), _BLOCK):
        start = file.seek(max(offset - _DICTIONARY, 0))
        block = file.read(offset - start + _BLOCK)
        for match in _STREAM.finditer(block):
            before = block[max(match.start() - _DICTIONARY, 0) : match.start()]
            if start + match.end() > offset and not _UNREAD.search(before.rpartition(b"obj")[2]):
                yield start + match.end()


def _inflated(blocks: Iterator[bytes]) -> Iterator[bytes]:
    inflater, size = zlib.decompressobj(), 0
    with suppress(zlib.error):
        for block in blocks:
            while expanded := inflater.decompress(block, _BLOCK):
                if (size := size + len(expanded)) > MAX_PDF_STREAM_BYTES:
                    limit = megabytes(MAX_PDF_STREAM_BYTES)
                    raise InputError(f"a stream in it expands to over {limit}; save it as text")
                yield expanded
                block = inflater.unconsumed_tail
            if inflater.eof:
                return


def _refuse_bombs(file: IO[bytes]) -> None:
    """PDFium expands a stream whole, and ends the process if memory runs out."""
    for start in _streams(file):
        file.seek(start)
        layers: list[Iterator[bytes]] = [iter(partial(file.read, 1 << 13), b"")]
        for _ in range(_LAYERS):
            layers.append(_inflated(layers[-1]))
        # A layer stops at what is not compressed, so the one below it is then read to its end.
        deque(chain(*layers[:0:-1]), maxlen=0)
    file.seek(0)


def read_pdf(path: Path, options: ReadOptions) -> Iterator[Part]:
    with open_seekable(path) as file:
        _refuse_bombs(file)
        try:
            pdf = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise InputError("protected by a password; save a copy without one") from error
            raise InputError("damaged, or not a PDF; save it again") from error
        has_text = False
        with closing(pdf):
            for number in range(len(pdf)):
                with closing(pdf[number]) as page, closing(page.get_textpage()) as characters:
                    text = characters.get_text_range().translate(_JOINS).replace("\r\n", "\n")
                if text.strip():
                    has_text = True
                    for piece in pieces([text, "\n"]):
                        yield Part(piece, page=number + 1)
        if not has_text:
            raise InputError("the PDF holds no text; if it is a scan, run OCR on it first")
