"""Pools of candidates to one order of sentences, which every page of a query is cut from.

Each tier adds the best of a larger pool that are not yet in the order. So the first page is cheap,
and later pages neither repeat nor skip a hit.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from duoyi.indexer.stores.contract import Candidates, Filter, Sentence, Store
from duoyi.search.options import Options
from duoyi.search.pool import TIERS, Seeker, Tier
from duoyi.search.query import Pin, Query
from duoyi.search.results import Sense
from duoyi.search.tagging import senses_of
from duoyi.search.weights import RANKERS
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats

_LEAST_SCORE = 1e-4


class Found(NamedTuple):
    score: float
    sentence: Sentence
    ranking: "Ranking"


def by_score(found: Found) -> tuple[float, str, int, str, int]:
    sentence = found.sentence
    return -found.score, sentence.source, sentence.row, sentence.document, sentence.ordinal


def _groups(sentence: Sentence, options: Options) -> list[Hashable]:
    """A sentence is left out if an earlier hit is in one of its groups."""
    groups: list[Hashable] = [(*sentence[:2], -1 if options.per_document else sentence.ordinal)]
    return [*groups, sentence.text] if options.fold else groups


class Ranking:
    rarity: Floats

    def __init__(self, seeker: Seeker, options: Options, wanted: int, sense: Sense | None) -> None:
        self.seeker, self.sense, self._options, self._wanted = seeker, sense, options, wanted
        self.order: list[Found] = []
        self._taken: set[Hashable] = set()
        self._tiers = list(TIERS)

    def next_tiers(self) -> list[Tier]:
        """Those that are surely needed, so that one round trip usually serves."""
        if len(self.order) >= self._wanted:
            return []
        count = 1 + sum(tier.hits < self._wanted for tier in self._tiers)
        tiers, self._tiers = self._tiers[:count], self._tiers[count:]
        return tiers

    def take(self, tier: Tier, candidates: Candidates) -> None:
        options = self._options
        self.rarity = self.seeker.rarity(candidates)
        scores = self.seeker.scores(candidates.analysis, self.rarity)
        # Unless hits are grouped, the first `wanted` here are enough whatever came before.
        grouped = options.fold or options.per_document
        count = tier.hits if grouped else min(tier.hits, self._wanted)
        least = max(options.min_score, _LEAST_SCORE)
        if len(scores) > count:
            least = max(least, np.partition(scores, -count).item(-count))
        best = (scores >= least).nonzero()[0]
        if len(best) < count:
            self._tiers = []
        pairs = zip(scores.take(best).tolist(), candidates.fetch(best.tolist()), strict=True)
        for found in sorted((Found(*pair, self) for pair in pairs), key=by_score)[:count]:
            if self._taken.isdisjoint(groups := _groups(found.sentence, options)):
                self._taken.update(groups)
                self.order.append(found)


def _rankings(
    model: Model, query: Query, only: Filter, options: Options, wanted: int
) -> Iterator[Ranking]:
    """For a bare ambiguous word, one for each sense, and then the query's own."""
    weights, lemma = RANKERS[options.ranker], query.bare_lemma(model)
    if lemma >= 0 and not query.pins:
        for sense in senses_of(model, lemma):
            pinned = query.pinned(model, [Pin(lemma, sense.number)])
            yield Ranking(Seeker(model, pinned, only, weights), options, wanted, sense)
    own = senses_of(model, lemma)[query.pins[0].number - 1] if lemma >= 0 and query.pins else None
    yield Ranking(Seeker(model, query, only, weights), options, wanted, own)


def _joined(rankings: list[Ranking], options: Options, wanted: int) -> list[Found]:
    """The senses take turns; sentences without the word come after all that have it."""
    *senses, plain = (ranking.order[:wanted] for ranking in rankings)
    if not senses:
        return plain
    order, taken = [], set[Hashable]()
    for found in chain(filter(None, chain(*zip_longest(*senses))), plain):
        if taken.isdisjoint(groups := _groups(found.sentence, options)):
            taken.update(groups)
            order.append(found)
    return order[:wanted]


def rank(
    store: Store, model: Model, queries: Sequence[Query], options: Options, wanted: int
) -> list[list[Found]]:
    """The first `wanted` sentences for each query."""
    only = options.filter()
    every = [list(_rankings(model, query, only, options, wanted)) for query in queries]
    while pending := [(each, tier) for each in chain(*every) for tier in each.next_tiers()]:
        requests = [ranking.seeker.request(tier) for ranking, tier in pending]
        for (ranking, tier), pool in zip(pending, store.candidates(model, requests), strict=True):
            ranking.take(tier, pool)
    return [_joined(rankings, options, wanted) for rankings in every]
