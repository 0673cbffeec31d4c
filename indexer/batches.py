"""Documents to batches of sentences, and stored sentences back to documents."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby

import orjson

from duoyi.indexer.documents import Document, Part
from duoyi.indexer.sentences import split
from duoyi.indexer.stores.contract import HEAVY, Batch, Head, Sentence

BATCH = 8192
"""Sentences in a batch, roughly."""
_LONGEST_GAP = 1 << 16
"""Of text between sentences, only so much is kept; offsets still count all of it."""


def _add_head(batch: Batch, head: Head) -> None:
    batch.heads.append(head)
    batch.weight += len(orjson.dumps(head.metadata))


def is_full(batch: Batch) -> bool:
    return len(batch.texts) >= BATCH or batch.weight >= HEAVY


def append_text(batch: Batch, document: Document, text: str, digest: int) -> bool:
    """Add a short text. False if it holds no sentence."""
    spans, last = split(text), 0
    for start, end in spans:
        batch.texts.append(text[start:end])
        batch.gaps.append(text[last:start])
        batch.places += start, 0, 0, not last
        last = end
    if spans:
        head = document.source, document.id, document.row, document.metadata
        _add_head(batch, Head(*head, digest, 0, len(spans), True))
    return bool(spans)


def stretches(document: Document, parts: Iterable[Part], digest: int) -> Iterator[Batch]:
    """A document of any length, in batches of its own; the last one's head says that it ends."""
    batch, first, offset, gap = Batch(), 0, 0, ""

    def closed(ends: bool) -> Batch:
        head = document.source, document.id, document.row, document.metadata
        _add_head(batch, Head(*head, digest, first, len(batch.texts), ends))
        return batch

    for text, line, page, wrapped in parts:
        last = counted = 0
        for start, end in split(text, wrapped):
            if len(batch.texts) == BATCH:
                yield closed(False)
                batch, first = Batch(), first + BATCH
            if line:
                line, counted = line + text.count("\n", counted, start), start
            batch.texts.append(text[start:end])
            batch.gaps.append(gap + text[last:start])
            batch.places += offset + start, line, page, 0 if last else 2 - wrapped
            last, gap = end, ""
        gap, offset = (gap + text[last:])[-_LONGEST_GAP:], offset + len(text)
    if batch.texts:
        yield closed(True)


def extend(batch: Batch, more: Batch) -> None:
    batch.heads += more.heads
    batch.texts += more.texts
    batch.gaps += more.gaps
    batch.places += more.places
    batch.weight += more.weight


def _by_document(pages: Iterable[list[Sentence]]) -> Iterator[tuple[Sentence, Iterator[Sentence]]]:
    for _, group in groupby(chain.from_iterable(pages), lambda sentence: sentence[:2]):
        first = next(group)
        yield first, chain([first], group)  # noqa: B031 (the group is read once)


def rebatched(pages: Iterable[list[Sentence]]) -> Iterator[Batch]:
    """Stored sentences as the stretches that would store them again."""
    for first, sentences in _by_document(pages):
        batch, ordinal = Batch(), 0
        for sentence in sentences:
            if len(batch.texts) == BATCH:
                _add_head(batch, Head(*first[:5], ordinal, BATCH, False))
                yield batch
                batch, ordinal = Batch(), ordinal + BATCH
            batch.texts.append(sentence.text)
            batch.gaps.append(sentence.gap)
            batch.places += sentence[-4:]
        _add_head(batch, Head(*first[:5], ordinal, len(batch.texts), True))
        yield batch


def _parts(sentences: Iterator[Sentence]) -> Iterator[Part]:
    pieces: list[str] = []
    part = Part("")
    for sentence in sentences:
        if sentence.opens:
            if pieces:
                yield part._replace(text="".join(pieces))
            line = sentence.line and max(sentence.line - sentence.gap.count("\n"), 1)
            pieces, part = [], Part("", line, sentence.page, sentence.opens == 1)
        pieces += sentence.gap, sentence.text
    yield part._replace(text="".join(pieces))


def documents_of(pages: Iterable[list[Sentence]]) -> Iterator[Document]:
    """Each document's parts must be read before the next document is."""
    for first, sentences in _by_document(pages):
        yield Document(first.document, _parts(sentences), first.metadata, first.source, first.row)
