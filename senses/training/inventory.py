"""Which senses a word has once it is taught: those that it keeps, and those that labels add."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from duoyi.senses.errors import InputError
from duoyi.senses.lexicon import MAX_SENSES, Entry
from duoyi.senses.training.draft import Draft, Sense
from duoyi.senses.training.examples import Example
from duoyi.senses.training.prototypes import seeded

OTHER = "其他"
_CUES = 12
_APART = 0.6


def choose_senses(
    glosses: Sequence[str], examples: Sequence[Example], keep: bool | None
) -> tuple[int, list[str], list[int]]:
    """How many senses the word keeps, the glosses of its new ones, and each label's sense from 0.

    A word that would be left with one sense keeps its ordinary use as another, the first.
    """
    word, labelled = examples[0].lemma, {example.label: example for example in examples}
    named = {label: example.sense_among(glosses) for label, example in labelled.items()}
    places = {label: at for label, at in named.items() if at is not None}
    if keep is None:
        keep = len(labelled) == 1 or bool(places)
    kept, places = (len(glosses), places) if keep else (0, {})
    new = [label for label in labelled if label not in places]
    new.sort(key=lambda label: int(label[:9]) if label.isdecimal() else np.inf)
    if kept and any(n.isdecimal() and n != str(at) for at, n in enumerate(new, kept + 1)):
        listed = ", ".join(f"#{n} {gloss}".strip() for n, gloss in enumerate(glosses, 1))
        raise InputError(
            f"{word} has {listed}; label a new sense with a gloss, or use --replace-senses"
        )
    if kept + len(new) > MAX_SENSES:
        raise InputError(f"{word} would have more than {MAX_SENSES} senses; merge some labels")
    kept += kept + len(new) == 1
    places |= {label: at for at, label in enumerate(new, kept)}
    spelled = [labelled[label].gloss for label in new]
    return kept, spelled, [places[example.label] for example in examples]


def ordinary_use(draft: Draft, ids: dict[str, int], word: str, new: Sense) -> Sense:
    """All that a word means besides one new sense. Its cues are near the word, but not that."""
    direction = draft.topic[ids[word]] - _APART * new.prototype[:-1]
    nearest = (draft.words[row] for row in np.argsort(-(draft.topic @ direction), kind="stable"))
    cues = islice((cue for cue in nearest if len(cue) > 1 and word not in cue), _CUES)
    sense = seeded(draft, ids, word, Entry(OTHER, tuple(cues)))
    return replace(sense, vector=draft.meaning[ids[word]].copy(), share=1.0)


def telling_words(draft: Draft, word: str, own: Counter[int], every: Counter[int]) -> list[str]:
    """The rare words that stand in one sense's examples and seldom in the others'."""

    def worth(row: int) -> float:
        return float(own[row] ** 1.5 / every[row] * np.log(draft.frequency[row]) ** 2)

    best = (draft.words[row] for row in sorted(own, key=worth, reverse=True))
    # A cue that held the word would fix its sense in that compound.
    return [cue for cue in best if word not in cue and cue.isalpha()][:_CUES]
