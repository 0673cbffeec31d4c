"""Pages, context, and the ways of grouping hits."""

from itertools import chain, pairwise

import pytest
from contents import ids

from duoyi.search import DuoyiError

THANKS = "感谢您的耐心等待。"
STORY = ["天亮了。", "他出了门。", "路上遇到邮差。", "信是妹妹写的。", "他笑了。"]
SCENES = ("又脆又甜，果农忙着采摘", "发布了手机，股价上涨", "比香蕉好吃", "的芯片比三星的快")


@pytest.fixture(scope="module")
def index(shared_index):
    shared_index.add(
        [
            *({"id": f"a{n}", "text": f"第{n}天，苹果{SCENES[n % 4]}。"} for n in range(260)),
            *({"id": f"t{n}", "text": THANKS, "even": n % 2 == 0} for n in range(700)),
            {"id": "twice", "text": THANKS * 2},
            {"id": "near", "text": "感谢您的耐心等待！"},
            {"id": "manual", "text": "".join(f"打印机第{n}次卡纸。" for n in range(300))},
            {"id": "note", "text": "打印机没有墨了，需要换一个新的墨盒。"},
            {"id": "story", "text": "".join(STORY)},
        ]
    )
    return shared_index


def places(hits):
    return [(hit.document, hit.sentence) for hit in hits]


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("苹果好吃", {}),
        ("苹果", {}),
        (THANKS, {}),
        ("打印机卡纸 苹果", {"per_document": True}),
        ("耐心等待打印机", {"fold": True}),
    ],
)
def test_pages_have_no_repeat_and_no_gap(index, query, options):
    whole = places(index.search(query, k=240, **options).hits)
    cuts = [0, 7, 19, 23, 60, 197, 203, 240]
    pages = [
        index.search(query, offset=start, k=end - start, **options).hits
        for start, end in pairwise(cuts)
    ]
    assert len(set(whole)) == 240
    assert sorted(places(chain(*pages))) == sorted(whole)
    for page in pages:
        assert [hit.score for hit in page] == sorted((hit.score for hit in page), reverse=True)


def test_every_source_of_a_repeated_sentence_is_kept(index):
    hits = index.search(THANKS, k=10_000).hits
    assert len(set(places(hit for hit in hits if hit.text == THANKS))) == 702
    assert not index.search(THANKS, offset=9990).hits


def test_fold_counts_exactly_and_within_the_filter(index):
    hits = index.search(THANKS, fold=True, k=2).hits
    assert {hit.text: hit.repeats for hit in hits} == {THANKS: 702, "感谢您的耐心等待！": 1}
    (hit,) = index.search(THANKS, fold=True, where=["even=true"]).hits
    assert hit.repeats == 350


def test_per_document_looks_past_one_long_document(index):
    results = index.search("打印机卡纸", per_document=True, k=2)
    assert ids(results) == ["manual", "note"]
    assert results.hits[0].score == index.search("打印机卡纸").hits[0].score


@pytest.mark.parametrize("at", range(len(STORY)))
def test_context_stays_inside_the_document(index, at):
    (hit,) = index.search(STORY[at], context=2, k=1).hits
    assert list(hit.before) == STORY[max(at - 2, 0) : at]
    assert list(hit.after) == STORY[at + 1 : at + 3]


def test_like_leaves_out_only_the_sentence_itself(index):
    results = index.like("manual", 5, k=299)
    assert results.query == "打印机第5次卡纸。"
    assert sorted(places(results.hits)) == [("manual", n) for n in range(300) if n != 5]
    for missing in [("manual", 300), ("manual", -1), ("manual", 10**30), ("nothing", 0)]:
        with pytest.raises(DuoyiError, match="has no"):
            index.like(*missing)


def test_many_queries_get_the_answers_of_single_ones_in_order(index):
    queries = ["苹果", "？？", "邮差", "苹果#9", *STORY * 15]
    answers = list(index.search_many(queries))
    assert [each.query for each in answers] == queries
    assert [at for at, each in enumerate(answers) if each.error] == [1, 3]
    assert all(answers[at] == index.search(queries[at]) for at in (0, 2, -1))
