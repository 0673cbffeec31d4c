"""GloVe (Pennington, Socher and Manning 2014), fitted by alternating least squares.

It minimises the sum of f(X[i, j]) * (w[i] . c[j] + b[i] + b[j] - log(1 + X[i, j])) ** 2, plus a
ridge. Unlike the paper's, f is slightly above zero for pairs never seen (Hu, Koren and Volinsky
2008): without them, nothing keeps unrelated rare words apart.

With the contexts held still each word is a small linear problem, which a few steps of conjugate
gradients improve (Takács, Pilászy and Tikk 2011). Unlike AdaGrad, that is all matrix products.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from duoyi.senses.vectors.corpus import Corpus, Progress, VectorSettings
from duoyi.senses.vectors.counting import count_pairs

FULL_WEIGHT_COUNT = 10
WEIGHT_POWER = 0.75
BACKGROUND_WEIGHT = 100
"""Added to f, spread over all of a word's contexts."""
MAX_BACKGROUND_PER_PAIR = 0.01
RIDGE = 0.3
STEPS = 3
BATCH_PAIRS = 4096
"""Few enough that a batch's context vectors stay in the processor's cache for all the steps."""


@dataclass(frozen=True)
class _Batch:
    """Some words' pairs, a row for each word, padded with pairs of no weight."""

    words: NDArray[np.intp]
    contexts: NDArray[np.int32]
    weights: NDArray[np.float32]
    logs: NDArray[np.float32]


def fit(
    corpus: Corpus, settings: VectorSettings, progress: Progress, start: NDArray[np.float32] | None
) -> NDArray[np.float32]:
    weights = [1 / distance for distance in range(1, settings.window + 1)]
    batches = list(_batches(count_pairs(corpus, weights, progress)))
    random = np.random.default_rng(settings.seed)
    # The last column is the bias.
    words, contexts = np.zeros((2, len(corpus.words), settings.dimensions + 1), np.float32)
    for batch in batches:
        contexts[batch.words, :-1] = random.normal(0, 0.1, (len(batch.words), settings.dimensions))
    for epoch in range(settings.epochs):
        progress("glove", epoch, settings.epochs)
        # The counts are symmetric, so the same batches serve both sides.
        _sweep(words, contexts, batches)
        _sweep(contexts, words, batches)
    progress("glove", settings.epochs, settings.epochs)
    return words[:, :-1] + contexts[:, :-1]


def _batches(counts: csr_array) -> Iterator[_Batch]:
    sizes = np.diff(counts.indptr)
    waiting = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    while len(waiting):
        slots = np.arange(sizes[waiting[0]])
        words, waiting = np.split(waiting, [max(1, BATCH_PAIRS // len(slots))])
        real = slots < sizes[words, None]
        places = counts.indptr[words, None] + slots * real
        values = counts.data[places]
        weights = np.minimum(values / FULL_WEIGHT_COUNT, 1) ** WEIGHT_POWER * real
        yield _Batch(words, counts.indices[places], weights, np.log1p(values))


def _sweep(moving: NDArray[np.float32], still: NDArray[np.float32], batches: list[_Batch]) -> None:
    """Improve every row of `moving` in place."""
    features, biases = still.copy(), still[:, -1].copy()
    features[:, -1] = 1
    # The terms over all pairs are the same for every word, so they are summed once.
    weight = min(BACKGROUND_WEIGHT / len(still), MAX_BACKGROUND_PER_PAIR)
    curvature = weight * features.T @ features + RIDGE * np.eye(still.shape[1], dtype=np.float32)
    pull = -weight * biases @ features
    for batch in batches:
        near = features.take(batch.contexts, axis=0)
        targets = batch.weights * (batch.logs - biases[batch.contexts])
        wanted = (targets[:, None] @ near)[:, 0] + pull
        moving[batch.words] = _solve(moving[batch.words], near, batch.weights, curvature, wanted)


def _solve(
    vectors: NDArray[np.float32],
    near: NDArray[np.float32],
    weights: NDArray[np.float32],
    curvature: NDArray[np.float32],
    wanted: NDArray[np.float32],
) -> NDArray[np.float32]:
    """Step each row towards solving (near' diag(weights) near + curvature) row = wanted."""

    def apply(rows: NDArray[np.float32]) -> NDArray[np.float32]:
        products = (near @ rows[..., None])[..., 0] * weights
        return np.asarray((products[:, None] @ near)[:, 0] + rows @ curvature)

    direction = residual = wanted - apply(vectors)
    size = _dots(residual, residual)
    for _ in range(STEPS):
        curved = apply(direction)
        step = size / _dots(direction, curved)
        vectors = vectors + step * direction
        residual = residual - step * curved
        size, previous = _dots(residual, residual), size
        direction = residual + size / previous * direction
    return vectors


def _dots(left: NDArray[np.float32], right: NDArray[np.float32]) -> NDArray[np.float32]:
    """Row by row, and never zero: a problem that is already solved must not divide by it."""
    return np.asarray(np.vecdot(left, right)[:, None] + 1e-12)
