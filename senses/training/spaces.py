"""Reshaping vector spaces: centring, rotating, mapping one onto another, cutting into cells."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from duoyi.senses.context import unit
from duoyi.senses.ragged import Floats, Ints

CELLS = 1024
_CELL_DIMENSIONS = 64


def axes(vectors: Floats, weights: Floats, whitening: float = 0.0) -> Floats:
    """The principal axes as columns, strongest first, divided by their variance to a power."""
    variances, directions = np.linalg.eigh((vectors * weights[:, None]).T @ vectors)
    variances = variances.clip(variances.max() * 1e-3 + 1e-12) / weights.sum()
    scaled: Floats = (directions / variances**whitening)[:, ::-1].astype(np.float32)
    return scaled


def spread(vectors: Floats, frequency: Floats) -> Floats:
    """Unit vectors, centred and partly whitened, so that unrelated words have cosines near 0."""
    known = np.count_nonzero(vectors, axis=1) > 0
    weights = np.sqrt(frequency) * known + 1e-12
    centred = (unit(vectors) - weights @ unit(vectors) / weights.sum()) * known[:, None]
    return unit(centred @ axes(centred, weights, 0.25)).astype(np.float32)


def mapping(source: Floats, target: Floats) -> Floats:
    """The linear map that best carries rows of `source` to rows of `target`."""
    gram = source.T @ source
    ridge = np.eye(len(gram)) * (1e-3 * np.trace(gram) / len(gram) + 1e-9)
    return np.linalg.solve(gram + ridge, source.T @ target).astype(np.float32)


def cluster(points: Floats, count: int, seed: int, tries: int = 1) -> tuple[Floats, Floats]:
    """K-means: unit centres, largest cluster first, and their shares. Few points repeat centres."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        means = KMeans(min(count, len(points)), n_init=tries, max_iter=25, random_state=seed)
        means.fit(points)
    sizes = np.bincount(means.labels_, minlength=count)
    order = np.argsort(-sizes, kind="stable")
    return unit(means.cluster_centers_)[order % len(means.cluster_centers_)], sizes[order] / len(
        points
    )


def cells(sentence_vectors: Ints, seed: int) -> Ints:
    points = unit(sentence_vectors[:, :_CELL_DIMENSIONS].astype(np.float32))
    centres, _ = cluster(points, min(CELLS, len(points) // 20 + 1), seed)
    return np.rint(centres * 127).astype(np.int8)
