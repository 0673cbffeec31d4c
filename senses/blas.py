"""Keeping numpy's matrix products on the calling thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_callers: list[list[int]] = []
"""For each caller inside `one_thread`, the libraries' thread counts as that caller found them."""


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_thread() -> Iterator[None]:
    """Our products are small, and on a busy machine BLAS's threads make them several times slower.

    The setting is the whole process's, so the last caller to leave restores it.
    """
    with _lock:
        _callers.append([library.get_num_threads() for library in _libraries()])
        for library in _libraries():
            library.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            for library, count in zip(_libraries(), _callers.pop(), strict=True):
                library.set_num_threads(count)
