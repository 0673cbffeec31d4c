"""The commands that score a model and the rankers on a user's own data."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from duoyi.cli import display, options
from duoyi.cli.output import plain, progress, write_json

if TYPE_CHECKING:
    from duoyi.search import Model

Tables = Iterable[Iterable[Any]]
"""Each is rows of one dataclass."""

_RANKERS = ("bow", "tfidf", "bm25", "mean", "paper", "default")
_HEADINGS = {"ndcg": "nDCG", "mrr": "MRR", "spearman": "Spearman", "macro_f1": "macro F1"}

_file_argument = click.argument("file", type=options.FILE)
_rankers_option = click.option(
    "--ranker",
    "rankers",
    multiple=True,
    type=click.Choice(_RANKERS, case_sensitive=False),
    default=_RANKERS,
    help="Repeat it for several; all unless you say.",
)


def _cell(name: str, value: object) -> str:
    if value is None:
        return "(all)" if name == "word" else "-"
    return f"{value:.1f}" if isinstance(value, float) else plain(value)


def _table(rows: list[dict[str, Any]]) -> str:
    """Names stand to the left and figures to the right. An empty column is left out."""
    columns = []
    for name in rows[0]:
        values = [row[name] for row in rows]
        if name == "spearman" or any(value is not None for value in values):
            cells = [_HEADINGS.get(name, name.replace("_", " ")), *(_cell(name, v) for v in values)]
            width = max(map(display.width, cells))
            named = any(isinstance(value, str) for value in values)
            columns.append([display.padded(c, width) if named else c.rjust(width) for c in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _reporting(command: options.Command) -> options.Command:
    @wraps(command)
    def reported(model: "Model | None", as_json: bool, **others: Any) -> None:
        from duoyi.search import Model

        tables = [list(map(asdict, t)) for t in command(model=model or Model.starter(), **others)]
        if as_json:
            write_json(row for table in tables for row in table)
        else:
            click.echo("\n\n".join(map(_table, tables)))

    return reported


_report = options.together(
    options.model_option(), options.encoding_option, options.json_option, _reporting
)
"""Passes `model` and `encoding`, and prints the tables that the command returns."""


@click.group("eval")
def evaluate() -> None:
    """Score a model, and the rankers side by side, on your own data."""


@evaluate.command()
@click.argument("folder", type=options.FOLDER)
@click.option("--split", default="test", show_default=True, help="Which file of qrels/ to use.")
@click.option("-k", default=10, show_default=True, type=click.IntRange(1, 1000), help="The cut.")
@_rankers_option
@_report
def retrieval(**choices: Any) -> Tables:
    """nDCG, recall and MRR on a folder of corpus.jsonl, queries.jsonl and qrels/test.tsv.

    \b
      duoyi eval retrieval my-set/ --ranker bm25 --ranker default
    """
    from duoyi.search.evaluation.retrieval import score_retrieval

    with progress() as show:
        return [list(score_retrieval(progress=show, **choices))]


@evaluate.command()
@_file_argument
@_rankers_option
@_report
def pairs(file: Path, **choices: Any) -> Tables:
    """Spearman's correlation with ratings, on rows of text, text and rating.

    \b
      duoyi eval pairs rated.tsv
    """
    from duoyi.search.evaluation.pairs import score_pairs

    return [score_pairs(file, **choices)]


@evaluate.command()
@_file_argument
@click.option("--queries", type=options.FILE, help="Records with word, sense and query.")
@click.option("--by-word", is_flag=True, help="A row for each word too.")
@_rankers_option
@_report
def senses(
    file: Path,
    queries: Path | None,
    by_word: bool,
    rankers: tuple[str, ...],
    model: "Model",
    encoding: str | None,
) -> Tables:
    """Same-sense ranking and tag accuracy, on records with word, sense and text.

    \b
      duoyi eval senses labelled.jsonl --by-word --ranker default
    """
    from duoyi.search.evaluation import senses
    from duoyi.search.evaluation.taught import read_examples

    examples = read_examples(file, encoding)
    asked = senses.read_queries(queries, examples, encoding) if queries else []
    with progress() as show:
        ranked = list(senses.score_same_sense(examples, asked, model, rankers, show))
    tagged = senses.score_tags(examples, model)
    return [[row for row in table if by_word or row.word is None] for table in (ranked, tagged)]


@evaluate.command()
@_file_argument
@_report
def similarity(file: Path, **choices: Any) -> Tables:
    """Spearman's correlation with ratings, on rows of word, word and rating.

    \b
      duoyi eval similarity wordsim-240.txt --model my-model
    """
    from duoyi.search.evaluation.words import score_similarity

    return [[score_similarity(file, **choices)]]


@evaluate.command()
@_file_argument
@_report
def analogies(file: Path, **choices: Any) -> Tables:
    """Accuracy on rows of four words, such as 中国 北京 日本 东京.

    \b
      duoyi eval analogies questions.txt --model my-model
    """
    from duoyi.search.evaluation.words import score_analogies

    return [score_analogies(file, **choices)]


@evaluate.command()
@_file_argument
@click.option("--test", type=options.FILE, help="Score on this file, and do not cross-validate.")
@click.option("--text-field", default="text", show_default=True)
@click.option("--label-field", default="label", show_default=True)
@_report
def classify(file: Path, **choices: Any) -> Tables:
    """Accuracy of a softmax classifier on the sentence vectors of labelled text.

    \b
      duoyi eval classify examples/support.jsonl --label-field team
    """
    from duoyi.search.evaluation.classify import score_classification

    return [score_classification(file, **choices)]


COMMANDS = (evaluate,)
