"""PDF files: a part for each page that has text."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2

from duoyi.indexer.documents import Part
from duoyi.indexer.readers.options import ReadOptions
from duoyi.indexer.readers.text import pieces
from duoyi.indexer.readers.whole import open_seekable
from duoyi.senses.errors import InputError

# PDFium leaves one of these where it has joined a word that was hyphenated across lines.
_JOINS = str.maketrans("", "", "\x02\ufffe")


def read_pdf(path: Path, options: ReadOptions) -> Iterator[Part]:
    with open_seekable(path) as file:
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
