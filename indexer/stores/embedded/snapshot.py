"""An embedded index at one commit. Its mapped files stay readable whatever a writer does next."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from duoyi.indexer.stores.contract import K1, B, Candidates, Filter, Request, Sentence
from duoyi.indexer.stores.embedded.retrieve import by_terms, by_vector
from duoyi.indexer.stores.embedded.segment import Segment
from duoyi.indexer.terms import cells_to_scan
from duoyi.senses.analysis import Analysis
from duoyi.senses.model import Model
from duoyi.senses.ragged import Flags, Floats, Ints, bounds_of, largest, lengths_of, owners

_PAGE = 4096
EVERYTHING = Filter()


@dataclass(frozen=True)
class Sources:
    """The catalogue's sources, looked up on demand."""

    name: Callable[[int], str]
    under: Callable[[str], list[int]]


class Snapshot:
    def __init__(
        self, model: Model, segments: list[Segment], removed: list[list[int]], sources: Sources
    ) -> None:
        self.model, self.segments, self._sources = model, segments, sources
        self._living = [
            ~np.isin(segment.documents, dead) if dead else None
            for segment, dead in zip(segments, removed, strict=True)
        ]
        self._alive = [
            None if heads is None else heads.repeat(lengths_of(segment.sentence_bounds))
            for segment, heads in zip(segments, self._living, strict=True)
        ]
        self._filtered: dict[Filter, list[Flags | None]] = {}
        self._frequencies: dict[tuple[int, int], int] = {}
        self.sentences = self.count(EVERYTHING)

    @cached_property
    def _norms(self) -> Floats:
        """BM25's factor for each number of terms that a sentence may have."""
        total = sum(int(segment.sizes.sum(dtype=np.int64)) for segment in self.segments)
        mean = max(total, 1) / max(sum(map(len, self.segments)), 1)
        return (1 / (1 + K1 * (1 - B + B * np.arange(256) / mean))).astype(np.float32)

    def allowed(self, only: Filter) -> list[Flags | None]:
        """For each segment, its living sentences that pass; None if all do."""
        if not only:
            return self._alive
        if (masks := self._filtered.get(only)) is None:
            under = [number for path in only.under for number in self._sources.under(path)]
            masks = [
                _passing(segment, only, under, alive)
                for segment, alive in zip(self.segments, self._alive, strict=True)
            ]
            if len(self._filtered) >= 16:
                self._filtered.clear()
            self._filtered[only] = masks
        return masks

    def count(self, only: Filter) -> int:
        return sum(
            len(segment) if mask is None else int(np.count_nonzero(mask))
            for segment, mask in zip(self.segments, self.allowed(only), strict=True)
        )

    def _frequency(self, at: int, term: int, postings: Ints) -> int:
        if (alive := self._alive[at]) is None:
            return len(postings)
        if (at, term) in self._frequencies:
            return self._frequencies[at, term]
        frequency = int(np.count_nonzero(alive.take(postings)))
        if len(postings) > 1000:
            self._frequencies[at, term] = frequency
        return frequency

    def candidates(self, request: Request) -> Candidates:
        lists = [segment.lists(request.terms) for segment in self.segments]
        terms = request.terms.tolist()
        frequencies = np.zeros(len(terms), np.int64)
        for at, own in enumerate(lists):
            frequencies += [self._frequency(at, *pair) for pair in zip(terms, own, strict=True)]
        rarity = np.log1p((self.sentences - frequencies + 0.5) / (frequencies + 0.5))
        weights = (request.boosts * rarity).tolist()
        sought = request.boosts.nonzero()[0].tolist()

        allowed = self.allowed(request.filter)
        ways = [
            _best(
                [
                    by_terms(
                        segment,
                        [own[t] for t in sought],
                        [weights[t] for t in sought],
                        self._norms,
                        mask,
                        request.by_terms,
                    )
                    for segment, own, mask in zip(self.segments, lists, allowed, strict=True)
                ],
                request.by_terms,
            )
        ]
        if request.vector.any():
            # A filter may leave nothing in the nearest cells, so under one, all are scanned.
            cells = cells_to_scan(
                self.model, request.vector, 0 if request.filter else self.sentences
            )
            near = [
                by_vector(segment, request.vector, cells, mask, request.by_vector)
                for segment, mask in zip(self.segments, allowed, strict=True)
            ]
            ways.append(_best(near, request.by_vector))
        found = [
            np.array(sorted({*np.concatenate(own).tolist()}), np.int64)
            for own in zip(*ways, strict=True)
        ]
        bounds = bounds_of(list(map(len, found)))

        def fetch(positions: list[int]) -> list[Sentence]:
            sentences: dict[int, Sentence] = {}
            for segment, own, start in zip(self.segments, found, bounds.tolist(), strict=False):
                if here := [p for p in positions if start <= p < start + len(own)]:
                    chosen = own.take([p - start for p in here])
                    sentences.update(
                        zip(here, segment.sentences(chosen, self._sources.name), strict=True)
                    )
            return [sentences[position] for position in positions]

        parts = [s.analysis(own) for s, own in zip(self.segments, found, strict=True) if len(own)]
        return Candidates(Analysis.join(parts, self.model), fetch, self.sentences, frequencies)

    def scan(self, only: Filter) -> Iterator[list[Sentence]]:
        for segment, mask in zip(self.segments, self.allowed(only), strict=True):
            passing = np.arange(len(segment)) if mask is None else mask.nonzero()[0]
            for page in segment.paged(passing, _PAGE):
                yield list(segment.sentences(page, self._sources.name))

    def stretch(self, document: int, ordinals: range) -> list[Sentence]:
        sentences: list[Sentence] = []
        for segment in self.segments:
            numbers = segment.documents
            if not numbers.item(0) <= document <= numbers.item(-1):
                continue
            first = int(numbers.searchsorted(numbers.dtype.type(document)))
            for head in range(
                first, int(numbers.searchsorted(numbers.dtype.type(document), "right"))
            ):
                start, end = segment.sentence_bounds[head : head + 2].tolist()
                shift = start - segment.firsts.item(head)
                own = range(max(ordinals.start + shift, start), min(ordinals.stop + shift, end))
                sentences += segment.sentences(np.array(own, np.int64), self._sources.name)
        return sentences


