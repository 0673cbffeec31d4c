"""The commands that search an index and compare texts."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from duoyi.cli import display, options
from duoyi.cli.keeping import index_files, read_options
from duoyi.cli.output import counted, plain, warn, write_csv, write_json

if TYPE_CHECKING:
    from duoyi.search import Index, Model
    from duoyi.search.results import Occurrence, Results

_PLACE = ("document", "source", "line", "page", "row", "start", "end", "metadata")


def _one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise click.UsageError("choose one of --json and --csv")


def _scratch_index(paths: tuple[str, ...], **choices: Any) -> tuple["Index", bool]:
    """An index of the files that lasts as long as the command, and whether any file failed."""
    from tempfile import TemporaryDirectory

    folder = click.get_current_context().with_resource(TemporaryDirectory(prefix="duoyi-"))
    index = options.open_index(folder)
    return index, index_files(index, tuple(map(Path, paths)), **choices).failed > 0


def _doubt_filters(index: "Index", where: tuple[str, ...], under: tuple[str, ...]) -> None:
    """A mistyped key, or dates written day first, would look like an honest lack of hits."""
    if (where or under) and not index.count_all(where=where, under=under):
        warn(
            "No document passes the filters. Check their spelling; a range matches only numbers"
            " such as 1,200.5 and dates such as 2024-03-15."
        )


def _hit_rows(answers: Iterable["Results"], offset: int) -> Iterator[list[object]]:
    for results in answers:
        for rank, hit in enumerate(results.hits, offset + 1):
            around = ("".join(side or ()) for side in (hit.before, hit.after))
            place = (getattr(hit, name) for name in _PLACE)
            yield [rank, results.query, hit.score, hit.text, *place, hit.repeats, *around]


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--queries", type=options.FILE, help="A file with one query a line.")
@click.option("--like", metavar="DOCUMENT", help="Use a stored sentence as the query.")
@click.option("--sentence", default=0, help="With --like: which of its sentences, from 0.")
@click.option("--source", metavar="PATH", help="With --like: its file, if several have the id.")
@click.option(
    "--in", "inside", multiple=True, metavar="PATH...", help="Search files, not an index."
)
@click.option("-k", default=10, show_default=True, help="How many hits.")
@click.option("--offset", default=0, help="Hits to skip, for paging.")
@click.option("--min-score", default=0.0, help="Leave out hits below this, from 0 to 1.")
@options.scope_options
@click.option("--context", "-C", default=0, help="Show so many sentences on either side.")
@click.option("--per-document", is_flag=True, help="Only each document's best hit.")
@click.option("--fold", is_flag=True, help="One hit, with a count, for copies of a sentence.")
@click.option("--explain", is_flag=True, help="Show what each word added to the score.")
@options.ranker_option
@click.option("--rerank", is_flag=True, help="Add a transformer's opinion of the first 20 hits.")
@click.option("--rerank-model", metavar="NAME", help="A hub encoder or cross-encoder to rerank by.")
@options.model_option("With --in, instead of the starter model.")
@read_options
@options.json_option
@options.csv_option
@options.with_index
def search(
    index: "Index",
    words: tuple[str, ...],
    queries: Path | None,
    like: str | None,
    sentence: int,
    source: str | None,
    inside: tuple[str, ...],
    rerank_model: str | None,
    as_json: bool,
    as_csv: bool,
    **choices: Any,
) -> None:
    """Find the sentences most like a query. 苹果#2 or 苹果#水果 pins a sense.

    \b
      duoyi search 苹果发布新手机 --in examples
      duoyi search 手机发热 --where team=数码 --where "date>=2025-03" --explain
    """
    from duoyi.search.options import Options
    from duoyi.search.texts import read_lines

    _one_format(as_json, as_csv)
    reading = {n: choices.pop(n) for n in ("model", "encoding", "text_field", "id_field", "format")}
    if inside:
        # An option takes one value, so the paths after the first arrive as arguments.
        asked = 0 if queries or like else 1
        words, inside = words[:asked], (*inside, *words[asked:])
    elif reading["model"]:
        raise click.UsageError("an index has its own model; --model goes with --in")
    if bool(words) + (queries is not None) + (like is not None) != 1:
        raise click.UsageError("give one of a query, --queries and --like")
    explain = choices["explain"]
    choices["explain"] = explain or not (as_json or as_csv)
    choices["rerank"] = rerank_model or choices["rerank"]
    Options(**choices).filter()
    failed = False
    if inside:
        index, failed = _scratch_index(inside, **reading)

    def answers() -> Iterator["Results"]:
        nonlocal failed
        if like is not None:
            yield index.like(like, sentence, source=source, **choices)
        elif queries is None:
            yield (results := index.search(" ".join(words), **choices))
            if not results.hits:
                _doubt_filters(index, choices["where"], choices["under"])
        else:
            for results in index.search_many(read_lines(queries, reading["encoding"]), **choices):
                if results.error:
                    warn(f"Not searched: {results.query[:40]}: {results.error}")
                    failed |= any(map(str.isalnum, results.query))
                yield results

    if as_json:
        write_json(answers())
    elif as_csv:
        header = ("rank", "query", "score", "text", *_PLACE, "repeats", "before", "after")
        write_csv(header, _hit_rows(answers(), choices["offset"]))
    else:
        for results in answers():
            if not words:
                click.secho(plain(results.query), bold=True)
            click.echo("\n".join(display.results_lines(results, choices["offset"], explain)))
    if failed:
        sys.exit(1)


@click.command()
@click.argument("texts", metavar="[A B]", nargs=-1)
@click.option("--pairs", type=options.FILE, help="A TSV or CSV file with two texts a row.")
@click.option("--explain", is_flag=True, help="Show what each word added to the score.")
@options.ranker_option
@options.model_option()
@options.encoding_option
@options.json_option
def compare(
    texts: tuple[str, ...],
    pairs: Path | None,
    model: "Model | None",
    encoding: str | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Score how alike two texts are, from 0 to 1.

    \b
      duoyi compare 苹果很甜 苹果发布了新手机 --explain
    """
    from duoyi.search import compare, compare_pairs
    from duoyi.search.texts import read_pairs

    if len(texts) != (0 if pairs else 2):
        raise click.UsageError("give two texts, or --pairs")
    if pairs:
        comparisons = compare_pairs(
            (row[:2] for row in read_pairs(pairs, encoding)), model, **choices
        )
    else:
        comparisons = iter([compare(texts[0], texts[1], model, **choices)])
    if as_json:
        write_json(each if each.explanation else {"score": each.score} for each in comparisons)
        return
    for each in comparisons:
        click.echo(f"{each.score:.4f}")
        if each.explanation:
            click.echo("\n".join(display.explanation_lines(each.explanation, ("first", "second"))))


