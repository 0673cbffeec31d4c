"""Texts to word ids, a batch at a time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, compress, repeat

import numpy as np
from xxhash import xxh3_64_intdigest

from duoyi.senses.lookup import ShortStrings
from duoyi.senses.normalise import normalise_all
from duoyi.senses.ragged import Ints, bounds_of, owners
from duoyi.senses.segment import Segmenter, words_in

HASHED = 1 << 62
_BREAK, _PUNCTUATION, _UNKNOWN = -1, -2, -3
_FEW_PIECES = 20_000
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
        self._read = lru_cache(1 << 18)(self._read_unknown)

    def _read_unknown(self, piece: str) -> tuple[int | str, ...]:
        """Each word as its id, or as its spelling if it has none."""
        return tuple([self.ids.get(word, word) for word, _, _ in self._words(piece)])

    def _words(self, piece: str) -> list[tuple[str, int, int]]:
        if piece not in self._replacements:
            return words_in(piece, self.ids)
        words = []
        for part in self.segmenter.cut(self._replacements[piece]):
            words += [part] if part in self.ids else [w for w, _, _ in words_in(part, self.ids)]
        return [(word, 0, len(piece)) for word in words]

    @cached_property
    def _short(self) -> ShortStrings:
        # Punctuation is commoner than any word, so it comes first and wins its slots.
        return ShortStrings(dict.fromkeys([*_MARKS, "\n"], 0) | self._pieces, _UNKNOWN)

    def _cut(self, text: str) -> tuple[Ints, Ints, list[str]]:
        """Each piece's id and length, and the unknown pieces."""
        pieces = self.segmenter.cut(text)
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        many = len(pieces) > _FEW_PIECES
        ids = self._short.find(text, lengths) if many else np.full(len(pieces), _UNKNOWN)
        left = (ids == _UNKNOWN).nonzero()[0]
        pieces = list(map(pieces.__getitem__, left.tolist()))
        ids[left] = list(map(self._pieces.get, pieces, repeat(_UNKNOWN)))
        return ids, lengths, list(compress(pieces, (ids.take(left) == _UNKNOWN).tolist()))

    def __call__(self, texts: Sequence[str], spans: bool = False) -> Tokens:
        text, origin = normalise_all(texts)
        ids, lengths, strange = self._cut(text)
        sizes = (ids >= 0).astype(np.int64)
        readings = list(map(self._read, strange))
        read = list(chain.from_iterable(readings))
        hashes: dict[int | str, int] = {w: hashed(w) for w in set(read) if isinstance(w, str)}
        sizes[ids == _UNKNOWN] = list(map(len, readings))

        words = ids.repeat(sizes)
        from_unknown = words == _UNKNOWN
        words[from_unknown] = list(map(hashes.get, read, read))
        bounds = np.zeros(len(texts) + 1, np.int64)
        bounds[1:] = sizes.cumsum()[ids == _BREAK]
        spellings = {number: str(word) for word, number in hashes.items()}

        edges: Ints = np.empty((0, 2), np.int64)
        if spans:
            cuts = bounds_of(lengths)
            edges = np.stack([cuts[:-1], cuts[1:]], axis=1).repeat(sizes, axis=0)
            if inner := [word[1:] for piece in strange for word in self._words(piece)]:
                edges[from_unknown] = edges[from_unknown, :1] + inner
            if origin is not None:
                last = np.array([0, 1])
                edges = origin[edges - last] + last
            edges -= bounds_of([len(t) + 1 for t in texts])[owners(bounds), None]
        return Tokens(words, bounds, spellings, edges)
