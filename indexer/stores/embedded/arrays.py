"""Named arrays in one file: aligned raw data, then a JSON directory, then that one's length."""

import hashlib
import json
import math
import mmap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

Column = tuple[str, Iterable[NDArray[Any]]]
"""A name, and the chunks of its array, all of one type."""
_LONGEST_LISTING = 1 << 16
_CHUNK = 1 << 22


def write_arrays(path: Path, columns: Iterable[Column]) -> str:
    """Returns the file's checksum."""
    directory = {}
    digest = xxh3_64()
    with path.open("xb") as file:

        def put(data: Any) -> None:
            file.write(data)
            digest.update(data)

        for name, chunks in columns:
            put(bytes(-file.tell() % 64))
            offset, length = file.tell(), 0
            for chunk in chunks:
                put(np.ascontiguousarray(chunk).reshape(-1).view(np.uint8))
                length += len(chunk)
                directory[name] = (chunk.dtype.str, (length, *chunk.shape[1:]), offset)
        listing = json.dumps(directory).encode()
        put(listing + len(listing).to_bytes(8, "little"))
    return digest.hexdigest()


def checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_64).hexdigest()


class ArrayFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            end = file.seek(max(path.stat().st_size - 8, 0))
            size = min(int.from_bytes(file.read(), "little"), end, _LONGEST_LISTING)
            file.seek(end - size)
            self.directory: dict[str, tuple[str, list[int], int]] = json.loads(file.read(size))

    def read(self, name: str) -> NDArray[Any]:
        dtype, shape, offset = self.directory[name]
        return np.fromfile(self.path, dtype, math.prod(shape), offset=offset).reshape(shape)

    def chunks(self, name: str) -> Iterator[NDArray[Any]]:
        """At least one, even of an empty array."""
        dtype, (length, *shape), offset = self.directory[name]
        width = math.prod(shape)
        step = max(_CHUNK // width, 1)
        with self.path.open("rb") as file:
            file.seek(offset)
            for at in range(0, length or 1, step):
                count = min(step, length - at)
                yield np.fromfile(file, dtype, count * width).reshape(count, *shape)

    def map(self) -> dict[str, NDArray[Any]]:
        with self.path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return {
            name: np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape)
            for name, (dtype, shape, offset) in self.directory.items()
        }
