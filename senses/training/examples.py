"""Sentences in which a word's sense is labelled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from duoyi.senses.errors import InputError
from duoyi.senses.normalise import normalise, normalise_all
from duoyi.senses.ragged import Ints
from duoyi.senses.segment import Segmenter, alone
from duoyi.senses.tokenise import Tokens


@dataclass(frozen=True)
class Example:
    """`word` has this `sense` at character `start` of the sentence `text`.

    Without `start`, the word's first occurrence is meant; a whole word goes before a part of one.
    """

    word: str
    text: str
    sense: str
    start: int | None = None

    def __post_init__(self) -> None:
        if not any(map(str.isalnum, self.lemma)) or not self.label:
            raise InputError("an example needs a word, a text and a sense")

    @cached_property
    def lemma(self) -> str:
        return normalise(self.word).strip()

    @property
    def gloss(self) -> str:
        """`2`, `#2` and `苹果#2` are the same."""
        return self.sense.strip().removeprefix(f"{self.word}#").lstrip("#")

    @cached_property
    def label(self) -> str:
        return normalise(self.gloss).strip()

    def sense_among(self, glosses: Sequence[str]) -> int | None:
        """The place of the sense that the label names, by its gloss or else by its number."""
        names = [*map(normalise, glosses), *(str(at + 1) for at in range(len(glosses)))]
        return names.index(self.label) % len(glosses) if self.label in names else None

    @cached_property
    def span(self) -> tuple[int, int]:
        """Where the word stands in the text, however either is spelled."""
        text, origin = normalise_all([self.text])
        places = range(len(text)) if origin is None else origin.tolist()
        found = [match.span(1) for match in re.finditer(f"(?=({alone(self.lemma)}))", text)]
        pieces = set(pairwise(accumulate(map(len, Segmenter().cut(text)), initial=0)))
        for start, end in sorted(found, key=lambda span: span not in pieces):
            if self.start in (None, places[start]):
                return places[start], places[end - 1] + 1
        if self.start is None:
            raise InputError(f"{self.word} is not in the text {self.text[:30]}; correct either")
        raise InputError(
            f"{self.word} is not at {self.start} in {self.text[:30]}; count characters from 0"
        )


def holders(examples: Sequence[Example], tokens: Tokens, words: Sequence[str]) -> Ints:
    """For each example, the token that is or holds its word; -1 if the word is cut up."""
    found = np.full(len(examples), -1)
    for number, example in enumerate(examples):
        for at in range(*tokens.bounds[number : number + 2]):
            (start, end), row = tokens.spans[at], tokens.words[at]
            covers = start <= example.span[0] and example.span[1] <= end
            if covers and row < len(words) and example.lemma in words[row]:
                found[number] = at
    return found
