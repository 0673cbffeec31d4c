"""What every source of word vectors is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done so far, and the total (0 if unknown)."""


def silent(stage: str, done: int, total: int) -> None:
    """The Progress that shows nothing."""


@dataclass(frozen=True)
class Corpus:
    """A segmented corpus, kept on disk as two raw arrays so that it is never all in memory."""

    words: list[str]
    counts: NDArray[np.int64]
    folder: Path
    """Holds `tokens` (int32 rows of `words`) and `lengths` (int32 tokens in each sentence)."""

    def blocks(self, size: int = 16384) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int32]]]:
        """The tokens and the lengths of `size` sentences at a time."""
        with (
            (self.folder / "tokens").open("rb") as tokens,
            (self.folder / "lengths").open("rb") as sentences,
        ):
            while len(lengths := np.fromfile(sentences, np.int32, size)):
                yield np.fromfile(tokens, np.int32, int(lengths.sum())), lengths


@dataclass(frozen=True)
class VectorSettings:
    method: str = "skipgram"
    dimensions: int = 128
    window: int = 8
    epochs: int = 5
    negative: int = 5
    """Negative samples for each word; 0 chooses hierarchical softmax."""
    sample: float = 1e-4
    """Words commoner than this share of the corpus are thinned out."""
    plain: bool = False
    """Keep to word2vec's usual learning rate, and leave its output layer out of the vectors."""
    seed: int = 0
    workers: int = 1
