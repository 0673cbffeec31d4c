"""A corpus as sentences on disk, so that training can pass over it more than once."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from duoyi.senses.errors import InputError
from duoyi.senses.ragged import Floats, Ints, bounds_of, lengths_of, owners
from duoyi.senses.textfile import open_text
from duoyi.senses.tokenise import Tokeniser
from duoyi.senses.vectors.corpus import Corpus, Progress

_SENTENCE = re.compile(r"[^。！？!?\r\n]{1,500}[。！？!?]?")
_BLOCK = 256
_REMEMBERED = 3_000_000
"""Repeated sentences are dropped within this many distinct ones, which bounds memory."""


class Spool:
    """Blocks of sentences, in shuffled order: vectors drift toward whatever is read last."""

    def __init__(
        self,
        files: Sequence[Iterator[str]],
        folder: Path,
        per_file: int | None,
        seed: int,
        progress: Progress,
    ) -> None:
        self.folder = folder
        self._path = folder / "sentences"
        random = np.random.default_rng(seed)
        seen: set[int] = set()
        self._files: list[list[tuple[int, int]]] = []
        read = 0
        with self._path.open("wb") as spool:
            for texts in files:
                blocks = []
                for block in _blocks(texts, seen):
                    data = "\n".join(block).encode()
                    blocks.append((spool.tell(), spool.write(data)))
                    read += len(block)
                    progress("reading", read, 0)
                order = random.permutation(len(blocks))[: per_file and -(-per_file // _BLOCK)]
                self._files.append([blocks[at] for at in order])
        every = [block for blocks in self._files for block in blocks]
        if not every:
            raise InputError("the corpus holds no text")
        self._order = [every[at] for at in random.permutation(len(every))]

    def _read(self, blocks: Sequence[tuple[int, int]]) -> list[str]:
        sentences: list[str] = []
        with self._path.open("rb") as spool:
            for offset, size in blocks:
                spool.seek(offset)
                sentences += spool.read(size).decode().split("\n")
        return sentences

    def batches(self, stage: str, progress: Progress) -> Iterator[list[str]]:
        for at in range(0, len(self._order), 32):
            yield self._read(self._order[at : at + 32])
            progress(stage, min(at + 32, len(self._order)), len(self._order))

    def sample(self, count: int) -> list[str]:
        """About so many sentences, each file giving by the square root of its size."""
        weights = np.sqrt([len(blocks) for blocks in self._files])
        shares = np.ceil(weights / weights.sum() * count / _BLOCK).astype(int)
        return self._read([b for own, n in zip(self._files, shares, strict=True) for b in own[:n]])

    def encode(
        self, words: list[str], tokeniser: Tokeniser, progress: Progress
    ) -> tuple[Corpus, Floats, int]:
        """The corpus, how many sentences hold each word, and how many there are."""
        holding, total = np.zeros(len(words)), 0

        def blocks() -> Iterator[tuple[Ints, Ints]]:
            nonlocal total
            for batch in self.batches("segmenting", progress):
                tokens = tokeniser(batch)
                known = tokens.words < len(words)
                pairs = np.unique(owners(tokens.bounds)[known] << 32 | tokens.words[known])
                holding[:] += np.bincount(pairs & 0xFFFFFFFF, minlength=len(words))
                total += len(batch)
                yield tokens.words[known], lengths_of(bounds_of(known)[tokens.bounds])

        corpus = write_corpus(words, blocks(), self.folder / "words")
        return corpus, holding, total


def write_corpus(words: list[str], blocks: Iterator[tuple[Ints, Ints]], folder: Path) -> Corpus:
    folder.mkdir()
    counts = np.zeros(len(words), np.int64)
    with (folder / "tokens").open("wb") as tokens, (folder / "lengths").open("wb") as lengths:
        for rows, sizes in blocks:
            tokens.write(rows.astype(np.int32).tobytes())
            lengths.write(sizes.astype(np.int32).tobytes())
            counts += np.bincount(rows, minlength=len(words))
    return Corpus(words, counts, folder)


def lines_of(path: Path, encoding: str | None = None) -> Iterator[str]:
    with open_text(path, encoding) as file:
        yield from iter(lambda: file.readline(1 << 20), "")


def _blocks(texts: Iterator[str], seen: set[int]) -> Iterator[list[str]]:
    block: list[str] = []
    for text in texts:
        for sentence in _SENTENCE.findall(text):
            sentence = sentence.strip()
            if sentence and (digest := xxh3_64_intdigest(sentence.encode())) not in seen:
                if len(seen) == _REMEMBERED:
                    seen.clear()
                seen.add(digest)
                block.append(sentence)
                if len(block) == _BLOCK:
                    yield block
                    block = []
    if block:
        yield block
