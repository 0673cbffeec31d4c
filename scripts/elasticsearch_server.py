"""Run a real, throwaway Elasticsearch on loopback, without Docker.

Needs Linux or macOS, Java 17 or later, Maven for the first download, and openssl for --secure.
The data is deleted on exit. Tests import `Server`, `SecuredServer` and `Cluster`.
"""

import argparse
import base64
import contextlib
import http.client
import json
import os
import pwd
import secrets
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

VERSION = os.environ.get("DUOYI_TEST_ELASTICSEARCH_VERSION") or "8.19.21"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
HOST = "127.0.0.1"
START_SECONDS = 300
STOP_SECONDS = 60

# The watchdog reads a pipe that only this process holds open, so the server's process group dies
# with us even if we are killed before we can clean up.
LAUNCH = """
exec 3<&0
(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
exec bin/elasticsearch </dev/null 3<&-
"""

# Python 3.13 and later refuse certificates that lack these key usages and identifiers.
OPENSSL_CONFIG = f"""
[req]
distinguished_name = name
[name]
[ca]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[server]
subjectAltName = IP:{HOST}, DNS:localhost
extendedKeyUsage = serverAuth
authorityKeyIdentifier = keyid
"""


class ServerError(Exception):
    """Elasticsearch could not be fetched, set up or started."""


def java_home() -> Path | None:
    if home := os.environ.get("ES_JAVA_HOME") or os.environ.get("JAVA_HOME"):
        return Path(home)
    java = shutil.which("java")
    return Path(java).resolve().parents[1] if java else None


def cached_archive(version: str) -> Path:
    return CACHE / "duoyi" / "elasticsearch" / f"elasticsearch-{version}.zip"


def missing_tools(version: str = VERSION) -> list[str]:
    """Name what must be installed before a server can start."""
    found = {
        "Java 17 or later": java_home(),
        "Maven": cached_archive(version).exists() or shutil.which("mvn"),
    }
    return [name for name, present in found.items() if not present]


