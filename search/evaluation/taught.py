"""Files of examples for `teach`, and how often a model's tags agree with their labels."""

from collections.abc import Sequence
from pathlib import Path

from duoyi.indexer.sentences import split
from duoyi.search.evaluation.files import Record, read_records
from duoyi.search.tagging import tag_many
from duoyi.senses.errors import InputError
from duoyi.senses.model import Model
from duoyi.senses.training.examples import Example


def read_examples(path: Path | str, encoding: str | None = None) -> list[Example]:
    """Records with `word`, `text`, `sense`, and perhaps `start` and `end`."""
    return list(map(_example, read_records(Path(path), encoding)))


def _example(record: Record) -> Example:
    """Only the word's own sentence is kept, since that is all that tagging sees."""
    word, sense, text = record.get("word"), record.get("sense"), record.text
    given = record.get("start"), record.get("end")
    try:
        if any(edge and not (edge.isdecimal() and len(edge) < 10) for edge in given):
            raise InputError("`start` and `end` must be numbers of characters, from 0")
        start, end = Example(word, text, sense, int(given[0]) if given[0] else None).span
        if given[1] and int(given[1]) != end:
            raise InputError(f"{word} ends at {end}; correct `end`, or leave it out")
    except InputError as error:
        raise record.error(str(error)) from error
    first, last = next(((a, b) for a, b in split(text) if a <= start and end <= b), (0, len(text)))
    return Example(word, text[first:last], sense, start - first)


def given_senses(examples: Sequence[Example], model: Model) -> list[int]:
    """The number of the sense that tagging gives each example's word, or 0 if it gives none."""
    numbers = []
    tagged = tag_many((example.text for example in examples), model)
    for example, (_, tokens) in zip(examples, tagged, strict=True):
        own = (t for t in tokens if t.lemma == example.lemma and t.start <= example.span[0] < t.end)
        numbers.append(next((token.sense.number for token in own if token.sense), 0))
    return numbers


def accuracy(examples: Sequence[Example], model: Model) -> tuple[float, float]:
    """The percentage tagged as labelled, and the same for always choosing the commonest sense.

    A word that is given no sense where it stands counts as wrong.
    """
    right = commonest = 0
    for example, number in zip(examples, given_senses(examples, model), strict=True):
        if (lemma := model.lemma_of(example.lemma)) >= 0:
            senses = model.senses_of(lemma)
            labelled = example.sense_among([model.glosses[at] for at in senses])
            commonest += labelled == int(model.shares[senses].argmax())
            right += labelled == number - 1
    return 100 * right / len(examples), 100 * commonest / len(examples)
