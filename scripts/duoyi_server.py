"""Runs `duoyi serve` in a process of its own, for the tests, a benchmark and the screenshot."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def serving(location: str | Path, *options: str, token: str = "") -> Iterator[str]:
    """The URL of a server on a free port."""
    program = Path(sys.executable).with_name("duoyi")
    with subprocess.Popen(
        [program, "serve", "--index", location, "--port", "0", *options],
        env=os.environ | {"DUOYI_TOKEN": token},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            if not (server.stdout and (line := server.stdout.readline())):
                raise RuntimeError("duoyi serve did not start; its error is above")
            yield line.split()[1]
        finally:
            server.terminate()
