"""duoyi's targets for speed and size, each worked out from the figures."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from job import KINDS
from results import LABELS, Results

_STORES = ("embedded", "elasticsearch")


class Target(NamedTuple):
    name: str
    value: float | None
    least: float | None = None
    most: float | None = None
    unit: str = "x"

    @property
    def met(self) -> bool | None:
        """None if there is no figure or no bound."""
        if self.value is None:
            return None
        if self.least is not None:
            return self.value >= self.least
        return None if self.most is None else self.value <= self.most


def _ratio(a: float | None, b: float | None) -> float | None:
    return None if a is None or not b else a / b


def _embedded(results: Results, size: int) -> Iterator[Target]:
    for peer, least in (("bm25s", 2), ("minilm", 100), ("model2vec", None)):
        ratio = _ratio(results.rate("embedded", size), results.rate(peer, size))
        yield Target(f"indexing: speed over {LABELS[peer]}'s", ratio, least)
    rivals = [("bm25s", 2, measure) for measure in ("median", "p99", "batch")]
    rivals += [("minilm", 5, measure) for measure in ("median", "p99")]
    for (peer, least, measure), kind in product(rivals, KINDS):
        ratio = _ratio(*(results.query(each, size, kind, measure) for each in (peer, "embedded")))
        yield Target(f"{kind} query, {measure}: speed over {LABELS[peer]}'s", ratio, least)
    figures = results.get("embedded", size) or {}
    yield Target("memory to search", _ratio(figures.get("peak"), 1e6), most=1000, unit=" MB")
    name = "disk a sentence, besides its text and the model"
    yield Target(name, figures.get("overhead"), most=600, unit=" bytes")
    process = figures.get("process", {})
    for key, name, most in (("search", "duoyi search", 1), ("help", "duoyi --help", 0.25)):
        ratio = _ratio(process.get(key), process.get("jieba"))
        yield Target(f"`{name}`: time over starting jieba", ratio, most=most)


def _elasticsearch(results: Results, size: int) -> Iterator[Target]:
    plain = f"plain's at {results.nearest('plain', size):,}"
    ratio = _ratio(results.rate("elasticsearch", size), results.rate("plain", size))
    yield Target(f"Elasticsearch indexing: speed over {plain}", ratio, 3)
    trips = results.get("elasticsearch", size, "round_trips")
    yield Target("Elasticsearch query: round trips", trips, most=1, unit="")
    for kind in KINDS:
        medians = (results.query(each, size, kind, "median") for each in ("elasticsearch", "plain"))
        name = f"Elasticsearch {kind} query, median: time over {plain}"
        yield Target(name, _ratio(*medians), most=1.5)


def _growth(results: Results, store: str, size: int) -> Iterator[Target]:
    name, sizes = f"{LABELS[store]}, {size // 10:,} to {size:,}", (size, size // 10)
    seconds = (results.get(store, each, "indexing", "seconds") for each in sizes)
    yield Target(f"{name}: indexing time", _ratio(*seconds), most=11)
    for kind in KINDS:
        medians = (results.query(store, each, kind, "median") for each in sizes)
        yield Target(f"{name}: {kind} query time", _ratio(*medians), most=4)


def _training(results: Results, size: int) -> Iterator[Target]:
    name = f"`duoyi train` on {f'{size:,} sentences' if size else 'the whole corpus'}"
    seconds = (results.get("training", size, each, "seconds") for each in ("duoyi", "gensim"))
    yield Target(f"{name}: time over gensim's", _ratio(*seconds), most=1.5)
    peak = results.get("training", size, "duoyi", "peak") / 1e6
    yield Target(f"{name}: memory", peak, most=4000, unit=" MB")


def largest(results: Results) -> int:
    return max((size for store in _STORES for size in results.sizes(store)), default=0)


def targets(results: Results) -> list[Target]:
    """Those that were measured, at the largest size."""
    size = largest(results)
    found = [*_embedded(results, size), *_elasticsearch(results, size)]
    found += [t for s in _STORES for each in results.sizes(s) for t in _growth(results, s, each)]
    found += [target for each in results.sizes("training") for target in _training(results, each)]
    return [target for target in found if target.value is not None]
