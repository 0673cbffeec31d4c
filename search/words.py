"""What a model knows of words: their senses, their neighbours, and analogies."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from duoyi.search.query import Query, parse_one
from duoyi.search.results import Neighbour, Profile
from duoyi.search.tagging import lemma_name, sense_of, senses_of
from duoyi.senses.analysis import sense_rows
from duoyi.senses.context import unit
from duoyi.senses.errors import InputError
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats, Ints, largest
from duoyi.senses.segment import is_han
from duoyi.senses.vectors.files import write_vectors


def _rows(model: Model, query: Query) -> Ints:
    analysis = query.analysis
    return sense_rows(model, model.rows(analysis.words), analysis.senses, analysis.certainty)


def _vector(model: Model, query: Query) -> Floats:
    vector = unit(model.weighted(_rows(model, query)).sum(axis=0))
    if not vector.any():
        raise InputError(f"the model does not know {query.text}; `duoyi train --base` adds words")
    return vector


def _nearest(model: Model, vector: Floats, asked: Iterable[Query], count: int) -> list[Neighbour]:
    """An ambiguous word is listed by its senses. Neighbours are in the asked words' script."""
    cosines = np.einsum("ij,j->i", model.meaning, vector) * model.meaning_scales
    cosines[model.lemma_words] = cosines[model.meaning_scales == 0] = -np.inf
    scripts = set()
    for query in asked:
        words = model.rows(query.analysis.words)
        scripts.add(is_han(model.spelling(query.analysis.words.item(0), query.analysis.spellings)))
        cosines[words] = -np.inf
        for lemma in np.isin(model.lemma_words, words).nonzero()[0].tolist():
            cosines[model.first_sense :][model.senses_of(lemma)] = -np.inf
    if scripts == {True}:
        cosines[: len(model.words)][np.fromiter(map(str.isascii, model.words), np.bool_)] = -np.inf
    best = largest(cosines, count)
    neighbours = []
    for row in best[np.argsort(-cosines[best], kind="stable")].tolist():
        cosine, at = round(cosines.item(row), 3), row - model.first_sense
        if at >= 0:
            lemma = int(model.sense_bounds.searchsorted(at, "right")) - 1
            sense = sense_of(model, lemma, at - model.sense_bounds.item(lemma) + 1)
            neighbours.append(Neighbour(lemma_name(model, lemma), sense, cosine))
        elif row < len(model.words):
            neighbours.append(Neighbour(model.words[row], None, cosine))
    return [neighbour for neighbour in neighbours if neighbour.similarity > -np.inf]


def similar(word: str, model: Model | None = None, *, k: int = 10) -> list[Neighbour]:
    """The words and senses nearest a word, or a sense such as 苹果#2."""
    model = model or Model.starter()
    query = parse_one(model, word)
    return _nearest(model, _vector(model, query), [query], k)


def analogy(a: str, b: str, c: str, model: Model | None = None, *, k: int = 10) -> list[Neighbour]:
    """What is to `c` as `b` is to `a`."""
    model = model or Model.starter()
    queries = [parse_one(model, word) for word in (a, b, c)]
    first, second, third = (_vector(model, query) for query in queries)
    return _nearest(model, unit(second - first + third), queries, k)


def export_vectors(path: Path | str, model: Model | None = None, *, binary: bool = False) -> int:
    """Write the vectors of words and senses (苹果#2) in word2vec format. Returns how many."""
    model = model or Model.starter()
    names = np.array([*model.words, *model.term_names[len(model.words) :]], object)
    rows = model.meaning_scales.nonzero()[0]
    write_vectors(path, names[rows].tolist(), model.vectors(rows), binary)
    return len(rows)


def profiles(word: str, model: Model | None = None) -> list[Profile]:
    """Each sense of a word, as the model knows it."""
    model = model or Model.starter()
    query = parse_one(model, word)
    lemma = query.lemmas.item(0) if len(query.lemmas) == 1 else -1
    if lemma < 0:
        known = query.analysis.vectors.any()
        return [Profile(word.strip(), None, 1, (), tuple(similar(word, model)) if known else ())]
    name = lemma_name(model, lemma)
    return [
        Profile(
            name,
            sense,
            round(model.shares.item(at), 3),
            tuple(model.cues[at].split()),
            tuple(similar(f"{name}#{sense.number}", model)),
        )
        for sense, at in zip(senses_of(model, lemma), model.senses_of(lemma), strict=True)
        if not query.pins or query.pins[0].number == sense.number
    ]
