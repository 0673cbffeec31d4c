"""A score taken apart: what each word added, with which partner, and what each penalty took."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from duoyi.search.alignment import Alignment, Side
from duoyi.search.results import Explanation, Match, Token
from duoyi.search.similarity import Scores
from duoyi.senses.ragged import Floats

_PAIRED = 0.3
"""A different word with a lower cosine is shown with no partner; what it added still counts."""
_DECIMALS = 6


def _matches(
    tokens: list[Token], others: list[Token], side: Side, at: int, pairs: Floats, added: Floats
) -> Iterator[Match]:
    own = slice(side.bounds.item(at), side.bounds.item(at + 1))
    # Of several partners, the same word comes first, then the same lemma inside a compound.
    by_lemma = {other.lemma: place for place, other in enumerate(others) if other.lemma}
    by_word = {other.word: place for place, other in enumerate(others)}
    by_sense = {(other.word, other.sense): place for place, other in enumerate(others)}
    for token, cosines, clash, gain in zip(
        tokens, pairs, side.clash[own].tolist(), added.tolist(), strict=True
    ):
        kind: Literal["shared", "other sense", "paired", "unmatched"] = "shared"
        partner = by_sense.get((token.word, token.sense), by_word.get(token.word))
        if partner is None and token.lemma:
            partner = by_lemma.get(token.lemma)
        if partner is None:
            partner = int(cosines.argmax())
            kind = "paired" if cosines[partner] >= _PAIRED else "unmatched"
        elif clash >= 0.5:
            kind = "other sense"
        similarity = round(min(max(0.0, cosines.item(partner)), 1.0), 2)
        shown = None if kind == "unmatched" else partner
        yield Match(token, kind, shown, similarity, round(gain, _DECIMALS))


def explain(
    asked: list[Token], told: list[Token], alignment: Alignment, at: int, *scores: Scores
) -> Explanation:
    """Of sentence `at`. A second `scores` is of the reversed alignment, and the two count alike."""
    sides = alignment.query, alignment.sentence
    slices = [slice(side.bounds.item(at), side.bounds.item(at + 1)) for side in sides]
    added = [np.zeros(len(asked)), np.zeros(len(told))]
    parts: dict[str, float] = {}
    for turn, each in enumerate(scores):
        for side in (0, 1):
            earned = each.earned[side ^ turn][slices[side]]
            added[side] += earned * each.shares[side ^ turn][at] / len(scores)
        amounts = {"sentence vector": each.vector.item(at)}
        kept = {name: factor.item(at) for name, factor in each.kept.items()}
        left = each.total.item(at) / math.prod(kept.values())
        for name, factor in kept.items():
            amounts[name], left = left * (factor - 1), left * factor
        for name, amount in amounts.items():
            parts[name] = parts.get(name, 0) + amount / len(scores)
    pairs = alignment.pairs[:, slices[1]]
    return Explanation(
        tuple(_matches(asked, told, sides[0], at, pairs, added[0])),
        tuple(_matches(told, asked, sides[1], at, pairs.T, added[1])),
        {name: rounded for name, amount in parts.items() if (rounded := round(amount, _DECIMALS))},
    )