def download(version: str) -> Path:
    """Fetch Elastic's small build of the server, which it publishes as a Maven artifact."""
    archive = cached_archive(version)
    if not archive.exists():
        print(f"Downloading Elasticsearch {version} to {archive.parent}", file=sys.stderr)
        archive.parent.mkdir(parents=True, exist_ok=True)
        artifact = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}:zip"
        # The rename keeps an interrupted download from passing for a whole one.
        with tempfile.TemporaryDirectory(dir=archive.parent) as folder:
            options = [f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
            run(
                ["mvn", "-B", "-q", "dependency:copy", *options],
                cwd=folder,
                env={**os.environ, "JAVA_HOME": str(java_home())},
            )
            Path(folder, archive.name).replace(archive)
    return archive


def run(command: Sequence[str], **options: Any) -> None:
    try:
        subprocess.run(command, check=True, capture_output=True, text=True, **options)
    except FileNotFoundError:
        raise ServerError(f"{command[0]} was not found: install it.") from None
    except subprocess.CalledProcessError as error:
        raise ServerError(f"{command[0]} failed:\n{error.stdout}{error.stderr}") from None


def free_port(port: int = 0) -> int:
    """Check that `port` is free, or pick one that is."""
    try:
        with socket.create_server((HOST, port)) as listener:
            return int(listener.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise ServerError(f"Cannot listen on port {port}: choose another. {error}") from None


class Server:
    """One node. `with Server() as server` starts it; leaving the block deletes it.

    `settings` go into elasticsearch.yml, such as `{"thread_pool.write.queue_size": 1}`.
    A `brief` server starts sooner and runs slower, which suits tests and not benchmarks.
    """

    scheme = "http"

    def __init__(
        self,
        *,
        version: str = VERSION,
        port: int = 0,
        heap: str = "1g",
        brief: bool = False,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        self.version = version
        self._java_options = f"-Xms{heap} -Xmx{heap}" + " -XX:TieredStopAtLevel=1" * brief
        self.port = free_port(port)
        self.url = f"{self.scheme}://{HOST}:{self.port}"
        self.settings: dict[str, object] = {
            "network.host": HOST,
            "http.port": self.port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "xpack.security.enabled": False,
            "cluster.routing.allocation.disk.threshold_enabled": False,
            **(settings or {}),
        }
        self._folder: Path | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._log: deque[bytes] = deque(maxlen=30)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def home(self) -> Path:
        """The folder that holds this node's program, configuration, data and logs."""
        if self._folder is None:
            raise ServerError("The server has no folder before it starts or after it is closed.")
        return self._folder / f"elasticsearch-{self.version}"

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Start, or start again on the same data and port, and return once it is ready."""
        self.launch()
        self.wait()

    def launch(self) -> None:
        """Start without waiting, as the nodes of a cluster must: none is ready alone."""
        if self.running:
            return
        self.kill()
        if self._folder is None:
            self._install()
        (self.home / "config/elasticsearch.yml").write_text(json.dumps(self.settings, indent=2))
        self._log.clear()
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", LAUNCH],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **self._process_options(),
        )
        self._reader = threading.Thread(target=self._read_log, args=[self._process], daemon=True)
        self._reader.start()

    def wait(self, nodes: int = 1) -> None:
        """Return once the cluster has at least `nodes` nodes and every primary shard."""
        self._wait_for(f"/_cluster/health?wait_for_nodes=ge({nodes})&wait_for_status=yellow")

    def stop(self) -> None:
        """Shut down cleanly, keeping the data."""
        if self._process is not None:
            self._process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_SECONDS)
        self.kill()

    def kill(self) -> None:
        """End at once with SIGKILL, as a crash would, keeping the data."""
        if self._process is None:
            return
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        # The server proper is the launcher's child: the end of their output shows that both went.
        self._reader.join()
        with self._process:
            self._process = None

    def close(self) -> None:
        """End the server and delete its data."""
        self.kill()
        if self._folder is not None:
            shutil.rmtree(self._folder)
            self._folder = None

    def _install(self) -> None:
        if missing := missing_tools(self.version):
            raise ServerError(f"Install {' and '.join(missing)} to run Elasticsearch.")
        with zipfile.ZipFile(download(self.version)) as archive:
            self._folder = Path(tempfile.mkdtemp(prefix="duoyi-elasticsearch-"))
            archive.extractall(self._folder)
        for script in (self.home / "bin").iterdir():
            script.chmod(0o755)
        (self.home / "tmp").mkdir()

    def _process_options(self) -> dict[str, Any]:
        """Say how to run a program in `home`. Under root, hand the files over to `nobody`."""
        # A fresh environment, so that the ES_PATH_CONF of a real installation is never used.
        env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "ES_JAVA_HOME": str(java_home()),
            "ES_JAVA_OPTS": self._java_options,
            "ES_TMPDIR": str(self.home / "tmp"),
        }
        options: dict[str, Any] = {"cwd": self.home, "env": env}
        if os.geteuid() == 0:  # Elasticsearch refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            folder = self.home.parent
            if folder.stat().st_uid == 0:
                for path in [*folder.rglob("*"), folder]:
                    os.chown(path, nobody.pw_uid, nobody.pw_gid)
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        return options

    def _read_log(self, process: subprocess.Popen[bytes]) -> None:
        for line in process.stdout or ():
            self._log.append(line)

    def _connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(HOST, self.port, timeout=5)

    def _headers(self) -> dict[str, str]:
        return {}

    def _wait_for(self, path: str, headers: Mapping[str, str] | None = None) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self.running and time.monotonic() < deadline:
            with (
                contextlib.suppress(OSError, http.client.HTTPException),
                contextlib.closing(self._connect()) as connection,
            ):
                connection.request("GET", path, headers=headers or self._headers())
                if connection.getresponse().status == 200:
                    return
            time.sleep(0.2)
        self.kill()
        log = b"".join(self._log).decode(errors="replace")
        raise ServerError(f"Elasticsearch did not become ready. Its last output:\n{log}")


class SecuredServer(Server):
    """A node behind TLS. Trust `ca_file`; sign in as `user` with `password`, or `add_user`."""

    scheme = "https"
    user = "admin"

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.password = secrets.token_hex(16)
        self.settings |= {
            "xpack.security.enabled": True,
            "xpack.security.http.ssl.enabled": True,
            "xpack.security.http.ssl.key": "server.key",
            "xpack.security.http.ssl.certificate": "server.pem",
            "resource.reload.interval.high": "500ms",  # How soon new users and roles count.
        }

    @property
    def ca_file(self) -> Path:
        return self.home / "config/ca.pem"

    # This build has no security index, so roles and users go into its configuration files.
    def add_role(self, name: str, indices: Sequence[str], privileges: Sequence[str]) -> None:
        """Define a role with rights on some index names or patterns, and none on the cluster."""
        role = {"indices": [{"names": list(indices), "privileges": list(privileges)}]}
        with (self.home / "config/roles.yml").open("a", encoding="utf-8") as roles:
            roles.write(f"\n{name}: {json.dumps(role, ensure_ascii=False)}\n")

    def add_user(self, name: str, password: str, roles: Sequence[str]) -> None:
        """Add a user (a password has six characters or more), who can sign in on return."""
        run(
            ["bin/elasticsearch-users", "useradd", name, "-r", ",".join(roles)],
            input=f"{password}\n{password}\n",
            **self._process_options(),
        )
        if self.running:
            self._wait_for("/_security/_authenticate", basic_auth(name, password))

    def _install(self) -> None:
        super()._install()
        config = self.home / "config"
        (config / "openssl.cnf").write_text(OPENSSL_CONFIG)
        new_key = "req -config openssl.cnf -newkey rsa:2048 -nodes"
        for arguments in (
            f"{new_key} -x509 -extensions ca -subj /CN=duoyi-test-ca -days 365"
            " -keyout ca.key -out ca.pem",
            f"{new_key} -subj /CN=localhost -keyout server.key -out server.csr",
            "x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -days 365 -sha256"
            " -extfile openssl.cnf -extensions server -out server.pem",
        ):
            run(["openssl", *arguments.split()], cwd=config)
        self.add_user(self.user, self.password, ["superuser"])

    def _connect(self) -> http.client.HTTPConnection:
        context = ssl.create_default_context(cafile=self.ca_file)
        return http.client.HTTPSConnection(HOST, self.port, timeout=5, context=context)

    def _headers(self) -> dict[str, str]:
        return basic_auth(self.user, self.password)


def basic_auth(user: str, password: str) -> dict[str, str]:
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


class Cluster:
    """Several nodes. `nodes[i]` is a `Server` named `node-i`; `port` is the first one's."""

    def __init__(
        self, nodes: int = 3, *, port: int = 0, heap: str = "512m", **options: Any
    ) -> None:
        self.nodes = [Server(port=0 if i else port, heap=heap, **options) for i in range(nodes)]
        self.urls = [node.url for node in self.nodes]
        names = [f"node-{i}" for i in range(nodes)]
        seeds = [f"{HOST}:{node.settings['transport.port']}" for node in self.nodes]
        for name, node in zip(names, self.nodes, strict=True):
            node.settings |= {
                "node.name": name,
                "discovery.type": "multi-node",
                "discovery.seed_hosts": seeds,
                "cluster.initial_master_nodes": names,
            }

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as started:
            for node in self.nodes:
                started.callback(node.close)
                node.launch()
            for node in self.nodes:
                node.wait(len(self.nodes))
            self._started = started.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._started.close()


def serve(arguments: argparse.Namespace) -> None:
    """Print each node's URL on a line, and run for as long as any node does."""
    options = {"version": arguments.version, "port": arguments.port, "heap": arguments.heap}
    with contextlib.ExitStack() as stack:
        if arguments.secure:
            server = stack.enter_context(SecuredServer(**options))
            print(f"user: {server.user}\npassword: {server.password}", file=sys.stderr)
            print(f"CA file: {server.ca_file}", file=sys.stderr)
            nodes: Sequence[Server] = [server]
        elif arguments.nodes > 1:
            nodes = stack.enter_context(Cluster(arguments.nodes, **options)).nodes
        else:
            nodes = [stack.enter_context(Server(**options))]
        print(*(node.url for node in nodes), sep="\n", flush=True)
        while any(node.running for node in nodes):
            time.sleep(1)
        raise ServerError("Elasticsearch ended by itself: if it ran out of memory, raise --heap.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", default=VERSION, help="the server's (default: %(default)s)")
    parser.add_argument("--port", type=int, default=0, help="HTTP port (default: a free one)")
    parser.add_argument("--heap", default="1g", help="of each node (default: %(default)s)")
    parser.add_argument("--nodes", type=int, default=1, help="how many (default: %(default)s)")
    parser.add_argument("--secure", action="store_true", help="require TLS and a password")
    arguments = parser.parse_args()
    if arguments.nodes < 1 or (arguments.secure and arguments.nodes > 1):
        parser.error("--nodes must be at least 1, and exactly 1 with --secure")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            serve(arguments)
    except ServerError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
