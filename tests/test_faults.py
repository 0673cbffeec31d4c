"""Kills, interruptions, full disks and other processes, against the embedded store."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from commands import command, refusal, spawn
from contents import documents, write

from duoyi.search import Index, Model

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and rlimits")

RECORDS, LONG = 120, 150

# The command with small batches and a commit after each, so that a few hundred sentences pass
# through many commits, merges and compactions. Forking spares each run the time of the imports.
LAUNCHER = """
import os, sys
import chardet, filelock, scipy.sparse
import duoyi.indexer.readers.json
from duoyi.cli.main import main
from duoyi.indexer import batches, indexing, pipeline
from duoyi.indexer.stores.embedded import merge, store
from duoyi.search import Model, tag

chardet.detect("你好".encode("gbk"))
tag("你好", Model.load(sys.argv[1]))
batches.BATCH, pipeline._COMMIT_SECONDS, merge.LARGEST = 32, 0, 200
while line := sys.stdin.readline():
    if not (child := os.fork()):
        sys.argv[1:] = line.strip().split("\\t")
        sys.stdout = sys.stderr
        try:
            main()
        except SystemExit as end:
            os._exit(end.code or 0)
    print(child, flush=True)
    # The child is reaped only on request, so that its id cannot pass to another process.
    sys.stdin.readline()
    print("status", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=sys.stderr, flush=True)
