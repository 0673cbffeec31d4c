"""What surrounds an occurrence of a word, and which sense that points to."""

from functools import cache

import numpy as np

from duoyi.senses.model import Model
from duoyi.senses.ragged import Flags, Floats, Ints, owners, ranges

_CHUNK = 512
"""Occurrences at a time, so that their neighbours' vectors stay in the processor's cache."""
_FAINT = 1.0
"""Added to a context's length, so that a few common words make a weak context."""
_SIDE = 6


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)
    return scaled


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


@cache
def _nearness(window: int, decay: float) -> Floats:
    return np.asarray(np.abs(np.arange(-window, window + 1)).clip(1) ** -decay, np.float32)


def _around(rows: Ints, bounds: Ints, at: Ints, window: int) -> tuple[Ints, Flags]:
    """The rows on either side of each token, and whether they are in its sentence."""
    sentence = bounds.searchsorted(at, "right")
    places = at[:, None] + np.arange(-window, window + 1)
    inside = (places >= bounds.take(sentence - 1)[:, None]) & (
        places < bounds.take(sentence)[:, None]
    )
    return rows.take(places, mode="clip"), inside


def contexts(model: Model, rows: Ints, bounds: Ints, at: Ints, words: Ints) -> Floats:
    """The context vectors of `words`, which stand at, or inside, the tokens `at`.

    A compound is part of the context of the word inside it.
    """
    settings = model.context
    near, inside = _around(rows, bounds, at, settings.window)
    scales = model.topic_scales.take(near)
    weights = model.idf.take(near) ** np.float32(settings.rarity) * scales
    itself = near == words[:, None]
    weights *= _nearness(settings.window, settings.decay) * (inside & ~itself)
    itself[:, settings.window] = False
    if len(twice := (itself & inside).any(axis=1).nonzero()[0]):
        # What lies beyond another occurrence speaks mostly of that one: 吃着苹果看苹果的发布会.
        for side in (np.s_[settings.window :: -1], np.s_[settings.window :]):
            beyond = np.logical_or.accumulate(itself[twice, side], axis=1)
            weights[twice, side] *= np.where(beyond, settings.beyond, 1)
    own = model.topic.take(words, axis=0) * model.topic_scales.take(words)[:, None]
    own *= np.float32(settings.affinity)
    sums: Floats = np.empty_like(own)
    for start in range(0, len(at), _CHUNK):
        some = slice(start, start + _CHUNK)
        vectors = model.topic.take(near[some], axis=0).astype(np.float32)
        affinity = np.exp((vectors @ own[some, :, None])[..., 0] * scales[some])
        sums[some] = ((weights[some] * affinity)[:, None, :] @ vectors)[:, 0]
    sums /= np.sqrt(np.einsum("ij,ij->i", sums, sums))[:, None] + np.float32(_FAINT)
    return sums


def features(model: Model, rows: Ints, bounds: Ints, at: Ints, context: Floats) -> Floats:
    """What a taught classifier sees: the context, the token, its neighbours, each side, and a 1."""
    wide, within = _around(rows, bounds, at, _SIDE)
    weights = model.idf.take(wide) * _nearness(_SIDE, 0.7) * within
    telling = model.vectors(wide) * weights[..., None]
    sides = (1.4 * unit(part.sum(axis=1)) for part in (telling[:, :_SIDE], telling[:, -_SIDE:]))
    near, inside = _around(rows, bounds, at, 3)
    topics = model.topic.take(near, axis=0) * model.topic_scales.take(near)[..., None]
    vectors = np.concatenate([model.vectors(near), topics], axis=2) * inside[..., None]
    before, after = 0.5 * vectors[:, :2].sum(axis=1), 0.5 * vectors[:, 5:].sum(axis=1)
    adjacent = vectors[:, 2:5].reshape(len(at), -1)
    edges = ~inside[:, [2, 4]]
    ones = np.ones((len(at), 1))
    return np.hstack(
        [2.5 * context, before, adjacent, after, *sides, edges, ones], dtype=np.float32
    )


def sense_probabilities(model: Model, rows: Ints, bounds: Ints, at: Ints) -> tuple[Floats, Ints]:
    """For the ambiguous tokens `at`, each sense's probability, flat, with bounds."""
    lemmas = model.lemma.take(rows.take(at))
    context = contexts(model, rows, bounds, at, model.lemma_words.take(lemmas))
    firsts, counts = model.sense_bounds.take(lemmas), model.sense_counts.take(lemmas)
    senses, cuts = ranges(firsts, counts)
    prototypes = model.prototypes.take(senses, axis=0)
    # The bias fades with the context, so a word that stands alone has every sense alike.
    strength = np.sqrt(np.einsum("ij,ij->i", context, context))[:, None]
    evidence = np.hstack([context, strength]).take(owners(cuts), axis=0)
    logits = np.einsum("ij,ij->i", evidence, prototypes) * np.float32(model.context.sharpness)

    if len(model.classifiers):
        taught = ((model.taught.take(firsts) >= 0) & (strength[:, 0] > 0)).nonzero()[0]
        for start in range(0, len(taught), _CHUNK):
            some = taught[start : start + _CHUNK]
            seen = features(model, rows, bounds, at[some], context[some])
            own = ranges(cuts[some], counts[some])[0]
            weights = model.classifiers.take(model.taught.take(senses[own]), axis=0)
            logits[own] += np.einsum("ij,ij->i", seen.repeat(counts[some], axis=0), weights)

    listed = model.listed.take(rows.take(at))
    logits[(cuts[:-1] + listed - 1)[listed > 0]] += 100
    odds = np.exp(logits - np.maximum.reduceat(logits, cuts[:-1]).repeat(counts))
    return odds / np.add.reduceat(odds, cuts[:-1]).repeat(counts), cuts
