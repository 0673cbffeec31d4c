"""The paper's second step: the contexts of a word, clustered into one prototype for each sense."""

from collections.abc import Collection, Iterator

import numpy as np

from duoyi.senses.context import contexts, softmax, unit
from duoyi.senses.lexicon import Entry, Lexicon
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats, bounds_of
from duoyi.senses.segment import is_han
from duoyi.senses.training.draft import USAGES, Draft, Sense
from duoyi.senses.training.spaces import cluster
from duoyi.senses.vectors.corpus import Corpus, Progress

_PULL = 0.35
"""How far the corpus may move a prototype from its cues. More lets a common sense take over."""
_MOST_INDUCED, _FEWEST_CONTEXTS = 10_000, 40
_COMMONEST = 0.03
"""A word in more sentences than this has no typical contexts."""


def sampled_contexts(
    model: Model, corpus: Corpus, words: Collection[str], each: int, seed: int
) -> Iterator[tuple[str, Floats]]:
    """Up to about `each` context vectors for those of the words that occur."""
    random = np.random.default_rng(seed)
    wanted = [model.tokeniser.ids[word] for word in words]
    chance = np.zeros(len(corpus.words))
    chance[wanted] = each / corpus.counts[wanted].clip(1)
    found, vectors = [], []
    for rows, lengths in corpus.blocks():
        at = (random.random(len(rows)) < chance[rows]).nonzero()[0]
        found.append(rows[at])
        vectors.append(contexts(model, rows, bounds_of(lengths), at, rows[at]).astype(np.float16))
    owners, every = np.concatenate(found), np.concatenate(vectors)
    order = np.argsort(owners, kind="stable")
    for own in np.split(order, np.diff(owners[order]).nonzero()[0] + 1):
        if len(own):
            yield corpus.words[owners[own[0]]], every[own].astype(np.float32)


def seeded(draft: Draft, ids: dict[str, int], word: str, entry: Entry) -> Sense:
    """A sense as its cues alone describe it."""
    cues = [ids[cue] for cue in entry.cues if cue in ids and cue != word]
    own = draft.meaning[ids[word]]
    vector = unit(unit(own) + unit(unit(draft.meaning[cues]).sum(axis=0))) * np.linalg.norm(own)
    return Sense(entry, np.append(unit(draft.topic[cues].sum(axis=0)), np.float32(0)), vector)


def refine(senses: list[Sense], around: Floats, sharpness: float) -> None:
    """Two steps of K-means from the seeds, in which every sense counts alike however rare."""
    prototypes = seeds = np.array([sense.prototype[:-1] for sense in senses])
    biases = np.zeros(len(senses))
    for _ in range(2):
        members = np.eye(len(senses))[(around @ prototypes.T + biases).argmax(axis=1)]
        sizes = members.sum(axis=0)[:, None]
        means = (members.T @ around + 10 * 0.4 * seeds) / (sizes + 10)
        centre = means.mean(axis=0)
        prototypes = unit(seeds + _PULL * (means - centre))
        # What all of a word's contexts have in common is no evidence for any one sense.
        biases = -prototypes @ centre
    shares = softmax(sharpness * (around @ prototypes.T + biases)).mean(axis=0)
    for sense, prototype, bias, share in zip(senses, prototypes, biases, shares, strict=True):
        sense.prototype, sense.share = np.append(prototype, bias), float(share)


def learn_senses(
    draft: Draft, lexicon: Lexicon, corpus: Corpus, seed: int, progress: Progress
) -> None:
    """Seed and refine the senses that have cues; cluster, as the paper does, for the others."""
    ids = draft.ids
    for word in lexicon:
        draft.senses.pop(word, None)
    fresh = {
        word: [seeded(draft, ids, word, entry) for entry in entries]
        for word, entries in lexicon.items()
        if len(entries) > 1 and word in ids
    }
    cued = {w for w, senses in fresh.items() if all(s.prototype.any() for s in senses)}
    samples = sampled_contexts(draft.model(), corpus, fresh, 1500, seed)
    for done, (word, around) in enumerate(samples, 1):
        senses = fresh[word]
        if word in cued:
            refine(senses, around, draft.context.sharpness)
        elif not any(sense.entry.gloss for sense in senses) and len(around) >= len(senses):
            centres, shares = cluster(unit(around), len(senses), seed, tries=3)
            for sense, centre, share in zip(senses, centres, shares, strict=True):
                sense.prototype, sense.share = np.append(centre, 0), float(share)
            cued.add(word)
        progress("finding senses", done, len(fresh))
    draft.senses.update((word, senses) for word, senses in fresh.items() if word in cued)


def learn_usages(draft: Draft, corpus: Corpus, seed: int, progress: Progress) -> None:
    """Typical contexts for common words outside the lexicon, which ranking compares."""
    common = (corpus.counts >= _FEWEST_CONTEXTS) & (draft.frequency < _COMMONEST)
    rows = [row for row in np.argsort(-corpus.counts, kind="stable") if common[row]]
    words = [w for w in map(draft.words.__getitem__, rows) if is_han(w) and len(w) > 1]
    words = [word for word in words if word not in draft.senses][:_MOST_INDUCED]
    words = [word for word in words if word not in draft.usages]
    samples = sampled_contexts(draft.model(), corpus, words, 300, seed)
    for done, (word, around) in enumerate(samples, 1):
        draft.usages[word] = cluster(unit(around), USAGES, seed)[0]
        progress("finding usages", done, len(words))
