"""Finding many short strings at once in arrays, which, unlike a dict, leaves the GIL free."""

from collections.abc import Mapping

import numpy as np

from duoyi.senses.normalise import codes_of
from duoyi.senses.ragged import Ints, bounds_of

_LONGEST = 3
"""So many code points, of 21 bits each, make an exact key."""
_SLOT_BITS = 19
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


def _keys(text: str, lengths: Ints) -> tuple[Ints, Ints]:
    """For the pieces that make up the text: each one's key, 0 if it is too long, and its slot."""
    codes, starts = codes_of(text + " " * _LONGEST), bounds_of(lengths)[:-1]
    keys = np.zeros(len(lengths), np.uint64)
    for place in range(_LONGEST):
        keys <<= np.uint64(21)
        keys |= (codes[place:].take(starts) + np.uint32(1)) * (lengths > place)
    keys *= lengths <= _LONGEST
    return keys, (keys * _SCATTER >> np.uint64(64 - _SLOT_BITS)).astype(np.int64)


class ShortStrings:
    """Most of a mapping's short keys. Of two that want one slot, the earlier has it."""

    def __init__(self, mapping: Mapping[str, int], missing: int) -> None:
        keys, slots = _keys("".join(mapping), np.fromiter(map(len, mapping), np.int64))
        values = np.where(keys > 0, np.fromiter(mapping.values(), np.int64), missing)
        slots, first = np.unique(slots, return_index=True)
        self._keys = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._values = np.full(1 << _SLOT_BITS, missing, np.int32)
        self._keys[slots], self._values[slots], self._missing = keys[first], values[first], missing

    def find(self, text: str, lengths: Ints) -> Ints:
        """The value of each piece of the text, or `missing` if the mapping itself must be asked."""
        keys, slots = _keys(text, lengths)
        found = np.where(self._keys.take(slots) == keys, self._values.take(slots), self._missing)
        return found.astype(np.int64)
