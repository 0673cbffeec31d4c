"""Plain Elasticsearch. Its words, vectors and requests are all made before the clock starts."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import orjson
from cluster import emptied, settle
from job import CORES, KINDS, Figures, Job, lines
from numpy.typing import NDArray
from timing import time_queries, timed
from tokens import chunks, words

from duoyi.search import Model
from duoyi.senses.analysis import analyse

_INDEX = "plain"
_HITS = 100
_DECIMALS = 4
"""More would only lengthen the JSON: the server keeps a byte of each number."""


def _ready_made(texts: list[str]) -> Iterator[tuple[str, str, NDArray[np.float32] | None]]:
    """Each text with its words and duoyi's vector. The server refuses a vector of zeros."""
    vectors = analyse(Model.starter(), texts).vectors.astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)
    for text, vector in zip(texts, vectors.round(_DECIMALS), strict=True):
        yield text, " ".join(words(text)), vector if vector.any() else None


def _bulk(texts: list[str]) -> bytes:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return b"".join(
        b'{"index":{}}\n' + orjson.dumps({"text": t, "words": w, "vector": v}, option=options)
        for t, w, v in _ready_made(texts)
    )


def _search(spaced: str, vector: NDArray[np.float32] | None) -> Figures:
    body = {"query": {"match": {"words": spaced}}, "size": _HITS, "track_total_hits": False}
    if vector is not None:
        nearest = {"query_vector": vector.tolist(), "k": _HITS, "num_candidates": _HITS}
        body["knn"] = {"field": "vector", **nearest}
    return body | {"_source": ["text"]}


def measure(job: Job) -> Figures:
    bulks = list(map(_bulk, chunks(lines(job.text))))
    asked = [query for kind in KINDS for query in job.asked(kind)]
    searches = {query: _search(spaced, vector) for query, spaced, vector in _ready_made(asked)}
    fields = {
        "text": {"type": "text", "index": False},
        "words": {"type": "text", "analyzer": "whitespace"},
        "vector": {"type": "dense_vector", "dims": Model.starter().meaning.shape[1]},
    }
    with emptied(job.server) as client:

        def send(bulk: bytes) -> None:
            answer = client.bulk(index=_INDEX, body=bulk, filter_path="errors,items.*.error")
            if answer["errors"]:
                raise RuntimeError(answer["items"][0])

        def store() -> None:
            settings = {"number_of_replicas": 0, "refresh_interval": "30s"}
            client.indices.create(index=_INDEX, settings=settings, mappings={"properties": fields})
            with ThreadPoolExecutor(CORES) as pool:
                list(pool.map(send, bulks))
            client.indices.refresh(index=_INDEX)

        def one(query: str) -> list[str]:
            kept = "hits.hits._source"
            answer = client.search(index=_INDEX, body=searches[query], filter_path=kept).body
            return [hit["_source"]["text"] for hit in answer.get("hits", {}).get("hits", [])]

        return {
            "indexing": timed(store),
            "merging": timed(settle, client)["seconds"],
            "queries": time_queries(job, one),
            "bytes": client.indices.stats()["_all"]["primaries"]["store"]["size_in_bytes"],
        }
