"""Fitting a model to a corpus without training its vectors again, so nothing is forgotten."""

import numpy as np
from scipy.sparse import csr_array

from duoyi.senses.context import unit
from duoyi.senses.ragged import Floats, Ints, bounds_of
from duoyi.senses.training.draft import Draft
from duoyi.senses.vectors.corpus import Corpus

_WHITENING = 0.25
_COMPANY = 2
"""How much a new word's company counts, against the pieces that it is spelled with."""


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
    company -= seen * everyone / sentences
    pull, width = _COMPANY * seen / (seen + 10), draft.meaning.shape[1]
    known = np.linalg.norm(np.delete(draft.meaning, new, axis=0), axis=1)
    emphasis = np.median(known[known > 0])
    draft.meaning[new] = emphasis * unit(unit(draft.meaning[new]) + pull * unit(company[:, :width]))
    draft.topic[new] = unit(draft.topic[new] + pull * unit(company[:, width:]))


def contrast(draft: Draft, holding: Floats, sentences: int) -> None:
    """Shrink what a corpus's favourite words have in common, since that says nothing within it.

    In questions about loans, every word is about money. Other words stay where they are, and so
    do all the vectors that senses are read by.
    """
    excess = 1 - draft.frequency / np.maximum(holding / sentences, draft.frequency)
    favour = (excess * holding / (holding + 5)).astype(np.float32)
    rows = favour.nonzero()[0]
    weighted = unit(draft.meaning[rows]) * (holding * favour)[rows, None] ** 0.25
    # As if one more word lay along each axis, so that a few words prove nothing.
    variances, axes = np.linalg.eigh(weighted.T @ weighted + np.eye(weighted.shape[1]))
    shrink = (axes * np.minimum(np.median(variances) / variances, 1) ** _WHITENING) @ axes.T

    def moved(vectors: Floats, share: Floats) -> Floats:
        lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
        return unit(vectors + share * (vectors @ shrink - vectors)) * lengths

    draft.meaning[rows] = moved(draft.meaning[rows], favour[rows, None])
    ids = draft.ids
    for word, senses in draft.senses.items():
        for sense in senses:
            sense.vector = moved(sense.vector, favour[ids[word]])
