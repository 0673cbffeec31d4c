"""A model2vec encoder distilled from MiniLM, with faiss.

It gets the best of two indexes: it builds a flat one, the quickest to build, but searches an HNSW
graph, the quickest to search, over at most GRAPH_CAP sentences.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

import faiss
import numpy as np
from job import HITS, Figures, Job, lines
from model2vec import StaticModel
from numpy.typing import NDArray
from systems import GRAPH_CAP, MINILM
from timing import disk_bytes, time_indexing, time_queries

Vectors = NDArray[np.float32]

# Of MiniLM's 250,000 tokens, this keeps the Chinese, the special and the short ASCII ones.
_OTHER_LANGUAGES = "(?!▁?(?:[\u3000-\u303f\u3400-\u9fff\u2010-\u2027]+|[!-~]{0,2})$|<.+>$)"
_LINKS = 32
_AT_ONCE = 20_000


def encoder(job: Job) -> StaticModel:
    return StaticModel.from_pretrained(job.cache / "model2vec")


def _graph_path(job: Job) -> Path:
    return job.cache / f"graph-{min(job.size, GRAPH_CAP)}.faiss"


def prepare(job: Job) -> None:
    made = job.scratch / "made"
    if not (job.cache / "model2vec").exists():
        from model2vec.distill import distill

        distill(MINILM, token_remove_pattern=_OTHER_LANGUAGES).save_pretrained(made)
        made.replace(job.cache / "model2vec")
    if not _graph_path(job).exists():
        vectors = encoder(job).encode(lines(job.text)[:GRAPH_CAP])
        graph = faiss.IndexHNSWFlat(vectors.shape[1], _LINKS, faiss.METRIC_INNER_PRODUCT)
        graph.add(vectors)
        faiss.write_index(graph, str(made))
        made.replace(_graph_path(job))


def graph_search(job: Job) -> Callable[[Vectors], list[list[str]]]:
    graph, texts = faiss.read_index(str(_graph_path(job))), lines(job.text)

    def nearest(vectors: Vectors) -> list[list[str]]:
        found = graph.search(vectors, HITS)[1].tolist()
        return [[texts[at] for at in row if at >= 0] for row in found]

    return nearest


def build(job: Job) -> Figures:
    model = encoder(job)

    def flat(text: Path, folder: Path) -> None:
        index, texts = faiss.IndexFlatIP(model.dim), lines(text)
        for start in range(0, len(texts), _AT_ONCE):
            index.add(model.encode(texts[start : start + _AT_ONCE]))
        folder.mkdir()
        faiss.write_index(index, str(folder / "vectors"))
        shutil.copy(text, folder / "text")

    return {"indexing": time_indexing(job, flat), "bytes": disk_bytes(job.index)}


def search(job: Job) -> Figures:
    model, nearest = encoder(job), graph_search(job)

    def many(queries: list[str]) -> list[list[str]]:
        return nearest(model.encode(queries))

    return {"queries": time_queries(job, lambda query: many([query])[0], many)}
