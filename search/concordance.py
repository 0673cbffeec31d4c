"""Every occurrence of a word, of one of its senses, or of a run of words."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from duoyi.indexer.stores.contract import Filter, Sentence
from duoyi.indexer.terms import term_names
from duoyi.search.hits import place_of
from duoyi.search.query import Query
from duoyi.search.results import Occurrence
from duoyi.search.tagging import sense_of
from duoyi.senses.analysis import CERTAIN, Analysis, analyse
from duoyi.senses.model import Model
from duoyi.senses.ragged import Flags, Ints, owners, select


def holding(model: Model, query: Query, only: Filter) -> Filter:
    """The sentences that have all of a query's words, in their pinned senses."""
    words = query.analysis.words
    terms = zip(words.tolist(), term_names(model, words, query.analysis.spellings), strict=True)
    return replace(only, terms=(*dict.fromkeys(terms), *(pin.term(model) for pin in query.pins)))


def _starts(model: Model, query: Query, found: Analysis, lemmas: Ints) -> Ints:
    """The tokens at which the query's words stand. A lone word may be inside a compound."""
    words = query.analysis.words.tolist()
    count = max(len(found.words) - len(words) + 1, 0)
    sentence = owners(found.bounds)
    fits: Flags = sentence[:count] == sentence[len(words) - 1 :]
    for at, word in enumerate(words):
        same = found.words == word
        if len(words) == 1:
            places, bounds = select(model.term_bounds, model.rows(found.words))
            same[owners(bounds)[model.terms.take(places) == word]] = True
        if any(pin.lemma == query.lemmas[at] for pin in query.pins):
            same &= (lemmas == query.lemmas[at]) & (found.senses == query.analysis.senses[at])
        fits &= same[at : at + count]
    return fits.nonzero()[0]


def occurrences(model: Model, query: Query, page: list[Sentence]) -> Iterator[Occurrence]:
    found = analyse(model, [sentence.text for sentence in page], spans=True)
    lemmas = model.lemma.take(model.rows(found.words))
    starts, length = _starts(model, query, found, lemmas), len(query.analysis.words)
    sought, lemma = query.analysis.words.item(0), query.lemmas.item(0)
    homes = found.bounds.searchsorted(starts, "right") - 1
    spans = np.stack([found.spans[starts, 0], found.spans[starts + length - 1, 1]], axis=1)
    for at, home, (start, end) in zip(starts.tolist(), homes.tolist(), spans.tolist(), strict=True):
        if (word := found.words.item(at)) != sought and len(model.words[word]) == end - start:
            start += model.words[word].find(model.words[sought])
            end = start + len(model.words[sought])
        text, tagged = page[home].text, lemma >= 0 and lemmas.item(at) == lemma
        yield Occurrence(
            *place_of(page[home]),
            text[:start],
            text[start:end],
            text[end:],
            sense_of(model, lemma, found.senses.item(at)) if tagged else None,
            round(found.certainty.item(at) / CERTAIN, 2) if tagged else None,
        )
