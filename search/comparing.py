"""The similarity of two texts. Neither is the query, so it is the mean of both directions."""

from collections.abc import Iterable, Iterator
from itertools import islice

from duoyi.search.alignment import align, distinct_words
from duoyi.search.explain import explain
from duoyi.search.options import Options
from duoyi.search.query import NoWords, Query, parse, parse_one
from duoyi.search.results import Comparison
from duoyi.search.similarity import DECIMALS, score
from duoyi.search.tagging import tokens_of
from duoyi.search.weights import RANKERS
from duoyi.senses.errors import InputError
from duoyi.senses.model import Model


def _compare(model: Model, options: Options, first: Query, second: Query) -> Comparison:
    weights = RANKERS[options.ranker]
    a, b = (distinct_words(q.analysis) if weights.distinct else q.analysis for q in (first, second))
    alignment = align(model, a, b)
    scores = [score(model, each, None, weights) for each in (alignment, alignment.reversed())]
    total = round(min(sum(each.total.item() for each in scores) / 2, 1), DECIMALS)
    if not options.explain:
        return Comparison(total)
    return Comparison(
        total, explain(tokens_of(model, a), tokens_of(model, b), alignment, 0, *scores)
    )


def compare_pairs(
    pairs: Iterable[tuple[str, str]],
    model: Model | None = None,
    *,
    ranker: str = "default",
    explain: bool = False,
) -> Iterator[Comparison]:
    """A score for each pair, in order. A text with no word in it scores 0."""
    model, options = model or Model.starter(), Options(ranker=ranker, explain=explain)
    pairs = iter(pairs)
    while texts := [text for pair in islice(pairs, 1024) for text in pair]:
        parsed = parse(model, texts, pins=False)
        for first, second in zip(parsed[::2], parsed[1::2], strict=True):
            for each in (first, second):
                if isinstance(each, InputError) and not isinstance(each, NoWords):
                    raise each
            if isinstance(first, Query) and isinstance(second, Query):
                yield _compare(model, options, first, second)
            else:
                yield Comparison(0.0)


def compare(
    first: str,
    second: str,
    model: Model | None = None,
    *,
    ranker: str = "default",
    explain: bool = False,
) -> Comparison:
    model = model or Model.starter()
    queries = (parse_one(model, text, pins=False) for text in (first, second))
    return _compare(model, Options(ranker=ranker, explain=explain), *queries)
