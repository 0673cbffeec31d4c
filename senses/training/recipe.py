"""The choices in training a model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from duoyi.senses.errors import InputError
from duoyi.senses.lexicon import Lexicon
from duoyi.senses.model import Model
from duoyi.senses.vectors.corpus import VectorSettings
from duoyi.senses.vectors.files import Pretrained

_PAPER = VectorSettings(dimensions=150, window=5, epochs=5, sample=1e-3, plain=True)
_UNUSED: dict[str | None, list[str]] = {"glove": ["negative"], "ppmi": ["negative", "epochs"]}
_SMALL = 3_000_000
"""Tokens, or about 15 MB of text."""
_UNTHINNED = 50
"""Occurrences of a word."""


@dataclass(frozen=True)
class Recipe:
    """What is None is chosen to suit the corpus, or as the paper chose it."""

    paper: bool = False
    """The literal method: senses by unseeded K-means over plain windows, then a whole new pass."""
    method: str | None = None
    dimensions: int | None = None
    window: int | None = None
    epochs: int | None = None
    negative: int | None = None
    min_count: int | None = None
    max_words: int = 200_000
    per_file: int | None = None
    """The most sentences to use from one file, which keeps a large source from drowning others."""
    lexicon: Lexicon = field(default_factory=dict)
    """These words' senses replace the built-in ones, or the base model's."""
    built_in_lexicon: bool = True
    user_words: Sequence[str] = ()
    replacements: dict[str, str] = field(default_factory=dict)
    extra_words: Sequence[str] = ()
    """Words to know although the corpus lacks them; only a teacher can give them vectors."""
    vectors: Pretrained | None = None
    base: Model | None = None
    teacher: str | None = None
    lessons: int = 100_000
    """How many sentences the teacher encodes."""
    seed: int = 0
    workers: int = os.cpu_count() or 1

    def __post_init__(self) -> None:
        fitting = (self.method, self.dimensions, self.window, self.epochs, self.negative)
        fitted = any(choice is not None for choice in (*fitting, self.vectors, self.teacher))
        if self.base is not None and (fitted or self.paper):
            raise InputError(
                "--base keeps the model's own vectors; leave out the options that make new ones"
            )
        if self.paper and self.teacher:
            raise InputError("the paper's recipe has no teacher; leave out one of the two")
        for name in _UNUSED.get(self.method, ()):
            if getattr(self, name) is not None:
                raise InputError(f"--method {self.method} has no use for --{name}; leave it out")

    def for_corpus(self, tokens: int) -> tuple[int, VectorSettings]:
        """How often a word must occur, and how to fit vectors."""
        least, settings = 5, _PAPER
        if not self.paper:
            least = 8 if tokens > _SMALL else 3 if tokens > 50_000 else 1
            # At the usual share, thinning would leave next to nothing of a small corpus.
            sample = max(VectorSettings.sample, _UNTHINNED / max(tokens, 10 * _UNTHINNED))
            settings = VectorSettings(epochs=4 if tokens > _SMALL else 10, sample=sample)
            # docs/vectors.md has the figures. These three options ask for word2vec.
            if tokens <= _SMALL and (self.epochs, self.negative, self.vectors) == (None,) * 3:
                settings = replace(settings, method="ppmi")
        names = ("method", "dimensions", "window", "epochs", "negative", "seed", "workers")
        chosen = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        return self.min_count or least, replace(settings, **chosen)
