"""A segment's best sentences for a query, by terms and by vector, without visiting them all."""

import numpy as np

from duoyi.indexer.stores.embedded.segment import Segment, signs_of
from duoyi.senses.ragged import Flags, Floats, Ints, largest, locate

_SEEDS = 24_000
"""Postings of the rarest terms, among whose sentences the best are sought."""
_SUMMED = 80_000
_LIGHT = 0.3
"""Past _SUMMED postings, terms with this share of the weight are looked up only for finalists."""
_FINALISTS = 8
"""For each sentence wanted, how many get an exact score."""


def by_terms(
    segment: Segment,
    lists: list[Ints],
    weights: list[float],
    norms: Floats,
    allowed: Flags | None,
    count: int,
) -> tuple[Ints, Floats]:
    """Sentences with the highest sum of their terms' weights, times the norm for their size."""
    terms = sorted(
        (t for t in zip(lists, weights, strict=True) if len(t[0])), key=lambda t: len(t[0])
    )
    if not terms:
        return np.empty(0, np.int64), np.empty(0, np.float32)
    left = total = sum(weight for _, weight in terms)
    unit = total / (0xFFFF - len(terms))
    sums = np.zeros(len(segment), np.uint16)
    seeds: list[Ints] = []
    late: list[tuple[Ints, float]] = []
    seeded = summed = 0
    for postings, weight in terms:
        seeding = seeded < 4 * count or seeded + len(postings) <= _SEEDS
        if not seeding and summed + len(postings) > _SUMMED and left <= _LIGHT * total:
            late.append((postings, weight))
            continue
        np.add.at(sums, postings, np.uint16(weight / unit + 1))
        summed, left = summed + len(postings), left - weight
        if seeding:
            seeds.append(postings if allowed is None else postings[allowed.take(postings)])
            seeded += len(seeds[-1])

    # Zeroing the sums as they are read keeps a sentence from standing twice among the finalists.
    found = np.concatenate(seeds).astype(np.intp)
    partial, at = np.empty(len(found), np.uint16), 0
    for seed in seeds:
        own = found[at : at + len(seed)]
        partial[at : at + len(seed)] = sums.take(own)
        sums[own] = 0
        at += len(seed)
    scores = partial * norms.take(segment.sizes.take(found))
    best = largest(scores, count * _FINALISTS if late else count)
    best = best[partial.take(best) > 0]
    found, scores = found.take(best), scores.take(best) * unit
    if late:
        order = found.argsort()
        found, scores = found.take(order), scores.take(order)
        needles = found.astype(np.uint32)
        extra = sum(weight * locate(postings, needles)[1] for postings, weight in late)
        scores += extra * norms.take(segment.sizes.take(found))
    return found, scores


def by_vector(
    segment: Segment, vector: Ints, cells: Ints | None, allowed: Flags | None, count: int
) -> tuple[Ints, Floats]:
    """Sentences in the cells with the highest dot product; the signs alone pick the finalists."""
    members, signs = segment.members, segment.signs
    if cells is not None:
        at, found = locate(segment.cells, cells)
        edges = segment.member_bounds.take([at, at + found]).T.tolist()
        members = np.concatenate([members[a:b] for a, b in edges])
        signs = np.concatenate([signs[a:b] for a, b in edges])
    if allowed is not None:
        kept = allowed.take(members).nonzero()[0]
        members, signs = members.take(kept), signs.take(kept, axis=0)
    if len(members) > count * _FINALISTS * 2:
        agreeing = np.zeros(len(members), np.int32)
        for column, own in zip(signs.T, ~signs_of(vector[None])[0], strict=True):
            agreeing += np.bitwise_count(column ^ own)
        members = members.take(largest(agreeing, count * _FINALISTS * 2))
    vectors = segment.vectors.take(members, axis=0).astype(np.float32)
    return members.astype(np.int64), vectors @ vector.astype(np.float32)
