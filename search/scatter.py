"""A word's occurrences as points on a plane, near each other if their contexts are alike."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from duoyi.search.index import Index
from duoyi.search.query import parse_one
from duoyi.search.results import Occurrence
from duoyi.search.tagging import lemma_name, senses_of
from duoyi.senses.context import contexts
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats, owners

_NOISE = 1e-4
"""A smaller extent is rounding error, which scaling would blow up into a shape."""


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    """Each from -1 to 1."""
    occurrence: Occurrence


def _contexts(model: Model, found: list[Occurrence], word: int) -> Floats:
    tokens = model.tokeniser([each.text for each in found], spans=True)
    homes = owners(tokens.bounds)
    passed = tokens.spans[:, 1] <= np.array([len(each.left) for each in found]).take(homes)
    at = tokens.bounds[:-1] + np.bincount(homes[passed], minlength=len(found))
    return contexts(model, model.rows(tokens.words), tokens.bounds, at, np.full(len(at), word))


def _axes(vectors: Floats) -> Floats:
    """Principal axes as rows, the widest first."""
    axes: Floats = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[2]
    return axes


def _plane(vectors: Floats, prototypes: Floats) -> Floats:
    """Directions in which the prototypes differ come first, since plain PCA shows mostly topics."""
    vectors = vectors - vectors.mean(axis=0)
    basis = _axes(prototypes)[: len(prototypes) - 1] if len(prototypes) else prototypes
    telling = vectors @ basis.T @ basis
    rest = vectors - telling
    columns = [telling @ _axes(telling)[: len(basis)].T, rest @ _axes(rest)[:2].T]
    places = np.hstack([*columns, np.zeros((len(vectors), 2))])[:, :2]
    low, high = places.min(axis=0), places.max(axis=0)
    scaled: Floats = (2 * places - low - high) / np.where(high - low > _NOISE, high - low, np.inf)
    return scaled


def scatter(index: Index, word: str, per_sense: int = 200, **scope: Any) -> list[Point]:
    """The first occurrences of each sense, so that a rare sense shows beside a common one."""
    model = index.model
    query = parse_one(model, word)
    lemma = query.lemmas.item(0) if len(query.lemmas) == 1 else -1
    names, row = [word], model.rows(query.analysis.words).item(0)
    prototypes = model.prototypes[:0, :-1]
    if lemma >= 0:
        row, prototypes = (
            model.lemma_words.item(lemma),
            model.prototypes[model.senses_of(lemma), :-1],
        )
        if not query.pins:
            names = [
                f"{lemma_name(model, lemma)}#{each.number}" for each in senses_of(model, lemma)
            ]
    found = [each for name in names for each in islice(index.concordance(name, **scope), per_sense)]
    if not found:
        return []
    places = _plane(_contexts(model, found, row), prototypes).round(3).tolist()
    return [Point(x, y, each) for (x, y), each in zip(places, found, strict=True)]
