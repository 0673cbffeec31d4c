"""A segment: a run of sentences with all that is stored about them. It never changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from duoyi.indexer.fields import fields_of
from duoyi.indexer.stores.contract import HEAVY, Batch, Sentence
from duoyi.indexer.terms import cells_of, terms_of
from duoyi.senses.analysis import Analysis
from duoyi.senses.model import Model
from duoyi.senses.ragged import Ints, bounds_of, locate, select
from duoyi.senses.tokenise import HASHED

RARE = 1 << 31
"""A stored word from here up is a position in the segment's list of hashed words."""


@dataclass(frozen=True)
class Segment:
    """Each `x_bounds` cuts a flat array into lists. A head is a document's stretch here."""

    # For each head.
    documents: Ints
    """Serial numbers, ascending through all segments."""
    sources: Ints
    rows: Ints
    digests: Ints
    firsts: Ints
    sentence_bounds: Ints
    labels: NDArray[np.uint8]
    """The id and the metadata, as JSON."""
    label_bounds: Ints
    field_keys: Ints
    field_values: Ints
    field_bounds: Ints
    # For each sentence.
    texts: NDArray[np.uint8]
    """The gap before it, then the sentence, in UTF-8."""
    text_bounds: Ints
    gaps: Ints
    starts: Ints
    lines: Ints
    pages: Ints
    opens: Ints
    sizes: Ints
    """The number of distinct terms."""
    vectors: Ints
    words: Ints
    senses: Ints
    certainty: Ints
    word_bounds: Ints
    rare: Ints
    # For each term, the sentences that hold it.
    terms: Ints
    postings: Ints
    posting_bounds: Ints
    # For each cell, the sentences in it, with their vectors' signs for a quick first scan.
    cells: Ints
    members: Ints
    signs: NDArray[np.uint64]
    member_bounds: Ints

    def __len__(self) -> int:
        return len(self.sizes)

    def lists(self, terms: Ints) -> list[Ints]:
        """The postings of each term."""
        at, found = locate(self.terms, terms)
        starts, ends = self.posting_bounds.take(at), self.posting_bounds.take(at + found)
        return [self.postings[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]

    def analysis(self, sentences: Ints) -> Analysis:
        at, bounds = select(self.word_bounds, sentences)
        return Analysis(
            unpack_words(self.words.take(at), self.rare),
            self.senses.take(at),
            self.certainty.take(at),
            bounds,
            self.vectors.take(sentences, axis=0),
        )

    def heads_of(self, sentences: Ints) -> Ints:
        # A needle of another type would make numpy convert the whole haystack.
        needles = sentences.astype(self.sentence_bounds.dtype)
        return self.sentence_bounds.searchsorted(needles, "right") - 1

    def paged(self, sentences: Ints, most: int) -> Iterator[Ints]:
        for at in range(0, len(sentences), most):
            some = sentences[at : at + most]
            weights = self.label_bounds.take(self.heads_of(some)).astype(np.int64) // HEAVY
            yield from np.split(some, np.diff(weights).nonzero()[0] + 1)

    def sentences(self, sentences: Ints, source_name: Callable[[int], str]) -> Iterator[Sentence]:
        columns = (self.text_bounds, self.text_bounds[1:], self.gaps)
        places = (self.starts, self.lines, self.pages, self.opens)
        texts, labels, last = self.texts.data, self.labels.data, -1
        for at, head, begin, end, gap, start, line, page, opens in zip(
            sentences.tolist(),
            self.heads_of(sentences).tolist(),
            *(column.take(sentences).tolist() for column in (*columns, *places)),
            strict=True,
        ):
            if head != last:
                label = labels[self.label_bounds.item(head) : self.label_bounds.item(head + 1)]
                name, metadata = orjson.loads(label)
                source, last = source_name(self.sources.item(head)), head
                known = source, name, self.rows.item(head), metadata, self.digests.item(head)
                shift = self.firsts.item(head) - self.sentence_bounds.item(head)
            text = str(texts[begin:end], "utf-8")
            yield Sentence(*known, at + shift, text[gap:], text[:gap], start, line, page, opens)


def narrow(numbers: Any) -> Ints:
    """The numbers, none negative, in the smallest type that holds them."""
    array: Ints = np.asarray(numbers)
    largest = int(array.max(initial=0))
    return array.astype(np.min_scalar_type(largest) if largest < 1 << 32 else np.int64)


def pack_words(words: Ints, rare: Ints) -> Ints:
    packed = words.astype(np.uint32)
    hashed = (words >= HASHED).nonzero()[0]
    packed[hashed] = RARE + rare.searchsorted(words[hashed])
    return packed


def unpack_words(packed: Ints, rare: Ints) -> Ints:
    words = packed.astype(np.int64)
    hashed = (packed >= RARE).nonzero()[0]
    words[hashed] = rare.take(words[hashed] - RARE)
    return words


def signs_of(vectors: Ints) -> NDArray[np.uint64]:
    bits = np.packbits(vectors > 0, axis=1)
    padded = np.zeros((len(bits), -(-bits.shape[1] // 8) * 8), np.uint8)
    padded[:, : bits.shape[1]] = bits
    return padded.view(np.uint64)


def _blob(items: list[bytes]) -> tuple[NDArray[np.uint8], Ints]:
    return np.frombuffer(b"".join(items), np.uint8), narrow(bounds_of(list(map(len, items))))


def build(model: Model, batch: Batch, analysis: Analysis) -> Segment:
    """A batch as a segment. The writer fills in the documents' and the sources' numbers."""
    from scipy.sparse import csr_array

    terms, bounds = terms_of(model, analysis)
    rare = np.unique(analysis.words[analysis.words >= HASHED])
    hashed = (terms >= HASHED).nonzero()[0]
    terms[hashed] = model.term_count + rare.searchsorted(terms[hashed])
    columns = np.concatenate([np.arange(model.term_count), rare])
    inverted = csr_array(
        (np.ones(len(terms), np.bool_), terms.astype(np.int32), bounds.astype(np.int32)),
        shape=(len(analysis), len(columns)),
    ).tocsc()
    inverted.sum_duplicates()
    present = np.diff(inverted.indptr).nonzero()[0]

    cell = cells_of(model, analysis.vectors).astype(np.uint16)
    members = np.argsort(cell, kind="stable")
    crowds = np.bincount(cell)

    _, names, rows, metadata, digests, firsts, sizes, _ = zip(*batch.heads, strict=True)
    fields = [list(fields_of(each)) if each else [] for each in metadata]
    pairs = np.array([pair for each in fields for pair in each], np.uint64).reshape(-1, 2)
    starts, lines, pages, opens = np.array(batch.places, np.int64).reshape(-1, 4).T
    labels, label_bounds = _blob(list(map(orjson.dumps, zip(names, metadata, strict=True))))
    texts, text_bounds = _blob(list(map(str.encode, map(str.__add__, batch.gaps, batch.texts))))
    return Segment(
        documents=np.empty(0, np.uint8),
        sources=np.empty(0, np.uint8),
        rows=narrow(rows),
        digests=np.array(digests, np.int64),
        firsts=narrow(firsts),
        sentence_bounds=narrow(bounds_of(sizes)),
        labels=labels,
        label_bounds=label_bounds,
        field_keys=pairs[:, 0],
        field_values=pairs[:, 1],
        field_bounds=narrow(bounds_of(list(map(len, fields)))),
        texts=texts,
        text_bounds=text_bounds,
        gaps=narrow(list(map(len, batch.gaps))),
        starts=narrow(starts),
        lines=narrow(lines),
        pages=narrow(pages),
        opens=narrow(opens),
        sizes=np.bincount(inverted.indices, minlength=len(analysis)).clip(max=255).astype(np.uint8),
        vectors=analysis.vectors,
        words=pack_words(analysis.words, rare),
        senses=analysis.senses,
        certainty=analysis.certainty,
        word_bounds=narrow(analysis.bounds),
        rare=rare,
        terms=columns[present],
        postings=inverted.indices.astype(np.uint32),
        posting_bounds=narrow(np.append(inverted.indptr[present], inverted.nnz)),
        cells=crowds.nonzero()[0],
        members=members.astype(np.uint32),
        signs=signs_of(analysis.vectors)[members],
        member_bounds=narrow(bounds_of(crowds[crowds > 0])),
    )
