"""Ranking and comparing by name: a baseline by its matrices, ours as a search really runs."""

from collections.abc import Iterator, Sequence
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.utils.extmath import safe_sparse_dot

from duoyi.indexer.documents import Document
from duoyi.search.comparing import compare_pairs
from duoyi.search.evaluation.baselines import BASELINES
from duoyi.search.index import Index
from duoyi.search.similarity import DECIMALS
from duoyi.senses.errors import InputError
from duoyi.senses.model import Model
from duoyi.senses.ragged import largest
from duoyi.senses.vectors.corpus import Progress

SCORES_AT_ONCE = 1 << 23


def _by_matrices(
    ranker: str, model: Model, documents: Sequence[str], queries: Sequence[str], k: int
) -> Iterator[list[int]]:
    stored, asked = BASELINES[ranker](model, documents, queries)
    step = SCORES_AT_ONCE // len(documents) + 1
    for at in range(0, len(queries), step):
        for scores in safe_sparse_dot(asked[at : at + step], stored.T, dense_output=True):
            best = largest(scores, k)
            best = best[np.argsort(-scores[best], kind="stable")]
            yield best[scores[best] > 0].tolist()


def _by_index(
    ranker: str,
    model: Model,
    documents: Sequence[str],
    queries: Sequence[str],
    k: int,
    index: Index,
) -> Iterator[list[int]]:
    if not index.exists():
        report = index.add((Document(str(at), text) for at, text in enumerate(documents)), model)
        if report.failures:
            raise InputError(f"a document cannot be indexed: {report.failures[0].reason}")
    for results in index.search_many(queries, k=k, per_document=True, ranker=ranker):
        yield [int(hit.document) for hit in results.hits]


def rank(
    rankers: Sequence[str],
    model: Model,
    documents: Sequence[str],
    queries: Sequence[str],
    k: int,
    progress: Progress,
) -> Iterator[tuple[str, list[list[int]]]]:
    """For each ranker, the positions of each query's first `k` documents."""
    # Files often list the right answers together, so ties must not fall in file order.
    order = np.random.default_rng(0).permutation(len(documents))
    shuffled = [documents[at] for at in order]
    with TemporaryDirectory(prefix="duoyi-") as folder, Index(folder) as index:
        for ranker in rankers:
            progress(ranker, 0, len(queries))
            task = ranker, model, shuffled, queries, k
            rankings = []
            for found in _by_matrices(*task) if ranker in BASELINES else _by_index(*task, index):
                rankings.append(order[found].tolist())
                progress(ranker, len(rankings), len(queries))
            yield ranker, rankings


def compare(ranker: str, model: Model, pairs: Sequence[tuple[str, str]]) -> list[float]:
    if ranker not in BASELINES:
        return [each.score for each in compare_pairs(pairs, model, ranker=ranker)]
    texts = [text for pair in pairs for text in pair]
    stored, asked = BASELINES[ranker](model, texts, texts)
    # Each text's score for its partner, over its score for itself. That leaves a cosine as it is,
    # and makes BM25 symmetric and comparable from pair to pair.
    across, own = (
        (asked * rows).sum(axis=1).reshape(-1, 2).sum(axis=1)
        for rows in (stored[np.arange(len(texts)) ^ 1], stored)
    )
    scores: list[float] = (across / own.clip(1e-12)).round(DECIMALS).tolist()
    return scores
