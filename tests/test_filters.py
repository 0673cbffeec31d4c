"""Filters and pinned senses act before the cut, and mean the same in both stores."""

import pytest
from contents import ids, write

from duoyi.search import DuoyiError, Index

METADATA = {
    "a": {"team": "a", "price": 10, "date": "2024-03-01", "tags": ["红", "大"], "open": True},
    "b": {"Team": "b", "price": 9.5, "date": "2024-03-31T23:59:59", "user": {"city": "北京"}},
    "c": {"team": "c", "price": "￥1,200", "date": "2024/4/1", "code": "007", "open": False},
    "d": {"team": "a b", "price": -3, "date": "2024-04-01T07:00:00+08:00", "code": 7},
    "e": {"team": None, "price": "面议", "date": "2023年12月5日", "order": 2**62 + 1, "v": "1.10"},
    "f": {"order": 2**62, "v": "1.1", "url": "x?a=1"},
}
FILES = ("x/a.txt", "x/sub/b.txt", "x2/c.txt", "x%_*/d.txt")
FRUIT = "果园里的苹果熟了，又脆又甜，果农忙着采摘。"
FOUND = {
    "无法支付": "⽆法⽀付",
    "车门": "⻋⻔关不上",
    "退款": "退\u200b款已到账",
    "vip123": "ＶＩＰ１２３会员",
    "软件升级失败": "軟件升級失敗",
    "數據庫": "数据库很慢",
    "wifi": "Wi-Fi断了",
    "iphone15": "iPhone 15缺货",
    "熊猫": "大熊猫吃竹子",
    "犇羴鱻": "犇羴鱻。",
    "订单#2": "订单#2已发货",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files").resolve()


@pytest.fixture(scope="module")
def index(shared_index, folder):
    shared_index.index(*(write(folder / name, "快递没有送到。") for name in FILES))
    shared_index.add(
        [
            *({"id": name, "text": "发票开错了。", **own} for name, own in METADATA.items()),
            *({"id": f"p{n}", "text": "打印机卡纸", "desk": "a"} for n in range(300)),
            {"id": "rare", "text": "打印机卡纸", "desk": "b"},
            {"id": "far", "text": "复印的时候纸张堵住了", "desk": "c"},
            *({"id": f"m{n}", "text": f"苹果发布了第{n}款手机，股价上涨。"} for n in range(300)),
            {"id": "firm", "text": "苹果公司的库克来了。"},
            {"id": "fruit", "text": FRUIT},
            *FOUND.values(),
        ]
    )
    return shared_index


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("team=a", "a"),
        ("team=a & TEAM = b", "ab"),
        ("team=a b", "d"),
        ("team=A", ""),
        ("team=a & team=c & price>100", "c"),
        ("nothing=a", ""),
        ("price=10.0", "a"),
        ("price=9.50", "b"),
        ("price>=10", "ac"),
        ("price>10", "c"),
        ("price<10", "bd"),
        ("price<=-3", "d"),
        ("price>0 & price<1000", "ab"),
        ("price=面议", "e"),
        ("date=2024-03", "abd"),
        ("date=2024-04-01", "c"),
        ("date<=2024-03-31", "abde"),
        ("date>2024-03", "c"),
        ("date<2024年1月", "e"),
        ("date>=2024-03-31T23:30", "bc"),
        ("tags=大", "a"),
        ("user.city=北京", "b"),
        ("open=true", "a"),
        ("open=False", "c"),
        ("code=007", "c"),
        ("code=7", "d"),
        (f"order={2**62 + 1}", "e"),
        ("v=1.10", "e"),
        ("url=x?a=1", "f"),
    ],
)
def test_where(index, where, expected):
    where = where.split(" & ")
    assert "".join(sorted(ids(index.search("发票", where=where)))) == expected
    assert index.count(["发票"], where=where) == [len(expected)]


@pytest.mark.parametrize(
    "where", ["team", "=a", "team!=a", "team==a", "price>many", "date>2024-13-01", "price<"]
)
def test_a_filter_that_cannot_be_read_is_refused(examples, where):
    with pytest.raises(DuoyiError, match=r"KEY=VALUE|compare with"):
        examples.search("发票", where=[where])


@pytest.mark.parametrize(
    ("under", "expected"),
    [("x", "ab"), ("x/", "ab"), ("x/a.txt", "a"), ("x/sub x2", "bc"), ("x%_*", "d"), ("x/a", "")],
)
def test_under_is_a_prefix_of_whole_names(index, folder, monkeypatch, under, expected):
    monkeypatch.chdir(folder)
    hits = index.search("快递", under=under.split()).hits
    assert "".join(sorted(hit.source[-5] for hit in hits)) == expected


def test_a_thousand_values_may_be_listed(index):
    where = [f"team={n}" for n in range(999)]
    assert ids(index.search("发票", where=[*where, "team=b"])) == ["b"]


def test_filters_act_before_the_cut(index):
    assert ids(index.search("打印机卡纸", where=["desk=b"], k=1)) == ["rare"]
    assert ids(index.search("打印机卡纸", where=["desk=c"], k=1)) == ["far"]


@pytest.mark.parametrize("pin", ["#1", "#水果", "＃１"])
def test_a_pin_acts_before_the_cut(index, pin):
    results = index.search(f"苹果{pin} 发布手机")
    assert ids(results) == ["fruit"]
    assert (results.readings[0].sense.number, results.readings[0].pinned) == (1, True)


def test_a_word_inside_a_compound_has_its_sense(index):
    assert ids(index.search("苹果#公司 库克", k=1)) == ["firm"]


def test_a_sense_that_does_not_exist_is_an_error_that_lists_them(examples):
    for query in ("苹果#9", "苹果#0", "苹果#汽车"):
        with pytest.raises(DuoyiError, match="#1 水果, #2 公司"):
            examples.search(query)


def test_a_bare_ambiguous_word_shows_each_sense(index):
    results = index.search("苹果", k=2)
    assert sorted(hit.sense.number for hit in results.hits) == [1, 2]
    assert results.readings[0].sense is None


@pytest.mark.parametrize("query", FOUND)
def test_other_spellings_are_found(index, query):
    assert index.search(query).hits[0].text == FOUND[query]


def test_an_unknown_word_matches_only_itself(index):
    assert not index.search("龘靐").hits


def test_min_score_cuts_the_same_order(index):
    hits = index.search("熊猫吃竹子").hits
    assert index.search("熊猫吃竹子", min_score=hits[0].score).hits == hits[:1]


@pytest.mark.parametrize("date", ["3/4/2024", "31.01.2024", "31 Jan 2024", "January 31, 2024"])
def test_dates_with_the_year_last_are_named_once_and_still_stored(tmp_path, date):
    records = [{"text": f"第{n}张发票。", "day": date, "price": "5\xa0999"} for n in range(3)]
    with Index(tmp_path / "index") as index:
        report = index.add(records)
        (notice,) = report.failures
        assert "'day'" in notice.reason
        assert not report.failed
        assert index.count_all(where=["price>5998"]) == 3
