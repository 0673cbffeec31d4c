"""How well scores follow people's ratings of pairs of sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from scipy.stats import spearmanr

from duoyi.search.evaluation.files import rated
from duoyi.search.evaluation.rankers import compare
from duoyi.search.texts import read_pairs
from duoyi.senses.model import Model


@dataclass(frozen=True)
class Correlation:
    ranker: str
    pairs: int
    spearman: float | None


def spearman(scores: Sequence[float], ratings: Sequence[float]) -> float | None:
    """None unless both sides vary."""
    if min(len(set(scores)), len(set(ratings))) < 2:
        return None
    return 100 * float(spearmanr(scores, ratings).statistic)


def score_pairs(
    path: Path, model: Model, rankers: Sequence[str], encoding: str | None = None
) -> Iterator[Correlation]:
    rows = rated(path, read_pairs(path, encoding), "two texts")
    pairs, ratings = [row[:2] for row in rows], [row[2] for row in rows]
    for ranker in rankers:
        yield Correlation(ranker, len(rows), spearman(compare(ranker, model, pairs), ratings))
