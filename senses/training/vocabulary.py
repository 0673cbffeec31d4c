"""Which words get a vector."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping
from itertools import pairwise

from duoyi.senses.normalise import normalise_all
from duoyi.senses.segment import Segmenter, is_han, words_in

_MOST_COUNTED = 3_000_000


def count_words(
    batches: Iterable[list[str]], user_words: Collection[str], replacements: Mapping[str, str]
) -> Counter[str]:
    segmenter = Segmenter({*user_words, *replacements})
    pieces: Counter[str] = Counter()
    for batch in batches:
        pieces.update(segmenter.cut(normalise_all(batch)[0]))
        if len(pieces) > _MOST_COUNTED:
            pieces = Counter(dict(pieces.most_common(_MOST_COUNTED // 2)))
    for short, count in [(short, pieces.pop(short, 0)) for short in replacements]:
        for piece in segmenter.cut(replacements[short]):
            pieces[piece] += count
    counts: Counter[str] = Counter()
    for piece, count in pieces.items():
        for word in [piece] if piece in user_words else (w for w, _, _ in words_in(piece)):
            counts[word] += count
    return counts


def choose_words(counts: Counter[str], least: int, most: int, wanted: Iterable[str]) -> list[str]:
    """The commonest words, those that are wanted, and every character of either."""
    # A rare number's vector would say only where it happened to stand.
    common = [w for w, n in counts.most_common() if n >= least * (20 if w[0].isdigit() else 1)]
    words = dict.fromkeys([*common[:most], *wanted])
    characters: Counter[str] = Counter()
    for word, count in counts.items():
        if is_han(word):
            for character in word:
                characters[character] += count
    words.update(dict.fromkeys(c for c, n in characters.items() if n >= least))
    return with_characters(words)


def with_characters(words: Iterable[str]) -> list[str]:
    kept = dict.fromkeys(words)
    return list(kept | dict.fromkeys(c for word in kept for c in word if is_han(c)))


def find_jargon(
    batches: Iterable[list[str]], user_words: Collection[str], ordinary: Container[str]
) -> list[str]:
    """Pairs of characters that jieba cuts apart although they are seldom seen apart, as 花呗."""
    segmenter = Segmenter(user_words)
    alone: Counter[str] = Counter()
    together: Counter[str] = Counter()
    for batch in batches:
        pieces = [
            piece if len(piece) == 1 and is_han(piece) and piece not in ordinary else ""
            for piece in segmenter.cut(normalise_all(batch)[0])
        ]
        alone.update(filter(None, pieces))
        together.update(a + b for a, b in pairwise(pieces) if a and b)
    return [
        pair
        for pair, count in together.items()
        if count
        >= max(10, min(map(alone.__getitem__, pair)) / 2, max(map(alone.__getitem__, pair)) / 10)
    ]
