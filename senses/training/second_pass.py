"""The paper's third step: tag the corpus with senses and train again, for each sense's vector."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from duoyi.senses.analysis import CERTAIN, disambiguate, sense_rows
from duoyi.senses.context import unit
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats, Ints, bounds_of, owners
from duoyi.senses.training.draft import Draft
from duoyi.senses.training.spaces import mapping
from duoyi.senses.training.spool import write_corpus
from duoyi.senses.vectors.corpus import Corpus, Progress, VectorSettings
from duoyi.senses.vectors.methods import fit_vectors

_SENTENCES_A_SENSE = 120


def _tagged(model: Model, corpus: Corpus, whole: bool, seed: int) -> Corpus:
    """The corpus with sense tags: whole, or only enough sentences for each sense."""
    random = np.random.default_rng(seed)
    expected = corpus.counts[model.lemma_words].repeat(model.sense_counts[:-1]) * model.shares
    chance = np.append(np.zeros(model.first_sense), _SENTENCES_A_SENSE / expected.clip(1))

    def blocks() -> Iterator[tuple[Ints, Ints]]:
        for rows, lengths in corpus.blocks():
            bounds = bounds_of(lengths)
            senses, certainty = disambiguate(model, rows, bounds)
            tagged = sense_rows(model, rows, senses, (senses > 0) * CERTAIN if whole else certainty)
            kept = np.full(len(lengths), whole)
            kept[owners(bounds)[random.random(len(tagged)) < chance[tagged]]] = True
            yield tagged[kept.repeat(lengths)], lengths[kept]

    return write_corpus(model.term_names.tolist(), blocks(), corpus.folder / "tagged")


def retrain_all(draft: Draft, corpus: Corpus, settings: VectorSettings, progress: Progress) -> None:
    """As the paper: every vector anew, and a sense's vector is also its prototype."""
    model = draft.model()
    vectors = unit(fit_vectors(_tagged(model, corpus, True, settings.seed), settings, progress))
    plain = vectors[: len(draft.words)]
    for lemma, senses in enumerate(draft.senses.values()):
        own: Floats = vectors[model.first_sense :][model.senses_of(lemma)]
        plain[model.lemma_words[lemma]] = unit(model.shares[model.senses_of(lemma)] @ own)
        for sense, vector in zip(senses, own, strict=True):
            sense.vector, sense.prototype = vector, np.append(vector, 0)
    draft.meaning = draft.topic = plain


def retrain_senses(
    draft: Draft, corpus: Corpus, settings: VectorSettings, progress: Progress
) -> None:
    """A short pass, mapped back into the first one's space, where the prototypes live."""
    model = draft.model()
    tagged = _tagged(model, corpus, False, settings.seed)
    before = model.vectors(np.arange(model.term_count))
    settings = replace(settings, epochs=max(1, settings.epochs // 3), dimensions=before.shape[1])
    after = unit(fit_vectors(tagged, settings, progress, 3 * before))
    anchors = tagged.counts[: len(draft.words)] >= 10
    if anchors.sum() < 2 * before.shape[1]:
        return
    words = anchors.nonzero()[0]
    learned = unit(after[model.first_sense :] @ mapping(after[words], before[words]))
    trust = tagged.counts[model.first_sense :] / (tagged.counts[model.first_sense :] + 30)
    senses = (sense for own in draft.senses.values() for sense in own)
    for sense, vector, share in zip(senses, learned, trust, strict=True):
        blend = unit(share * vector + (1 - share) * unit(sense.vector))
        sense.vector = blend * np.linalg.norm(sense.vector)
