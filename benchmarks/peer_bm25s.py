"""bm25s over words and characters. One index serves both of its back ends."""

import gc
import shutil
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, count, pairwise
from multiprocessing import get_context
from pathlib import Path

import bm25s
import numpy as np
from job import CORES, HITS, Figures, Job, lines
from numpy.typing import NDArray
from timing import disk_bytes, time_indexing, time_queries
from tokens import chunks, words_and_characters


def _numbering() -> Mapping[str, int]:
    return defaultdict(count().__next__)


def _tokenise(texts: list[str]) -> tuple[list[str], NDArray[np.int32], list[int]]:
    """As numbers, which pass between processes far faster than strings."""
    terms, numbers = list(map(words_and_characters, texts)), _numbering()
    flat = np.fromiter(map(numbers.__getitem__, chain.from_iterable(terms)), np.int32)
    return list(numbers), flat, np.cumsum([0, *map(len, terms)]).tolist()


def _build(pool: ProcessPoolExecutor, text: Path, folder: Path) -> None:
    vocabulary, documents = _numbering(), []
    for terms, flat, bounds in pool.map(_tokenise, chunks(lines(text))):
        ids = np.array([vocabulary[term] for term in terms], object)[flat].tolist()
        documents += [ids[a:b] for a, b in pairwise(bounds)]
    index = bm25s.BM25(csc_backend="scipy")
    index.index((documents, dict(vocabulary)), show_progress=False)
    index.save(folder, show_progress=False)
    shutil.copy(text, folder / "text")


def build(job: Job) -> Figures:
    gc.disable()  # It would walk a list for each sentence, again and again.
    with ProcessPoolExecutor(CORES, get_context("fork")) as pool:
        indexing = time_indexing(job, partial(_build, pool))
    return {"indexing": indexing, "bytes": disk_bytes(job.index)}


def _time_queries(job: Job, backend: str) -> Figures:
    index = bm25s.BM25.load(job.index, backend=backend, show_progress=False)
    texts = lines(job.index / "text")

    def many(queries: list[str], threads: int = CORES) -> list[list[str]]:
        terms = list(map(words_and_characters, queries))
        found = index.retrieve(terms, k=HITS, n_threads=threads, show_progress=False).documents
        return [[texts[at] for at in row] for row in found.tolist()]

    return time_queries(job, lambda query: many([query], 0)[0], many)


def search(job: Job) -> Figures:
    return {backend: _time_queries(job, backend) for backend in ("numpy", "numba")}
