"""What a query and each of many sentences have in common, word by word. No weights apply here."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np

from duoyi.search.negation import negated
from duoyi.senses.analysis import CERTAIN, Analysis, sense_rows
from duoyi.senses.context import contexts, softmax, unit
from duoyi.senses.model import USAGE_LENGTH, Model
from duoyi.senses.ragged import Flags, Floats, Ints, join_bounds, lengths_of, locate, owners, select
from duoyi.senses.tokenise import HASHED

_USAGE_SHARPNESS = 8


@dataclass(frozen=True)
class Side:
    """For each sentence, a list of one side's tokens, and how each fares on the other side."""

    rows: Ints
    bounds: Ints
    shared: Flags
    nearest: Floats
    """The best cosine with a word that only the other side has, or with the same word."""
    characters: Floats
    """The share of its characters that the other side has."""
    order: Floats
    """The share of its characters' neighbours that are their neighbours there too."""
    negated: Flags
    clash: Floats
    """The chance that the other side has its lemma only in another sense."""
    drift: Floats
    """For a shared word outside the lexicon, how unlike the two usages are."""


@dataclass(frozen=True)
class Alignment:
    query: Side
    sentence: Side
    cosine: Floats
    """Of the sentence vectors."""
    pairs: Floats
    """The cosine of each query token (rows) with each sentence token."""

    def reversed(self) -> "Alignment":
        """With each sentence as the query."""
        return Alignment(self.sentence, self.query, self.cosine, self.pairs.T)

    @staticmethod
    def join(parts: Iterable["Alignment"]) -> "Alignment":
        """Of several queries, to be scored at once. Without `pairs`."""

        def joined(sides: tuple[Side, ...]) -> Side:
            lists = {f.name: [getattr(side, f.name) for side in sides] for f in fields(Side)}
            bounds = join_bounds(lists.pop("bounds"))
            return Side(bounds=bounds, **{key: np.concatenate(v) for key, v in lists.items()})

        queries, sentences, cosines = zip(
            *((part.query, part.sentence, part.cosine) for part in parts), strict=True
        )
        return Alignment(joined(queries), joined(sentences), np.concatenate(cosines), np.empty(0))


def _characters(model: Model, words: Ints, rows: Ints) -> tuple[Ints, Ints]:
    at, bounds = select(model.character_bounds, rows)
    characters = model.characters.take(at).astype(np.int64)
    unknown = (words >= HASHED).nonzero()[0]
    characters[bounds.take(unknown)] = words.take(unknown)
    return characters, bounds


def _by_token(values: Floats, bounds: Ints) -> Floats:
    sums: Floats = np.add.reduceat(values, bounds[:-1], axis=-1)
    sums /= lengths_of(bounds).astype(np.float32)
    return sums


def _spelling(
    model: Model, query: Analysis, query_rows: Ints, found: Analysis, rows: Ints
) -> tuple[tuple[Floats, Floats, Flags], tuple[Floats, Floats, Flags]]:
    """Characters, order and negation, for the query's side and for the sentences'."""
    asked, asked_bounds = _characters(model, query.words, query_rows)
    told, bounds = _characters(model, found.words, rows)
    edges = bounds.take(found.bounds)
    sentence = owners(edges)
    alphabet = np.array(sorted(set(asked.tolist())))
    letters, (places, known) = alphabet.searchsorted(asked), locate(alphabet, told)
    present = np.zeros((len(found), len(alphabet)), np.bool_)
    present[sentence[known], places[known]] = True

    # A link is two neighbouring characters. At a text's edge, the character itself stands in.
    links = letters[:-1] * len(alphabet) + letters[1:]
    distinct = np.array(sorted(set(links.tolist())), np.int64)
    joined = known[:-1] & known[1:]
    joined[edges[1:-1] - 1] = False
    at = joined.nonzero()[0]
    link, matched = locate(distinct, places.take(at) * len(alphabet) + places.take(at + 1))
    joined[at] = matched
    linked = np.zeros((len(found), len(distinct)), np.bool_)
    linked[sentence.take(at[matched]), link[matched]] = True

    has = present.take(letters, axis=1)
    chain = np.hstack([has[:, :1], linked.take(distinct.searchsorted(links), axis=1), has[:, -1:]])
    order = np.zeros(len(told), np.float32)
    order[:-1] += joined
    order[1:] += joined
    for edge in (edges[:-1], edges[1:] - 1):
        order[edge] += known.take(edge)
    asked_order = np.add(chain[:, :-1], chain[:, 1:], dtype=np.float32)
    return (
        _by_token(has.astype(np.float32), asked_bounds).ravel(),
        _by_token(asked_order, asked_bounds).ravel() / 2,
        np.tile(negated(model, asked, asked_bounds, asked_bounds[[0, -1]]), len(found)),
    ), (
        _by_token(known.astype(np.float32), bounds),
        _by_token(order, bounds) / 2,
        negated(model, told, bounds, edges),
    )


