"""Hits, explanations and senses, laid out for a person at a terminal."""

import os
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING

from click import style

from duoyi.cli.output import plain

if TYPE_CHECKING:
    from duoyi.search.results import (
        Explanation,
        Hit,
        Match,
        Occurrence,
        Place,
        Reading,
        Results,
        Sense,
        Token,
    )

_COLOURS = {"shared": "green", "paired": "cyan", "other sense": "red"}
_INDENT = " " * 10
_KWIC_COLUMNS = 36


def width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def named(word: str, sense: "Sense | None") -> str:
    return plain(word if sense is None else f"{word}#{sense.number} {sense.gloss}".strip())


def token_name(token: "Token") -> str:
    """苹果#2(公司), or 苹果公司[苹果#2(公司)] for a compound."""
    if token.sense is None:
        return plain(token.word)
    gloss = f"({token.sense.gloss})" if token.sense.gloss else ""
    sense = f"{token.lemma}#{token.sense.number}{gloss}"
    return plain(sense if token.lemma == token.word else f"{token.word}[{sense}]")


def place(at: "Place") -> str:
    source = at.source.removeprefix(os.path.join(os.getcwd(), ""))  # noqa: PTH109, PTH118
    parts = [f"{source}:{at.line}" if at.line else source]
    parts += [f"page {at.page}"] * bool(at.page) + [f"row {at.row}"] * bool(at.row)
    if not at.source or not at.document.startswith(at.source):
        parts.append(f"id {at.document}")
    return plain(", ".join(filter(None, parts)))


def _highlighted(hit: "Hit") -> str:
    pieces: list[str] = []
    last = 0
    for match in hit.explanation.sentence if hit.explanation else ():
        start, end = max(match.token.start, last), match.token.end
        if match.kind in _COLOURS and (match.kind != "paired" or match.similarity >= 0.5):
            word = style(plain(hit.text[start:end]), _COLOURS[match.kind], bold=True)
            pieces += plain(hit.text[last:start]), word
            last = end
    return "".join(pieces) + plain(hit.text[last:])


def _reading(reading: "Reading") -> str:
    if reading.sense is None:
        return plain(f"{reading.word} in any sense")
    how = "pinned" if reading.pinned else f"{reading.probability:.0%}"
    return f"{named(reading.word, reading.sense)} ({how})"


def _match(match: "Match", others: "tuple[Match, ...]") -> str:
    words = token_name(match.token)
    if match.partner is not None and (other := token_name(others[match.partner].token)) != words:
        words += f" {'≠' if match.kind == 'other sense' else '~'} {other}"
    if match.kind == "paired":
        words += f" ({match.similarity:.2f})"
    return f"{match.added:+.3f}  {match.kind:<12}{words}"


def explanation_lines(explanation: "Explanation", names: tuple[str, str]) -> Iterator[str]:
    sides = explanation.query, explanation.sentence
    for name, own, others in zip(names, sides, reversed(sides), strict=True):
        yield style(f"{name}:", dim=True)
        yield from (f"  {_match(match, others)}" for match in own if match.kind != "unmatched")
        if rest := [match for match in own if match.kind == "unmatched"]:
            words = " ".join(token_name(match.token) for match in rest)
            yield f"  {sum(match.added for match in rest):+.3f}  unmatched   {words}"
    if explanation.parts:
        yield style("whole:", dim=True)
    yield from (f"  {amount:+.3f}  {name}" for name, amount in explanation.parts.items())


def hit_lines(rank: int, hit: "Hit", explain: bool = False) -> Iterator[str]:
    yield from (_INDENT + style(plain(text), dim=True) for text in hit.before or ())
    yield f"{rank:>3}  {style(f'{hit.score:.2f}', 'yellow')} {_highlighted(hit)}"
    yield from (_INDENT + style(plain(text), dim=True) for text in hit.after or ())
    times = f", {hit.repeats:,} times" if (hit.repeats or 0) > 1 else ""
    yield _INDENT + style(place(hit) + times, "magenta")
    if explain and hit.explanation:
        lines = explanation_lines(hit.explanation, ("query", "sentence"))
        yield from (_INDENT + line for line in lines)


def results_lines(results: "Results", offset: int, explain: bool) -> Iterator[str]:
    if results.readings:
        yield "Read " + ", ".join(dict.fromkeys(map(_reading, results.readings)))
    ranked = list(enumerate(results.hits, offset + 1))
    senses = list(dict.fromkeys(hit.sense for hit in results.hits))
    for sense in senses:
        if len(senses) > 1:
            word = results.readings[0].word
            yield style(named(word, sense) if sense else plain(f"without {word}"), bold=True)
        for rank, hit in ranked:
            if hit.sense == sense:
                yield from hit_lines(rank, hit, explain)
    if not ranked:
        yield "No hits."


def _clipped(text: str) -> str:
    text = text[:_KWIC_COLUMNS]
    while (over := width(text) - _KWIC_COLUMNS) > 0:
        text = text[: -max(over // 2, 1)]
    return text


def occurrence_line(each: "Occurrence") -> str:
    left, right = _clipped(plain(each.left)[::-1])[::-1], _clipped(plain(each.right))
    word = style(plain(each.word), "green", bold=True)
    sense = f"#{each.sense.number}  " if each.sense else ""
    margin = " " * (_KWIC_COLUMNS - width(left))
    return f"{margin}{left} {word} {padded(right, _KWIC_COLUMNS)}  {sense}{place(each)}"
