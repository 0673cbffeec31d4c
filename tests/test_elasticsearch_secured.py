"""A server of these tests' own, with TLS and users, which they also restart and damage."""

import shutil
import threading
import time
import traceback
from dataclasses import replace

import pytest
import urllib3
from elasticsearch_tools import (
    QUERY,
    assert_holds,
    duoyi,
    failure_of,
    interrupted,
    records,
    write_records,
)

from duoyi.indexer.stores.elastic import connection
from duoyi.search import DuoyiError, Elasticsearch, Index

pytestmark = pytest.mark.usefixtures("own_cache")

PASSWORD = "p@ss/w0rd"


@pytest.fixture(scope="module")
def server(servers):
    with servers.SecuredServer(heap="512m", brief=True) as server:
        # The roles that docs/operations.md gives.
        server.add_role("writer", ["docs", "docs.duoyi-*"], ["read", "write", "manage"])
        server.add_role("reader", ["docs", "docs.duoyi-*"], ["read", "view_index_metadata"])
        for name in ("writer", "reader"):
            server.add_user(name, PASSWORD, [name])
        yield server


@pytest.fixture
def admin(server):
    with urllib3.PoolManager(ca_certs=server.ca_file, retries=False) as pool:
        headers = urllib3.make_headers(basic_auth=f"{server.user}:{server.password}")
        yield lambda method, path: pool.request(method, server.url + path, headers=headers)


def signed_in(server, who, name="docs", **more):
    options = Elasticsearch(who, PASSWORD, ca_file=server.ca_file)
    return Index(f"{server.url}/{name}", replace(options, **more))


@pytest.fixture
def writer(server, little_model):
    with signed_in(server, "writer", shards=2) as index:
        index.add(records(20), model=little_model)
        yield index
        index.drop()


def test_a_writer_needs_rights_on_its_own_index_alone(server, writer, little_model):
    assert writer.delete("19") == 1
    assert writer.reindex().bytes
    assert_holds(writer, records(19))
    with pytest.raises(DuoyiError, match=r"on other and other\.duoyi-\*, grant"):
        signed_in(server, "writer", "other").add(records(1), model=little_model)


def test_a_reader_can_read_everything_and_change_nothing(server, writer):
    reader = signed_in(server, "reader")
    assert reader.search(QUERY, context=1, fold=True) == writer.search(QUERY, context=1, fold=True)
    assert reader.like("3").hits
    assert reader.status().bytes is None
    for change in (lambda: reader.add(records(30)), reader.reindex, reader.drop):
        with pytest.raises(DuoyiError, match="this user may not"):
            change()
    writer.reindex()
    assert_holds(reader, records(20))


def test_the_command_signs_in_and_shows_or_keeps_no_secret(
    server, writer, admin, tmp_path, own_cache
):
    url, path = f"{server.url}/docs", write_records(tmp_path / "a.jsonl", records(5, first=100))
    account = {"DUOYI_ES_USER": "writer", "DUOYI_ES_PASSWORD": PASSWORD}
    in_url = url.replace("//", "//reader:p%40ss%2Fw0rd@")
    runs = [
        duoyi("index", path, "--index", url, "--ca-file", server.ca_file, check=True, **account),
        duoyi("status", "--index", in_url, check=True, DUOYI_ES_CA=str(server.ca_file)),
    ]
    assert url in runs[1].stdout
    assert "w0rd" not in "".join(run.stdout + run.stderr for run in runs)
    kept = [path.read_bytes() for path in own_cache.rglob("*") if path.is_file()]
    kept += admin("GET", "/docs").data, admin("GET", "/docs/_search?size=999").data
    assert not any(b"w0rd" in content for content in kept)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"ca_file": None}, "certificate .* is not trusted"),
        ({"ca_file": __file__}, "cannot read certificates"),
        ({"password": "not-the-w0rd"}, "refused the password of 'reader'"),
        ({"password": None}, "set both DUOYI_ES_USER and DUOYI_ES_PASSWORD"),
        ({"user": None, "password": None}, "wants a sign-in"),
        ({"user": None, "password": None, "api_key": "w0rdOnNlY3JldA=="}, "refused the API key"),
    ],
)
def test_a_failed_sign_in_names_the_fix(server, options, advice):
    with pytest.raises(DuoyiError, match=advice) as raised:
        signed_in(server, "reader", **options).status()
    assert "w0rd" not in "".join(traceback.format_exception(raised.value))


def test_http_to_a_tls_port_says_what_to_change(server):
    run = duoyi("status", "--index", f"http://127.0.0.1:{server.port}/docs")
    assert "write https:// instead" in failure_of(run)


def test_a_run_outlasts_a_crash_and_restart_of_the_server(server, writer, monkeypatch):
    restart = threading.Thread(target=server.start)

    def crash():
        server.kill()
        restart.start()

    many = records(2500, "改")
    try:
        writer.add(interrupted(many, crash, monkeypatch))
    finally:
        restart.join()
    assert_holds(writer, many)


def test_a_lost_shard_is_an_error_and_the_index_can_be_dropped(server, writer, admin, monkeypatch):
    monkeypatch.setattr(connection, "READER_PATIENCE", 0.2)
    reader = signed_in(server, "reader")
    assert reader.search(QUERY).hits
    ((name, described),) = admin("GET", "/docs").json().items()
    assert admin("POST", f"/{name}/_close").status == 200
    shutil.rmtree(server.home / "data/indices" / described["settings"]["index"]["uuid"] / "1")
    admin("POST", f"/{name}/_open?wait_for_active_shards=0")
    while admin("GET", "/docs/_count").json().get("_shards", {}).get("successful") != 1:
        time.sleep(0.1)
    for reading in (lambda: reader.search(QUERY), reader.status, lambda: list(reader.export())):
        with pytest.raises(DuoyiError, match="some shards"):
            reading()
