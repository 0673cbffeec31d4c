"""One query against one pool of candidates: what to ask a store for, and their scores."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from duoyi.indexer.stores.contract import Candidates, Filter, Request
from duoyi.indexer.terms import term_names, terms_of
from duoyi.search.alignment import Alignment, align, distinct_words
from duoyi.search.query import Query
from duoyi.search.similarity import DECIMALS, Scores, local_rarity, score, word_weights
from duoyi.search.weights import DEFAULT, Weights
from duoyi.senses.analysis import SURE, Analysis
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats, largest, lengths_of

_MOST_TERMS = 24
_INNER, _SENSE = 0.4, 0.5
"""The boost of a word inside a compound and of a sure sense, beside the word's own."""
_MOST_PAIRS = 1 << 22
"""Of a query's token and a candidate's, aligned at a time."""


class Tier(NamedTuple):
    """The first `hits` are sought among so many candidates of each kind."""

    hits: int
    by_terms: int
    by_vector: int


TIERS = (
    Tier(20, 64, 32),
    Tier(200, 400, 200),
    Tier(2000, 3000, 1000),
    Tier(10_000, 10_000, 10_000),
)


class Seeker:
    """A query, made ready to call for candidates and to score them."""

    def __init__(self, model: Model, query: Query, only: Filter, weights: Weights) -> None:
        self.model, self.query, self._weights = model, query, weights
        analysis = self.analysis = self.counted(query.analysis)
        self.only = replace(only, terms=tuple(pin.term(model) for pin in query.pins))
        self._rows = model.rows(analysis.words)
        terms, _ = terms_of(model, analysis)
        # A store multiplies by IDF itself, so the boost is the rest of a word's weight.
        own = word_weights(model, DEFAULT).take(self._rows) / model.idf.take(self._rows)
        sizes = model.term_bounds.take(self._rows + 1) - model.term_bounds.take(self._rows)
        boosts: dict[int, float] = {}
        spread = iter(terms.tolist())
        for weight, size, sense, certainty in zip(
            np.sqrt(own).tolist(),
            sizes.tolist(),
            analysis.senses.tolist(),
            analysis.certainty.tolist(),
            strict=True,
        ):
            tail = [_SENSE * (certainty >= SURE)] if sense else []
            for share in (1, *[_INNER] * (size - 1 - len(tail)), *tail):
                term = next(spread)
                boosts[term] = max(boosts.get(term, 0), weight * share)
        places = {term: at for at, term in enumerate(boosts)}
        self._own_terms = [places[word] for word in analysis.words.tolist()]
        self._terms, self._boosts = np.array(list(boosts)), np.array(list(boosts.values()))
        if len(boosts) > _MOST_TERMS:
            worth = self._boosts * model.idf.take(self._terms, mode="clip")
            self._boosts[largest(-worth, len(boosts) - _MOST_TERMS)] = 0

    def counted(self, analysis: Analysis) -> Analysis:
        return distinct_words(analysis) if self._weights.distinct else analysis

    def request(self, tier: Tier) -> Request:
        names = partial(term_names, self.model, self._terms, self.analysis.spellings)
        vector = self.analysis.vectors[0]
        return Request(self._terms, names, self._boosts, vector, self.only, *tier[1:])

    def rarity(self, candidates: Candidates) -> Floats:
        holding = candidates.frequencies.take(self._own_terms)
        return local_rarity(self.model, self._rows, holding, candidates.sentences)

    def weigh(self, found: Analysis, rarity: Floats) -> tuple[Alignment, Scores]:
        """Every sentence has a word, and has been through `counted`."""
        alignment = align(self.model, self.analysis, found)
        return alignment, score(self.model, alignment, np.tile(rarity, len(found)), self._weights)

    def scores(self, found: Analysis, rarity: Floats) -> Floats:
        """Rounded, so that copies of a sentence tie, and both stores agree."""
        found = self.counted(found)
        totals = np.zeros(len(found))
        worded = lengths_of(found.bounds).nonzero()[0]
        chunks = len(found.words) * len(self._rows) // _MOST_PAIRS + 1
        for some in np.array_split(worded, chunks) if chunks > 1 else [worded]:
            if len(some):
                part = found if len(some) == len(found) else found.take(some)
                totals[some] = self.weigh(part, rarity)[1].total
        return totals.round(DECIMALS)
