"""Fitting a model to a corpus without moving the words that it knows, so nothing is forgotten."""

import numpy as np
from scipy.sparse import csr_array

from duoyi.senses.context import unit
from duoyi.senses.ragged import Floats, Ints, bounds_of
from duoyi.senses.training.draft import Draft
from duoyi.senses.vectors.corpus import Corpus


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
    pull, width = seen / (seen + 10), draft.meaning.shape[1]
    known = np.linalg.norm(np.delete(draft.meaning, new, axis=0), axis=1)
    emphasis = np.median(known[known > 0])
    draft.meaning[new] = emphasis * unit(unit(draft.meaning[new]) + pull * unit(company[:, :width]))
    draft.topic[new] = unit(draft.topic[new] + 2 * pull * unit(company[:, width:]))


def reweigh(draft: Draft, holding: Floats, sentences: int) -> None:
    """Mix in a corpus's word frequencies: a word that fills a collection says little within it."""
    trust = sentences / (sentences + 5000)
    mixed = np.maximum(draft.frequency, trust * holding / (sentences + 1))
    fading = (np.log(mixed) / np.log(draft.frequency)).astype(np.float32)
    draft.frequency = mixed
    draft.meaning *= fading[:, None]
    ids = draft.ids
    for word, senses in draft.senses.items():
        for sense in senses:
            sense.vector = sense.vector * fading[ids[word]]
