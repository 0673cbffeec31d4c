"""Texts to word ids, a batch at a time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

import numpy as np
from xxhash import xxh3_64_intdigest

from duoyi.senses.normalise import normalise_all
from duoyi.senses.ragged import Ints, bounds_of, flatten, lengths_of, owners
from duoyi.senses.segment import Segmenter, words_in

HASHED = 1 << 62
_BREAK, _PUNCTUATION, _UNKNOWN = -1, -2, -3
_MARKS = " ,.!?:;()[]\"'-/。、“”‘’《》【】「」—·"


def hashed(word: str) -> int:
    """The id of a word outside the vocabulary. It is odd if the word holds a digit."""
    number = xxh3_64_intdigest(word.encode()) >> 3 << 1
    return HASHED | number | any(map(str.isdigit, word))


@dataclass(frozen=True)
class Tokens:
    words: Ints
    bounds: Ints
    spellings: dict[int, str]
    """The words behind the hashed ids."""
    spans: Ints
    """Each token's start and end in its original text, if they were asked for."""


class Tokeniser:
    def __init__(
        self, words: Sequence[str], user_words: Collection[str], replacements: Mapping[str, str]
    ) -> None:
        self.ids = dict(zip(words, range(len(words)), strict=True))
        self._replacements = replacements
        self.segmenter = Segmenter({*user_words, *replacements})
        self._pieces = self.ids | dict.fromkeys(_MARKS, _PUNCTUATION) | {"\n": _BREAK}
        self._pieces.update(dict.fromkeys(replacements, _UNKNOWN))
        self._read = lru_cache(1 << 16)(self._read_unknown)

    def _read_unknown(self, piece: str) -> tuple[list[int], dict[int, str], list[int]]:
        if piece in self._replacements:
            parts = self.segmenter.cut(self._replacements[piece])
            found = [(w, 0, len(piece)) for part in parts for w, _, _ in self._split(part)]
        else:
            found = self._split(piece)
        ids = [self.ids[word] if word in self.ids else hashed(word) for word, _, _ in found]
        spellings = {i: w for i, (w, _, _) in zip(ids, found, strict=True) if w not in self.ids}
        return ids, spellings, [edge for _, start, end in found for edge in (start, end)]

    def _split(self, piece: str) -> list[tuple[str, int, int]]:
        return [(piece, 0, len(piece))] if piece in self.ids else list(words_in(piece, self.ids))

    def __call__(self, texts: Sequence[str], spans: bool = False) -> Tokens:
        text, origin = normalise_all(texts)
        pieces = self.segmenter.cut(text)
        ids = np.fromiter(map(self._pieces.get, pieces, repeat(_UNKNOWN)), np.int64, len(pieces))
        sizes = (ids >= 0).astype(np.int64)
        unknown = (ids == _UNKNOWN).nonzero()[0]
        readings = [self._read(pieces[at]) for at in unknown.tolist()]
        found, found_bounds = flatten([reading[0] for reading in readings])
        sizes[unknown] = lengths_of(found_bounds)

        words = ids.repeat(sizes)
        from_unknown = words == _UNKNOWN
        words[from_unknown] = found
        bounds = np.zeros(len(texts) + 1, np.int64)
        bounds[1:] = sizes.cumsum()[ids == _BREAK]
        spellings: dict[int, str] = {}
        for reading in readings:
            spellings.update(reading[1])

        edges: Ints = np.empty((0, 2), np.int64)
        if spans:
            cuts = bounds_of(list(map(len, pieces)))
            edges = np.stack([cuts[:-1], cuts[1:]], axis=1).repeat(sizes, axis=0)
            inner = flatten([reading[2] for reading in readings])[0].reshape(-1, 2)
            edges[from_unknown] = edges[from_unknown, :1] + inner
            if origin is not None:
                last = np.array([0, 1])
                edges = origin[edges - last] + last
            edges -= bounds_of([len(t) + 1 for t in texts])[owners(bounds), None]
        return Tokens(words, bounds, spellings, edges)
