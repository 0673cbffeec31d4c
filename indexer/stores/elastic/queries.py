"""Searches, as pure functions."""

import os
from collections.abc import Sequence

from duoyi.indexer.fields import Condition
from duoyi.indexer.stores.contract import Filter
from duoyi.indexer.stores.elastic.connection import Json
from duoyi.indexer.stores.elastic.documents import field_term, key_prefix, spelled
from duoyi.senses.ragged import Ints

MOST_HITS = 10_000
LAST_SENTENCES = {"range": {"total": {"gte": 1}}}


def kind(name: str) -> Json:
    return {"term": {"kind": name}}


def term(name: str) -> Json:
    return {"term": {"terms": spelled(name)}}


def every(*clauses: Json) -> Json:
    return clauses[0] if len(clauses) == 1 else {"bool": {"filter": clauses}}


def _either(*clauses: Json) -> Json:
    return clauses[0] if len(clauses) == 1 else {"bool": {"should": clauses}}


def _condition(condition: Condition) -> Json:
    exact = [field_term(key, low) for key, low, high in condition if low == high]
    ranges = [
        {"range": {"fields": {"gte": field_term(key, low), "lte": field_term(key, high)}}}
        for key, low, high in condition
        if low < high
    ]
    return _either({"terms": {"fields": exact}}, *ranges)


def _under(paths: Sequence[str]) -> Json:
    below = ({"prefix": {"source": path.rstrip(os.sep) + os.sep}} for path in paths)
    return _either({"terms": {"source": paths}}, *below)


def passing(only: Filter) -> Json:
    """The sentences that pass. No other kind of document has these fields."""
    clauses = [*map(_condition, only.conditions), *(term(name) for _, name in only.terms)]
    if only.under:
        clauses.append(_under(only.under))
    return every(*clauses) if clauses else kind("sentence")


def hits(query: Json, size: int) -> Json:
    return {"query": query, "size": size, "track_total_hits": False}


def by_terms(boosts: dict[str, float], only: Filter, size: int) -> Json:
    should = [
        {"term": {"terms": {"value": spelled(name), "boost": boost}}}
        for name, boost in boosts.items()
    ]
    filters = [passing(only)] if only else []
    return hits({"bool": {"should": should, "minimum_should_match": 1, "filter": filters}}, size)


def by_vector(vector: Ints, cells: Ints | None, only: Filter, size: int, graph: bool) -> Json:
    filters = [passing(only)] if only else []
    if cells is not None:
        filters.append({"terms": {"cell": list(map(str, cells.tolist()))}})
    knn = {
        "field": "vector",
        "query_vector": vector.tobytes().hex(),
        "num_candidates": min(max(100, 2 * size), MOST_HITS) if graph else size,
        "filter": filters,
    }
    return hits({"knn": knn}, size)


def counts(queries: Sequence[Json]) -> Json:
    """Exact, and of live documents only, which the index's own statistics are not."""
    return {
        "size": 0,
        "track_total_hits": False,
        "aggs": {"each": {"filters": {"filters": queries}}},
    }


def counted(answer: Json) -> list[int]:
    return [bucket["doc_count"] for bucket in answer["aggregations"]["each"]["buckets"]]


def stretch(key: str, ordinals: range) -> Json:
    within = {"range": {"ordinal": {"gte": ordinals.start, "lt": ordinals.stop}}}
    return hits(every({"term": {"key": key}}, within), len(ordinals)) | {"sort": ["ordinal"]}


def named(ids: Sequence[str]) -> Json:
    return _either(*({"prefix": {"key": key_prefix(name)}} for name in ids))


def one_of_each(query: Json, after: str, size: int) -> Json:
    """A sentence of each document, for those whose keys come next."""
    paged = {"sort": ["key"], "collapse": {"field": "key"}, "search_after": [after]}
    return hits(query, size) | paged | {"_source": ["head"]}


def extents(keys: Sequence[str]) -> Json:
    """What is stored of each document."""
    # `map` spares the server from numbering every key of the index after each refresh.
    each = {"field": "key", "size": len(keys), "execution_hint": "map"}
    facts = {
        "digests": {"terms": {"field": "digest", "size": 2}},
        "total": {"max": {"field": "total"}},
        "last": {"max": {"field": "ordinal"}},
    }
    return hits({"terms": {"key": keys}}, 0) | {"aggs": {"each": {"terms": each, "aggs": facts}}}
