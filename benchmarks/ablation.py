"""What each part of the score adds, what the candidate stage loses, and what sense tags are worth.

python benchmarks/ablation.py parts --beir SET... --pairs FILE...
python benchmarks/ablation.py candidates --beir SET... [--elasticsearch URL]
python benchmarks/ablation.py shuffled --senses FILE --queries FILE [--words WORD...]
"""

import argparse
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from duoyi.indexer import terms
from duoyi.search import Index, Model, ranking
from duoyi.search.evaluation import rankers
from duoyi.search.evaluation.pairs import score_pairs
from duoyi.search.evaluation.retrieval import score_retrieval
from duoyi.search.evaluation.senses import read_queries, score_same_sense
from duoyi.search.evaluation.taught import read_examples
from duoyi.search.pool import Tier
from duoyi.search.weights import DEFAULT, RANKERS, Weights
from duoyi.senses import analysis

ANSWERS = [name for name in vars(DEFAULT) if name.startswith("answer_")]
# Each step gives these settings their fitted values, on top of the steps before it.
STEPS = {
    "the paper's formula": "",
    "+ the model's word weights": "rarity emphasis number single distinct",
    "+ the query's side counts more": "side balance",
    "+ shared words apart from different ones": "identity paired",
    "+ the collection's word weights": "collection",
    "+ shared characters": "characters",
    "+ word order": "order",
    "+ sentence vectors": "vector reach",
    "+ question words and answers": " ".join(["question", "amount", *ANSWERS]),
    "+ negation, numbers, missing words, length": "negation numbers missing extra length",
    "+ senses and usages: the default": "clash sense usage doubt",
}


def row(name: str, figures: list[float]) -> None:
    print("|", " | ".join([name, *(f"{figure:.1f}" for figure in figures)]), "|", flush=True)


def ndcg(sets: list[Path], model: Model, ranker: str = "default") -> list[float]:
    figures = [next(score_retrieval(folder, model, [ranker])).ndcg for folder in sets]
    return [*figures, fmean(figures)]


def parts(chosen: argparse.Namespace, model: Model) -> None:
    weights = Weights()
    for name, settings in STEPS.items():
        weights = replace(weights, **{key: getattr(DEFAULT, key) for key in settings.split()})
        RANKERS[name] = weights
    assert weights == DEFAULT
    found = [[r.ndcg for r in score_retrieval(each, model, list(STEPS))] for each in chosen.beir]
    rated = [[r.spearman for r in score_pairs(each, model, list(STEPS))] for each in chosen.pairs]
    for at, name in enumerate(STEPS):
        own = [figures[at] for figures in found]
        row(name, [*own, fmean(own), *(figures[at] for figures in rated)])


def candidates(chosen: argparse.Namespace, model: Model) -> None:
    @contextmanager
    def in_elasticsearch(_: str) -> Iterator[Index]:
        with Index(f"{chosen.elasticsearch}/ablation-{uuid.uuid4().hex}") as index:
            yield index
            index.drop()

    row("embedded", ndcg(chosen.beir, model))
    if chosen.elasticsearch:
        with patch.object(rankers, "Index", in_elasticsearch):
            row("Elasticsearch", ndcg(chosen.beir, model))
    everything = 10**9
    with (
        patch.object(ranking, "TIERS", [Tier(20, everything, everything)]),
        patch.object(terms, "_SCANNED", everything),
    ):
        row("every sentence scored", ndcg(chosen.beir, model))


def shuffled(chosen: argparse.Namespace, model: Model) -> None:
    random, disambiguate = np.random.default_rng(0), analysis.disambiguate

    def at_random(model: Model, rows: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, ...]:
        senses, certainty = disambiguate(model, rows, bounds)
        drawn = random.integers(model.sense_counts[model.lemma[rows]]) + 1
        return (drawn * (senses > 0)).astype(np.uint8), certainty

    examples = read_examples(chosen.senses)
    queries = read_queries(chosen.queries, examples)
    with patch.object(analysis, "disambiguate", at_random):
        for each in score_same_sense(examples, queries, model, ["default"]):
            if each.ranker == "default" and each.word in (None, *chosen.words):
                row(each.word or "all words", [each.by_sentence, each.by_query])


def main() -> None:
    studies = {study.__name__: study for study in (parts, candidates, shuffled)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--beir", type=Path, nargs="*", default=[])
    parser.add_argument("--pairs", type=Path, nargs="*", default=[])
    parser.add_argument("--elasticsearch", metavar="URL")
    parser.add_argument("--senses", type=Path)
    parser.add_argument("--queries", type=Path)
    parser.add_argument("--words", nargs="*", default=[])
    chosen = parser.parse_args()
    studies[chosen.study](chosen, Model.starter())


if __name__ == "__main__":
    main()
