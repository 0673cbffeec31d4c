"""Finds the sentences of a text. The rules are listed in docs/files.md."""

import re
from collections.abc import Iterator

from duoyi.indexer.wrapping import unwrap

MAX_SENTENCE = 500

_STOPS = "。｡！？!?"
_CLOSERS = "”’」』）)】》〉〕\\]"
_BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_HAN = "\u3400-\u9fff"
# PDFs give radicals for characters, and Unicode counts those as symbols.
_RADICALS = "\u2e80-\u2fdf"
_LETTER = rf"[^\W_]|[{_RADICALS}]"

_ABBREVIATIONS = "Mr Mrs Ms Dr Prof Sr Jr St Mt No Co Inc Ltd Corp Fig Vol Gen Rev vs cf al approx"
_FULL_STOP = (
    rf"(?<=[a-zA-Z][a-zA-Z]|.[\d%{_CLOSERS}{_HAN}])"
    + "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS.split())
    + rf"\.(?=[{_CLOSERS}\"']*+[ \t\xa0]++[“\"‘']?[A-Z{_HAN}])"
)
_PLAIN = rf"[^{_STOPS}.{_BREAKS}]*"
_FALSE_STOP = (
    rf"(?!{_FULL_STOP})\."
    rf"|(?<![{_HAN}])[!?](?=[a-zA-Z0-9=\[])"  # page?id=1
    r"|[！？!?]{1,9}+(?=[）)》〉】])"  # 《你好！》很好看
    rf"|[！？!?]{{1,9}}+[{_CLOSERS}]{{1,9}}+(?=[，,、；;])"  # “好！”，他说
)
# A straight quote opens the next sentence if its partner follows that sentence's stop.
_CLOSING_QUOTE = rf'"(?![^"{_STOPS}{_BREAKS}]{{1,200}}+[{_STOPS}]")'
_ENDING = rf"[{_STOPS}.](?:[{_STOPS}{_CLOSERS}…]++|{_CLOSING_QUOTE}|(?:'|\*\*)(?!\w))*"
# A stretch with no letter matches too, without the group, or it would be scanned again and again.
_SENTENCE = re.compile(
    rf"(?=[^\s{_STOPS}])(?:[^\w{_RADICALS}{_STOPS}{_BREAKS}]++|_++)*"
    rf"(?:(\d[\d.]{{0,9}}+|{_LETTER}){_PLAIN}"
    rf"(?:(?=[.！？!?])(?:{_FALSE_STOP}){_PLAIN})*(?:{_ENDING}|(?<!\s)))?"
).finditer

_has_letter = re.compile(_LETTER).search
_to_last_comma = re.compile(r".*(?:[，、；;]|,(?!\d))", re.DOTALL).match
_to_last_space = re.compile(r".*\s", re.DOTALL).match


def split(text: str, wrapped: bool = True) -> list[tuple[int, int]]:
    """Return the start and end of each sentence that holds a letter or digit, in order.

    A line break ends a sentence, unless `wrapped` is set and the break only wraps prose.
    """
    if wrapped and "\n" in text:
        text = unwrap(text)
    spans = [match.span() for match in _SENTENCE(text) if match.lastindex]
    if len(text) > MAX_SENTENCE and any(end - start > MAX_SENTENCE for start, end in spans):
        return [
            piece
            for span in spans
            for piece in (_cut(text, *span) if span[1] - span[0] > MAX_SENTENCE else (span,))
        ]
    return spans


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = min(start + MAX_SENTENCE, end)
        if stop < end and (
            match := _to_last_comma(text, start, stop) or _to_last_space(text, start, stop)
        ):
            stop = match.end()
        piece = text[start:stop]
        if _has_letter(piece):
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
