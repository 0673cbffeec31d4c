"""The training recipe, step by step."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from duoyi.senses.analysis import analyse
from duoyi.senses.context import unit
from duoyi.senses.errors import InputError
from duoyi.senses.lexicon import BUILT_IN, Entry, Lexicon, read_lexicon
from duoyi.senses.model import ContextSettings, Model
from duoyi.senses.normalise import normalise
from duoyi.senses.ragged import Floats
from duoyi.senses.segment import Segmenter
from duoyi.senses.tokenise import Tokeniser
from duoyi.senses.training import spaces
from duoyi.senses.training.adapt import adapt, place
from duoyi.senses.training.draft import Draft
from duoyi.senses.training.prototypes import learn_senses, learn_usages
from duoyi.senses.training.recipe import Recipe
from duoyi.senses.training.second_pass import retrain_all, retrain_senses
from duoyi.senses.training.spool import Spool, lines_of
from duoyi.senses.training.vocabulary import choose_words, count_words, find_jargon
from duoyi.senses.transformer import Encoder
from duoyi.senses.vectors.corpus import Corpus, Progress, VectorSettings, silent
from duoyi.senses.vectors.methods import fit_vectors

_TOPIC_DIMENSIONS = 96
_EXPORTED_SENSE = re.compile(r"#\d+$")
_LEAST_COVERAGE = 0.1
_PAPER_CONTEXT = ContextSettings(window=5, decay=0, rarity=0, affinity=0, beyond=1, sharpness=1000)


def train(
    corpus: Sequence[Path | str | Iterator[str]],
    recipe: Recipe | None = None,
    progress: Progress = silent,
) -> Model:
    """A model from text files (plain or compressed), or from iterators of texts."""
    recipe = recipe or Recipe()
    if recipe.teacher:
        teacher = Encoder(recipe.teacher, extra="teacher", fast=True)
    files = [lines_of(Path(each)) if isinstance(each, Path | str) else each for each in corpus]
    lexicon = _lexicon(recipe)
    with TemporaryDirectory(prefix="duoyi-") as folder, threadpool_limits(recipe.workers):
        spool = Spool(files, Path(folder), recipe.per_file, recipe.seed, progress)
        if recipe.base is None:
            draft, encoded, settings = _first_pass(spool, lexicon, recipe, progress)
        else:
            draft, encoded = _from_base(spool, lexicon, recipe, recipe.base, progress)
        # Thousands of small K-means runs lose more to threads than they gain.
        with threadpool_limits(1):
            learn_senses(draft, lexicon, encoded, recipe.seed, progress)
            if not recipe.paper:
                learn_usages(draft, encoded, recipe.seed, progress)
        if recipe.base is None:
            if draft.senses:
                # A whole new pass would throw imported vectors away.
                anew = recipe.paper and recipe.vectors is None
                (retrain_all if anew else retrain_senses)(draft, encoded, settings, progress)
            if recipe.teacher:
                from duoyi.senses.training.distil import distil

                distil(draft, teacher, spool.sample(recipe.lessons), recipe.seed, progress)
            sample = analyse(draft.model(), spool.sample(50_000))
            draft.cells = spaces.cells(sample.vectors, recipe.seed)
    draft.about["left_out"] = sorted(
        word for word, entries in recipe.lexicon.items() if entries[1:] and word not in draft.senses
    )
    return draft.model()


def _lexicon(recipe: Recipe) -> Lexicon:
    built_in = read_lexicon(BUILT_IN) if recipe.built_in_lexicon and recipe.base is None else {}
    lexicon = built_in | recipe.lexicon
    if recipe.paper:
        return {word: [Entry()] * len(entries) for word, entries in lexicon.items()}
    return lexicon


def _user_words(recipe: Recipe, earlier: Sequence[str] = ()) -> list[str]:
    """A user's lexicon may hold words that jieba would cut up."""
    segmenter = Segmenter()
    cut_up = [word for word in recipe.lexicon if len(segmenter.cut(word)) > 1]
    return sorted({*earlier, *_normalised(recipe.user_words), *cut_up})


def _normalised(words: Iterable[str]) -> list[str]:
    return [spelled for word in words if (spelled := normalise(word).strip())]


def _replacements(recipe: Recipe) -> dict[str, str]:
    table = recipe.replacements.items()
    return {short: normalise(words) for key, words in table for short in _normalised([key])}


