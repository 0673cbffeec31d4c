"""How often words occur near each other, counted in one pass and in bounded memory."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from duoyi.senses.vectors.corpus import Corpus, Progress

MAX_PAIRS = 20_000_000
PAIRS_AT_ONCE = 4_000_000


def count_pairs(
    corpus: Corpus, weights: Sequence[float], progress: Progress, max_pairs: int = MAX_PAIRS
) -> csr_array:
    """A symmetric matrix to which two words `d` apart in one sentence add `weights[d - 1]`.

    Counts are exact up to `max_pairs` distinct pairs. Past that the rarest are forgotten.
    """
    shape = (len(corpus.words),) * 2
    # A float32 would stop growing at 2**24.
    upper = csr_array(shape, dtype=np.float64)
    done, total = 0, int(corpus.counts.sum())
    for tokens, lengths in corpus.blocks():
        for left, right, weight in _pairs(tokens, lengths, weights):
            upper += csr_array((weight, (np.minimum(left, right), np.maximum(left, right))), shape)
            if upper.nnz > max_pairs:
                # Freeing a quarter leaves new pairs time to prove themselves before the next cut.
                rank = upper.nnz - max_pairs * 3 // 4 - 1
                upper.data[upper.data <= np.partition(upper.data, rank)[rank]] = 0
                upper.eliminate_zeros()
        done += len(tokens)
        progress("counting pairs", done, total)
    upper = upper.astype(np.float32)
    return upper + upper.T


def _pairs(
    tokens: NDArray[np.int32], lengths: NDArray[np.int32], weights: Sequence[float]
) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]]:
    following = np.repeat(np.cumsum(lengths), lengths) - np.arange(len(tokens)) - 1
    step = PAIRS_AT_ONCE // len(weights)
    for first in range(0, len(tokens), step):
        place, gap = np.nonzero(following[first : first + step, None] > np.arange(len(weights)))
        place += first
        yield tokens[place], tokens[place + gap + 1], np.asarray(weights, np.float64)[gap]
