"""Sentences to index, and queries made of others."""

import json
import random
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import rjieba
from job import Job, lines, write_lines

from duoyi.indexer.corpus import corpus_of
from duoyi.indexer.sentences import split
from duoyi.senses.errors import InputError

_is_word = re.compile("[\u3400-\u9fff]{2,}").fullmatch


def texts_of(corpus: Path) -> Iterator[str]:
    return chain.from_iterable(corpus_of([corpus]))


def shuffled_sentences(corpus: Path) -> list[str]:
    """Every distinct sentence, so that any beginning of the list is an even sample."""
    found = (text[a:b] for text in texts_of(corpus) for a, b in split(text, wrapped=False))
    sentences = list(dict.fromkeys(found))
    random.Random(0).shuffle(sentences)
    return sentences


def hold_out(sentences: list[str], count: int) -> dict[str, list[str]]:
    """Take sentences off the list's end: `count` whole, and `count` cut to two or three words."""
    chance = random.Random(0)
    held: list[tuple[str, list[str]]] = []
    while len(held) < 2 * count:
        if not sentences:
            raise InputError("the corpus has too few Chinese sentences for so many --queries")
        sentence = sentences.pop()
        words = list(filter(_is_word, rjieba.cut(sentence)))
        # To duoyi alone, # pins a sense.
        if len(words) >= 3 and not {"#", "＃"} & set(sentence):
            length = chance.choice((2, 3))
            start = chance.randrange(len(words) - length + 1)
            held.append((sentence, words[start : start + length]))
    return {
        "short": ["".join(words) for _, words in held[:count]],
        "sentence": [sentence for sentence, _ in held[count:]],
    }


def prepare(job: Job) -> None:
    """Write the queries and the job's text, unless an earlier run did."""
    everything, queries = job.cache / "sentences.txt", job.cache / "queries.json"
    if not queries.exists():
        sentences = shuffled_sentences(job.corpus)
        # A third each to warm up, to time singly and to time as a batch.
        asked = hold_out(sentences, 3 * job.queries)
        write_lines(everything, sentences)
        queries.write_text(json.dumps(asked, ensure_ascii=False), encoding="utf-8")
    if job.size and not job.text.exists():
        sentences = lines(everything)
        if len(sentences) < job.size:
            raise InputError(f"the corpus has only {len(sentences):,} sentences; ask for fewer")
        write_lines(job.scratch / job.text.name, sentences[: job.size])
        (job.scratch / job.text.name).replace(job.text)
