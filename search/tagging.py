"""An analysis as words and senses that a person can read."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

import numpy as np

from duoyi.indexer.sentences import split
from duoyi.search.results import Sense, Token
from duoyi.senses.analysis import CERTAIN, Analysis, analyse
from duoyi.senses.model import Model
from duoyi.senses.ragged import bounds_of, owners


def lemma_name(model: Model, lemma: int) -> str:
    return model.words[model.lemma_words.item(lemma)]


def sense_of(model: Model, lemma: int, number: int) -> Sense:
    return Sense(number, model.glosses[model.sense_bounds.item(lemma) + number - 1])


def senses_of(model: Model, lemma: int) -> tuple[Sense, ...]:
    return tuple(Sense(n, model.glosses[at]) for n, at in enumerate(model.senses_of(lemma), 1))


def tokens_of(model: Model, analysis: Analysis) -> list[Token]:
    """The analysis must have spans."""
    return [
        Token(
            model.spelling(word, analysis.spellings),
            start,
            end,
            lemma_name(model, lemma) if sense else None,
            sense_of(model, lemma, sense) if sense else None,
            round(certainty / CERTAIN, 2) if sense else None,
        )
        for word, (start, end), lemma, sense, certainty in zip(
            analysis.words.tolist(),
            analysis.spans.tolist(),
            model.lemma.take(model.rows(analysis.words)).tolist(),
            analysis.senses.tolist(),
            analysis.certainty.tolist(),
            strict=True,
        )
    ]


def tag_many(texts: Iterable[str], model: Model | None = None) -> Iterator[tuple[str, list[Token]]]:
    """Each text with its words and senses, read sentence by sentence as indexing reads them."""
    model, texts = model or Model.starter(), iter(texts)
    while some := list(islice(texts, 512)):
        spans = [split(text) for text in some]
        sentences = [text[a:b] for text, own in zip(some, spans, strict=True) for a, b in own]
        analysis = analyse(model, sentences, spans=True)
        starts = np.array([start for own in spans for start, _ in own], np.int64)
        analysis.spans[:] += starts.take(owners(analysis.bounds))[:, None]
        tokens = tokens_of(model, analysis)
        cuts = analysis.bounds.take(bounds_of(list(map(len, spans)))).tolist()
        yield from zip(some, (tokens[a:b] for a, b in pairwise(cuts)), strict=True)


def tag(text: str, model: Model | None = None) -> list[Token]:
    return next(tag_many([text], model))[1]
