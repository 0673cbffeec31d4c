"""The similarity of two texts. Neither is the query, so it is the mean of both directions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from duoyi.search.alignment import Alignment, align, distinct_words
from duoyi.search.explain import explain
from duoyi.search.options import Options
from duoyi.search.query import NoWords, Query, parse, parse_one
from duoyi.search.results import Comparison
from duoyi.search.similarity import DECIMALS, score
from duoyi.search.tagging import tokens_of
from duoyi.search.weights import RANKERS
from duoyi.senses.blas import one_thread
from duoyi.senses.errors import InputError
from duoyi.senses.model import Model


def _compare(
    model: Model, options: Options, pairs: Sequence[tuple[Query, Query]]
) -> Iterator[Comparison]:
    weights = RANKERS[options.ranker]
    texts = [
        [distinct_words(q.analysis) if weights.distinct else q.analysis for q in pair]
        for pair in pairs
    ]
    alignments: Iterable[Alignment] = (align(model, a, b) for a, b in texts)
    if not options.explain:
        with one_thread():
            alignments = [Alignment.join(alignments)]
    for at, joined in enumerate(alignments):
        scores = [score(model, each, None, weights) for each in (joined, joined.reversed())]
        why = None
        if options.explain:
            asked, told = (tokens_of(model, text) for text in texts[at])
            why = explain(asked, told, joined, 0, *scores)
        for total in ((scores[0].total + scores[1].total) / 2).tolist():
            yield Comparison(round(min(total, 1), DECIMALS), why)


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
    while texts := [text for pair in islice(pairs, 256) for text in pair]:
        parsed = parse(model, texts, pins=False)
        for each in parsed:
            if isinstance(each, InputError) and not isinstance(each, NoWords):
                raise each
        worded = {
            at: (first, second)
            for at, (first, second) in enumerate(zip(parsed[::2], parsed[1::2], strict=True))
            if isinstance(first, Query) and isinstance(second, Query)
        }
        compared = _compare(model, options, list(worded.values()))
        for at in range(len(parsed) // 2):
            yield next(compared) if at in worded else Comparison(0.0)


def compare(
    first: str,
    second: str,
    model: Model | None = None,
    *,
    ranker: str = "default",
    explain: bool = False,
) -> Comparison:
    model = model or Model.starter()
    pair = parse_one(model, first, pins=False), parse_one(model, second, pins=False)
    return next(_compare(model, Options(ranker=ranker, explain=explain), [pair]))
