"""Ranked sentences to a page of hits, with what was asked for: context, counts, explanations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from duoyi.indexer.stores.contract import Filter, Sentence, Store
from duoyi.indexer.terms import term_names
from duoyi.search.explain import explain
from duoyi.search.options import Options
from duoyi.search.ranking import Found
from duoyi.search.results import Explanation, Hit
from duoyi.search.tagging import tokens_of
from duoyi.senses.analysis import analyse
from duoyi.senses.model import Model
from duoyi.senses.ragged import largest

_TELLING_WORDS = 12


def place_of(
    sentence: Sentence,
) -> tuple[str, str, int, int, Mapping[str, Any], str, int, int, int, int]:
    """The fields of a Place."""
    source, document, row, metadata, _, ordinal, text, _, start, line, page, _ = sentence
    return document, text, start, start + len(text), metadata, source, ordinal, line, page, row


def _explanations(model: Model, page: Sequence[Found]) -> list[Explanation]:
    explanations: dict[int, Explanation] = {}
    for ranking in dict.fromkeys(found.ranking for found in page):
        seeker, own = ranking.seeker, [at for at, f in enumerate(page) if f.ranking is ranking]
        asked = tokens_of(model, seeker.analysis)
        for start in range(0, len(own), 64):
            some = own[start : start + 64]
            analysis = seeker.counted(analyse(model, [page[at].sentence.text for at in some], True))
            alignment, scores = seeker.weigh(analysis, ranking.rarity)
            tokens, bounds = tokens_of(model, analysis), analysis.bounds.tolist()
            for n, at in enumerate(some):
                told = tokens[bounds[n] : bounds[n + 1]]
                explanations[at] = explain(asked, told, alignment, n, scores)
    return [explanations[at] for at in range(len(page))]


def _repeats(store: Store, model: Model, page: Sequence[Found]) -> Iterator[int]:
    """Exact, however many: copies are sought among all sentences with the hit's rarest words."""
    filters: list[Filter] = []
    for found in page:
        tokens = model.tokeniser([found.sentence.text])
        words = tokens.words.take(largest(model.idf.take(model.rows(tokens.words)), _TELLING_WORDS))
        terms = zip(words.tolist(), term_names(model, words, tokens.spellings), strict=True)
        filters.append(replace(found.ranking.seeker.only, terms=tuple(terms)))
    for found, only, most in zip(page, filters, store.count(model, filters), strict=True):
        alike = chain.from_iterable(store.scan(model, only)) if most > 1 else [found.sentence]
        yield sum(sentence.text == found.sentence.text for sentence in alike)


def hits_of(store: Store, model: Model, page: Sequence[Found], options: Options) -> list[Hit]:
    hits = [Hit(*place_of(found.sentence), found.score, found.ranking.sense) for found in page]
    if options.explain:
        explained = zip(hits, _explanations(model, page), strict=True)
        hits = [replace(hit, explanation=explanation) for hit, explanation in explained]
    if options.fold and hits:
        counted = zip(hits, _repeats(store, model, page), strict=True)
        hits = [replace(hit, repeats=count) for hit, count in counted]
    if (reach := options.context) and hits:
        wanted = [
            ((h.source, h.document), range(max(h.sentence - reach, 0), h.sentence + reach + 1))
            for h in hits
        ]
        # A document that was replaced since it was found has other neighbours now.
        stretches = [
            [s for s in around if s.digest == found.sentence.digest]
            for found, around in zip(page, store.stretches(wanted), strict=True)
        ]
        hits = [
            replace(
                hit,
                before=tuple(s.text for s in around if s.ordinal < hit.sentence),
                after=tuple(s.text for s in around if s.ordinal > hit.sentence),
            )
            for hit, around in zip(hits, stretches, strict=True)
        ]
    return hits
