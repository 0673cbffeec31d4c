"""Teaching a model senses from labelled sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from duoyi.senses.context import unit
from duoyi.senses.errors import InputError
from duoyi.senses.lexicon import Entry
from duoyi.senses.model import ContextSettings, Model
from duoyi.senses.ragged import Flags, Ints, select
from duoyi.senses.segment import is_han
from duoyi.senses.tokenise import Tokeniser, Tokens
from duoyi.senses.training.classifier import fit
from duoyi.senses.training.draft import Draft
from duoyi.senses.training.examples import Example, holders
from duoyi.senses.training.inventory import choose_senses, ordinary_use, telling_words
from duoyi.senses.training.prototypes import seeded
from duoyi.senses.training.vocabulary import with_characters
from duoyi.senses.vectors.corpus import Progress, silent

__all__ = ["Example", "teach"]

_GLOSS_WEIGHT = 0.3
"""A gloss is weaker evidence than a list of cues."""
_EARLIER_EXAMPLES = 30
"""How many examples the shares of the kept senses count for."""
_MANY_COMPOUNDS, _RARE_COMPOUND = 3, 0.2


@dataclass(frozen=True)
class _Lesson:
    """One word's usable examples."""

    word: str
    sentences: Ints
    labels: Ints
    kept: int
    glosses: list[str]
    """Of the new senses."""


def teach(
    examples: Iterable[Example],
    model: Model | None = None,
    *,
    keep: bool | None = None,
    progress: Progress = silent,
) -> Model:
    """A copy of the model (by default the starter) that reads words as the examples label them.

    A label that is a sense's number or gloss refines that sense; any other is a new sense. A word
    keeps its senses unless it has two or more labels and all are new; `keep` overrides that.
    `about["taught"]` says, for each word, what became of its senses and examples.
    """
    model, examples = model or Model.starter(), list(examples)
    if not examples:
        raise InputError("there are no examples; give some, each with a word, a text and a sense")
    draft = Draft.of(model)
    tokens, at = _tokenise(draft, model, examples)
    ids = draft.ids
    usable = _claim_compounds(draft, ids, examples, tokens, at)
    by_word: dict[str, list[int]] = {}
    for number, example in enumerate(examples):
        by_word.setdefault(example.lemma, []).append(number)

    lessons, report = [], {}
    for word, numbers in by_word.items():
        glosses = [sense.entry.gloss for sense in draft.senses.get(word, [])]
        kept, new, labels = choose_senses(glosses, [examples[n] for n in numbers], keep)
        used = usable[numbers]
        lesson = _Lesson(word, np.array(numbers)[used], np.array(labels)[used], kept, new)
        _check(lesson, labels, model)
        _set_senses(draft, ids, model, lesson, tokens, at)
        lessons.append(lesson)
        report[word] = {
            "kept": kept,
            "replaced": 0 if kept == len(glosses) else len(glosses),
            "examples": int(used.sum()),
            "skipped": int((~used).sum()),
        }

    untaught = draft.model()
    rows = untaught.rows(tokens.words)
    with threadpool_limits(1):
        for done, lesson in enumerate(lessons, 1):
            lemma, own = untaught.lemma_of(lesson.word), at[lesson.sentences]
            weights = fit(untaught, lemma, rows, tokens.bounds, own, lesson.labels, lesson.kept > 0)
            for sense, more in zip(draft.senses[lesson.word], weights, strict=True):
                sense.classifier = more if sense.classifier is None else sense.classifier + more
            progress("teaching", done, len(lessons))
    draft.about["taught"] = draft.about.get("taught", {}) | report
    return draft.model()


def _tokenise(draft: Draft, model: Model, examples: Sequence[Example]) -> tuple[Tokens, Ints]:
    """The examples' tokens and their `holders`, once the words are known and kept whole."""

    def read() -> tuple[Tokens, Ints]:
        tokeniser = Tokeniser(draft.words, draft.user_words, draft.replacements)
        tokens = tokeniser([example.text for example in examples], spans=True)
        return tokens, holders(examples, tokens, draft.words)

    known = model.tokeniser.ids
    new = [example.lemma for example in examples if example.lemma not in known]
    draft.add([word for word in with_characters(new) if word not in known], model)
    cut_up = [example.lemma for example, at in zip(examples, read()[1], strict=True) if at < 0]
    draft.user_words = sorted({*draft.user_words, *new, *cut_up})
    return read()


