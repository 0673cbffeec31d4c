"""Fitting word and sense vectors so that their sums imitate a sentence encoder."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import torch

from duoyi.senses.analysis import analyse, sense_rows
from duoyi.senses.context import unit
from duoyi.senses.model import Model
from duoyi.senses.normalise import normalise_all
from duoyi.senses.ragged import Floats, Ints, select
from duoyi.senses.training.draft import Draft
from duoyi.senses.training.spaces import axes
from duoyi.senses.vectors.corpus import Progress

DIMENSIONS = 160
_LONGEST_LESSON = 40
_EPOCHS, _BATCH = 4, 512
_OWN_DECAY = 3e-4
"""Holds a word near what its features predict, unless many sentences say otherwise."""
_TOPIC_SHARE = 0.4
"""How much of the corpus's own vector joins the teacher's; it knows Chinese names far better."""
_CUE_SHARE = 0.8
"""The teacher reads a word much alike in all its senses, so their cues draw them apart again."""

Teacher = Callable[[Sequence[str]], Floats]


def _lessons(sentences: list[str]) -> list[str]:
    """Short sentences whole, and a clause of each long one: they cost less and teach more."""
    lessons = []
    for sentence in normalise_all(sentences)[0].split("\n"):
        if len(sentence) > _LONGEST_LESSON:
            clauses = [c for c in re.split("[,;]", sentence) if 6 <= len(c) <= _LONGEST_LESSON]
            sentence = clauses[len(sentence) % len(clauses)] if clauses else ""
        lessons.append(sentence.strip())
    return list(dict.fromkeys(filter(None, lessons)))


def _encode(teacher: Teacher, texts: Sequence[str], stage: str, progress: Progress) -> Floats:
    vectors = []
    for at in range(0, len(texts), 4096):
        vectors.append(unit(teacher(texts[at : at + 4096])))
        progress(stage, min(at + 4096, len(texts)), len(texts))
    return np.concatenate(vectors)


def _cue_vectors(model: Model, vectors: Floats) -> Floats:
    """For each sense, the direction of its cues among the words' vectors."""
    ids, sums = model.tokeniser.ids, np.zeros((len(model.cues), vectors.shape[1]), np.float32)
    for at, cues in enumerate(model.cues):
        sums[at] = vectors[[ids[cue] for cue in cues.split() if cue in ids]].sum(axis=0)
    return unit(sums)


def _word_features(model: Model, teacher: Teacher, progress: Progress) -> Floats:
    """The teacher's vector of each word alone; for a sense, mixed with those of its cues."""
    alone = _encode(teacher, model.words, "encoding words", progress)
    alone = unit(alone - alone.mean(axis=0))
    words = model.lemma_words.repeat(model.sense_counts[:-1])
    senses = unit(alone[words] + _cue_vectors(model, alone))
    return np.vstack([alone, np.zeros((2, alone.shape[1]), np.float32), senses])


def _fit(
    features: Floats,
    start: Floats,
    rows: Ints,
    bounds: Ints,
    targets: Floats,
    seed: int,
    progress: Progress,
) -> Floats:
    """Each row's vector is a map of its features, scaled, plus a part of its own."""
    random = np.random.default_rng(seed)
    known, wanted = torch.from_numpy(features), torch.from_numpy(targets)
    shared = torch.from_numpy(start.copy()).requires_grad_()
    own = torch.zeros(len(features), targets.shape[1] + 1, requires_grad=True)
    optimisers = (
        torch.optim.Adam([shared], 2e-3),
        torch.optim.Adagrad([own], 0.1, initial_accumulator_value=1e-2),
    )

    def vectors(which: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        mapped = known[which] @ shared
        extra = torch.nn.functional.embedding(which, own, sparse=True)
        return (mapped[:, :-1] + extra[:, :-1]) * (mapped[:, -1:] + extra[:, -1:]).exp(), extra

    steps = [
        batch
        for _ in range(_EPOCHS)
        for batch in np.array_split(random.permutation(len(targets)), len(targets) // _BATCH + 1)
    ]
    for step, batch in enumerate(steps):
        optimisers[0].param_groups[0]["lr"] = 2e-3 * (1 - step / len(steps))
        at, cuts = select(bounds, batch)
        distinct, places = map(torch.from_numpy, np.unique(rows[at], return_inverse=True))
        table, extra = vectors(distinct)
        sums = torch.nn.functional.embedding_bag(
            places, table, torch.from_numpy(cuts[:-1]), mode="sum"
        )
        loss = (
            _OWN_DECAY * extra.square().sum() - torch.cosine_similarity(sums, wanted[batch]).sum()
        )
        loss.backward()
        with torch.sparse.check_sparse_tensor_invariants(False):
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
        progress("distilling", step + 1, len(steps))
    with torch.no_grad():
        return np.asarray(vectors(torch.arange(len(features)))[0])


def distil(
    draft: Draft, teacher: Teacher, sentences: list[str], seed: int, progress: Progress
) -> None:
    model, lessons = draft.model(), _lessons(sentences)
    targets = _encode(teacher, lessons, "encoding sentences", progress)
    targets -= targets.mean(axis=0)
    basis = axes(targets, np.ones(len(targets)), 0.1)[:, : DIMENSIONS + 64]
    basis /= np.linalg.norm(basis, axis=0).mean()

    every = np.arange(model.term_count)
    taught, learned = _word_features(model, teacher, progress), model.vectors(every)
    words = np.append(every[: model.first_sense], model.lemma_words.repeat(model.sense_counts[:-1]))
    rarity = model.idf[words, None] / 5
    features = np.hstack([taught, learned, np.log(rarity), np.ones_like(rarity)], dtype=np.float32)
    start = np.zeros((features.shape[1], basis.shape[1] + 1), np.float32)
    start[: len(basis), :-1], start[-2, -1] = basis, 0.7

    analysis = analyse(model, lessons)
    rows = sense_rows(model, model.rows(analysis.words), analysis.senses, analysis.certainty)
    features[len(model.words) : model.first_sense] = 0
    fitted = _fit(features, start, rows, analysis.bounds, targets @ basis, seed, progress)

    emphasis = np.linalg.norm(fitted, axis=1, keepdims=True)
    joined = np.hstack([unit(fitted), _TOPIC_SHARE * learned])
    weights = np.sqrt(model.frequency[words]) * emphasis[:, 0] ** 2
    vectors = unit(joined @ axes(joined, weights)[:, :DIMENSIONS]) * emphasis
    draft.meaning = vectors[: len(draft.words)]
    cued = _cue_vectors(model, unit(vectors))
    for lemma, own in enumerate(draft.senses.values()):
        places = np.array(model.senses_of(lemma))
        apart = cued[places] - 0.5 * cued[places].mean(axis=0)
        for sense, row, push in zip(own, model.first_sense + places, apart, strict=True):
            sense.vector = unit(unit(vectors[row]) + _CUE_SHARE * push) * emphasis[row]
