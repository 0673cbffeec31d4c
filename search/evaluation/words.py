"""Tests of word vectors alone: similarity and analogies, on the words that the model knows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from duoyi.search.evaluation.files import bad_row, rated, read_cells
from duoyi.search.evaluation.pairs import spearman
from duoyi.search.evaluation.rankers import SCORES_AT_ONCE
from duoyi.senses.model import Model
from duoyi.senses.normalise import normalise
from duoyi.senses.ragged import Flags, Ints
from duoyi.senses.textfile import FileError

_HEADING = re.compile(r"(word|w|词语?)?[ _]?[1-4a-d]", re.I)


@dataclass(frozen=True)
class Similarity:
    pairs: int
    coverage: float
    spearman: float | None


@dataclass(frozen=True)
class Analogies:
    section: str
    questions: int
    coverage: float
    accuracy: float | None
    """Of the questions that are covered."""


def _look_up(model: Model, lines: Iterable[Iterable[str]]) -> tuple[Ints, Flags]:
    """Each word's row, and for each line whether all its words have vectors."""
    ids, unknown = model.tokeniser.ids, len(model.words)
    rows = np.array([[ids.get(normalise(word), unknown) for word in line] for line in lines])
    return rows, (model.meaning_scales[rows] > 0).all(axis=1)


def score_similarity(path: Path, model: Model, encoding: str | None = None) -> Similarity:
    lines = rated(path, read_cells(path, encoding), "two words")
    rows, covered = _look_up(model, (line[:2] for line in lines))
    # Rounded, so that a word paired with itself ties with every other such pair.
    cosines = np.vecdot(*model.vectors(rows[covered].T)).round(5)
    ratings = np.array([line[2] for line in lines])[covered]
    figure = spearman(cosines.tolist(), ratings.tolist())
    return Similarity(len(lines), 100 * float(covered.mean()), figure)


def _questions(path: Path, encoding: str | None) -> Iterator[tuple[str, list[str]]]:
    section = ""
    for at, cells in enumerate(read_cells(path, encoding)):
        if cells[0][0] in ":：":
            section = " ".join(cells)[1:].strip()
        elif len(cells) != 4:
            raise bad_row(path, cells, "four words, or a colon and a section's name")
        elif at or not all(map(_HEADING.fullmatch, cells)):
            yield section, cells


def _answers(model: Model, asked: Ints) -> Ints:
    """For each row a, b, c: the other word nearest b - a + c."""
    table = model.vectors(np.arange(len(model.words)))
    answers = []
    for some in np.array_split(asked, len(asked) * len(table) // SCORES_AT_ONCE + 1):
        a, b, c = table[some.T]
        cosines = (b - a + c) @ table.T
        np.put_along_axis(cosines, some, -np.inf, axis=1)
        answers.append(cosines.argmax(axis=1))
    return np.concatenate(answers)


def score_analogies(path: Path, model: Model, encoding: str | None = None) -> Iterator[Analogies]:
    """Each named section, and then `all`."""
    questions = list(_questions(path, encoding))
    if not questions:
        raise FileError(path, "holds no questions; each is a row of four words")
    sections = np.array([section for section, _ in questions])
    rows, covered = _look_up(model, (words for _, words in questions))
    right = covered.copy()
    right[covered] = _answers(model, rows[covered, :3]) == rows[covered, 3]
    parts = [(name, sections == name) for name in dict.fromkeys(sections.tolist()) if name]
    for name, own in [*parts, ("all", np.ones_like(covered))]:
        accuracy = 100 * float(right[own & covered].mean()) if covered[own].any() else None
        yield Analogies(name, int(own.sum()), 100 * float(covered[own].mean()), accuracy)