def _best(found: Sequence[tuple[Ints, Floats]], count: int) -> list[Ints]:
    """Of each segment's sentences, those among the best of all."""
    if len(found) <= 1:
        return [sentences.take(largest(scores, count)) for sentences, scores in found]
    kept = largest(np.concatenate([scores for _, scores in found]), count)
    homes = owners(bounds_of([len(sentences) for sentences, _ in found])).take(kept)
    sentences = np.concatenate([sentences for sentences, _ in found]).take(kept)
    return [sentences[homes == at] for at in range(len(found))]


def _passing(segment: Segment, only: Filter, sources: list[int], alive: Flags | None) -> Flags:
    heads = np.ones(len(segment.documents), np.bool_)
    if only.under:
        heads &= np.isin(segment.sources, sources)
    for condition in only.conditions:
        holding = np.zeros_like(heads)
        for key in {each.key for each in condition}:
            fields = (segment.field_keys == np.uint64(key)).nonzero()[0]
            values = segment.field_values.take(fields)
            fits = np.zeros(len(fields), np.bool_)
            for _, low, high in (each for each in condition if each.key == key):
                fits |= (values >= np.uint64(low)) & (values <= np.uint64(high))
            needles = fields[fits].astype(segment.field_bounds.dtype)
            holding[segment.field_bounds.searchsorted(needles, "right") - 1] = True
        heads &= holding
    if only.conditions or only.under:
        passing = heads.repeat(lengths_of(segment.sentence_bounds))
    else:
        passing = np.ones(len(segment), np.bool_)
    for postings in segment.lists(np.array([term for term, _ in only.terms], np.int64)):
        holding = np.zeros_like(passing)
        holding[postings] = True
        passing &= holding
    return passing if alive is None else passing & alive
