"""Positive pointwise mutual information and a truncated SVD (Levy, Goldberg and Dagan 2015)."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from duoyi.senses.vectors.corpus import Corpus, Progress, VectorSettings
from duoyi.senses.vectors.counting import count_pairs

SMOOTHING = 0.75
SINGULAR_POWER = 0.5
ITERATIONS = 3


def fit(
    corpus: Corpus, settings: VectorSettings, progress: Progress, start: NDArray[np.float32] | None
) -> NDArray[np.float32]:
    # The weights that word2vec's randomly shrunk window gives on average.
    weights = [1 - gap / settings.window for gap in range(settings.window)]
    matrix = positive_pmi(count_pairs(corpus, weights, progress))
    rank = min(settings.dimensions, len(corpus.words))
    progress("ppmi", 0, 1)
    left, values, _ = randomized_svd(matrix, rank, n_iter=ITERATIONS, random_state=settings.seed)
    progress("ppmi", 1, 1)
    vectors = np.zeros((len(corpus.words), settings.dimensions), np.float32)
    vectors[:, :rank] = left * values**SINGULAR_POWER
    # Rounding noise in an empty row would pass for a direction once it is normalised.
    vectors[np.diff(matrix.indptr) == 0] = 0
    return vectors


def positive_pmi(counts: csr_array) -> csr_array:
    """max(0, log P(context | word) / P(context)), with rare contexts made less surprising."""
    totals = counts.sum(axis=1)
    smoothed = totals**SMOOTHING
    ratios = counts.data * smoothed.sum()
    ratios /= np.repeat(totals, np.diff(counts.indptr))
    ratios /= smoothed[counts.indices]
    matrix = counts.copy()
    matrix.data = np.log(np.maximum(ratios, 1))
    matrix.eliminate_zeros()
    return matrix
