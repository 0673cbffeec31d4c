"""Lists of lists as one flat array and its bounds, which is how batches stay in numpy."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


def bounds_of(lengths: Ints | Flags | Sequence[int]) -> Ints:
    """List i of a flat array is `flat[bounds[i]:bounds[i + 1]]`."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    bounds[1:] = lengths
    return bounds.cumsum()


def lengths_of(bounds: Ints) -> Ints:
    return bounds[1:] - bounds[:-1]


def owners(bounds: Ints) -> Ints:
    """For each item, the list that it is in."""
    return np.arange(len(bounds) - 1).repeat(lengths_of(bounds))


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Consecutive runs of `lengths` numbers from `starts`, flat, with their bounds."""
    bounds = bounds_of(lengths)
    return (starts - bounds[:-1]).repeat(lengths) + np.arange(bounds[-1]), bounds


def select(bounds: Ints, lists: Ints) -> tuple[Ints, Ints]:
    """Where the items of the chosen lists lie in the flat array, and their new bounds."""
    starts = bounds.take(lists)
    return ranges(starts, bounds[1:].take(lists) - starts)


def flatten(lists: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    return np.fromiter(chain.from_iterable(lists), np.int64), bounds_of(list(map(len, lists)))


def join_bounds(many: Sequence[Ints]) -> Ints:
    return bounds_of(np.concatenate([lengths_of(bounds) for bounds in many]))


def locate(haystack: Ints, needles: Ints) -> tuple[Ints, Flags]:
    """Each needle's position in a sorted array, and whether it is really there."""
    if not len(haystack):
        return np.zeros(len(needles), np.int64), np.zeros(len(needles), np.bool_)
    at = np.minimum(haystack.searchsorted(needles), len(haystack) - 1)
    return at, haystack.take(at) == needles


def largest(values: NDArray[Any], count: int) -> Ints:
    """The positions of the `count` largest values, ascending; of equals, the earliest."""
    if len(values) <= count:
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    at: Ints = (values >= least).nonzero()[0]
    if len(at) > count:
        at = np.sort(at[np.argsort(values[at] == least, kind="stable")[:count]])
    return at
