"""Sentences to sense-tagged tokens and sentence vectors, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from duoyi.senses.context import sense_probabilities
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats, Ints, join_bounds, lengths_of, select

CERTAIN = 255
SURE = 192
"""From this certainty up, a word is read in its sense; below, it may have any."""
VECTOR_LENGTH = 400
"""About the length of a stored sentence vector; its largest components then just fit int8."""
_FEW_TOKENS = 20_000


@dataclass(frozen=True)
class Analysis:
    words: Ints
    senses: Ints
    """For each token, the likeliest sense of its lemma, from 1; 0 if it has none."""
    certainty: Ints
    """That sense's probability, out of CERTAIN. The other senses share the rest equally."""
    bounds: Ints
    vectors: Ints
    """For each sentence, int8."""
    spellings: dict[int, str] = field(default_factory=dict)
    spans: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def take(self, sentences: Ints) -> "Analysis":
        at, bounds = select(self.bounds, sentences)
        return Analysis(
            self.words.take(at),
            self.senses.take(at),
            self.certainty.take(at),
            bounds,
            self.vectors.take(sentences, axis=0),
            self.spellings,
            self.spans.take(at, axis=0) if len(self.spans) else self.spans,
        )

    @staticmethod
    def join(parts: Sequence["Analysis"], model: Model) -> "Analysis":
        """Without spellings and spans."""
        if len(parts) <= 1:
            return parts[0] if parts else analyse(model, [])
        return Analysis(
            np.concatenate([part.words for part in parts]),
            np.concatenate([part.senses for part in parts]),
            np.concatenate([part.certainty for part in parts]),
            join_bounds([part.bounds for part in parts]),
            np.concatenate([part.vectors for part in parts]),
        )


def disambiguate(model: Model, rows: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """Each token's sense and certainty."""
    senses, certainty = np.zeros(len(rows), np.uint8), np.zeros(len(rows), np.uint8)
    at = (model.lemma.take(rows) >= 0).nonzero()[0]
    if len(at):
        probabilities, cuts = sense_probabilities(model, rows, bounds, at)
        # One maximum finds the probability and its sense; of equals, the first.
        numbers = np.arange(1, cuts[-1] + 1) - cuts[:-1].repeat(lengths_of(cuts))
        ranked = np.rint(probabilities * CERTAIN).astype(np.int64) * 256 + 255 - numbers
        best = np.maximum.reduceat(ranked, cuts[:-1])
        senses[at], certainty[at] = 255 - (best & 255), best >> 8
    return senses, certainty


def sense_rows(model: Model, rows: Ints, senses: Ints, certainty: Ints) -> Ints:
    """Each token's row of `meaning`: its sense's if that is sure, else its word's."""
    at = (certainty >= SURE).nonzero()[0]
    lemmas = model.lemma.take(rows.take(at))
    whole = model.lemma_words.take(lemmas) == rows.take(at)
    tagged = rows.copy()
    tagged[at[whole]] = (model.first_sense - 1 + model.sense_bounds.take(lemmas) + senses[at])[
        whole
    ]
    return tagged


def sentence_vectors(model: Model, rows: Ints, bounds: Ints) -> Ints:
    """Weighted sums of the rows' vectors. Both ways add in order, and so agree to the bit."""
    shape = len(bounds) - 1, model.meaning.shape[1]
    sums: Floats
    if len(rows) <= _FEW_TOKENS and shape[0] <= 512:
        sums, weighted = np.empty(shape, np.float32), model.weighted(rows)
        for sentence, (start, end) in enumerate(pairwise(bounds.tolist())):
            np.add.reduce(weighted[start:end], out=sums[sentence])
    else:
        from scipy.sparse import csr_array

        ones = np.ones(len(rows), np.float32)
        counts = csr_array((ones, rows, bounds), shape=(shape[0], model.term_count))
        sums = counts @ model.sentence_table
    sums *= VECTOR_LENGTH / np.maximum(np.sqrt(np.einsum("ij,ij->i", sums, sums)), 1e-12)[:, None]
    return np.asarray(np.rint(sums, out=sums).clip(-127, 127, out=sums), np.int8)


def analyse(model: Model, texts: Sequence[str], spans: bool = False) -> Analysis:
    tokens = model.tokeniser(texts, spans)
    rows = model.rows(tokens.words)
    senses, certainty = disambiguate(model, rows, tokens.bounds)
    vectors = sentence_vectors(model, sense_rows(model, rows, senses, certainty), tokens.bounds)
    return Analysis(
        tokens.words, senses, certainty, tokens.bounds, vectors, tokens.spellings, tokens.spans
    )