"""


@pytest.fixture(scope="module")
def model(little_model, tmp_path_factory):
    little_model.save(folder := tmp_path_factory.mktemp("model"))
    return folder


@pytest.fixture(scope="module")
def launch(model):
    """Runs the command. `meanwhile` gets its process id. Gives its status and its output."""

    def run(*arguments, meanwhile=lambda _: None):
        print(*arguments, sep="\t", file=launcher.stdin, flush=True)
        try:
            meanwhile(int(launcher.stdout.readline()))
        finally:
            print(file=launcher.stdin, flush=True)
        lines = []
        for line in launcher.stderr:
            if "status " in line:
                return int(line.split()[-1]), lines
            lines.append(line.rstrip())
        raise AssertionError(lines)

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", LAUNCHER, model], text=True, **pipes) as launcher:
        yield run


def collection(folder, version):
    """Writes the files, and gives their documents in the order in which they are indexed."""
    folder.mkdir(exist_ok=True)
    records = {str(n): f"苹果{version}号。" * (1 + (n + version) % 4) for n in range(RECORDS)}
    path = write(folder / "a.jsonl", [{"id": n, "text": text} for n, text in records.items()])
    expected = {(str(path), n): text for n, text in records.items()}
    for name, count in {"b.txt": LONG + version, "c.txt": 3, f"d{version}.txt": 40}.items():
        path = write(folder / name, text := f"苹果{version}号。" * count)
        expected[str(path), str(path)] = text
    (folder / f"d{version - 1}.txt").unlink(missing_ok=True)
    return expected


def sound(location):
    with Index(location) as index:
        if not index.exists():
            return {}
        assert not index.check()
        held = documents(index)
        assert index.count(["苹果"]) == ["".join(held.values()).count("苹果")]
        return held


def after(seconds, signal_):
    def send(process):
        time.sleep(seconds)
        os.kill(process, signal_)

    return send


def timed(action):
    start = time.monotonic()
    assert action()[0] == 0
    return time.monotonic() - start


def test_sigkill_at_50_moments_loses_nothing_that_was_reported(launch, model, tmp_path):
    files, location, chance = tmp_path / "files", tmp_path / "index", random.Random(0)
    arguments = "index", files, "--prune", "--verbose", "--model", model, "--index", location
    old = collection(files, 0)
    seconds = timed(lambda: launch(*arguments))
    kills = midway = version = 0
    while kills < 50:
        version += 1
        if version % 5 == 0:
            shutil.rmtree(location)
            old = {}
        new = collection(files, version)
        status, lines = launch(
            *arguments, meanwhile=after(chance.random() * seconds, signal.SIGKILL)
        )
        assert status in (0, -signal.SIGKILL), lines
        kills += status != 0
        # Whatever the machine's speed, the moments should spread over the whole run.
        seconds *= 1.05 if status else 0.75

        held = sound(location)
        assert all(text in (old.get(key), new.get(key)) for key, text in held.items())
        assert held.keys() >= old.keys() & new.keys()
        counts = [line.split()[-1] for line in lines if line.startswith("sentences stored")]
        reported = max(map(int, counts), default=0)
        midway += bool(status and reported)
        for key, text in new.items():
            if reported > 0:
                assert held[key] == text
                reported -= text.count("。")

        with Index(location) as index:
            index.index(files, prune=True, model=Model.load(model))
        assert sound(location) == new
        assert len(list(location.iterdir())) == 3
        old = new
    assert midway


def test_a_killed_reindex_leaves_the_whole_index(launch, model, tmp_path):
    at, chance = ("--index", tmp_path / "index"), random.Random(0)
    expected = collection(tmp_path / "files", 0)
    launch("index", tmp_path / "files", "--model", model, *at)
    seconds = timed(lambda: launch("reindex", *at))
    for _ in range(8):
        launch("reindex", *at, meanwhile=after(chance.random() * seconds, signal.SIGKILL))
        assert sound(at[1]) == expected
    assert launch("reindex", *at)[0] == 0
    assert len(list(at[1].glob("generation-*"))) == 1


def test_searches_during_writes_see_only_whole_documents(launch, model, tmp_path):
    files, location = tmp_path / "files", tmp_path / "index"
    versions = [collection(files, 0)]
    launch("index", files, "--model", model, "--index", location)

    def write_and_rebuild():
        for version in range(1, 5):
            versions.append(collection(files, version))
            assert launch("index", files, "--prune", "--index", location)[0] == 0
            assert launch("reindex", "--index", location)[0] == 0

    with Index(location) as index, ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write_and_rebuild)
        while not writing.done():
            held = documents(index)
            assert len(held) >= RECORDS + 3
            assert all(text in [each.get(key) for each in versions] for key, text in held.items())
            hits = index.search("苹果", k=15, context=1).hits
            assert len(hits) == 15
            assert all({*hit.before, *hit.after} <= {hit.text} for hit in hits)
        writing.result()
        assert documents(index) == versions[-1]


@pytest.fixture
def busy(model, tmp_path):
    """A writer that has the index and waits for the rest of its input."""
    with Index(location := tmp_path / "index") as index:
        index.add(["苹果。"], Model.load(model))
    arguments = command("index", "-", "--index", location)
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as writer:
        # More than a pipe holds, so this returns only once the writer is reading.
        writer.stdin.write('{"text": "好。"}\n'.encode() * 20_000)
        writer.stdin.flush()
        yield writer, location
        writer.kill()


def test_ctrl_c_says_so_and_leaves_a_sound_index(busy):
    writer, location = busy
    writer.send_signal(signal.SIGINT)
    assert writer.wait() == 130
    assert writer.stderr.read() == b"Interrupted.\n"
    assert "苹果。" in sound(location).values()


def test_a_second_writer_is_refused_and_a_reader_is_not(busy):
    writer, location = busy
    assert "another writer" in refusal("drop", "--yes", "--index", location)
    with Index(location) as index:
        assert index.count(["苹果"]) == [1]
    writer.stdin.close()
    assert writer.wait() == 0
    assert len(sound(location)) == 20_001


@pytest.mark.parametrize("kilobytes", [0, 8, 24, 40])
def test_a_full_disk_is_explained_and_loses_nothing(launch, model, tmp_path, kilobytes):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes << 10,) * 2)

    files, location = tmp_path / "files", tmp_path / "index"
    arguments = "index", files, "--prune", "--model", model, "--index", location
    old = collection(files, 0) if kilobytes else {}
    if old:
        launch(*arguments)
    new = collection(files, 1)
    run = spawn(*arguments, preexec_fn=limit)
    (line,) = run.stderr.decode().splitlines()
    assert run.returncode == 1 and "free space" in line
    assert sound(location) == old
    assert launch(*arguments)[0] == 0
    assert sound(location) == new