def _first_pass(
    spool: Spool, lexicon: Lexicon, recipe: Recipe, progress: Progress
) -> tuple[Draft, Corpus, VectorSettings]:
    user_words, replacements = _user_words(recipe), _replacements(recipe)
    counts = count_words(spool.batches("counting", progress), user_words, replacements)
    least, settings = recipe.for_corpus(counts.total())
    given = _given_vectors(recipe, counts)
    wanted = [*user_words, *(word for word in lexicon if counts[word] >= min(least, 3)), *given]
    wanted += _normalised(recipe.extra_words)
    words = choose_words(counts, least, recipe.max_words, wanted)
    if len(words) < 2:
        raise InputError(f"the corpus has too few words that occur {least} times; give more text")
    tokeniser = Tokeniser(words, user_words, replacements)
    corpus, holding, sentences = spool.encode(words, tokeniser, progress)
    frequency = (holding + 1) / (sentences + 2)

    vectors: Floats
    if given:
        blank = np.zeros_like(next(iter(given.values())))
        vectors = np.array([given.get(word, blank) for word in words])
    else:
        vectors = fit_vectors(corpus, settings, progress)
    if recipe.paper:
        meaning = topic = unit(vectors)
    else:
        vectors = spaces.spread(vectors, frequency)[:, : settings.dimensions]
        topic = unit(vectors[:, :_TOPIC_DIMENSIONS])
        meaning = unit(vectors) * -np.log(frequency[:, None]).astype(np.float32)
    context = _PAPER_CONTEXT if recipe.paper else ContextSettings()
    draft = Draft(
        words,
        frequency,
        1 / (sentences + 2),
        meaning,
        topic,
        context,
        user_words,
        replacements,
    )
    draft.about = {
        "recipe": "paper" if recipe.paper else "default",
        "sentences": sentences,
        "vectors": "imported" if given else asdict(settings),
        "teacher": recipe.teacher,
    }
    if given:
        place(draft, (~vectors.any(axis=1) & (corpus.counts > 0)).nonzero()[0], corpus)
    return draft, corpus, settings


def _given_vectors(recipe: Recipe, counts: Counter[str]) -> dict[str, Floats]:
    if recipe.vectors is None:
        return {}
    given: dict[str, Floats] = {}
    for word, vector in zip(recipe.vectors.words, recipe.vectors.vectors, strict=True):
        spelled = normalise(word).strip()
        if any(map(str.isalnum, spelled)) and vector.any() and not _EXPORTED_SENSE.search(spelled):
            given.setdefault(spelled, vector)
    if sum(counts[word] for word in given) < _LEAST_COVERAGE * max(counts.total(), 1):
        raise InputError(
            f"the vectors cover under {_LEAST_COVERAGE:.0%} of the corpus's words; "
            "give vectors for its language, or raise --max-words"
        )
    return given


def _from_base(
    spool: Spool, lexicon: Lexicon, recipe: Recipe, base: Model, progress: Progress
) -> tuple[Draft, Corpus]:
    draft, known = Draft.of(base), base.tokeniser.ids
    user_words = _user_words(recipe, base.user_words)
    grammatical = {base.words[row] for row in (base.frequency[:-2] > 0.01).nonzero()[0]}
    jargon = find_jargon(spool.batches("finding jargon", progress), user_words, grammatical)
    draft.user_words = sorted({*user_words, *jargon})
    draft.replacements |= _replacements(recipe)
    counts = count_words(spool.batches("counting", progress), draft.user_words, draft.replacements)
    least, _ = recipe.for_corpus(counts.total())
    wanted = [*draft.user_words, *lexicon, *_normalised(recipe.extra_words)]
    chosen = choose_words(counts, max(least, recipe.min_count or 5), recipe.max_words, wanted)
    draft.add([word for word in chosen if word not in known], base)
    tokeniser = Tokeniser(draft.words, draft.user_words, draft.replacements)
    corpus, holding, sentences = spool.encode(draft.words, tokeniser, progress)
    new = np.arange(len(known), len(draft.words))
    # Known words keep their weights: an index already knows what is common in it.
    draft.frequency[new] = (holding[new] + 1) / (1 / draft.rarest + sentences)
    adapt(draft, corpus, holding, sentences)
    place(draft, new, corpus)
    draft.about |= {"base": base.fingerprint, "jargon": jargon}
    return draft, corpus
