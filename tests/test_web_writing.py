"""Adding and deleting through a real server, in both stores, while others search and write."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from commands import EXAMPLES
from duoyi_server import serving

from duoyi.search import Document, Index
from duoyi.web.turns import MAX_WAITING_WRITES


@contextmanager
def writable(location):
    with (
        serving(location, "--writable", token="a-token") as url,
        httpx.Client(
            base_url=url, headers={"Authorization": "Bearer a-token"}, timeout=60
        ) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client(shared_index, little_model):
    shared_index.add([], little_model)
    with writable(shared_index.status().location) as client:
        yield client


def add(client, *documents):
    return client.post("/api/documents", json={"documents": documents})


def delete(client, **parameters):
    return client.delete("/api/documents", params=parameters)


def holding(client, word):
    answer = client.get("/api/concordance", params={"word": word}).raise_for_status().json()
    return [each["document"] for each in answer["occurrences"]]


def test_a_server_may_start_before_its_index(location, little_model):
    with writable(location) as client, Index(location) as index:
        assert client.get("/api/health").json() == {"status": "ok"}
        assert client.get("/api/status").status_code == 404
        for refused in (client.get("/api/search?q=火箭"), delete(client, id="a")):
            assert refused.status_code == 503 and "no index" in refused.json()["error"]
        assert len(client.get("/api/senses?word=苹果").json()["senses"]) > 1
        assert not index.exists()

        index.add([{"id": "a", "text": "火箭升空了。"}], little_model)
        assert holding(client, "火箭") == ["a"]
        index.add([{"id": "b", "text": "火箭赢了。"}])
        assert sorted(holding(client, "火箭")) == ["a", "b"]
        index.reindex()
        assert sorted(holding(client, "火箭")) == ["a", "b"]


def test_documents_are_added_replaced_and_deleted(client):
    record = {"id": "a/b?c", "text": "小米很香。", "team": "生鲜"}
    report = add(client, record, {"id": "no text"}).json()
    assert (report["documents"], report["failed"], report["failures"][0]["row"]) == (1, 1, 2)
    (hit,) = client.get("/api/search?q=小米&where=team=生鲜").json()["hits"]
    assert (hit["document"], hit["metadata"]) == ("a/b?c", {"team": "生鲜"})
    add(client, record | {"text": "粉丝很香。"})
    assert (holding(client, "小米"), holding(client, "粉丝")) == ([], ["a/b?c"])
    assert delete(client, id="a/b?c").json() == {"removed": 1}
    assert holding(client, "粉丝") == []
    assert delete(client, id="a/b?c").status_code == 404


def test_deleting_takes_no_name_for_a_path(client, shared_index, tmp_path):
    (file := tmp_path.resolve() / "a.txt").write_text("杜鹃开了。", "utf-8")
    (link := tmp_path / "link.txt").symlink_to(file)
    shared_index.index(file)
    for name in (link, tmp_path, "/", "a\0b"):
        assert delete(client, id=str(name)).status_code == 404
    assert delete(client, id=str(file), source=str(link)).status_code == 404
    assert delete(client, id=str(file)).json() == {"removed": 1}


def test_an_id_in_two_sources_needs_its_source(client, shared_index):
    shared_index.add([Document("twin", "窗口开着。", source=name) for name in ("", "other")])
    assert "name the source" in delete(client, id="twin").json()["error"]
    assert delete(client, id="twin", source="").json() == {"removed": 1}
    assert [each.source for each in shared_index.concordance("窗口")] == ["other"]


def test_writes_at_once_all_go_in(client):
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda n: add(client, {"id": n, "text": "病毒传播。"}), range(6))
        assert [answer.status_code for answer in answers] == [200] * 6
    assert sorted(holding(client, "病毒")) == list("012345")


def test_a_busy_index_refuses_writes_clearly_and_is_still_searched(tmp_path, little_model):
    def meanwhile():
        """Runs while this process holds the writer's lock, and so keeps the server's waiting."""
        refused = add(client, "包袱很重。")
        assert refused.status_code == 503 and refused.headers["retry-after"]
        assert "another writer" in refused.json()["error"]
        flood.extend(pool.submit(add, client, f"包袱{n}") for n in range(MAX_WAITING_WRITES + 8))
        assert any("too many writes" in each.result().text for each in as_completed(flood))
        assert holding(client, "火箭") == ["a"]
        yield "完了。"

    flood = []
    with Index(tmp_path / "index") as index:
        index.add([{"id": "a", "text": "火箭升空了。"}], little_model)
        with writable(tmp_path / "index") as client, ThreadPoolExecutor(64) as pool:
            index.add(meanwhile())
            statuses = [each.result().status_code for each in flood]
            assert set(statuses) == {200, 503}
            assert len(holding(client, "包袱")) == statuses.count(200)


def test_sixteen_clients_get_no_error_while_documents_are_added():
    benchmark = Path(__file__).parents[1] / "benchmarks" / "serving.py"
    command = sys.executable, benchmark, EXAMPLES, "--seconds", "2"
    table = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    assert [row[:2] for row in rows] == [["HTTP", "16"], ["Python", "16"]]
    for *_, p99, added, errors in rows:
        assert float(p99) > 0 and int(added) > 0 and errors == "0"
