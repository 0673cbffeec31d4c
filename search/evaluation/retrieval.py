"""Retrieval on a folder in BEIR's layout, with trec_eval's measures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from duoyi.search.evaluation.files import Record, rated, read_cells, read_records
from duoyi.search.evaluation.rankers import rank
from duoyi.senses.model import Model
from duoyi.senses.textfile import COMPRESSIONS, FileError
from duoyi.senses.vectors.corpus import Progress, silent


@dataclass(frozen=True)
class Retrieval:
    ranker: str
    queries: int
    k: int
    ndcg: float
    recall: float
    mrr: float


def _find(folder: Path, name: str) -> Path:
    """Whatever its extension or letter case."""
    paths = sorted(folder.iterdir())
    for path in paths:
        plain = Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path
        if plain.stem.casefold() == name.casefold():
            return path
    held = ", ".join(path.name for path in paths[:8]) or "nothing"
    layout = "corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv"
    raise FileError(folder, f"has no {name}, only {held}; a retrieval set is {layout}")


def _by_id(path: Path, encoding: str | None) -> dict[str, Record]:
    records: dict[str, Record] = {}
    for record in read_records(path, encoding):
        if records.setdefault(record.id, record).text != record.text:
            raise record.error(f"the id {record.id} is taken by another text; change one")
    return records


def _judgements(path: Path, encoding: str | None) -> dict[str, dict[str, float]]:
    """For each query, the grade of each relevant document."""
    # TREC's form has an unused second column.
    rows = ([row[0], *row[2:]] if len(row) == 4 else row for row in read_cells(path, encoding))
    grades: dict[str, dict[str, float]] = {}
    for query, document, grade in rated(path, rows, "a query's id, a document's id"):
        if grade > 0:
            grades.setdefault(query, {})[document] = grade
    if not grades:
        raise FileError(path, "grades no document above 0, so there is nothing to find")
    return grades


def measure(
    found: Sequence[str], grades: Mapping[str, float], k: int
) -> tuple[float, float, float]:
    """nDCG, recall and reciprocal rank of one query's first `k` documents."""
    discount = 1 / np.log2(np.arange(2, k + 2))
    gains = np.array([grades.get(document, 0) for document in found])
    ideal = sorted(grades.values(), reverse=True)[:k]
    ranks = gains.nonzero()[0] + 1
    return (
        float(gains @ discount[: len(gains)] / (ideal @ discount[: len(ideal)])),
        len(ranks) / len(grades),
        1 / ranks.item(0) if len(ranks) else 0,
    )


def score_retrieval(
    folder: Path,
    model: Model,
    rankers: Sequence[str],
    split: str = "test",
    k: int = 10,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Iterator[Retrieval]:
    qrels = _find(folder, "qrels")
    qrels = _find(qrels, split) if qrels.is_dir() else qrels
    grades = _judgements(qrels, encoding)
    queries, corpus = (_by_id(_find(folder, name), encoding) for name in ("queries", "corpus"))
    judged = {document for own in grades.values() for document in own}
    for name, missing in (("queries", grades - queries.keys()), ("corpus", judged - corpus.keys())):
        if missing:
            some = ", ".join(sorted(missing)[:3])
            raise FileError(qrels, f"names ids that are not in the {name} file, such as {some}")
    ids = list(corpus)
    documents = [f"{each.get('title')}\n\n{each.text}" for each in corpus.values()]
    asked = [queries[query].text for query in grades]
    for ranker, rankings in rank(rankers, model, documents, asked, k, progress):
        figures = [
            measure([ids[at] for at in ranking], own, k)
            for ranking, own in zip(rankings, grades.values(), strict=True)
        ]
        yield Retrieval(ranker, len(asked), k, *(100 * np.mean(figures, axis=0)).tolist())
