"""HTML files: the text that a browser shows, with a part for each block."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

from duoyi.indexer.documents import Part
from duoyi.indexer.readers.limits import MAX_PARSED_BYTES
from duoyi.indexer.readers.options import ReadOptions
from duoyi.indexer.readers.text import pieces
from duoyi.indexer.readers.whole import check_size
from duoyi.senses.textfile import open_text

_is_block = re.compile(
    "address|article|aside|blockquote|body|br|button|caption|center|d[dlt]|details|dialog|div"
    "|fieldset|figcaption|figure|footer|form|h[1-6r]|head|header|legend|li|main|nav|[ou]l|option"
    "|p|pre|section|summary|t[dhr]|table|textarea|title"
).fullmatch
_UNSEEN = {"script", "style", "template"}
_PINYIN = {"rt", "rp"}
_WIDE = "[\u2e80-\u9fff\uff00-\uffef]"
_WRAP_IN_CHINESE = re.compile(rf"(?<={_WIDE})[ \t]*+[\r\n][ \t\r\n]*+(?={_WIDE})")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BLOCK = 1 << 20


def read_html(path: Path, options: ReadOptions) -> Iterator[Part]:
    with open_text(path, options.encoding) as file:
        content = file.buffer.read(MAX_PARSED_BYTES + 1)
    check_size(len(content), MAX_PARSED_BYTES)
    # The last tag ends the last block. Closing the parser would take an unfinished tag for text.
    # To a browser <![...]> is a comment, but the parser raises an error at an unknown keyword.
    markup = content.decode().replace("<![", "<! [") + "\n<p>"
    parser = _Blocks()
    for start in range(0, len(markup), _BLOCK):
        parser.feed(markup[start : start + _BLOCK])
        yield from parser.parts
        parser.parts.clear()
    parser.end_block()
    yield from parser.parts


class _Blocks(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[Part] = []
        self._texts: list[str] = []
        self._line = 0
        self._unseen = 0
        self._pinyin = False
        self._preformatted = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._meet(tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        self._meet(tag, opens=False)

    def _meet(self, tag: str, opens: bool) -> None:
        if _is_block(tag):
            self.end_block()
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen + (1 if opens else -1))
        elif tag == "pre":
            self._preformatted = opens
        self._pinyin = opens and tag in _PINYIN

    def handle_data(self, data: str) -> None:
        if self._unseen or self._pinyin:
            return
        if self._texts:
            self._texts.append(data)
        elif text := data.lstrip():
            self._line = self.getpos()[0] + data.count("\n", 0, len(data) - len(text))
            self._texts.append(text)

    def end_block(self) -> None:
        if not self._texts:
            return
        text = "".join(self._texts).rstrip()
        self._texts.clear()
        if not self._preformatted:
            text = _SPACES.sub(" ", _WRAP_IN_CHINESE.sub("", text))
        for piece in pieces([text, "\n"]):
            self.parts.append(Part(piece, self._line, wrapped=self._preformatted))
            self._line += piece.count("\n")
