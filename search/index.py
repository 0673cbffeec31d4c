"""An index, with every way of searching it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeVar

from duoyi.indexer.collection import Collection
from duoyi.indexer.stores.contract import ModelSwitched, Sentence
from duoyi.search.concordance import holding, occurrences
from duoyi.search.hits import hits_of
from duoyi.search.options import Options, Scope
from duoyi.search.query import Query, parse, parse_one
from duoyi.search.ranking import Found, by_score, rank
from duoyi.search.rerank import DEPTH, accounted, rerank
from duoyi.search.results import Occurrence, Profile, Results
from duoyi.search.words import profiles
from duoyi.senses.blas import one_thread
from duoyi.senses.errors import InputError
from duoyi.senses.model import Model

_T = TypeVar("_T")
_HITS_AT_ONCE = 1280


class Index(Collection):
    """Keyword arguments not named here are the fields of `Options`, or of `Scope`."""

    def _with_model(self, action: Callable[[Model], _T]) -> _T:
        while True:
            try:
                with one_thread():
                    return action(self.model)
            except ModelSwitched:
                continue

    def _page(self, model: Model, query: Query, order: list[Found], options: Options) -> Results:
        if options.rerank:
            reranked = rerank(options.rerank, query.words_only, order)
            order = [found for found in reranked if found.score >= options.min_score]
        page = sorted(order[options.offset : options.offset + options.k], key=by_score)
        hits = hits_of(self._store, model, page, options)
        if options.rerank:
            hits = [
                replace(hit, explanation=hit.explanation and accounted(hit.explanation, hit.score))
                for hit in hits
            ]
        return Results(query.text, tuple(hits), query.readings(model))

    def _answer(
        self, model: Model, queries: Sequence[Query], options: Options, but: Sentence | None = None
    ) -> list[Results]:
        wanted = max(options.offset + options.k, DEPTH if options.rerank else 0)
        orders = rank(self._store, model, queries, options, wanted + (but is not None))
        if but is not None:
            orders = [[found for found in order if found.sentence != but] for order in orders]
        return [self._page(model, *each, options) for each in zip(queries, orders, strict=True)]

    def search(self, query: str, **options: Any) -> Results:
        """The sentences most like the query, best first."""
        chosen = Options(**options)
        return self._with_model(lambda m: self._answer(m, [parse_one(m, query)], chosen))[0]

    def search_many(self, queries: Iterable[str], **options: Any) -> Iterator[Results]:
        """Results for each query, in order. A query that cannot be searched has an `error`."""
        chosen, queries = Options(**options), iter(queries)

        def answer(model: Model) -> list[Results]:
            parsed = parse(model, texts)
            good = iter(self._answer(model, [q for q in parsed if isinstance(q, Query)], chosen))
            return [
                next(good) if isinstance(query, Query) else Results(text, (), (), str(query))
                for text, query in zip(texts, parsed, strict=True)
            ]

        size = max(_HITS_AT_ONCE // max(chosen.k + chosen.offset, DEPTH), 1)
        while texts := list(islice(queries, size)):
            yield from self._with_model(answer)

    def like(
        self, document: str, sentence: int = 0, *, source: str | None = None, **options: Any
    ) -> Results:
        """The other sentences most like a stored one, named as a hit names it."""
        key = self.key_of(document, source)
        found = self._store.stretches([(key, range(sentence, sentence + 1))])[0]
        if not found:
            raise InputError(f"{document} has no sentence {sentence}; they are counted from 0")
        chosen, own = Options(**options), found[0]
        return self._with_model(
            lambda model: self._answer(model, [parse_one(model, own.text, False)], chosen, own)
        )[0]

    def concordance(self, word: str, **scope: Any) -> Iterator[Occurrence]:
        """Every occurrence of a word or a sense, a document's together and in order."""
        only = Scope(**scope).filter()

        def begin(model: Model) -> Iterator[Occurrence]:
            query = parse_one(model, word)
            pages = self._store.scan(model, holding(model, query, only))
            pages = chain([next(pages, [])], pages)
            return (each for page in pages for each in occurrences(model, query, page))

        return self._with_model(begin)

    def count(self, words: Sequence[str], **scope: Any) -> list[int]:
        """For each word or sense, exactly how many sentences hold it."""
        only = Scope(**scope).filter()
        return self._with_model(
            lambda m: self._store.count(m, [holding(m, parse_one(m, w), only) for w in words])
        )

    def count_all(self, **scope: Any) -> int:
        """How many sentences pass the filters."""
        only = Scope(**scope).filter()
        return self._with_model(lambda model: self._store.count(model, [only]))[0]

    def senses(self, word: str, examples: int = 3, **scope: Any) -> list[Profile]:
        """Each sense of a word, with its count and its most typical sentences here."""
        known = profiles(word, self.model)
        names = [f"{each.word}#{each.sense.number}" if each.sense else each.word for each in known]
        counts = self.count(names, **scope)
        # With its cues beside it, a sense finds sentences that show it clearly.
        asked = [" ".join([name, *each.cues[:8]]) for name, each in zip(names, known, strict=True)]
        found = self.search_many(asked, k=max(examples, 1), fold=True, **scope)
        return [
            replace(each, sentences=count, examples=results.hits[: min(examples, count)])
            for each, count, results in zip(known, counts, found, strict=True)
        ]
