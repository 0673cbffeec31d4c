"""What the Elasticsearch tests share: records, the command, and a proxy."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson
import urllib3

QUERY = "苹果发布新手机"
_ENDINGS = ("发布了新手机", "又大又甜", "的股价上涨了")


def records(count, mark="", sentences=3, first=0):
    return [
        {
            "id": str(n),
            "text": "".join(f"{mark}第{n}批苹果{ending}。" for ending in _ENDINGS[:sentences]),
            "team": "ab"[n % 2],
        }
        for n in range(first, first + count)
    ]


def write_records(path, content):
    path.write_bytes(b"\n".join(map(orjson.dumps, content)))
    return path


def interrupted(content, action, monkeypatch):
    """The records, with a call of `action` once many are stored and more are on their way."""
    monkeypatch.setattr("duoyi.indexer.batches.BATCH", 200)
    # Documents are passed on 2,048 at a time.
    yield from content[:2100]
    action()
    yield from content[2100:]


def assert_holds(index, content):
    """Exactly these records, each whole."""
    assert not index.check()
    stored = [(line["id"], line["text"]) for line in map(orjson.loads, index.export())]
    assert sorted(stored) == sorted((record["id"], record["text"]) for record in content)
    assert index.status().sentences == sum(record["text"].count("。") for record in content)


def command(*arguments):
    return [Path(sys.executable).with_name("duoyi"), *map(str, arguments)]


def duoyi(*arguments, check=False, **variables):
    environment = os.environ | variables
    run = subprocess.run(command(*arguments), capture_output=True, text=True, env=environment)
    assert not (check and run.returncode), run.stderr
    return run


def failure_of(run):
    """The one line that a failed command prints."""
    assert run.returncode > 0
    (line,) = run.stderr.splitlines()
    return line


class Request(NamedTuple):
    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes
    forward: Callable
    """Sends it on, with another body if one is given. Returns the status and the JSON."""


class Proxy(ThreadingHTTPServer):
    """Stands before the index at a URL. `answer` gives a status and JSON, or None to hang up."""

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.seen = urlsplit(url), []
        self.url = f"http://127.0.0.1:{self.server_port}{self.target.path}"
        self.answer = lambda request: request.forward()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def turn(self, request):
        """How many requests have had this one's method and path."""
        return sum(other[:2] == request[:2] for other in self.seen)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name: self.headers[name] for name in ("accept", "content-type")}

        def forward(body=body):
            answer = urllib3.request(
                self.command,
                f"http://{self.server.target.netloc}{self.path}",
                body=body or None,
                headers={name: value for name, value in headers.items() if value},
                timeout=120,
            )
            return answer.status, answer.json()

        self.server.seen.append(
            request := Request(self.command, self.path, self.headers, body, forward)
        )
        if answer := self.server.answer(request):
            self.send_response(answer[0])
            self.send_header("content-type", "application/json")
            self.send_header("x-elastic-product", "Elasticsearch")
            self.end_headers()
            self.wfile.write(orjson.dumps(answer[1]))

    do_GET = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass
