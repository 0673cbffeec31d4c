"""A model in the making: float vectors and senses by word, which `model` packs into arrays."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from duoyi.senses.context import unit
from duoyi.senses.lexicon import Entry
from duoyi.senses.model import USAGE_LENGTH, ContextSettings, Model
from duoyi.senses.ragged import Floats, Ints, bounds_of, flatten
from duoyi.senses.segment import is_han

USAGES = 6
_RELATED = 0.2
"""The cosine from which a compound is taken to hold a word: 苹果树 does, 马达加斯加 does not."""


@dataclass
class Sense:
    entry: Entry
    prototype: Floats
    vector: Floats
    """In the space of `meaning`; its length is its emphasis."""
    share: float = 0.0
    classifier: Floats | None = None


@dataclass
class Draft:
    words: list[str]
    frequency: Floats
    rarest: float
    """The frequency of an unknown word."""
    meaning: Floats
    """A row's length is the word's emphasis."""
    topic: Floats
    context: ContextSettings
    user_words: list[str]
    replacements: dict[str, str]
    senses: dict[str, list[Sense]] = field(default_factory=dict)
    usages: dict[str, Floats] = field(default_factory=dict)
    cells: Ints = field(default_factory=lambda: np.ones((1, 1), np.int8))
    about: dict[str, Any] = field(default_factory=dict)
    compounds: dict[str, str] = field(default_factory=dict)
    """Longer words in which a taught word is read, whatever their vectors say."""

    @property
    def ids(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @classmethod
    def of(cls, model: Model) -> "Draft":
        count, table = len(model.words), model.sentence_table

        def sense(at: int) -> Sense:
            return Sense(
                Entry(model.glosses[at], tuple(model.cues[at].split())),
                np.array(model.prototypes[at]),
                table[model.first_sense + at].copy(),
                model.shares.item(at),
                model.classifiers[model.taught[at]] if model.taught[at] >= 0 else None,
            )

        return cls(
            list(model.words),
            np.array(model.frequency[:count]),
            model.frequency.item(count),
            table[:count].copy(),
            (model.topic * model.topic_scales[:, None])[:count],
            model.context,
            list(model.user_words),
            dict(model.replacements),
            {
                model.words[word]: [sense(at) for at in model.senses_of(lemma)]
                for lemma, word in enumerate(model.lemma_words)
            },
            {
                model.words[word]: model.usages[model.induced[word]] / np.float32(USAGE_LENGTH)
                for word in (model.induced >= 0).nonzero()[0]
            },
            model.cells,
            dict(model.about),
            {
                model.words[row]: model.words[word]
                for lemma, word in enumerate(model.lemma_words)
                if model.taught[model.sense_bounds[lemma]] >= 0
                for row in (model.lemma == lemma).nonzero()[0]
                if row != word
            },
        )

    def add(self, words: list[str], model: Model) -> None:
        """New words, for a start with the vectors of the pieces that the model reads them as."""
        tokens = model.tokeniser(words)
        pieces = np.split(model.rows(tokens.words), tokens.bounds[1:])[:-1]
        meaning = np.zeros((len(words), self.meaning.shape[1]), np.float32)
        topic = np.zeros((len(words), self.topic.shape[1]), np.float32)
        for at, rows in enumerate(pieces):
            meaning[at] = model.weighted(rows).sum(axis=0)
            topic[at] = (model.topic_scales[rows] * model.idf[rows]) @ model.topic[rows]
        self.words = self.words + words
        self.frequency = np.append(self.frequency, np.full(len(words), self.rarest))
        self.meaning = np.vstack([self.meaning, unit(meaning) * model.usual_emphasis])
        self.topic = np.vstack([self.topic, unit(topic)])

    def model(self) -> Model:
        ids = self.ids
        senses = [sense for own in self.senses.values() for sense in own]
        sense_bounds = bounds_of([len(own) for own in self.senses.values()])
        vectors = np.vstack(
            [self.meaning, np.zeros((2, self.meaning.shape[1])), *(s.vector for s in senses)]
        )
        meaning, meaning_scales = _quantise(vectors)
        topic, topic_scales = _quantise(np.pad(self.topic, ((0, 2), (0, 0))))

        inner = [_inner_words(word, ids) for word in self.words]
        for compound, word in self.compounds.items():
            inner[ids[compound]] = list(dict.fromkeys([word, *inner[ids[compound]]]))
        lemma, listed = self._lemmas(inner, ids)
        first_senses = (len(self.words) + 2 + sense_bounds).tolist()
        terms = [
            [row, *(ids[word] for word in own), *([first_senses[at]] if at >= 0 else [])]
            for row, (own, at) in enumerate(zip([*inner, [], []], lemma.tolist(), strict=True))
        ]
        characters = [
            [ids[c] for c in word] if all(map(is_han, word)) else [row]
            for row, word in enumerate(self.words)
        ]
        flat_terms, term_bounds = flatten(terms)
        flat_characters, character_bounds = flatten([*characters, [0], [0]])

        taught = np.array([sense.classifier is not None for sense in senses], np.bool_)
        classifiers = [sense.classifier for sense in senses if sense.classifier is not None]
        usages = {word: own for word, own in self.usages.items() if word not in self.senses}
        induced = np.full(len(lemma), -1, np.int32)
        induced[[ids[word] for word in usages]] = np.arange(len(usages))
        width = self.topic.shape[1]
        return Model(
            words=self.words,
            glosses=[sense.entry.gloss for sense in senses],
            cues=[" ".join(sense.entry.cues) for sense in senses],
            user_words=self.user_words,
            replacements=self.replacements,
            context=self.context,
            about=self.about,
            frequency=np.append(self.frequency, [self.rarest] * 2).astype(np.float32),
            numeric=np.array([word[0].isdigit() for word in [*self.words, "a", "0"]]),
            meaning=meaning,
            meaning_scales=meaning_scales,
            emphasis=np.linalg.norm(vectors, axis=1).astype(np.float32),
            topic=topic,
            topic_scales=topic_scales,
            characters=flat_characters.astype(np.int32),
            character_bounds=character_bounds.astype(np.int32),
            terms=flat_terms.astype(np.int32),
            term_bounds=term_bounds.astype(np.int32),
            lemma=lemma,
            listed=listed,
            lemma_words=np.array([ids[word] for word in self.senses], np.int32),
            sense_bounds=sense_bounds,
            prototypes=np.array([s.prototype for s in senses], np.float32).reshape(-1, width + 1),
            shares=np.array([sense.share for sense in senses], np.float32),
            taught=np.where(taught, taught.cumsum() - 1, -1).astype(np.int32),
            classifiers=np.array(classifiers, np.float32),
            induced=induced,
            usages=np.rint(np.array(list(usages.values())) * USAGE_LENGTH)
            .astype(np.int8)
            .reshape(-1, USAGES, width),
            cells=self.cells,
        )

    def _lemmas(self, inner: list[list[str]], ids: dict[str, int]) -> tuple[Ints, Ints]:
        places = {word: at for at, word in enumerate(self.senses)}
        lemma = np.full(len(self.words) + 2, -1, np.int32)
        listed = np.zeros(len(lemma), np.uint8)
        for row, (word, parts) in enumerate(zip(self.words, inner, strict=True)):
            if word in places:
                lemma[row] = places[word]
                continue
            for part in (part for part in parts if part in places):
                cued = [n for n, s in enumerate(self.senses[part], 1) if word in s.entry.cues]
                shown = self.compounds.get(word) == part
                if cued or shown or self.topic[row] @ self.topic[ids[part]] >= _RELATED:
                    lemma[row], listed[row] = places[part], cued[0] if len(cued) == 1 else 0
                    break
        return lemma, listed


def _inner_words(word: str, ids: dict[str, int]) -> list[str]:
    """The Chinese words of two or more characters inside a word, longest first."""
    parts = (
        word[start : start + size]
        for size in range(len(word) - 1, 1, -1)
        for start in range(len(word) - size + 1)
    )
    return list(dict.fromkeys(part for part in parts if part in ids and is_han(part)))


def _quantise(vectors: Floats) -> tuple[Ints, Floats]:
    peaks = np.abs(vectors).max(axis=1, keepdims=True).clip(1e-12)
    codes = np.rint(vectors / peaks * 127).astype(np.int8)
    lengths = np.linalg.norm(codes.astype(np.float32), axis=1)
    return codes, np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
