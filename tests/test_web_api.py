"""The reading calls of a real server, against the command line's JSON."""

import httpx
import numpy as np
import pytest
from commands import run_json
from duoyi_server import serving

from duoyi.search import Index
from duoyi.search.scatter import scatter


@pytest.fixture(scope="module")
def client(examples_location):
    with serving(examples_location) as url, httpx.Client(base_url=url, timeout=60) as client:
        yield client


def get(client, call, **parameters):
    return client.get(f"/api/{call}", params=parameters).raise_for_status().json()


def test_answers_are_those_of_the_command_line(client, examples_location):
    def printed(*arguments):
        return run_json(*arguments, "--index", examples_location)

    options = {"k": 3, "offset": 1, "context": 1, "explain": True, "where": "price>20"}
    flags = "-k", 3, "--offset", 1, "-C", 1, "--explain", "--where", "price>20"
    found = get(client, "search", q="苹果手机", **options)
    assert len(found["hits"]) == 3
    assert [found] == printed("search", "苹果手机", *flags)
    assert [get(client, "senses", word="苹果")] == printed("senses", "苹果")
    assert [get(client, "status")] == printed("status")
    assert get(client, "concordance", word="苹果")["occurrences"] == printed("concordance", "苹果")
    text = "𠮷🍎他在吃苹果。"
    assert [client.post("/api/tag", json={"text": text}).json()] == printed("tag", text)
    pair = {"first": "苹果很甜", "second": "香蕉很甜"}
    compared = client.post("/api/compare", json=pair | {"explain": True}).json()
    assert [compared] == run_json("compare", *pair.values(), "--explain")


def test_counts_and_pages_of_a_concordance_agree(client):
    whole, *each = get(client, "count", word=["苹果", "苹果#1", "苹果#2"])["counts"]
    assert sum(each) == whole and all(each)
    pages = [get(client, "concordance", word="苹果", limit=6, offset=at) for at in (0, 6)]
    assert [page["more"] for page in pages] == [True, False]
    every = get(client, "concordance", word="苹果")["occurrences"]
    assert pages[0]["occurrences"] + pages[1]["occurrences"] == every
    assert len(every) == whole


def test_a_source_is_a_name_and_not_a_path(client):
    source = get(client, "search", q="火箭")["hits"][0]["source"]
    hits = get(client, "search", q="苹果", sources=source)["hits"]
    assert {hit["source"] for hit in hits} == {source}
    folder, _, name = source.rpartition("/")
    assert not get(client, "search", q="苹果", sources=f"{folder}/../examples/{name}")["hits"]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "query.q"),
        ({"q": "果" * 4001}, "4000"),
        ({"q": "苹果", "k": 101}, "query.k"),
        ({"q": "苹果", "min_score": "nan"}, "min_score"),
        ({"q": "，。"}, "no word"),
        ({"q": "苹果#9"}, "no sense #9"),
        ({"q": "苹果", "where": "team"}, "KEY=VALUE"),
        ({"q": "苹果", "under": "examples"}, "query.under"),
        ({"q": "苹果", "rerank": "some/folder"}, "query.rerank"),
    ],
)
def test_a_bad_search_is_refused_with_its_cause(client, parameters, cause):
    response = client.get("/api/search", params=parameters)
    assert response.status_code == 400
    assert cause in response.json()["error"]


@pytest.mark.parametrize(
    "body", [b"{", b"\xff", b"[" * 100_000, rb'{"text": "\ud800"}', rb'{"text": "", "\ud800": 1}']
)
def test_a_bad_body_is_refused(client, body):
    response = client.post("/api/tag", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 400
    assert response.json()["error"]


def test_the_server_is_read_only_by_default(client):
    added = client.post("/api/documents", json={"documents": ["苹果很甜。"]})
    deleted = client.delete("/api/documents", params={"id": "T-101"})
    assert added.status_code == deleted.status_code == 403
    assert "--writable" in added.json()["error"]


def test_only_the_page_and_its_files_are_served(client):
    page = client.get("/")
    assert page.headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in page.headers["content-security-policy"]
    assert client.get("/static/main.js").headers["content-type"].startswith("text/javascript")
    for path in ("/docs", "/redoc", "/static/..%2Fapp.py", "/static/%00"):
        assert client.get(path).status_code == 404


def test_the_scatter_plot_parts_the_senses(client):
    points = get(client, "scatter", word="苹果")["points"]
    assert len(points) == get(client, "count", word="苹果")["counts"][0]
    assert all(-1 <= point[axis] <= 1 for point in points for axis in "xy")
    one, two = (
        np.mean([each["x"] for each in points if each["occurrence"]["sense"]["number"] == number])
        for number in (1, 2)
    )
    assert abs(one - two) > 0.7
    assert len(get(client, "scatter", word="苹果", per_sense=2)["points"]) == 4


def test_a_point_stands_for_its_own_occurrence(tmp_path):
    far = "，然后我们就" + "慢慢地走啊" * 12
    fruit, phone = "果园里又脆又甜的苹果熟了", "手机厂商苹果发布新的芯片"
    with Index(tmp_path / "index") as index:
        index.add([{"id": 1, "text": f"{fruit}{far}{phone}"}, {"id": 2, "text": f"🍎{phone}"}])
        index.add([{"id": 3, "text": fruit}, {"id": 4, "text": fruit}])
        x = {
            (p.occurrence.document, len(p.occurrence.left) > 20): p.x
            for p in scatter(index, "苹果")
        }
        assert abs(x["1", False] - x["3", False]) < 0.5 > abs(x["1", True] - x["2", False])
        assert abs(x["1", False] - x["1", True]) > 1

        assert len(scatter(index, "果园")) == 3
        assert scatter(index, "火箭") == []
        assert [(point.x, point.y) for point in scatter(index, "果园", 1)] == [(0, 0)]
        index.delete_id("1")
        assert {(point.x, point.y) for point in scatter(index, "果园")} == {(0, 0)}
