"""A real server, behind a proxy that shows or spoils what passes."""

import signal
import socket
import subprocess
import threading
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit
from uuid import uuid4

import orjson
import pytest
import urllib3
from elasticsearch_tools import (
    QUERY,
    Proxy,
    assert_holds,
    command,
    duoyi,
    failure_of,
    records,
    write_records,
)

from duoyi.indexer.stores.elastic import connection, lease
from duoyi.search import DuoyiError, Elasticsearch, Index

pytestmark = pytest.mark.usefixtures("own_cache")

REJECTED = {"type": "es_rejected_execution_exception", "reason": "the queue is full"}


@pytest.fixture
def url(elasticsearch_url):
    url = f"{elasticsearch_url}/faults-{uuid4().hex}"
    yield url
    with suppress(DuoyiError), Index(url) as index:
        index.drop()


@pytest.fixture
def index(url, little_model):
    with Index(url) as index:
        index.add(records(20), model=little_model)
        yield index


@pytest.fixture
def proxy(url):
    with Proxy(url) as proxy:
        yield proxy


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "READER_PATIENCE", 0.2)
    monkeypatch.setattr(connection, "WRITER_PATIENCE", 0.2)


def holds_sentences(request):
    return "/_bulk" in request.path and b'"kind":"sentence"' in request.body


def items_of(request):
    lines = iter(request.body.splitlines(keepends=True))
    return [line if line.startswith(b'{"delete"') else line + next(lines) for line in lines]


def failing_items(request, status, error):
    """Every third item never reaches the server, and is reported as failed."""
    items = items_of(request)
    failed = {"index": {"status": status, "error": error}}
    passed = b"".join(item for at, item in enumerate(items) if at % 3)
    stored = iter(request.forward(passed)[1]["items"] if passed else ())
    results = [next(stored) if at % 3 else failed for at in range(len(items))]
    return 200, {"errors": True, "items": results}


