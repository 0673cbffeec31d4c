"""Word files: a line for each paragraph, in the body, tables, text boxes and notes alike."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.parsers import expat

from duoyi.indexer.documents import Part
from duoyi.indexer.readers.options import ReadOptions
from duoyi.indexer.readers.text import pieces
from duoyi.indexer.readers.whole import open_office
from duoyi.senses.errors import InputError

_BODY = re.compile(r"word/document\d*\.xml")
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "txbxContent": "\n"}
# A text box's second copy, text moved or deleted under review, pinyin guides, and tab stops.
_UNSEEN = {"Fallback", "moveFrom", "del", "rt", "pPr"}
_MAX_DEPTH = 1000


def read_docx(path: Path, options: ReadOptions) -> Iterator[Part]:
    with open_office(path) as file, zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        body = next(filter(_BODY.fullmatch, names), None)
        if body is None:
            raise InputError("not a Word document; save it again as docx")
        for name in (body, *(name for name in _NOTES if name in names)):
            with archive.open(name) as xml:
                for text in pieces(_texts(xml)):
                    if not text.isspace():
                        yield Part(text, wrapped=False)


def _texts(xml: IO[bytes]) -> Iterator[str]:
    # Events, not a tree of paragraphs: memory stays flat, and no kind of container is missed.
    texts: list[str] = []
    inside: list[str] = []
    unseen = 0

    def start(name: str, attributes: object) -> None:
        nonlocal unseen
        inside.append(tag := name.rpartition(":")[2])
        if len(inside) > _MAX_DEPTH:
            raise InputError("its XML is nested too deeply; save it again")
        unseen += tag in _UNSEEN
        if not unseen and tag in _CHARACTERS:
            texts.append(_CHARACTERS[tag])

    def end(name: str) -> None:
        nonlocal unseen
        tag = inside.pop()
        unseen -= tag in _UNSEEN
        if not unseen and tag == "p":
            texts.append("\n")

    def data(text: str) -> None:
        if not unseen and inside[-1] == "t":
            texts.append(text)

    def refuse_entities(*declaration: object) -> None:
        raise InputError("its XML declares entities, which Word never does; save it again")

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = data
    parser.EntityDeclHandler = refuse_entities
    while block := xml.read(1 << 20):
        parser.Parse(block)
        yield "".join(texts)
        texts.clear()
    parser.Parse(b"", True)
    yield "".join(texts)
