"""Fit the similarity's weights on training data, and print them for search/weights.py.

Every task says that some sentences should score above others. Each round makes the scores linear
in the weights, by finite differences of the product's own formula, and minimises a softmax loss.
"""

import argparse
import csv
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import minimize

from duoyi.indexer.stores.contract import Filter
from duoyi.indexer.stores.locate import open_store
from duoyi.search import Index, Model
from duoyi.search.alignment import Alignment, align
from duoyi.search.pool import TIERS, Seeker
from duoyi.search.query import Query, parse
from duoyi.search.similarity import score
from duoyi.search.texts import read_pairs
from duoyi.search.weights import DEFAULT, Weights
from duoyi.senses.analysis import analyse
from duoyi.senses.ragged import Floats, Ints

RIVALS = 15
# `doubt` is the least power at which senses and usages cost the retrieval tasks nothing.
FIXED = {"identity", "distinct", "doubt"}
SIGNED = {"rarity", "emphasis", "number", "single", "question", "balance", "reach"}
SIGNED |= {name for name in asdict(DEFAULT) if name.startswith("answer_")} - {"answer_order"}
# No training set has contradictions or permutations enough to show what users expect of these,
# and none is of one narrow domain, whose own word weights matter most.
LEAST = {"negation": 0.3, "order": 0.08, "side": 0.05, "collection": 0.3}
MOST = {"side": 4.0, "vector": 4.0, "negation": 0.9, "sense": 9.0, "usage": 9.0}
MOST |= {"order": 0.5, "answer_order": 0.5, "missing": 0.9, "extra": 0.9}


@dataclass
class Task:
    """In each group, the scores at `better` should beat those at `worse`."""

    name: str
    model: Model
    alignment: Alignment
    rarity: Floats
    better: Ints
    worse: Ints
    groups: Ints
    weight: float
    symmetric: bool

    def margins(self, weights: Weights) -> Floats:
        scores = score(self.model, self.alignment, self.rarity, weights).total
        if self.symmetric:
            scores = (
                scores + score(self.model, self.alignment.reversed(), None, weights).total
            ) / 2
        scores = np.log(scores + 0.1)
        return (scores[self.worse] - scores[self.better]).astype(np.float64)

    def right(self, weights: Weights) -> float:
        """The share of groups that are in the right order."""
        return float(100 * np.mean(np.bincount(self.groups, self.margins(weights) >= 0) == 0))


class Builder:
    def __init__(self, model: Model) -> None:
        self.model, self.size = model, 0
        self.alignments: list[Alignment] = []
        self.rarities: list[Floats] = []
        self.groups: list[list[tuple[int, int]]] = []

    def add(self, alignment: Alignment, rarity: Floats | None = None) -> int:
        """Returns the place of the alignment's first score."""
        self.alignments.append(replace(alignment, pairs=np.empty(0)))
        ones = np.ones(len(alignment.query.rows), np.float32)
        self.rarities.append(ones if rarity is None else np.resize(rarity, len(ones)))
        self.size += len(alignment.cosine)
        return self.size - len(alignment.cosine)

    def task(self, name: str, weight: float, symmetric: bool = False) -> Task:
        alignment = Alignment.join(self.alignments)
        rows = np.array([(*pair, n) for n, group in enumerate(self.groups) for pair in group])
        rarity = np.concatenate(self.rarities)
        return Task(name, self.model, alignment, rarity, *rows.T, weight, symmetric)


def pools(
    model: Model, documents: list[str], queries: list[str]
) -> Iterator[tuple[Seeker, list[int], Floats] | None]:
    """For each query, its best documents now and its words' rarity among all documents."""
    with TemporaryDirectory() as folder:
        Index(folder).add([{"id": n, "text": text} for n, text in enumerate(documents)], model)
        store = open_store(folder)
        for query in parse(model, queries, pins=False):
            if not isinstance(query, Query):
                yield None
                continue
            seeker = Seeker(model, query, Filter(), DEFAULT)
            pool = store.candidates(model, [seeker.request(TIERS[0])])[0]
            best = np.argsort(-seeker.scores(pool.analysis, rarity := seeker.rarity(pool)))
            yield seeker, [int(s.document) for s in pool.fetch(best[:20].tolist())], rarity


def retrieval(name: str, model: Model, documents: list[str], right: dict[str, set[int]]) -> Task:
    builder, analysis = Builder(model), analyse(model, documents)
    for own, found in zip(right.values(), pools(model, documents, list(right)), strict=True):
        if found and (good := [n for n in found[1] if n in own][:1]):
            seeker, best, rarity = found
            rivals = [n for n in best if n not in own and documents[n] != seeker.query.text]
            chosen = analysis.take(np.array(good + rivals[:RIVALS]))
            at = builder.add(align(model, seeker.analysis, chosen), rarity)
            builder.groups += [[(at, at + n) for n in range(1, len(chosen))]] * bool(rivals)
    return builder.task(name, 2)


def beir(model: Model, folder: Path) -> Task:
    def texts(name: str) -> dict[str, str]:
        lines = (folder / name).read_text("utf-8").splitlines()
        return {row["_id"]: row["text"] for row in map(json.loads, lines)}

    documents, queries = texts("corpus.jsonl"), texts("queries.jsonl")
    places, right = {name: n for n, name in enumerate(documents)}, defaultdict(set)
    with (folder / "qrels" / "train.tsv").open(encoding="utf-8") as file:
        for query, document, _ in list(csv.reader(file, delimiter="\t"))[1:]:
            right[queries[query]].add(places[document])
    return retrieval(folder.name, model, list(documents.values()), right)


