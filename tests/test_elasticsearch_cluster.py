"""Three nodes lose one. Run with `-m cluster`."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import urllib3
from elasticsearch_tools import QUERY, assert_holds, interrupted, records

from duoyi.search import Elasticsearch, Index

pytestmark = [pytest.mark.cluster, pytest.mark.usefixtures("own_cache")]


@pytest.fixture(scope="module")
def cluster(servers):
    with servers.Cluster(brief=True) as cluster:
        yield cluster


def test_losing_the_master_loses_no_sentence_and_no_search(cluster, little_model, monkeypatch):
    with ThreadPoolExecutor(1) as pool:
        url = f"http://{','.join(f'127.0.0.1:{node.port}' for node in cluster.nodes)}/docs"
        writer, reader = Index(url, Elasticsearch(shards=3, replicas=1)), Index(url)
        old = [record | {"team": "old"} for record in records(20, first=10_000)]
        writer.add(old, model=little_model)
        health = f"{cluster.urls[0]}/_cluster/health?wait_for_status=green&timeout=120s"
        assert urllib3.request("GET", health, timeout=130).status == 200
        name = urllib3.request("GET", f"{cluster.urls[0]}/_cat/master?h=node").data.decode().strip()
        (master,) = (node for node in cluster.nodes if node.settings["node.name"] == name)
        done = threading.Event()

        def searching():
            counts = []
            while not done.wait(0.05):
                counts.append(len(reader.search(QUERY, k=100, where=["team=old"]).hits))
            return counts

        searches, many = pool.submit(searching), records(6000)
        try:
            writer.add(interrupted(many, master.kill, monkeypatch))
        finally:
            done.set()
        assert not master.running
        assert set(searches.result()) == {60}
        assert_holds(reader, old + many)
