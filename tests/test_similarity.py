"""The vectorised score against slow, obvious versions of it, and its promises as properties."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duoyi.search import Model, compare
from duoyi.search.alignment import align
from duoyi.search.similarity import score, word_weights
from duoyi.search.weights import DEFAULT
from duoyi.senses.analysis import analyse, sense_rows

PLAIN = "医院 医生 学生 大学 北京 上海 天气 手机 电池 发票 退款 学院 医学院 的 犇羴 vip".split()  # noqa: SIM905
WORDS = [*PLAIN, "苹果", "苹果公司", "压力", "水果", "没", "不", "15", "2023", "多少", "什么"]
seeded = settings(derandomize=True, deadline=None, max_examples=60)


def texts(words):
    return st.lists(st.sampled_from(words), min_size=1, max_size=9).map(" ".join)


@pytest.fixture(scope="module")
def model():
    return Model.starter()


def vectors_by_word(model, text):
    """The vector of each distinct word, in the sense of its first occurrence."""
    found = analyse(model, [text])
    rows = sense_rows(model, model.rows(found.words), found.senses, found.certainty)
    return dict(reversed(list(zip(found.words.tolist(), model.vectors(rows), strict=True))))


def cosine(model, first, second):
    (a, u), (b, v) = first, second
    numbers = model.numeric[model.rows(np.array([a, b]))]
    if a == b and (numbers.all() or not u.any()):
        return 1
    return 0 if numbers.all() else max(float(u @ v), 0)


@seeded
@given(texts(WORDS), texts(WORDS))
def test_the_paper_ranker_is_the_papers_formula(model, first, second):
    a, b = vectors_by_word(model, first), vectors_by_word(model, second)
    total = 2 * sum(cosine(model, (w, a[w]), (w, b[w])) for w in a if w in b)
    for own, other in ((a, b), (b, a)):
        different = [item for item in other.items() if item[0] not in own]
        for item in own.items():
            if item[0] not in other:
                total += max((cosine(model, item, each) for each in different), default=0)
    expected = total / (len(a) + len(b))
    assert compare(first, second, ranker="paper").score == pytest.approx(expected, abs=2e-4)


def slow_side(model, own, other, weights):
    """Each word's weight and credit."""
    vectors = [vectors_by_word(model, text) for text in (own, other)]
    tokens = [model.tokeniser([text]) for text in (own, other)]
    words = [[(w, model.spelling(w, t.spellings)) for w in t.words.tolist()] for t in tokens]
    letters = [[[s] if s.isascii() else list(s) for _, s in side] for side in words]
    mine, theirs = ([c for word in side for c in word] for side in letters)
    links, at = set(zip(theirs, theirs[1:], strict=False)), 0  # noqa: RUF007
    for (word, _), spelled in zip(words[0], letters[0], strict=True):
        different = [item for item in vectors[1].items() if item[0] not in vectors[0]]
        best = max((cosine(model, (word, vectors[0][word]), d) for d in different), default=0)
        credit = 1 if word in vectors[1] else weights.paired * best
        credit += weights.characters * (np.mean([c in theirs for c in spelled]) - credit)
        kept = []
        for _ in spelled:
            kept.append((mine[at - 1], mine[at]) in links if at else mine[at] in theirs)
            last = at == len(mine) - 1
            kept.append(mine[at] in theirs if last else (mine[at], mine[at + 1]) in links)
            at += 1
        credit += weights.order * (np.mean(kept) - credit)
        row = model.rows(np.array([word]))[0]
        yield word_weights(model, weights)[row], credit, vectors[0][word].any()


@seeded
@given(texts(PLAIN), st.lists(texts(PLAIN), min_size=1, max_size=5))
def test_the_default_ranker_agrees_with_a_slow_version(model, query, sentences):
    weights = replace(DEFAULT, usage=0, clash=0, sense=0)
    asked, found = analyse(model, [query]), analyse(model, sentences)
    fast = score(model, align(model, asked, found), None, weights).total
    for sentence, vector, total in zip(sentences, found.vectors.astype(float), fast, strict=True):
        q = list(slow_side(model, query, sentence, weights))
        s = list(slow_side(model, sentence, query, weights))
        wholes = [sum(weight for weight, *_ in side) for side in (q, s)]
        earned = [sum(weight * credit for weight, credit, _ in side) for side in (q, s)]
        ratio, own = wholes[1] / wholes[0], asked.vectors[0].astype(float)
        known = sum(weight for weight, _, has_vector in q if has_vector) / wholes[0]
        side = weights.side * ratio**weights.balance
        dense = weights.vector * ratio**weights.reach * known
        near = max(own @ vector, 0) / (math.sqrt((own @ own) * (vector @ vector)) or 1)
        mean = (earned[0] / wholes[0] + side * earned[1] / wholes[1] + dense * near) / (
            1 + side + dense
        )
        lost = max(weight * (1 - credit) for weight, credit, _ in q) / wholes[0]
        extra = max(weight * (1 - credit) for weight, credit, _ in s) / wholes[1]
        kept = (1 - weights.missing * lost) * (1 - weights.extra * extra)
        kept *= max(ratio, 1 / ratio) ** -weights.length
        assert total == pytest.approx(mean * kept, abs=1e-4)


@seeded
@given(texts(WORDS), st.lists(texts(WORDS), min_size=2, max_size=6))
def test_a_score_does_not_depend_on_the_other_sentences(model, query, sentences):
    def scores(some):
        alignment = align(model, analyse(model, [query]), analyse(model, some))
        return score(model, alignment, None, DEFAULT).total.tolist()

    assert scores(sentences) == pytest.approx([scores([s])[0] for s in sentences], abs=1e-5)


@seeded
@given(texts(WORDS), texts(WORDS), st.sampled_from(["default", "paper"]))
def test_scores_are_bounded_symmetric_and_explained_in_full(first, second, ranker):
    compared = compare(first, second, ranker=ranker, explain=True)
    assert 0 <= compared.score <= 1
    assert compare(second, first, ranker=ranker).score == pytest.approx(compared.score, abs=2e-4)
    why = compared.explanation
    parts = [match.added for match in why.query + why.sentence] + list(why.parts.values())
    assert sum(parts) == pytest.approx(compared.score, abs=2e-4)


@seeded
@given(texts(WORDS))
def test_a_text_scores_one_with_itself(text):
    assert compare(text, text).score == 1
