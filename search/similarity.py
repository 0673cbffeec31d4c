"""The score: what shared and different words earn, by their weights, less a few penalties."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from duoyi.search.alignment import Alignment, Side
from duoyi.search.weights import Weights
from duoyi.senses.model import Model
from duoyi.senses.ragged import Flags, Floats, Ints, lengths_of

DECIMALS = 4
_QUESTION_WORDS = """
什么 什么样 啥 谁 哪 哪里 哪儿 哪个 哪些 哪位 哪一 哪种 哪家 哪年 哪几 何时 何处 何种 为何
多少 多久 多长 多大 几 几个 几种 怎么 怎样 怎么样 如何 为什么 吗 呢 请问
""".split()  # noqa: SIM905
_PRIOR_SENTENCES = 200
"""An index this large has as much say in a word's rarity as the model has."""


@lru_cache(8)
def word_weights(model: Model, weights: Weights) -> Floats:
    ids, count = model.tokeniser.ids, model.first_sense
    emphasis = model.emphasis[:count] / model.usual_emphasis
    single = lengths_of(model.character_bounds) == 1
    single &= np.append(np.fromiter(map(len, model.words), np.int64) == 1, [False, False])
    question = np.zeros(count, np.bool_)
    question[[ids[word] for word in _QUESTION_WORDS if word in ids]] = True
    logarithms = (
        weights.rarity * np.log(model.idf)
        + weights.emphasis * np.log(np.where(emphasis > 0, emphasis, 1))
        + weights.number * model.numeric
        + weights.single * single
        + weights.question * question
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


def _most(values: Floats | Flags, side: Side) -> Floats:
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
    odds = weights.side * (_sum(told, sentence) / _sum(asked, query)) ** weights.balance
    if rarity is not None:
        asked = asked * rarity**weights.collection
    earned = asked * _credit(query, weights), told * _credit(sentence, weights)
    whole = _sum(asked, query)

    # A sentence vector says nothing of unknown words, so they take their part of its share.
    vector = weights.vector * _sum(asked * (model.meaning_scales.take(query.rows) > 0), query)
    vector = vector / whole
    words = (1 - vector) / (1 + odds)
    shares = words / whole, words * odds / _sum(told, sentence)
    vector = vector * alignment.cosine.clip(0, 1)
    total = shares[0] * _sum(earned[0], query) + shares[1] * _sum(earned[1], sentence) + vector

    own_numbers = [_most(model.numeric.take(s.rows) & ~s.shared, s) for s in (query, sentence)]
    negation = np.maximum(_contradiction(query, sentence), _contradiction(sentence, query))
    heaviest = _most(asked, query)
    kept = {
        "negation": 1 - weights.negation * negation,
        "different numbers": 1 - weights.numbers * np.logical_and(*own_numbers).astype(np.float32),
        "missing word": 1 - weights.missing * _most(asked - earned[0], query) / whole,
        "other sense": 1 - weights.sense * _most(asked * query.clash, query) / heaviest,
        "other usage": 1 - weights.usage * _most(asked * query.drift, query) / heaviest,
    }
    for factor in kept.values():
        total = total * factor
    return Scores(total, earned, shares, vector, kept)
