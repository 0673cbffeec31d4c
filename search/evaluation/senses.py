"""On sentences labelled with a word's sense: are the tags right, and do like senses rank first?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from duoyi.search.evaluation.files import read_records
from duoyi.search.evaluation.rankers import rank
from duoyi.search.evaluation.taught import given_senses
from duoyi.search.options import MAX_HITS
from duoyi.senses.model import Model
from duoyi.senses.training.examples import Example
from duoyi.senses.vectors.corpus import Progress, silent

_DEPTH = 300
"""Hits are read to this depth, or to twice the most sentences that one word has."""


@dataclass(frozen=True)
class SameSense:
    ranker: str
    word: str | None
    """None for the mean of all words."""
    by_sentence: float | None
    by_query: float | None


@dataclass(frozen=True)
class Tagging:
    word: str | None
    """None for all sentences together."""
    sentences: int
    tagged: float
    commonest: float
    many_to_one: float
    one_to_one: float
    by_gloss: float | None
    glossed: int | None
    """The number of sentences that `by_gloss` is of."""


def read_queries(
    path: Path, examples: Sequence[Example], encoding: str | None = None
) -> list[Example]:
    known, queries = {(each.lemma, each.label) for each in examples}, []
    for record in read_records(path, encoding, "query"):
        query = Example(record.label("word"), record.text, record.label("sense"))
        if (query.lemma, query.label) not in known:
            raise record.error(f"no sentence has {query.word} in the sense {query.sense}; add one")
        queries.append(query)
    return queries


def _by_word(examples: Sequence[Example]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for at, example in enumerate(examples):
        places[example.lemma].append(at)
    return places


def _mean(figures: Sequence[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None


def score_same_sense(
    examples: Sequence[Example],
    queries: Sequence[Example],
    model: Model,
    rankers: Sequence[str],
    progress: Progress = silent,
) -> Iterator[SameSense]:
    """The paper's test: of the first N other sentences with the word, the share in the same sense.

    N is the number of them in that sense. For `chance` and each ranker: each word, then the mean.
    """
    places, asked = _by_word(examples), [*examples, *queries]

    def share(at: int, ranking: list[int] | None) -> float | None:
        rivals = set(places[asked[at].lemma]) - {at}
        right = {other for other in rivals if examples[other].label == asked[at].label}
        if not right:
            return None
        if ranking is None:
            return 100 * len(right) / len(rivals)
        first = [other for other in ranking if other in rivals][: len(right)]
        return 100 * len(right.intersection(first)) / len(right)

    def rows(ranker: str, rankings: Sequence[list[int] | None]) -> list[SameSense]:
        words = []
        for word, own in _by_word(asked).items():
            shares, count = [share(at, rankings[at]) for at in own], len(places[word])
            words.append(SameSense(ranker, word, _mean(shares[:count]), _mean(shares[count:])))
        means = _mean([w.by_sentence for w in words]), _mean([w.by_query for w in words])
        return [*words, SameSense(ranker, None, *means)]

    yield from rows("chance", [None] * len(asked))
    texts = [each.text for each in asked]
    depth = min(max(_DEPTH, 2 * max(map(len, places.values()))), MAX_HITS)
    for ranked in rank(rankers, model, texts[: len(examples)], texts, depth, progress):
        yield from rows(*ranked)


def _right_tags(model: Model, word: str, examples: list[Example], tags: list[int]) -> list[int]:
    """Counts, in the order of Tagging's fields. A word with one sense is always read in it."""
    lemma = model.lemma_of(word)
    table = contingency_matrix([example.label for example in examples], tags)
    commonest = table.sum(axis=1).max()
    if lemma >= 0 and 0 in tags:
        # An occurrence that the model missed is wrong, whatever its label.
        table[:, 0] = 0
    glosses = [model.glosses[at] for at in model.senses_of(lemma)] if lemma >= 0 else []
    named = [example.sense_among(glosses) for example in examples]
    glossed = 2 * named.count(None) < len(named)
    return [
        len(examples),
        len(tags) - tags.count(0),
        commonest,
        table.max(axis=0).sum(),
        table[linear_sum_assignment(table, maximize=True)].sum(),
        glossed * sum(at == tag - 1 for at, tag in zip(named, tags, strict=True)),
        glossed * len(examples),
    ]


def _tagging(word: str | None, counts: Sequence[int]) -> Tagging:
    sentences, *right, by_gloss, glossed = map(int, counts)
    tagged, commonest, many, one = (100 * count / sentences for count in right)
    share = 100 * by_gloss / glossed if glossed else None
    return Tagging(word, sentences, tagged, commonest, many, one, share, glossed or None)


def score_tags(examples: Sequence[Example], model: Model) -> list[Tagging]:
    """Each word, then all sentences together."""
    tags = given_senses(examples, model)
    counts = {
        word: _right_tags(model, word, [examples[at] for at in own], [tags[at] for at in own])
        for word, own in _by_word(examples).items()
    }
    total = _tagging(None, np.sum(list(counts.values()), axis=0).tolist())
    return [*map(_tagging, counts, counts.values()), total]
