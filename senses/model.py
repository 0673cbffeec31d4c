"""A model: a folder of arrays and JSON, memory-mapped on loading. It holds no pickle."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from duoyi.senses.durable import staged
from duoyi.senses.errors import ModelError
from duoyi.senses.ragged import Flags, Floats, Ints, lengths_of
from duoyi.senses.tokenise import Tokeniser

FORMAT = 1
USAGE_LENGTH = 127.0
STARTER = Path(__file__).parent / "data" / "starter"


@dataclass(frozen=True)
class ContextSettings:
    """How the words around an occurrence make its context vector."""

    window: int = 12
    decay: float = 0.5
    """A neighbour's weight falls with this power of its distance,"""
    rarity: float = 1.0
    """rises with this power of its IDF,"""
    affinity: float = 2.0
    """and rises exponentially, at this rate, with its cosine to the word itself."""
    beyond: float = 0.2
    """What is left of its weight if the word itself stands between."""
    sharpness: float = 20.0
    """Turns cosines between a context and the prototypes into log odds."""


@dataclass(frozen=True, eq=False)
class Model:
    """Arrays "for each word" have two more rows: an unknown word, and an unknown number.

    Senses are numbered on from there, so that a sense has a row of `meaning` and is a term.
    Vectors are int8; times their scale, they have length 1.
    """

    words: list[str]
    glosses: list[str]
    """For each sense."""
    cues: list[str]
    """For each sense, separated by spaces."""
    user_words: list[str]
    replacements: dict[str, str]
    context: ContextSettings
    about: dict[str, Any]
    """How the model was made."""

    frequency: Floats
    """For each word, the share of training sentences that hold it."""
    numeric: Flags
    meaning: Ints
    """For each word and sense, the vector that words and sentences are compared by."""
    meaning_scales: Floats
    emphasis: Floats
    """For each word and sense, its weight in a sentence vector."""
    topic: Ints
    """For each word, the vector that contexts are made of."""
    topic_scales: Floats
    characters: Ints
    """For each word, the ids of its characters. A Latin word or a number is one character."""
    character_bounds: Ints
    terms: Ints
    """For each word: itself, the words inside it, and the first sense of its lemma."""
    term_bounds: Ints

    lemma: Ints
    """For each word, the ambiguous word that it is or holds, as a place in `lemma_words`, or -1."""
    listed: Ints
    """For each word, the sense that the lexicon gives its lemma in this compound, or 0."""
    lemma_words: Ints
    sense_bounds: Ints
    prototypes: Floats
    """For each sense, the weights of a context vector, then a bias."""
    shares: Floats
    """For each sense, its share of the word's occurrences in training."""
    taught: Ints
    """For each sense, its row of `classifiers`, or -1."""
    classifiers: Floats

    induced: Ints
    """For each word outside the lexicon, its place in `usages`, or -1."""
    usages: Ints
    """A few typical contexts of each such word, with a length of USAGE_LENGTH."""
    cells: Ints
    """Centres that divide the space of sentence vectors, over its leading dimensions."""

    def __repr__(self) -> str:
        return f"<Model {self.fingerprint}: {len(self.words)} words>"

    @property
    def first_sense(self) -> int:
        return len(self.words) + 2

    @property
    def term_count(self) -> int:
        return self.first_sense + len(self.glosses)

    def rows(self, words: Ints) -> Ints:
        return np.minimum(words, len(self.words) + (words & 1))

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return Tokeniser(self.words, self.user_words, self.replacements)

    @cached_property
    def idf(self) -> Floats:
        return -np.log(self.frequency)

    @cached_property
    def usual_emphasis(self) -> float:
        """Among words with vectors. In a small model, most characters have none."""
        known = self.emphasis[self.emphasis > 0]
        return float(np.median(known)) if len(known) else 1.0

    @cached_property
    def sense_counts(self) -> Ints:
        """For each lemma; and 1 at the end, for the -1 of every other word."""
        return np.append(lengths_of(self.sense_bounds), 1)

    @cached_property
    def term_names(self) -> NDArray[np.object_]:
        words = [word.replace(" ", "_") for word in self.words]
        counts = zip(self.lemma_words.tolist(), self.sense_counts.tolist(), strict=False)
        senses = [f"{words[word]}#{n + 1}" for word, count in counts for n in range(count)]
        return np.array([*words, "", "", *senses], object)

    @cached_property
    def cell_columns(self) -> Floats:
        return np.ascontiguousarray(self.cells.T, np.float32)

    @cached_property
    def sentence_table(self) -> Floats:
        """Rows that add up to sentence vectors. Worth making only for many sentences."""
        return self.weighted(np.arange(self.term_count))

    def weighted(self, rows: Ints) -> Floats:
        weights = self.meaning_scales.take(rows) * self.emphasis.take(rows)
        return self.meaning.take(rows, axis=0) * weights[:, None]

    def vectors(self, rows: Ints) -> Floats:
        """Words' or senses' vectors, of length 1 (or 0 for an unknown word)."""
        return self.meaning.take(rows, axis=0) * self.meaning_scales.take(rows)[..., None]

    def lemma_of(self, word: str) -> int:
        """The place of a normalised word in `lemma_words`; -1 if it has one sense."""
        row = self.tokeniser.ids.get(word, -1)
        lemma = self.lemma.item(row)
        return lemma if lemma >= 0 and self.lemma_words.item(lemma) == row else -1

    def spelling(self, word: int, spellings: dict[int, str]) -> str:
        return spellings.get(word) or self.words[word]

    def senses_of(self, lemma: int) -> range:
        return range(self.sense_bounds.item(lemma), self.sense_bounds.item(lemma + 1))

    def _arrays(self) -> Iterator[tuple[str, NDArray[Any]]]:
        return ((name, getattr(self, name)) for name in _ARRAYS)

    def _texts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _TEXTS} | {"context": asdict(self.context)}

    def _digest(self) -> str:
        digest = xxh3_128(json.dumps(self._texts(), sort_keys=True).encode())
        for name, array in self._arrays():
            digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        return digest.hexdigest()

    @cached_property
    def fingerprint(self) -> str:
        """Of the content, so a moved copy is the same model."""
        return self._digest()

    def is_intact(self) -> bool:
        return self._digest() == self.fingerprint

    def save(self, folder: Path | str) -> None:
        """The folder appears whole or not at all. Only an earlier model is ever replaced."""
        folder = Path(folder).resolve()
        check_destination(folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        shapes = {name: array.shape for name, array in self._arrays()}
        head = {"format": FORMAT, "fingerprint": self.fingerprint, "about": self.about}
        with staged(folder) as draft:
            draft.mkdir()
            for name, array in self._arrays():
                np.save(draft / f"{name}.npy", array, allow_pickle=False)
            for name, content in (("model", head | {"shapes": shapes}), ("words", self._texts())):
                text = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
                (draft / f"{name}.json").write_text(text + "\n", "utf-8")

    @staticmethod
    @cache
    def starter() -> "Model":
        """The model that comes with duoyi."""
        return Model.load(STARTER)

    @classmethod
    def load(cls, folder: Path | str, unless: "Model | None" = None) -> "Model":
        """The model in a folder. If `unless` is the same, it is returned."""
        folder = Path(folder)
        if not (folder / "model.json").is_file():
            raise ModelError(f"{folder} is not a duoyi model; name a folder made by `duoyi train`")
        try:
            head = json.loads((folder / "model.json").read_bytes())
            if head["format"] > FORMAT:
                raise ModelError(f"a newer duoyi made the model {folder}; upgrade duoyi")
            if unless is not None and unless.fingerprint == head["fingerprint"]:
                return unless
            texts = json.loads((folder / "words.json").read_bytes())
            texts["context"] = ContextSettings(**texts["context"])
            arrays: dict[str, Any] = {
                name: np.asarray(np.load(folder / f"{name}.npy", "r", allow_pickle=False))
                for name in _ARRAYS
            }
            if {name: list(array.shape) for name, array in arrays.items()} != head["shapes"]:
                raise ValueError("an array has the wrong shape")
            if len(texts["words"]) + 2 != len(arrays["frequency"]):
                raise ValueError("the words do not fit the arrays")
            model = cls(**texts, **arrays, about=head["about"])
            vars(model)["fingerprint"] = str(head["fingerprint"])
        except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
            raise ModelError(f"the model {folder} is damaged ({error}); copy it again") from error
        return model


_TEXTS = ("words", "glosses", "cues", "user_words", "replacements")
_ARRAYS = tuple(f.name for f in fields(Model) if f.name not in (*_TEXTS, "context", "about"))
FILES = ("model.json", "words.json", *(f"{name}.npy" for name in _ARRAYS))


def check_destination(folder: Path) -> None:
    if folder.exists() and not (
        folder.is_dir() and {path.name for path in folder.iterdir()} in (set(), set(FILES))
    ):
        raise ModelError(f"{folder} holds something other than a duoyi model; name a new folder")
