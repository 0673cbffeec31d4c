"""Check a lexicon against a model made from it: are its cues known, and are its senses found?

    python scripts/check_lexicon.py starter corpus/*.txt.xz

Exits with 1 if the model lacks one of the words, or a sense has fewer than two known cues.
"""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from duoyi.indexer.corpus import corpus_of
from duoyi.indexer.sentences import split
from duoyi.senses.analysis import SURE, disambiguate
from duoyi.senses.errors import DuoyiError
from duoyi.senses.lexicon import BUILT_IN, Lexicon, read_lexicon
from duoyi.senses.model import Model

FEW = 3
SEEN_OFTEN = 100
"""A word that occurs this often gives each real sense a fair chance."""


@dataclass(frozen=True)
class Report:
    missing_words: list[str]
    """The model lacks them, or has other senses for them."""
    cues: int
    unknown_cues: dict[str, list[str]]
    barely_cued: list[str]
    sure: dict[str, int]
    """For each sense, the occurrences that are surely read in it."""
    occurrences: dict[str, int]
    """For each sense, those of its word."""
    shares: dict[str, float]


def check(model: Model, lexicon: Lexicon, sentences: Iterable[str]) -> Report:
    sure, likeliest = np.zeros((2, len(model.glosses)), np.int64)
    sentences = iter(sentences)
    while batch := list(islice(sentences, 8192)):
        tokens = model.tokeniser(batch)
        rows = model.rows(tokens.words)
        senses, certainty = disambiguate(model, rows, tokens.bounds)
        tagged = senses.nonzero()[0]
        found = model.sense_bounds[model.lemma[rows[tagged]]] + senses[tagged] - 1
        np.add.at(likeliest, found, 1)
        np.add.at(sure, found, certainty[tagged] >= SURE)

    missing, places, occurrences, cues, unknown = [], {}, {}, {}, {}
    for word, entries in lexicon.items():
        own = model.senses_of(lemma) if (lemma := model.lemma_of(word)) >= 0 else range(0)
        if [model.glosses[at] for at in own] != [entry.gloss for entry in entries]:
            missing += [word] * (len(entries) > 1)
            continue
        for number, (at, entry) in enumerate(zip(own, entries, strict=True), 1):
            name = f"{word}#{number} {entry.gloss}".strip()
            places[name], occurrences[name], cues[name] = at, int(likeliest[own].sum()), entry.cues
            unknown[name] = [cue for cue in entry.cues if cue not in model.tokeniser.ids]
    return Report(
        missing,
        sum(map(len, cues.values())),
        {name: own for name, own in unknown.items() if own},
        [name for name, own in cues.items() if own and len(own) - len(unknown[name]) < 2],
        {name: int(sure[at]) for name, at in places.items()},
        occurrences,
        {name: float(model.shares[at]) for name, at in places.items()},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a model's folder, or `starter`")
    parser.add_argument("corpus", nargs="+", type=Path)
    parser.add_argument("--lexicon", type=Path, default=BUILT_IN)
    parser.add_argument("--per-file", type=int, help="read only so many sentences of each file")
    parser.add_argument("--list", action="store_true", help="name everything that is counted")
    options = parser.parse_args()
    try:
        model = Model.starter() if options.model == "starter" else Model.load(options.model)
        files = (
            (text[start:end] for text in texts for start, end in split(text))
            for texts in corpus_of(options.corpus)
        )
        sentences = (each for file in files for each in islice(file, options.per_file))
        report = check(model, read_lexicon(options.lexicon), sentences)
    except DuoyiError as error:
        sys.exit(f"Error: {error}")

    weak = [name for name, count in report.sure.items() if count < FEW]
    findings = {
        "words that the model lacks, or has other senses for": report.missing_words,
        "cues outside the vocabulary": [
            f"{name}: {cue}" for name, cues in report.unknown_cues.items() for cue in cues
        ],
        "senses with fewer than two known cues": report.barely_cued,
        "senses that no occurrence is surely read in": [n for n in weak if not report.sure[n]],
        f"senses with fewer than {FEW} sure occurrences": weak,
        f"of those, with a word that occurs {SEEN_OFTEN} times": [
            name for name in weak if report.occurrences[name] >= SEEN_OFTEN
        ],
        "senses with under 1% of their word in training": [
            name for name, share in report.shares.items() if share < 0.01
        ],
    }
    print(f"Checked {len(report.sure):,} senses with {report.cues:,} cues.")
    for title, names in findings.items():
        print(f"{len(names):6,} {title}", *names * options.list, sep="\n         ")
    sys.exit(bool(report.missing_words or report.barely_cued))


if __name__ == "__main__":
    main()
