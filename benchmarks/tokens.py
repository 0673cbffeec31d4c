"""The words that the peers work with."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

import opencc
import rjieba

_simplify = opencc.OpenCC("t2s").convert
_CHUNK = 2000


def _pieces(text: str) -> list[str]:
    pieces: list[str] = rjieba.cut(_simplify(unicodedata.normalize("NFKC", text).lower()))
    return pieces


@cache
def _is_word(piece: str) -> bool:
    return any(map(str.isalnum, piece))


@cache
def _terms(piece: str) -> list[str]:
    return [piece, *(f"c{c}" for c in piece if c > "\u3400")] if _is_word(piece) else []


def words(text: str) -> list[str]:
    return list(filter(_is_word, _pieces(text)))


def words_and_characters(text: str) -> list[str]:
    return list(chain.from_iterable(map(_terms, _pieces(text)))) or [""]


def chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    texts = iter(texts)
    while chunk := list(islice(texts, _CHUNK)):
        yield chunk
