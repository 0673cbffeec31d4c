"""New segments from old, in bounded memory: joining neighbours, and dropping dead sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from duoyi.indexer.stores.contract import Batch, Head
from duoyi.indexer.stores.embedded.arrays import ArrayFile, Column
from duoyi.indexer.stores.embedded.segment import Segment, build, narrow, pack_words, unpack_words
from duoyi.senses.model import Model
from duoyi.senses.ragged import Flags, Ints, bounds_of, join_bounds, lengths_of, ranges

LARGEST = 1_250_000
"""Sentences in a merged segment. Its postings, about 150 MB, are in memory during the merge."""
_MOST_SMALL = 160


def plan(sizes: Sequence[int], finishing: bool) -> slice | None:
    """Which neighbours to merge next, if any.

    While writing, segments pile up until they fill a large one, so each byte is written twice at
    most. At the end, a segment joins newer ones that hold a quarter as much, which keeps few.
    """
    for end in range(len(sizes), 1, -1):
        start, total = end - 1, sizes[end - 1]
        while start and sizes[start - 1] <= 4 * total and total + sizes[start - 1] <= LARGEST:
            start -= 1
            total += sizes[start]
        if end - start > 1 and (finishing or total > 0.9 * LARGEST or end - start > _MOST_SMALL):
            return slice(start, end)
    return None


def _inverted(
    files: Sequence[ArrayFile], keys: str, bounds: str, sentences: str, beside: str = ""
) -> Iterator[Column]:
    """Lists of sentences by key, with an array that runs beside them."""
    union = np.unique(np.concatenate([file.read(keys) for file in files]))
    lengths = np.zeros(len(union), np.int64)
    for file in files:
        lengths[union.searchsorted(file.read(keys))] += lengths_of(file.read(bounds))
    merged_bounds = bounds_of(lengths)
    yield keys, [union]
    yield bounds, [narrow(merged_bounds)]
    for name in filter(None, (sentences, beside)):
        dtype, shape, _ = files[0].directory[name]
        merged = np.empty((merged_bounds[-1], *shape[1:]), dtype)
        cursors, shift = merged_bounds[:-1].copy(), 0
        for file in files:
            lists, own = union.searchsorted(file.read(keys)), file.read(bounds).astype(np.int64)
            items = file.read(name)
            if name == sentences:
                items += shift
                shift += file.directory["sizes"][1][0]
            # In steps, since a large segment's positions would take more room than the result.
            steps = np.unique(
                np.append(own.searchsorted(np.arange(0, own[-1], 1 << 21)), len(lists))
            )
            for a, b in pairwise(steps):
                sizes = lengths_of(own[a : b + 1])
                merged[ranges(cursors[lists[a:b]], sizes)[0]] = items[own[a] : own[b]]
                cursors[lists[a:b]] += sizes
        yield name, [merged]


def _joined(files: Sequence[ArrayFile], name: str) -> Iterator[NDArray[Any]]:
    dtype = np.result_type(*(file.directory[name][0] for file in files))
    return (chunk.astype(dtype, copy=False) for file in files for chunk in file.chunks(name))


def merged(files: Sequence[ArrayFile]) -> Iterator[Column]:
    inverted = [
        ("terms", "posting_bounds", "postings"),
        ("cells", "member_bounds", "members", "signs"),
    ]
    for names in inverted:
        yield from _inverted(files, *names)
    rare: Ints = np.unique(np.concatenate([file.read("rare") for file in files]))
    yield "rare", [rare]
    yield "words", (pack_words(unpack_words(f.read("words"), f.read("rare")), rare) for f in files)
    done = {"rare", "words"}.union(*inverted)
    for name in (field.name for field in fields(Segment) if field.name not in done):
        if name.endswith("_bounds"):
            yield name, [narrow(join_bounds([file.read(name) for file in files]))]
        else:
            yield name, _joined(files, name)


def survivors(model: Model, segment: Segment, living: Flags) -> Iterator[Segment]:
    """Small segments that hold the sentences of the living heads."""
    kept = living.repeat(lengths_of(segment.sentence_bounds)).nonzero()[0]
    for some in segment.paged(kept, 16384):
        sentences = list(segment.sentences(some, str))
        heads, firsts, sizes = np.unique(
            segment.heads_of(some), return_index=True, return_counts=True
        )
        batch = Batch(
            [Head(*sentences[int(f)][:6], n, True) for f, n in zip(firsts, sizes, strict=True)],
            [s.text for s in sentences],
            [s.gap for s in sentences],
            [place for s in sentences for place in (s.start, s.line, s.page, s.opens)],
        )
        rebuilt = build(model, batch, segment.analysis(some))
        yield replace(rebuilt, documents=segment.documents[heads], sources=segment.sources[heads])
