"""A softmax classifier of one word's senses, which corrects what the prototypes say."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from duoyi.senses.context import contexts, features, sense_probabilities
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats, Ints

_PENALTY = 0.15
_REHEARSALS, _REHEARSAL_WEIGHT = 200, 3
"""Made-up sentences for each sense, and how many examples they count for together."""
_LENGTH, _CUED = 17, 0.1


def _observe(model: Model, lemma: int, rows: Ints, bounds: Ints, at: Ints) -> tuple[Floats, Floats]:
    """The tokens' features, and the logarithms of their senses' probabilities so far."""
    context = contexts(model, rows, bounds, at, np.full(len(at), model.lemma_words[lemma]))
    probabilities = sense_probabilities(model, rows, bounds, at)[0].reshape(len(at), -1)
    return features(model, rows, bounds, at, context), np.log(probabilities.clip(1e-30))


def _rehearsals(model: Model, lemma: int) -> tuple[Ints, Ints, Ints]:
    """For each sense, runs of words drawn by frequency, with the word and some of its cues."""
    random, ids, senses = np.random.default_rng(0), model.tokeniser.ids, model.senses_of(lemma)
    chances = model.frequency[: len(model.words)].astype(np.float64)
    shape = len(senses), _REHEARSALS, _LENGTH
    rows = random.choice(len(chances), shape, p=chances / chances.sum())
    for own, sense in zip(rows, senses, strict=True):
        if cues := [ids[cue] for cue in model.cues[sense].split() if cue in ids]:
            cued = random.random(own.shape) < _CUED
            own[cued] = random.choice(cues, cued.sum())
    rows[..., _LENGTH // 2] = model.lemma_words[lemma]
    bounds = np.arange(0, rows.size + 1, _LENGTH)
    return rows.ravel(), bounds, bounds[:-1] + _LENGTH // 2


def fit(
    model: Model, lemma: int, rows: Ints, bounds: Ints, at: Ints, labels: Ints, rehearse: bool
) -> Floats:
    """For each sense, weights to add to its classifier so that the tokens `at` get their labels.

    Examples of only some senses would draw every sentence to those. With `rehearse`, the
    classifier must also go on reading made-up sentences of every sense as the model does.
    """
    seen, offsets = _observe(model, lemma, rows, bounds, at)
    targets = np.eye(offsets.shape[1])[labels]
    if rehearse:
        made_up, before = _observe(model, lemma, *_rehearsals(model, lemma))
        seen, offsets = np.vstack([seen, made_up]), np.vstack([offsets, before])
        targets = np.vstack([targets, np.exp(before) * _REHEARSAL_WEIGHT / _REHEARSALS])
    seen, shape = seen.astype(np.float64), (offsets.shape[1], seen.shape[1])

    def loss(flat: Floats) -> tuple[float, Floats]:
        logs = log_softmax(offsets + seen @ flat.reshape(shape).T, axis=1)
        errors = np.exp(logs) * targets.sum(axis=1, keepdims=True) - targets
        value = _PENALTY * (flat @ flat) / 2 - (targets * logs).sum()
        return float(value), (errors.T @ seen).ravel() + _PENALTY * flat

    best = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", tol=1e-6)
    return np.asarray(best.x.reshape(shape), np.float32)
