"""The one interface to every way of fitting word vectors."""

from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from duoyi.senses.errors import InputError
from duoyi.senses.vectors.corpus import Corpus, Progress, VectorSettings

METHODS = {"skipgram": "word2vec", "cbow": "word2vec", "glove": "glove", "ppmi": "ppmi"}
"""Each method and the module that has its `fit`, imported on use because gensim loads slowly."""


def fit_vectors(
    corpus: Corpus,
    settings: VectorSettings,
    progress: Progress,
    start: NDArray[np.float32] | None = None,
) -> NDArray[np.float32]:
    """A vector for each of `corpus.words`, in their order.

    Skip-gram and CBOW go on from the non-zero rows of `start`. A word that never occurs keeps
    its row of `start`, or else is zero.
    """
    if settings.method not in METHODS:
        raise InputError(
            f"There is no method {settings.method!r}; choose one of {', '.join(METHODS)}."
        )
    shape = (len(corpus.words), settings.dimensions)
    if start is not None and start.shape != shape:
        raise ValueError(f"start has shape {start.shape}, not {shape}")
    vectors = np.zeros(shape, np.float32) if start is None else start.astype(np.float32)
    seen = corpus.counts > 0
    # One word has no other to be told from.
    if seen.sum() > 1:
        module = import_module(f"{__package__}.{METHODS[settings.method]}")
        vectors[seen] = module.fit(corpus, settings, progress, start)[seen]
    return vectors