def rated(model: Model, path: Path) -> Iterator[Task]:
    """Rated pairs give two tasks: to order the pairs, and to find a text's close partner."""
    rows = [(a, b, float(rating)) for a, b, rating in read_pairs(path)]
    builder, ratings = Builder(model), {}
    firsts, seconds = (parse(model, [row[side] for row in rows], pins=False) for side in (0, 1))
    for a, b, (*_, rating) in zip(firsts, seconds, rows, strict=True):
        if isinstance(a, Query) and isinstance(b, Query):
            ratings[builder.add(align(model, a.analysis, b.analysis))] = rating
    drawn = (random.sample(range(builder.size), 2) for _ in range(80_000))
    builder.groups = [[(a, b)] for a, b in drawn if ratings[a] > ratings[b]]
    yield builder.task(f"{path.stem} pairs", 1, symmetric=True)

    places = {text: n for n, text in enumerate(dict.fromkeys(row[1] for row in rows))}
    right, close = defaultdict(set), 0.8 * max(ratings.values())
    for a, b, rating in rows:
        if rating >= close and a != b:
            right[a].add(places[b])
    yield retrieval(f"{path.stem} retrieval", model, list(places), right)


def senses(model: Model, path: Path, name: str, weight: float) -> Task:
    """Lines with `word`, `sense` and a `text` to be found or a `query`."""
    rows = list(map(json.loads, path.read_text("utf-8").splitlines()))
    stored = [row for row in rows if "text" in row]
    asked = stored[::3] + [row for row in rows if "query" in row]
    documents, builder = [row["text"] for row in stored], Builder(model)
    analysis = analyse(model, documents)
    queries = [row.get("query") or row["text"] for row in asked]
    for row, found in zip(asked, pools(model, documents, queries), strict=True):
        rivals = [n for n, s in enumerate(stored) if s["word"] == row["word"] and s is not row]
        if found:
            chosen = analysis.take(np.array(rivals))
            at = builder.add(align(model, found[0].analysis, chosen), found[2])
            same = {at + n: stored[r]["sense"] == row["sense"] for n, r in enumerate(rivals)}
            builder.groups += [[(a, b)] for a in same for b in same if same[a] > same[b]][::2]
    return builder.task(name, weight)


def improve(tasks: list[Task], weights: Weights, names: list[str]) -> Weights:
    now = np.array([getattr(weights, name) for name in names])
    linear = []
    for task in tasks:
        margins = task.margins(weights)
        moved = (replace(weights, **{n: v - 0.01}) for n, v in zip(names, now, strict=True))
        linear.append((margins, np.array([(margins - task.margins(w)) / 0.01 for w in moved])))

    def loss(values: Floats) -> tuple[float, Floats]:
        step, own = values[: len(names)] - now, values[: len(names)]
        total = 0.02 * step @ step + 0.002 * own @ own
        gradient = np.append(0.04 * step + 0.004 * own, np.zeros(len(tasks)))
        for at, (task, (margins, slopes)) in enumerate(zip(tasks, linear, strict=True), len(names)):
            logits = (margins + step @ slopes) * np.exp(values[at])
            sums = 1 + np.bincount(task.groups, odds := np.exp(logits.clip(max=50)))
            pull = odds / sums[task.groups] * task.weight / len(sums)
            total += task.weight * np.log(sums).mean()
            gradient[: len(names)] += slopes @ pull * np.exp(values[at])
            gradient[at] = pull @ logits
        return total, gradient

    bounds = [(-3, 3) if n in SIGNED else (LEAST.get(n, 0), MOST.get(n, 1)) for n in names]
    # After the weights come the logarithms of the tasks' temperatures.
    start, bounds = np.append(now, [2.3] * len(tasks)), bounds + [(0, 5)] * len(tasks)
    fitted = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 50}).x
    return replace(weights, **dict(zip(names, fitted.round(2).tolist(), strict=False)))


def fit(tasks: list[Task], weights: Weights, rounds: int, fixed: set[str] = FIXED) -> Weights:
    for _ in range(rounds):
        weights = improve(tasks, weights, [name for name in asdict(weights) if name not in fixed])
        print(", ".join(f"{task.name} {task.right(weights):.1f}" for task in tasks), flush=True)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=Path, nargs="*", default=[], help="rated pairs")
    parser.add_argument("--beir", type=Path, nargs="*", default=[], help="with qrels/train.tsv")
    parser.add_argument("--senses", type=Path, help="sense-labelled sentences and queries")
    parser.add_argument("--without-lexicon", type=Path, help="a model that lacks those words")
    parser.add_argument("--rounds", type=int, default=4)
    chosen, model = parser.parse_args(), Model.starter()
    random.seed(0)
    tasks = [task for path in chosen.pairs for task in rated(model, path)]
    tasks += [beir(model, folder) for folder in chosen.beir]
    if chosen.senses:
        tasks.append(senses(model, chosen.senses, "senses", 4))
    if chosen.without_lexicon:
        tasks.append(senses(Model.load(chosen.without_lexicon), chosen.senses, "usages", 3))
    unseen = set() if chosen.senses else {"clash", "sense", "usage"}
    print(fit(tasks, DEFAULT, chosen.rounds, FIXED | unseen))


if __name__ == "__main__":
    main()
