"""Requests to the searches that serve them, and hits to candidates."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from duoyi.indexer.stores.contract import Candidates, Request
from duoyi.indexer.stores.elastic import queries
from duoyi.indexer.stores.elastic.connection import Json, hits_of
from duoyi.indexer.stores.elastic.documents import sentence_of
from duoyi.indexer.terms import cells_to_scan, term_names
from duoyi.senses.analysis import analyse
from duoyi.senses.model import Model
from duoyi.senses.ragged import largest

_COMMON = 48


@lru_cache(4)
def commonest(model: Model) -> list[str]:
    """The names of the terms that most sentences hold."""
    return term_names(model, largest(model.frequency[: len(model.words)], _COMMON), {})


def searches(
    model: Model, request: Request, names: list[str], sentences: int, graph: bool
) -> list[Json]:
    found, only = [], request.filter
    boosts = {n: boost for n, boost in zip(names, request.boosts.tolist(), strict=True) if boost}
    if boosts and request.by_terms:
        found.append(queries.by_terms(boosts, only, request.by_terms))
    if request.vector.any() and request.by_vector:
        # A filter may leave nothing in the nearest cells, so under one, all are scanned.
        cells = None if graph or only else cells_to_scan(model, request.vector, sentences)
        found.append(queries.by_vector(request.vector, cells, only, request.by_vector, graph))
    return found


def gathered(
    model: Model, answers: Sequence[Json], sentences: int, frequencies: list[int]
) -> Candidates:
    distinct = {
        (hit["_source"]["head"], hit["_source"]["place"][0]): hit
        for answer in answers
        for hit in hits_of(answer)
    }
    hits = list(distinct.values())
    # Analysing again is quicker than fetching stored tokens and vectors, and gives the same.
    return Candidates(
        analyse(model, [hit["_source"]["text"] for hit in hits]),
        lambda positions: [sentence_of(hits[position]) for position in positions],
        sentences,
        np.array(frequencies, np.int64),
    )