def test_a_server_that_is_down_is_named(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{reserved.getsockname()[1]}"
        path = write_records(tmp_path / "a.jsonl", records(1))
        message = failure_of(duoyi("index", path, "--index", f"http://me:s3cret@{host}/docs"))
    assert f"cannot reach Elasticsearch at http://{host}" in message
    assert "s3cret" not in message


def test_a_dead_host_among_several_is_passed_over(index, url):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with Index(url.replace("//", f"//127.0.0.1:{reserved.getsockname()[1]},")) as other:
            assert other.search(QUERY) == index.search(QUERY)


@pytest.mark.parametrize(
    "tail", ["", "/", "/Docs", "/a*", "/a,b", "/_all", "/%2A", "/a.duoyi-0123456789ab", "x/docs"]
)
def test_a_url_must_name_one_index(elasticsearch_url, tail):
    with pytest.raises(DuoyiError, match=r"URL|name is not allowed") as raised:
        Index(elasticsearch_url.replace("//", "//me:s3cret@") + tail)
    assert "s3cret" not in str(raised.value)


def test_https_to_a_plain_port_says_what_to_change(url):
    with pytest.raises(DuoyiError, match="write http:// instead"):
        Index(url.replace("http:", "https:")).status()


def test_a_search_is_one_round_trip(index, proxy):
    with Index(proxy.url) as other:
        other.search("银行")
        proxy.seen.clear()
        assert other.search(QUERY, where=["team=a"], explain=True).hits
    assert len(proxy.seen) == 1


def test_a_client_needs_only_the_url_and_fetches_the_model_once(index, proxy):
    (line,) = duoyi("search", QUERY, "--json", "--index", proxy.url, check=True).stdout.splitlines()
    found = [(hit["text"], hit["score"]) for hit in orjson.loads(line)["hits"]]
    assert found == [(hit.text, hit.score) for hit in index.search(QUERY).hits]
    assert any("/_doc/model-" in request.path for request in proxy.seen)
    proxy.seen.clear()
    with Index(proxy.url) as other:
        assert other.search(QUERY).hits
    assert not any("/_doc/" in request.path for request in proxy.seen)


def test_a_damaged_model_is_reported_and_never_cached(index, url, own_cache):
    damage = {"record": {"pieces": 1, "data": "AAAA"}}
    assert urllib3.request("PUT", f"{url}/_doc/model-meaning.npy-0", json=damage).status == 200
    assert "damaged" in index.check()[0]
    with pytest.raises(DuoyiError, match="damaged"):
        Index(url).search(QUERY)
    assert not list(own_cache.rglob("*.npy"))


def test_each_request_may_be_answered_429_first(url, proxy, little_model):
    def every_other(request):
        return (429, {"error": REJECTED}) if proxy.turn(request) % 2 else request.forward()

    proxy.answer = every_other
    with Index(proxy.url) as index:
        index.add(records(50), model=little_model)
        assert index.search(QUERY).hits
    assert_holds(Index(url), records(50))


def test_a_request_whose_answer_is_lost_does_no_harm_twice(url, proxy, little_model):
    def losing_every_other(request):
        answer, turn = request.forward(), proxy.turn(request)
        return None if turn % 2 and request.method != "GET" else answer

    proxy.answer = losing_every_other
    with Index(proxy.url) as index:
        index.add(records(50), model=little_model)
        index.reindex()
    assert_holds(Index(url), records(50))
    assert len(urllib3.request("GET", f"{url}.duoyi-*").json()) == 1


def test_lasting_overload_is_an_error(index, proxy, impatient):
    proxy.answer = lambda request: (429, {"error": REJECTED})
    with pytest.raises(DuoyiError, match=r"overloaded.*the queue is full"):
        Index(proxy.url).search(QUERY)


def test_rejected_items_are_sent_again_alone(index, proxy):
    def rejecting(request):
        if holds_sentences(request) and len(items_of(request)) > 20:
            return failing_items(request, 429, REJECTED)
        return request.forward()

    proxy.answer = rejecting
    Index(proxy.url).add(records(30, "改"))
    assert [len(items_of(r)) for r in proxy.seen if holds_sentences(r)] == [90, 30, 10]
    assert_holds(index, records(30, "改"))


def test_a_refused_item_fails_the_run_and_the_next_run_mends_it(index, proxy, tmp_path):
    error = {"type": "document_parsing_exception", "reason": "a bad item"}
    proxy.answer = lambda r: failing_items(r, 400, error) if holds_sentences(r) else r.forward()
    path = write_records(tmp_path / "a.jsonl", more := records(30, "新", first=100))
    assert "a bad item" in failure_of(duoyi("index", path, "--index", proxy.url))
    assert index.index(path).documents == 30
    assert_holds(index, records(20) + more)


@pytest.mark.parametrize(
    "spoiled",
    [
        {"_shards": {"total": 2, "successful": 1}},
        {"timed_out": True},
        {"status": 503, "error": {"type": "no_shard_available_action_exception"}},
    ],
)
def test_a_partial_answer_is_asked_for_again_or_is_an_error(index, proxy, impatient, spoiled):
    def spoiling(request):
        status, answer = request.forward()
        if "/_msearch" in request.path and next(turns, False):
            answer["responses"][0] |= {"hits": {}} | spoiled
        return status, answer

    other, turns = Index(proxy.url), iter([])
    proxy.answer = spoiling
    whole = other.search(QUERY)
    turns = iter([True])
    assert other.search(QUERY) == whole
    turns = iter(lambda: True, False)
    for reading in (lambda: other.search(QUERY), other.status, lambda: list(other.export())):
        with pytest.raises(DuoyiError, match="some shards"):
            reading()


def test_after_sigkill_the_next_run_starts_at_once_and_mends_all(index, url, proxy, tmp_path):
    path = write_records(tmp_path / "a.jsonl", records(40, first=100))
    index.index(path)
    # Shorter and fewer, so that what the kill leaves has stale sentences as well as missing ones.
    write_records(path, changed := records(30, "改", sentences=2, first=100))

    def killing(request):
        if not holds_sentences(request):
            return request.forward()
        request.forward(b"".join(items_of(request)[::3]))
        writer.kill()
        return None

    proxy.answer = killing
    with subprocess.Popen(command("index", path, "--prune", "--index", proxy.url)) as writer:
        assert writer.wait() == -signal.SIGKILL
    urllib3.request("POST", f"{url}/_refresh")
    assert index.search(QUERY).hits
    assert "only partly stored" in index.check()[0]
    with pytest.raises(DuoyiError, match="only partly stored"):
        list(index.export())
    index.index(path, prune=True)
    assert_holds(index, records(20) + changed)


def test_a_killed_reindex_leaves_the_index_as_it_was(index, url, proxy):
    proxy.answer = lambda request: writer.kill() if holds_sentences(request) else request.forward()
    with subprocess.Popen(command("reindex", "--shards", 2, "--index", proxy.url)) as writer:
        assert writer.wait() == -signal.SIGKILL
    assert_holds(index, records(20))
    assert len(urllib3.request("GET", f"{url}.duoyi-*").json()) == 2
    index.add([])
    assert len(urllib3.request("GET", f"{url}.duoyi-*").json()) == 1


def test_a_second_writer_is_refused_and_readers_are_not(index, url):
    def meanwhile():
        assert "another writer" in failure_of(duoyi("delete", "0", "--index", url))
        with pytest.raises(DuoyiError, match="another writer"):
            Index(url).drop()
        assert Index(url).search(QUERY).hits
        yield from records(25)

    index.add(meanwhile())
    assert_holds(index, records(25))


def test_a_writer_that_outstays_its_lease_stops(index, url, monkeypatch):
    monkeypatch.setattr(lease, "LIFETIME", 0)
    monkeypatch.setattr(lease, "_HEARTBEAT", threading.TIMEOUT_MAX)

    def stalled():
        Index(url).add(records(25))
        yield from records(25, "迟")

    with pytest.raises(DuoyiError, match="another writer took over"):
        index.add(stalled())
    assert_holds(index, records(25))


def test_a_full_disk_stops_writers_but_not_readers_or_drop(index, url):
    # The block that the server sets when a disk passes its flood stage.
    block = {"index.blocks.read_only_allow_delete": True}
    assert urllib3.request("PUT", f"{url}/_settings", json=block).status == 200
    with pytest.raises(DuoyiError, match=r"disk .* is full"):
        index.add(records(30))
    assert index.search(QUERY).hits
    index.drop()
    assert not index.exists()


def test_an_api_key_is_sent_and_its_refusal_explained(index, proxy):
    key = "aWQ6c2VjcmV0"
    duoyi("status", "--index", proxy.url, check=True, DUOYI_ES_API_KEY=key)
    assert {request.headers["authorization"] for request in proxy.seen} == {f"ApiKey {key}"}
    proxy.answer = lambda request: (401, {"error": {"reason": request.headers["authorization"]}})
    with pytest.raises(DuoyiError, match="refused the API key") as raised:
        Index(proxy.url, Elasticsearch(api_key=key)).status()
    assert key not in str(raised.value)


@pytest.mark.parametrize("aliased", [False, True])
def test_an_index_that_duoyi_did_not_make_is_left_alone(url, little_model, aliased):
    theirs, name = url + "-theirs" * aliased, urlsplit(url).path[1:]
    urllib3.request("PUT", theirs, json={"aliases": {name: {}} if aliased else {}})
    urllib3.request("PUT", f"{theirs}/_doc/1?refresh", json={"text": "别人的"})
    index = Index(url)
    for action in (index.drop, index.status, lambda: index.add(["苹果。"], model=little_model)):
        with pytest.raises(DuoyiError, match="not a duoyi index"):
            action()
    assert urllib3.request("GET", f"{url}*/_count").json()["count"] == 1
    urllib3.request("DELETE", theirs)


def test_the_layout_changes_only_by_reindexing(index, url):
    before = index.search(QUERY)
    other = Index(url, Elasticsearch(shards=2, replicas=0, vector_index="hnsw"))
    with pytest.raises(DuoyiError, match="duoyi reindex"):
        other.add(records(30))
    other.reindex()
    index.reindex()
    (described,) = urllib3.request("GET", url).json().values()
    assert described["settings"]["index"]["number_of_shards"] == "2"
    assert described["mappings"]["properties"]["vector"]["index_options"]["type"] == "hnsw"
    assert index.search(QUERY) == before


def test_reading_goes_past_the_servers_10000_hits(url, little_model, monkeypatch):
    monkeypatch.setattr("duoyi.indexer.stores.elastic.scan._SLICE", 6000)
    index, many = Index(url, Elasticsearch(shards=2)), records(5100, sentences=2)
    index.add(many, model=little_model)
    assert_holds(index, many)
    assert index.count(["苹果"]) == [10_200]
    assert sum(1 for _ in index.concordance("苹果")) == 10_200


@pytest.mark.parametrize("action", ["search", "export", "reindex"])
def test_an_open_client_follows_a_change_of_model(index, url, little_model, action):
    assert index.search(QUERY).hits
    Index(url).reindex(other := replace(little_model, user_words=["新手机"]))
    actions = {
        "search": lambda: index.search(QUERY).hits,
        "export": lambda: list(index.export()),
        "reindex": index.reindex,
    }
    assert actions[action]()
    assert index.model.fingerprint == index.status().model == other.fingerprint
