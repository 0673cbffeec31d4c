"""Who may call a server: its token, its host names, other sites, and the size of a body."""

import socket

import httpx
import pytest
from commands import refusal
from duoyi_server import serving

from duoyi.web.access import Access
from duoyi.web.guard import MAX_BODY

TOKEN = "a-token"
SIGNED = {"Authorization": f"Bearer {TOKEN}"}
FRIEND = "https://friend.example"


@pytest.fixture(scope="module")
def client(examples_location):
    options = "--allow-host", "search.example", "--allow-origin", FRIEND
    with (
        serving(examples_location, *options, token=TOKEN) as url,
        httpx.Client(base_url=url, timeout=60) as client,
    ):
        yield client


@pytest.mark.parametrize(
    ("options", "token", "cause"),
    [
        (["--writable"], "", "writing needs a token"),
        (["--host", "0.0.0.0"], "", "needs a token"),
        (["--host", ""], "", "needs a token"),
        ([], "令牌", "ASCII"),
        (["--allow-host", "*"], "", "not a host name"),
        (["--allow-origin", "*"], "", "not an origin"),
    ],
)
def test_unsafe_settings_are_refused(options, token, cause):
    assert cause in refusal("serve", *options, env={"DUOYI_TOKEN": token})


def test_a_port_in_use_is_one_line(examples_location):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = refusal("serve", "--index", examples_location, "--port", taken.getsockname()[1])
    assert "cannot listen" in line and "--port" in line


def test_every_call_but_health_needs_the_token(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, described in methods.items():
            public = path == "/api/health"
            assert client.request(method, path).status_code == (200 if public else 401)
            assert ("security" not in described) == public
    for wrong in (b"Bearer", b"Bearer a-toke", b"Basic a-token", b"Bearer \xff"):
        assert client.get("/api/status", headers={"Authorization": wrong}).status_code == 401
    assert client.get("/api/status", headers=SIGNED).status_code == 200
    assert client.get("/").status_code == 200


def test_a_token_alone_does_not_allow_writing(client):
    assert client.post("/api/documents", json={"documents": []}, headers=SIGNED).status_code == 403


def test_the_host_header_is_checked(client):
    for host in ("localhost:8000", "127.0.0.1", "[::1]:80", "Search.Example:443"):
        assert client.get("/", headers={"Host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.example", "192.0.2.1", ""):
        assert "--allow-host" in client.get("/", headers={"Host": host}).json()["error"]


def test_a_server_on_every_address_answers_to_any_address_but_to_no_new_name():
    access = Access("0.0.0.0", TOKEN)
    assert access.knows_host("127.0.0.1:8000") and access.knows_host("192.0.2.1:8000")
    assert not access.knows_host("other.example:8000")


def test_only_named_sites_may_call(client):
    def call(origin):
        return client.get("/api/status", headers=SIGNED | {"Origin": origin})

    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        refused = call(origin)
        assert refused.status_code == 403
        assert "access-control-allow-origin" not in refused.headers
    assert call(str(client.base_url).rstrip("/")).status_code == 200
    assert call(FRIEND).raise_for_status().headers["access-control-allow-origin"] == FRIEND
    preflight = {
        "Origin": FRIEND,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, content-type",
    }
    assert client.options("/api/tag", headers=preflight).status_code == 200


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused(client, chunked):
    body = b'{"text": "a"}'.ljust(MAX_BODY + 1)
    headers = SIGNED | {"Content-Type": "application/json"}
    response = client.post("/api/tag", content=iter([body]) if chunked else body, headers=headers)
    assert response.status_code == 413
    assert "in parts" in response.json()["error"]