@click.command()
@click.argument("word", metavar="WORD[#SENSE]")
@options.scope_options
@click.option("--limit", type=click.IntRange(0), help="List only so many; the counts are of all.")
@options.json_option
@options.csv_option
@options.with_index
def concordance(
    index: "Index", word: str, limit: int | None, as_json: bool, as_csv: bool, **scope: Any
) -> None:
    """List every occurrence of a word or a sense in its context, then count them.

    \b
      duoyi concordance 苹果#水果 --csv > fruit.csv
    """
    _one_format(as_json, as_csv)
    found, counts = index.concordance(word, **scope), Counter[Any]()

    def listed() -> Iterator["Occurrence"]:
        for number, each in enumerate(found):
            counts[each.sense] += 1
            if limit is None or number < limit:
                yield each

    def row(number: int, each: "Occurrence") -> list[object]:
        sense = (each.sense.number, each.sense.gloss) if each.sense else (None, None)
        place = (getattr(each, name) for name in _PLACE)
        return [number, each.left, each.word, each.right, *sense, each.probability, *place]

    if as_json:
        write_json(listed())
    elif as_csv:
        header = ("n", "left", "word", "right", "sense", "gloss", "probability", *_PLACE)
        write_csv(header, (row(*each) for each in enumerate(listed(), 1)))
    else:
        for each in listed():
            click.echo(display.occurrence_line(each))
    if not counts:
        _doubt_filters(index, **scope)
    senses = sorted(filter(None, counts), key=lambda sense: sense.number)
    parts = "".join(f"; {display.named('', sense)}: {counts[sense]:,}" for sense in senses)
    click.echo(counted(counts.total(), "occurrence") + parts, err=as_json or as_csv)


COMMANDS = (search, compare, concordance)
