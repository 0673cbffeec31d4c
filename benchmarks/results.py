"""All figures in one JSON file, which each run adds to."""

import json
import platform
import re
from pathlib import Path
from typing import Any

from job import CORES, Figures

QUERY_KEYS = ("queries", "numpy", "numba")
LABELS = {
    "embedded": "duoyi, embedded",
    "bm25s": "bm25s",
    "model2vec": "model2vec",
    "minilm": "MiniLM",
    "elasticsearch": "duoyi on Elasticsearch",
    "plain": "plain Elasticsearch",
}


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    processor = named[1] if named else platform.machine()
    return f"{CORES} cores of {processor}, {platform.system()}, Python {platform.python_version()}"


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.data: Figures = {"machine": _machine(), "runs": {}}
        if path.exists():
            self.data = json.loads(path.read_bytes())

    def add(self, system: str, size: int, figures: Figures) -> None:
        self.data["runs"].setdefault(system, {})[str(size)] = figures
        draft = self.path.with_suffix(".part")
        draft.write_text(json.dumps(self.data, indent=1) + "\n", encoding="utf-8")
        draft.replace(self.path)

    def sizes(self, system: str) -> list[int]:
        return sorted(map(int, self.data["runs"].get(system, {})))

    def get(self, system: str, size: int, *keys: str) -> Any:
        """None for what was not measured."""
        found = self.data["runs"]
        for key in (system, str(size), *keys):
            if (found := found.get(key)) is None:
                break
        return found

    def nearest(self, system: str, size: int) -> int:
        """The size that stands for `size`: a capped peer's largest one below it."""
        if system not in ("minilm", "plain"):
            return size
        return max((each for each in self.sizes(system) if each <= size), default=size)

    def rate(self, system: str, size: int) -> float | None:
        """Sentences indexed a second."""
        size = self.nearest(system, size)
        indexing = self.get(system, size, "indexing")
        return indexing.get("of", size) / indexing["seconds"] if indexing else None

    def query(self, system: str, size: int, kind: str, measure: str) -> float | None:
        """Seconds a query; for bm25s, of whichever back end did better on this measure."""
        size = self.nearest(system, size)
        found = (self.get(system, size, key, kind, measure) for key in QUERY_KEYS)
        return min(filter(None, found), default=None)
