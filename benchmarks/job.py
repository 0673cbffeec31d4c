"""What one measurement is given, and the fresh process that it runs in."""

import importlib
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Figures = dict[str, Any]

CORES = os.cpu_count() or 1
DUOYI = Path(sys.executable).with_name("duoyi")
HITS = 10
KINDS = ("short", "sentence")


@dataclass(frozen=True)
class Job:
    corpus: Path
    cache: Path
    """Holds what is made once and not timed: the sample and the peers' models."""
    scratch: Path
    """Empty at the start, and deleted at the end."""
    size: int
    """Sentences; in training, 0 stands for the corpus as it is."""
    queries: int
    """How many of each kind are timed singly, and how many more as a batch."""
    server: str = ""

    @property
    def text(self) -> Path:
        """One sentence a line. A smaller size is the beginning of a larger one."""
        return self.cache / f"sentences-{self.size}.txt"

    @property
    def index(self) -> Path:
        return self.scratch / "index"

    def asked(self, kind: str) -> list[str]:
        queries: list[str] = json.loads((self.cache / "queries.json").read_bytes())[kind]
        return queries


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def write_lines(path: Path, texts: list[str]) -> None:
    path.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")


def _call(step: str, arguments: tuple[Any, ...]) -> Any:
    module, function = step.split(".")
    return getattr(importlib.import_module(module), function)(*arguments)


def isolated(step: str, *arguments: Any) -> Any:
    """Call `module.function` in a new process, which shares no memory or threads with others."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call, step, arguments).result()
