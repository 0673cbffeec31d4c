"""The score: what shared and different words earn, by their weights, less a few penalties."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from duoyi.search.alignment import Alignment, Side
from duoyi.search.questions import AMOUNT, ASKS, ASKS_AMOUNT, kinds
from duoyi.search.weights import Weights
from duoyi.senses.model import Model
from duoyi.senses.ragged import Flags, Floats, Ints, lengths_of

DECIMALS = 4
_PRIOR_SENTENCES = 200
"""An index this large has as much say in a word's rarity as the model has."""


@lru_cache(8)
def word_weights(model: Model, weights: Weights) -> Floats:
    emphasis = model.emphasis[: model.first_sense] / model.usual_emphasis
    single = lengths_of(model.character_bounds) == 1
    single &= np.append(np.fromiter(map(len, model.words), np.int64) == 1, [False, False])
    logarithms = (
        weights.rarity * np.log(model.idf)
        + weights.emphasis * np.log(np.where(emphasis > 0, emphasis, 1))
        + weights.number * model.numeric
        + weights.single * single
        + weights.question * (kinds(model) & ASKS > 0)
        + weights.ambiguous * ((model.lemma >= 0) & ~single)
    )
    table: Floats = np.exp(logarithms, dtype=np.float32)
    return table


def local_rarity(model: Model, rows: Ints, holding: Ints, sentences: int) -> Floats:
    """Words' IDF in an index where `holding` sentences hold each, over their IDF in the model."""
    prior = _PRIOR_SENTENCES * model.frequency.take(rows)
    idf = np.log((sentences + _PRIOR_SENTENCES) / (np.minimum(holding, sentences) + prior))
    ratio: Floats = (idf / model.idf.take(rows)).astype(np.float32)
    return ratio


@dataclass(frozen=True)
class Scores:
    """A score is `shares` of its sides' earnings and of the cosine, times each `kept`."""

    total: Floats
    earned: tuple[Floats, Floats]
    """For each token of the query's side and of the sentence's, its weight times its credit."""
    shares: tuple[Floats, Floats]
    vector: Floats
    kept: dict[str, Floats]


def _credit(side: Side, weights: Weights) -> Floats:
    nearest = side.nearest.clip(0, 1)
    word = np.where(
        side.shared,
        weights.identity + (1 - weights.identity) * nearest,
        weights.paired * nearest**weights.sharpness,
    )
    spelled = word + weights.characters * (side.characters - word)
    credit: Floats = spelled + weights.order * (side.order - spelled)
    return credit * (1 - weights.clash * side.clash) * (1 - weights.drift * side.drift)


def _sum(values: Floats, side: Side) -> Floats:
    return np.add.reduceat(values, side.bounds[:-1])


def _most(values: Floats | Ints | Flags, side: Side) -> Floats:
    return np.maximum.reduceat(values, side.bounds[:-1])


def _contradiction(side: Side, other: Side) -> Floats:
    """How surely this side negates something that the other side says without any negation."""
    said = side.characters * side.negated
    surely: Floats = _most(said, side) * ~_most(other.negated, other).astype(np.bool_)
    return surely


def score(model: Model, alignment: Alignment, rarity: Floats | None, weights: Weights) -> Scores:
    """`rarity` is `local_rarity` for each token of the query's side, if there is an index."""
    query, sentence = alignment.query, alignment.sentence
    table = word_weights(model, weights)
    asked, told = table.take(query.rows), table.take(sentence.rows)
    asking, telling = kinds(model).take(query.rows), kinds(model).take(sentence.rows)
    told_whole = _sum(told, sentence)
    ratio = told_whole / _sum(asked, query)
    if rarity is not None:
        asked = asked * rarity**weights.collection
    # A question finds the same question, or an answer, which will not repeat its 什么.
    answers = _most(telling & ASKS, sentence) == 0
    answered = answers.repeat(lengths_of(query.bounds)) & (asking & ASKS > 0)
    asked[answered] *= math.exp(weights.answered)
    earned = asked * _credit(query, weights), told * _credit(sentence, weights)
    whole = _sum(asked, query)

    odds = weights.side * ratio**weights.balance
    # A sentence vector says nothing of unknown words, so they take their part of its share.
    known = _sum(asked * (model.meaning_scales.take(query.rows) > 0), query) / whole
    vector = weights.vector * ratio**weights.reach * known
    part = 1 / (1 + odds + vector)
    shares = part / whole, part * odds / told_whole
    vector *= part * alignment.cosine.clip(0, 1)
    total = shares[0] * _sum(earned[0], query) + shares[1] * _sum(earned[1], sentence) + vector

    own_numbers = [_most(model.numeric.take(s.rows) & ~s.shared, s) for s in (query, sentence)]
    negation = np.maximum(_contradiction(query, sentence), _contradiction(sentence, query))
    heaviest = _most(asked, query)
    no_amount = _most(asking & ASKS_AMOUNT, query) > 0
    no_amount &= answers & (_most(telling * ~sentence.shared & AMOUNT, sentence) == 0)
    kept = {
        "no number in the answer": 1 - weights.amount * no_amount.astype(np.float32),
        "negation": 1 - weights.negation * negation,
        "different numbers": 1 - weights.numbers * np.logical_and(*own_numbers).astype(np.float32),
        "missing word": 1 - weights.missing * _most(asked - earned[0], query) / whole,
        "other sense": 1 - weights.sense * _most(asked * query.clash, query) / heaviest,
        "other usage": 1 - weights.usage * _most(asked * query.drift, query) / heaviest,
    }
    for factor in kept.values():
        total = total * factor
    return Scores(total, earned, shares, vector, kept)
