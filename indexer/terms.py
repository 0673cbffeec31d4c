"""What a sentence is found by: its terms, and the cell of the vector space that it lies in."""

import numpy as np

from duoyi.senses.analysis import Analysis
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats, Ints, select

_SCANNED = 12_000
_FEWEST_CELLS = 12


def terms_of(model: Model, analysis: Analysis) -> tuple[Ints, Ints]:
    """Each sentence's words, the words inside them, and its senses, with repeats; and bounds."""
    rows = model.rows(analysis.words)
    at, bounds = select(model.term_bounds, rows)
    terms = model.terms.take(at).astype(np.int64)
    # A word's list of terms opens with the word and, if it has senses, closes with the first.
    terms[bounds[:-1]] = analysis.words
    tagged = analysis.senses.nonzero()[0]
    terms[bounds[1:].take(tagged) - 1] += analysis.senses.take(tagged) - 1
    return terms, bounds.take(analysis.bounds)


def term_names(model: Model, terms: Ints, spellings: dict[int, str]) -> list[str]:
    """As Elasticsearch holds them: `苹果`, `苹果#2`. None has a space or over 200 characters."""
    known = terms < len(model.term_names)
    names = model.term_names.take(np.where(known, terms, 0))
    names[~known] = [
        spellings[term] if len(spellings[term]) <= 200 else f"#{term}"
        for term in terms[~known].tolist()
    ]
    spelled: list[str] = names.tolist()
    return spelled


def _nearness(model: Model, vectors: Ints) -> Floats:
    # Whole numbers multiply exactly in float32, so a cell never depends on the batch.
    return vectors[..., : model.cells.shape[1]].astype(np.float32) @ model.cell_columns


def cells_of(model: Model, vectors: Ints) -> Ints:
    # A few at a time, so that their products stay in the processor's cache.
    chunks = np.array_split(vectors, len(vectors) // 128 + 1)
    return np.concatenate([_nearness(model, chunk).argmax(axis=1) for chunk in chunks])


def cells_to_scan(model: Model, vector: Ints, sentences: int) -> Ints | None:
    """The cells nearest a query, more of them in a smaller index; None stands for all."""
    count = max(_FEWEST_CELLS, len(model.cells) * _SCANNED // max(sentences, 1))
    if count >= len(model.cells):
        return None
    return np.argpartition(_nearness(model, vector), -count)[-count:]
