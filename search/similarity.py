"""The score: what shared and different words earn, by their weights, less a few penalties."""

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


@lru_cache(4)
def _properties(model: Model) -> Floats:
    """For each word (columns): rarity, emphasis, one character, a question word, a number."""
    emphasis = model.emphasis[: model.first_sense] / model.usual_emphasis
    single = lengths_of(model.character_bounds) == 1
    single &= np.append(np.fromiter(map(len, model.words), np.int64) == 1, [False, False])
    logarithms = np.log([model.idf, np.where(emphasis > 0, emphasis, 1)])
    return np.vstack([logarithms, single, kinds(model) & ASKS, model.numeric], dtype=np.float32)


@lru_cache(8)
def word_weights(model: Model, weights: Weights) -> Floats:
    own = weights.rarity, weights.emphasis, weights.single, weights.question, weights.number
    table: Floats = np.exp(np.einsum("i,ij->j", np.array(own, np.float32), _properties(model)))
    return table


def _for_answers(model: Model, query: Side, rarity: Floats | None, weights: Weights) -> Floats:
    """What each token's weight is multiplied by, against a sentence that may be the answer."""
    rare, emphasis, single, asks, _ = _properties(model).take(query.rows, axis=1)
    lengths = lengths_of(query.bounds)
    place = np.arange(len(query.rows)) - query.bounds[:-1].repeat(lengths)
    distance = np.abs(place - _most(place * asks, query).repeat(lengths))
    factors: Floats = np.exp(
        weights.answer_question * asks
        + weights.answer_rarity * rare
        + weights.answer_emphasis * emphasis
        + weights.answer_single * single
        + weights.answer_late * (place + 0.5) / lengths.repeat(lengths)
        + weights.answer_first * (place == 0)
        + weights.answer_focus * (distance > 0) / np.sqrt(np.maximum(distance, 1)),
        dtype=np.float32,
    )
    return factors if rarity is None else factors * rarity**weights.answer_collection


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


def _credit(side: Side, weights: Weights, order: Floats) -> Floats:
    """`order` is that weight for each sentence."""
    nearest = np.minimum(np.maximum(side.nearest, 0), 1)
    word = np.where(
        side.shared, weights.identity + (1 - weights.identity) * nearest, weights.paired * nearest
    )
    spelled = word + weights.characters * (side.characters - word)
    credit: Floats = spelled + order.repeat(lengths_of(side.bounds)) * (side.order - spelled)
    return credit * (1 - weights.clash * side.clash)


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
    lengths, told_whole = lengths_of(query.bounds), _sum(told, sentence)
    ratio = told_whole / _sum(asked, query)
    if rarity is not None:
        asked *= rarity**weights.collection
    # A question finds the same question, or an answer, which will not repeat its 什么.
    # The longer a sentence that asks nothing is, the likelier that it is the answer.
    answers = _most(asking & ASKS, query) > _most(telling & ASKS, sentence)
    answers = answers * np.maximum(1 - ratio**-weights.answer_length, 0)
    if answers.any():
        asked *= _for_answers(model, query, rarity, weights) ** answers.repeat(lengths)
    order = weights.order + weights.answer_order * answers
    earned = asked * _credit(query, weights, order), told * _credit(sentence, weights, order)
    whole = _sum(asked, query)

    odds = weights.side * ratio**weights.balance * np.exp(weights.answer_side * answers)
    # A sentence vector says nothing of unknown words, so they take their part of its share.
    known = _sum(asked * (model.meaning_scales.take(query.rows) > 0), query) / whole
    vector = weights.vector * ratio**weights.reach * known * np.exp(weights.answer_vector * answers)
    part = 1 / (1 + odds + vector)
    shares = part / whole, part * odds / told_whole
    vector *= part * np.minimum(np.maximum(alignment.cosine, 0), 1)
    total = shares[0] * _sum(earned[0], query) + shares[1] * _sum(earned[1], sentence) + vector

    own_numbers = [_most(model.numeric.take(s.rows) & ~s.shared, s) for s in (query, sentence)]
    negation = np.maximum(_contradiction(query, sentence), _contradiction(sentence, query))
    no_amount = _most(asking & ASKS_AMOUNT, query) > 0
    no_amount &= _most(telling * ~sentence.shared & AMOUNT, sentence) == 0
    extra = _most(told - earned[1], sentence) / told_whole
    kept = {
        "no number in the answer": 1 - weights.amount * answers * no_amount,
        "negation": 1 - weights.negation * negation,
        "different numbers": 1 - weights.numbers * np.logical_and(*own_numbers).astype(np.float32),
        "missing word": 1 - weights.missing * _most(asked - earned[0], query) / whole,
        "extra word": 1 - weights.extra * (1 - answers) * extra,
        "different length": np.exp(-weights.length * np.abs(np.log(ratio))),
    }
    for factor in kept.values():
        total = total * factor
    # Where all else agrees, two readings that differ are more likely a wrong tag than two senses.
    doubt = np.maximum(1 - total, 0) ** weights.doubt
    standing = np.sqrt(asked / _most(asked, query).repeat(lengths))
    for name, rate, unlike in (
        ("other sense", weights.sense, np.square(query.clash)),
        ("other usage", weights.usage, query.drift),
    ):
        kept[name] = np.exp(-rate * doubt * _most(standing * unlike, query))
        total = total * kept[name]
    return Scores(total, earned, shares, vector, kept)
