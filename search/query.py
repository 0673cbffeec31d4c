"""A query's text to its words, with senses read from the context or pinned, as in 苹果#2."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from duoyi.search.results import Reading
from duoyi.search.tagging import lemma_name, senses_of
from duoyi.senses.analysis import CERTAIN, SURE, Analysis, analyse, sense_rows, sentence_vectors
from duoyi.senses.errors import InputError
from duoyi.senses.model import Model
from duoyi.senses.normalise import normalise
from duoyi.senses.ragged import Ints

MAX_QUERY = 4000
"""Characters."""
_PIN = re.compile(r"(?<=\w)[#＃](\d{1,9}|[^\W\d]+)")
_HASHTAG = re.compile(r"(?<!\w)[#＃]\w")


class NoWords(InputError):
    """A query holds nothing to search for."""


@dataclass(frozen=True)
class Pin:
    lemma: int
    number: int
    start: int = 0
    end: int = 0
    """Where `#2` stands in the query."""

    def term(self, model: Model) -> tuple[int, str]:
        term = model.first_sense + model.sense_bounds.item(self.lemma) + self.number - 1
        return term, f"{lemma_name(model, self.lemma).replace(' ', '_')}#{self.number}"


@dataclass(frozen=True)
class Query:
    text: str
    words_only: str
    """The text with spaces in place of its pins."""
    analysis: Analysis
    """One sentence of at least one word, with spans."""
    lemmas: Ints
    pins: tuple[Pin, ...] = ()

    def pinned(self, model: Model, pins: Sequence[Pin]) -> "Query":
        """A pin fixes its word's sense everywhere, unless the word is also pinned otherwise."""
        old = self.analysis
        senses, certainty = old.senses.copy(), old.certainty.copy()
        for pin in pins:
            senses[self.lemmas == pin.lemma] = pin.number
            certainty[self.lemmas == pin.lemma] = CERTAIN
        for pin in pins:
            senses[(self.lemmas == pin.lemma) & (old.spans[:, 1] == pin.start)] = pin.number
        rows = sense_rows(model, model.rows(old.words), senses, certainty)
        vectors = sentence_vectors(model, rows, old.bounds)
        analysis = replace(old, senses=senses, certainty=certainty, vectors=vectors)
        return replace(self, analysis=analysis, pins=tuple(pins))

    def bare_lemma(self, model: Model) -> int:
        """The lemma, if the query is one ambiguous word and nothing else; else -1."""
        lemma, words = self.lemmas.item(0), self.analysis.words
        whole = len(words) == 1 and lemma >= 0 and model.lemma_words.item(lemma) == words.item(0)
        return lemma if whole else -1

    def readings(self, model: Model) -> tuple[Reading, ...]:
        readings, ends = [], {pin.start: pin.end for pin in self.pins}
        for at in self.analysis.senses.nonzero()[0].tolist():
            lemma, certainty = self.lemmas.item(at), self.analysis.certainty.item(at)
            senses, (start, end) = senses_of(model, lemma), self.analysis.spans[at].tolist()
            readings.append(
                Reading(
                    lemma_name(model, lemma),
                    start,
                    ends.get(end, end),
                    senses[self.analysis.senses.item(at) - 1] if certainty >= SURE else None,
                    round(certainty / CERTAIN, 2),
                    any(pin.lemma == lemma for pin in self.pins),
                    senses,
                )
            )
        return tuple(readings)


def _named(model: Model, lemma: int, name: str) -> tuple[int, int]:
    """The sense that the start of `name` stands for (0 if none), and that start's length."""
    senses = model.senses_of(lemma)
    if name.isdecimal():
        return int(name) if int(name) <= len(senses) else 0, len(name)
    glosses = [normalise(model.glosses[at]) for at in senses]
    for size in range(min(len(name), 16), 0, -1):
        start = normalise(name[:size])
        equal = [n for n, gloss in enumerate(glosses, 1) if start == gloss]
        within = [n for n, gloss in enumerate(glosses, 1) if start in gloss]
        cued = [n for n, at in enumerate(senses, 1) if start in model.cues[at].split()]
        found = equal or ((within or cued) if size > 1 or size == len(name) else [])
        if len(found) == 1:
            return found[0], size
    return 0, 0


def _pins(model: Model, text: str) -> list[Pin]:
    """After a word with one sense, or in a hashtag, # is plain text."""
    pins = []
    for match in _PIN.finditer(text):
        before = text[max(match.start() - 32, 0) : match.start()]
        words = model.tokeniser([before]).words
        lemma = model.lemma.item(model.rows(words[-1:]).item()) if len(words) else -1
        if lemma < 0 or _HASHTAG.search(before):
            continue
        number, size = _named(model, lemma, match[1])
        if not number:
            listed = ", ".join(f"#{s.number} {s.gloss}".strip() for s in senses_of(model, lemma))
            raise InputError(f"{lemma_name(model, lemma)} has no sense {match[0]}; it has {listed}")
        pins.append(Pin(lemma, number, match.start(), match.start() + 1 + size))
    return pins


def parse(model: Model, texts: Sequence[str], pins: bool = True) -> list[Query | InputError]:
    """For each text, its query or what is wrong with it."""
    found: list[list[Pin] | InputError] = []
    blanked = []
    for text in texts:
        try:
            if len(text) > MAX_QUERY:
                raise InputError(f"the text is longer than {MAX_QUERY} characters; shorten it")
            own = _pins(model, text) if pins and ("#" in text or "＃" in text) else []
            for pin in own:
                text = text[: pin.start] + " " * (pin.end - pin.start) + text[pin.end :]
            found.append(own)
            blanked.append(text)
        except InputError as error:
            found.append(error)
            blanked.append("")
    every = analyse(model, blanked, spans=True)
    queries: list[Query | InputError] = []
    for at, (text, outcome) in enumerate(zip(texts, found, strict=True)):
        analysis = every if len(texts) == 1 else every.take(np.array([at]))
        if isinstance(outcome, InputError):
            queries.append(outcome)
        elif not len(analysis.words):
            queries.append(NoWords("the text has no word or number in it; type some"))
        else:
            query = Query(text, blanked[at], analysis, model.lemma.take(model.rows(analysis.words)))
            queries.append(query.pinned(model, outcome) if outcome else query)
    return queries


def parse_one(model: Model, text: str, pins: bool = True) -> Query:
    query = parse(model, [text], pins)[0]
    if isinstance(query, InputError):
        raise query
    return query
