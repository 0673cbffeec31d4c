"""Normalised text to pieces with jieba, and Latin pieces to searchable words."""

import re
from collections.abc import Collection, Container

import rjieba

_RUN = re.compile(r"[a-z]+(?:(?:\+\+|[+#])(?![a-z0-9]))?|\d+(?:\.\d+)*|[^\W_a-z\d]+")
_CODE = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")
_LONGEST_WORD = 8


def is_han(word: str) -> bool:
    return word[0] >= "\u3400" or word[0] == "〇"


def alone(word: str) -> str:
    """A pattern for the word that does not match inside a longer Latin word or number."""
    before = "(?<![a-z0-9])" if word[0].isascii() else ""
    after = "(?![a-z0-9])" if word[-1].isascii() else ""
    return before + re.escape(word) + after


class Segmenter:
    """jieba, with a user's words kept whole."""

    def __init__(self, user_words: Collection[str] = ()) -> None:
        # jieba never joins across a space or a middle dot, so such entries are cut out first.
        awkward = [w for w in user_words if not re.fullmatch(r"[\u4e00-\u9fd5]+", w)]
        awkward.sort(key=lambda word: (-len(word), word))
        self._awkward = re.compile(f"({'|'.join(map(alone, awkward))})") if awkward else None
        plain = sorted(set(user_words).difference(awkward))
        self._jieba = rjieba.Jieba() if plain else rjieba
        for word in plain:
            self._jieba.add_word(word, max(self._jieba.suggest_freq(word), 100_000), None)

    def cut(self, text: str) -> list[str]:
        """Pieces that join up to the text, punctuation and spaces among them."""
        pieces: list[str] = []
        if self._awkward is None:
            pieces = self._jieba.cut(text)
        else:
            for at, stretch in enumerate(self._awkward.split(text)):
                pieces += [stretch] if at % 2 else self._jieba.cut(stretch)
        return pieces


def words_in(piece: str, known: Container[str] | None = None) -> list[tuple[str, int, int]]:
    """The words, with their spans, in a piece that is not itself a known word.

    Letters and digits part (`iphone15` reads as `iphone 15`), except in long codes. Given a
    vocabulary, `wi-fi` joins up and an unknown Chinese word falls to known words and characters.
    """
    runs = list(_RUN.finditer(piece))
    if len(runs) > 1 and _CODE.fullmatch(piece):
        whole = "".join(run[0] for run in runs)
        serial = len(runs) > 3 and not whole.isalpha() and not whole.isdigit()
        if serial or (whole.isalpha() and known is not None and whole in known):
            return [(whole, 0, len(piece))]
    words = []
    for run in runs:
        start, stop = run.span()
        if known is None or not is_han(run[0]):
            words.append((run[0], start, stop))
            continue
        while start < stop:
            end = min(stop, start + _LONGEST_WORD)
            while end > start + 1 and piece[start:end] not in known:
                end -= 1
            words.append((piece[start:end], start, end))
            start = end
    return words