def _least(
    query: Analysis, found: Analysis, asked: Ints, told: Ints, own: Floats, theirs: Floats
) -> tuple[Floats, Floats]:
    """Of pairs of tokens, each token's least value, for both sides; 0 where it is in no pair."""
    sentences = found.bounds.searchsorted(told, "right") - 1
    sides = []
    for size, at, values in (
        (len(found) * len(query.words), sentences * len(query.words) + asked, own),
        (len(found.words), told, theirs),
    ):
        least = np.zeros(size, np.float32)
        least[at] = 1
        np.minimum.at(least, at, values.astype(np.float32).clip(0))
        sides.append(least)
    return sides[0], sides[1]


def _clashes(
    model: Model, query: Analysis, query_rows: Ints, found: Analysis, rows: Ints
) -> tuple[Floats, Floats]:
    lemmas = model.lemma.take(query_rows)
    ambiguous = (lemmas >= 0).nonzero()[0]
    which, told = (lemmas.take(ambiguous)[:, None] == model.lemma.take(rows)).nonzero()
    asked = ambiguous.take(which)
    others = model.sense_counts.take(lemmas.take(asked)) - 1
    p, q = query.certainty.take(asked) / CERTAIN, found.certainty.take(told) / CERTAIN
    p_rest, q_rest = (1 - p) / others, (1 - q) / others
    agreement = np.where(
        query.senses.take(asked) == found.senses.take(told),
        p * q + others * p_rest * q_rest,
        p * q_rest + q * p_rest + (others - 1) * p_rest * q_rest,
    )
    # Less than a reading agrees with itself: so a weak context clashes with no sense.
    own, theirs = p * p + others * p_rest * p_rest, q * q + others * q_rest * q_rest
    return _least(query, found, asked, told, own - agreement, theirs - agreement)


def _drifts(
    model: Model, query: Analysis, query_rows: Ints, found: Analysis, rows: Ints, same: Flags
) -> tuple[Floats, Floats]:
    induced = (model.induced.take(query_rows) >= 0).nonzero()[0]
    which, told = same.take(induced, axis=0).nonzero()
    tokens = np.concatenate([query_rows, rows])
    at = np.concatenate([induced, told + len(query_rows)])
    words = tokens.take(at)
    around = contexts(model, tokens, np.append(0, found.bounds + len(query_rows)), at, words)
    usages = model.usages.take(model.induced.take(words), axis=0).astype(np.float32)
    nearness = (usages @ around[..., None])[..., 0] * np.float32(_USAGE_SHARPNESS / USAGE_LENGTH)
    blends = unit((softmax(nearness)[:, None] @ usages)[:, 0])
    drift = 1 - np.einsum("ij,ij->i", blends.take(which, axis=0), blends[len(induced) :])
    strength = np.einsum("ij,ij->i", around, around)
    own, theirs = drift * strength.take(which), drift * strength[len(induced) :]
    return _least(query, found, induced.take(which), told, own, theirs)


def distinct_words(analysis: Analysis) -> Analysis:
    """Without the later occurrences of a word in a sentence."""
    pairs = np.stack([owners(analysis.bounds), analysis.words], axis=1)
    kept = np.sort(np.unique(pairs, axis=0, return_index=True)[1])
    return replace(
        analysis,
        words=analysis.words.take(kept),
        senses=analysis.senses.take(kept),
        certainty=analysis.certainty.take(kept),
        bounds=kept.searchsorted(analysis.bounds),
        spans=analysis.spans.take(kept, axis=0) if len(analysis.spans) else analysis.spans,
    )


def align(model: Model, query: Analysis, found: Analysis) -> Alignment:
    """The query is one sentence. It and each of the others have at least one word."""
    query_rows, rows = model.rows(query.words), model.rows(found.words)
    starts, width = found.bounds[:-1], len(query_rows)
    same = query.words[:, None] == found.words
    asked_shared, shared = np.logical_or.reduceat(same, starts, axis=1), same.any(axis=0)

    tagged = sense_rows(model, rows, found.senses, found.certainty)
    asked = model.vectors(sense_rows(model, query_rows, query.senses, query.certainty))
    pairs = asked @ model.meaning.take(tagged, axis=0).astype(np.float32).T
    pairs *= model.meaning_scales.take(tagged)
    # 2022 is no closer to being 2023 for having a similar vector.
    for at in (model.numeric.take(query_rows) | (query.words >= HASHED)).nonzero()[0]:
        pairs[at] = pairs[at] * ~model.numeric.take(rows) * ~same[at] + same[at]
    pairs *= same | ~(shared | asked_shared.repeat(lengths_of(found.bounds), axis=1))

    spelling = _spelling(model, query, query_rows, found, rows)
    clash = _clashes(model, query, query_rows, found, rows)
    drift = _drifts(model, query, query_rows, found, rows, same)
    vectors = unit(np.vstack([query.vectors, found.vectors], dtype=np.float32))
    return Alignment(
        Side(
            np.tile(query_rows, len(found)),
            np.arange(len(found) + 1) * width,
            asked_shared.T.ravel(),
            np.maximum.reduceat(pairs, starts, axis=1).T.ravel(),
            *spelling[0],
            clash[0],
            drift[0],
        ),
        Side(rows, found.bounds, shared, pairs.max(axis=0), *spelling[1], clash[1], drift[1]),
        np.einsum("ij,j->i", vectors[1:], vectors[0]),
        pairs,
    )
