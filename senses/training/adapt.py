"""Fitting a model to a corpus without training its vectors again, so nothing is forgotten."""

import numpy as np
from scipy.sparse import csr_array

from duoyi.senses.context import unit
from duoyi.senses.ragged import Floats, Ints, bounds_of, owners
from duoyi.senses.training.draft import Draft
from duoyi.senses.vectors.corpus import Corpus

_FEW_SENTENCES = 50
_CENTRING = 0.8
"""Below 1, so that a word that stands in every sentence still takes on the corpus's subject."""


def place(draft: Draft, new: Ints, corpus: Corpus) -> None:
    """Move new words toward the company that they keep.

    A mean of contexts needs far fewer occurrences than skip-gram does.
    """
    table = np.hstack([draft.meaning, draft.topic * -np.log(draft.frequency)[:, None]])
    table[new] = 0
    company, everyone, sentences = np.zeros_like(table[new]), np.zeros(table.shape[1]), 0
    for rows, lengths in corpus.blocks():
        shape = len(lengths), len(table)
        counts = csr_array((np.ones(len(rows)), rows, bounds_of(lengths)), shape=shape)
        vectors = unit(counts @ table)
        company += counts[:, new].T @ vectors
        everyone += vectors.sum(axis=0)
        sentences += len(lengths)
    seen = corpus.counts[new, None]
    company -= _CENTRING * seen * everyone / sentences
    pull, width = np.log1p(seen / 20), draft.meaning.shape[1]
    known = np.linalg.norm(np.delete(draft.meaning, new, axis=0), axis=1)
    emphasis = np.median(known[known > 0])
    draft.meaning[new] = emphasis * unit(unit(draft.meaning[new]) + pull * unit(company[:, :width]))
    draft.topic[new] = unit(draft.topic[new] + 2 * pull * unit(company[:, width:]))


def adapt(draft: Draft, corpus: Corpus, holding: Floats, sentences: int) -> None:
    """Tell apart the words that a corpus favours. Others stay as they are, as do all senses' tags.

    In questions about loans every word is about money, so what they have in common is taken out.
    And a word that is always followed by the same few, as 蚂蚁 is by 花呗, adds little to them.
    """
    excess = 1 - draft.frequency / np.maximum(holding / sentences, draft.frequency)
    favour = excess * holding / (holding + 5)
    common = unit(holding @ draft.meaning) * sentences / (sentences + _FEW_SENTENCES)
    fading = 1 - favour * _predictability(corpus)

    def moved(vectors: Floats, rows: Ints | int) -> Floats:
        rest = unit(vectors - (favour[rows] * (vectors @ common))[..., None] * common)
        lengths = np.linalg.norm(vectors, axis=-1) * fading[rows]
        return np.asarray(rest * lengths[..., None], np.float32)

    rows, ids = favour.nonzero()[0], draft.ids
    draft.meaning[rows] = moved(draft.meaning[rows], rows)
    for word, senses in draft.senses.items():
        for sense in senses:
            sense.vector = moved(sense.vector, ids[word])


def _predictability(corpus: Corpus) -> Floats:
    """For each word, the chance that two of its occurrences are followed by the same word."""
    shape = len(corpus.words), len(corpus.words)
    pairs = csr_array(shape)
    for rows, lengths in corpus.blocks():
        at = (np.diff(owners(bounds_of(lengths))) == 0).nonzero()[0]
        pairs += csr_array((np.ones(len(at)), (rows[at], rows[at + 1])), shape=shape)
    chance: Floats = pairs.power(2).sum(axis=1) / (corpus.counts + 10.0) ** 2
    return chance
