"""The usual rankers that ours is set beside.

Each gives a matrix with a row for each document and one with a row for each query. The product of
two rows is their score.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from duoyi.senses.context import unit
from duoyi.senses.errors import InputError
from duoyi.senses.model import Model
from duoyi.senses.normalise import normalise
from duoyi.senses.ragged import Floats
from duoyi.senses.segment import Segmenter, is_han

Matrices = tuple[Any, Any]
"""Sparse or dense."""
_K1, _B = 1.5, 0.75


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (texts[at : at + 2048] for at in range(0, len(texts), 2048))


def _words(text: str) -> list[str]:
    """Plain jieba's, so that these rankers owe nothing to the model."""
    return [word for word in Segmenter().cut(normalise(text)) if any(map(str.isalnum, word))]


def _words_and_pairs(text: str) -> list[str]:
    words = _words(text)
    return [*words, *map(" ".join, pairwise(words))]


def _words_and_characters(text: str) -> list[str]:
    words = _words(text)
    return [*words, *(f" {character}" for character in "".join(words) if is_han(character))]


def _counted(
    counter: CountVectorizer, documents: Sequence[str], queries: Sequence[str]
) -> Matrices:
    if not any(map(_words, documents)):
        raise InputError("no text has a word or a number in it; check the file")
    return csr_array(counter.fit_transform(documents)), csr_array(counter.transform(queries))


def _bow(_: Model, documents: Sequence[str], queries: Sequence[str]) -> Matrices:
    return _counted(TfidfVectorizer(analyzer=_words_and_pairs, use_idf=False), documents, queries)


def _tfidf(_: Model, documents: Sequence[str], queries: Sequence[str]) -> Matrices:
    return _counted(TfidfVectorizer(analyzer=_words), documents, queries)


def _bm25(_: Model, documents: Sequence[str], queries: Sequence[str]) -> Matrices:
    """Lucene's variant."""
    counter = CountVectorizer(analyzer=_words_and_characters, dtype=np.float64)
    counts, asked = _counted(counter, documents, queries)
    lengths, holding = counts.sum(axis=1), np.bincount(counts.indices)
    idf = np.log1p((len(documents) - holding + 0.5) / (holding + 0.5))
    damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
    counts.data *= idf[counts.indices] / (counts.data + damping.repeat(np.diff(counts.indptr)))
    return counts, asked


def _mean(model: Model, documents: Sequence[str], queries: Sequence[str]) -> Matrices:
    table = model.vectors(np.arange(model.first_sense))

    def means(texts: Sequence[str]) -> Floats:
        tokens = model.tokeniser(texts)
        ones, shape = np.ones(len(tokens.words), np.float32), (len(texts), len(table))
        return unit(csr_array((ones, model.rows(tokens.words), tokens.bounds), shape) @ table)

    return np.vstack([*map(means, batches(documents))]), np.vstack([*map(means, batches(queries))])


BASELINES: dict[str, Callable[[Model, Sequence[str], Sequence[str]], Matrices]] = {
    "bow": _bow,
    "tfidf": _tfidf,
    "bm25": _bm25,
    "mean": _mean,
}
