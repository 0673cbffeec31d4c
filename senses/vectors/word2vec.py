"""Skip-gram and CBOW (Mikolov et al. 2013), trained by gensim."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from numpy.typing import NDArray

from duoyi.senses.context import unit
from duoyi.senses.vectors.corpus import Corpus, Progress, VectorSettings

RATES = {"skipgram": 0.025, "cbow": 0.05}
LARGE_CORPUS_TOKENS = 8_000_000
MAX_RATE_BOOST = 3
"""The usual rates leave a smaller corpus half learned, so they rise as it shrinks."""
WARM_RATE_SHARE = 0.4


class _EpochReporter(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, progress: Progress, stage: str, total: int) -> None:
        self.progress, self.stage, self.total, self.done = progress, stage, total, 0
        progress(stage, 0, total)

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.done += 1
        self.progress(self.stage, self.done, self.total)


def fit(
    corpus: Corpus, settings: VectorSettings, progress: Progress, start: NDArray[np.float32] | None
) -> NDArray[np.float32]:
    # gensim sees row numbers, so that a word may hold a space. They have one width, so equal
    # shares of the file are equal work, and a number cut at a share's edge names no other word.
    width = len(str(len(corpus.words)))
    names = [f"{row:0{width}}" for row in range(len(corpus.words))]
    tokens = int(corpus.counts.sum())
    model = Word2Vec(
        sg=int(settings.method == "skipgram"),
        vector_size=settings.dimensions,
        window=settings.window,
        hs=int(settings.negative == 0),
        negative=settings.negative,
        # Given 0 here and for `negative`, gensim leaves its random numbers unseeded. It reads a
        # value above 1 as a count, and no word is commoner than this one.
        sample=settings.sample or tokens,
        min_count=1,
        seed=settings.seed,
        workers=settings.workers,
    )
    model.build_vocab_from_freq(dict(zip(names, corpus.counts.tolist(), strict=True)))
    rows = np.array(model.wv.index_to_key, dtype=np.int64)
    boost = min(max(LARGE_CORPUS_TOKENS / tokens, 1) ** 0.5, MAX_RATE_BOOST)
    rate = RATES[settings.method] * (1 if settings.plain else boost)
    reporter = _EpochReporter(progress, settings.method, settings.epochs + (start is not None))

    with TemporaryDirectory(dir=corpus.folder) as folder:
        path = Path(folder) / "sentences.txt"
        _write_sentences(corpus, names, path)

        def train(epochs: int, rate: float) -> None:
            model.train(
                corpus_file=str(path),
                total_words=tokens,
                epochs=epochs,
                start_alpha=rate,
                callbacks=[reporter],
            )

        if start is not None:
            # The output layer begins empty, and its first gradients would wreck the given
            # vectors. So they are held still for one epoch while it catches up.
            given = start[rows].any(axis=1)
            model.wv.vectors[given] = start[rows[given]]
            model.wv.vectors_lockf = (~given).astype(np.float32)
            train(1, rate)
            model.wv.vectors_lockf = np.ones(1, np.float32)
            rate *= WARM_RATE_SHARE
        train(settings.epochs, rate)

    vectors = np.zeros((len(names), settings.dimensions), np.float32)
    vectors[rows] = model.wv.vectors
    if settings.negative and start is None and not settings.plain:
        # With the output layer added, words that stand together are close too (Levy et al. 2015).
        vectors[rows] = unit(model.wv.vectors) + unit(model.syn1neg)
    return vectors


def _write_sentences(corpus: Corpus, names: list[str], path: Path) -> None:
    """One sentence a line, which gensim's threads read without Python's lock."""
    spaced = "".join(f"{name} " for name in names).encode()
    table = np.frombuffer(spaced, np.uint8).reshape(len(names), -1)
    with path.open("wb") as file:
        for tokens, lengths in corpus.blocks():
            text = table[tokens]
            text[np.cumsum(lengths[lengths > 0]) - 1, -1] = ord("\n")
            file.write(text.tobytes())