def _claim_compounds(
    draft: Draft, ids: dict[str, int], examples: Sequence[Example], tokens: Tokens, at: Ints
) -> Flags:
    """Read words inside the longer words that examples show them in. Returns the usable examples.

    A token has one set of senses, so a longer word with its own, or claimed twice, loses some.
    """
    lemmas = {example.lemma for example in examples}
    held = [draft.words[tokens.words[n]] if n >= 0 else "" for n in at]
    pairs = Counter(zip(held, (example.lemma for example in examples), strict=True))
    taken = {"", *lemmas, *draft.senses}
    shown = {long: word for (long, word), _ in reversed(pairs.most_common()) if long not in taken}
    # A word shown in several compounds joins others freely. A common one would have been shown.
    for word, count in Counter(shown.values()).items():
        if count >= _MANY_COMPOUNDS and is_han(word):
            rare = draft.frequency < _RARE_COMPOUND * draft.frequency[ids[word]]
            for long, row in ids.items():
                if word in long and rare[row] and long not in taken:
                    draft.compounds.setdefault(long, word)
    draft.compounds |= shown
    return np.array([e.lemma in (h, shown.get(h)) for e, h in zip(examples, held, strict=True)])


def _check(lesson: _Lesson, labels: list[int], model: Model) -> None:
    word = lesson.word
    if not len(lesson.labels) or {n for n in labels if n >= lesson.kept} - set(lesson.labels):
        raise InputError(
            f"a sense of {word} has no example in which it is read as a word, but only as a "
            "replacement or inside another ambiguous word; add one"
        )
    if lesson.kept and word not in model.tokeniser.ids:
        raise InputError(f"the model does not know {word}; give examples of two senses or more")


def _set_senses(
    draft: Draft, ids: dict[str, int], model: Model, lesson: _Lesson, tokens: Tokens, at: Ints
) -> None:
    word, row = lesson.word, ids[lesson.word]
    senses = draft.senses.get(word, [])
    senses = senses if len(senses) == lesson.kept else []
    holding = tokens.words[at[lesson.sentences]]
    for number, sense in enumerate(senses):
        # The lexicon no longer fixes a compound's sense if an example says otherwise.
        denied = {draft.words[long] for long in holding[lesson.labels != number]}
        cues = tuple(cue for cue in sense.entry.cues if cue not in denied)
        sense.entry = replace(sense.entry, cues=cues)

    def company(sentences: Ints) -> Counter[int]:
        words = tokens.words[select(tokens.bounds, sentences)[0]]
        return Counter(words[words < len(model.words)].tolist())

    every = company(lesson.sentences)
    if row >= len(model.words):
        near = [ids[cue] for cue in telling_words(draft, word, every, every)]
        emphasis = model.usual_emphasis
        draft.meaning[row] = emphasis * unit(
            unit(draft.meaning[row]) + unit(draft.meaning[near].sum(axis=0))
        )
        draft.topic[row] = unit(draft.topic[row] + unit(draft.topic[near].sum(axis=0)))
    for number, gloss in enumerate(lesson.glosses, lesson.kept):
        named = [model.words[w] for w in model.tokeniser([gloss]).words if w < len(model.words)]
        named = [cue for cue in named if word not in cue and cue.isalpha()]
        telling = telling_words(
            draft, word, company(lesson.sentences[lesson.labels == number]), every
        )
        sense = seeded(draft, ids, word, Entry(gloss, tuple(dict.fromkeys(named + telling))))
        hint = seeded(draft, ids, word, Entry(gloss, tuple(named))).prototype
        # Cues drawn from the examples explain them so well that the classifier learns less, so
        # they serve only against other senses' cues.
        sense.prototype = unit(sense.prototype + hint) if lesson.kept else _GLOSS_WEIGHT * hint
        senses.append(sense)
    if len(senses) == 1:
        senses.insert(0, ordinary_use(draft, ids, word, senses[0]))

    counts = np.bincount(lesson.labels, minlength=len(senses))
    weights = counts + _EARLIER_EXAMPLES * np.array([sense.share for sense in senses])
    taught = [sense.classifier for sense in senses if sense.classifier is not None]
    for sense, weight in zip(senses, weights, strict=True):
        sense.share = float(weight / weights.sum())
        if sense.classifier is None:
            sense.classifier = np.zeros_like(taught[0]) if taught else None
            # No classifier could outweigh the hard choices of the paper's recipe.
            sense.prototype = sense.prototype * ContextSettings.sharpness / model.context.sharpness
    draft.senses[word] = senses
