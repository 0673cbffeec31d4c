"""The commands that show what a model knows of words."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from duoyi.cli import display, options
from duoyi.cli.output import counted, plain, write_json

if TYPE_CHECKING:
    from duoyi.search import Index, Model
    from duoyi.search.results import Neighbour

count_option = click.option("-k", default=10, type=click.IntRange(1), help="How many words.")


@click.command()
@click.argument("text")
@options.encoding_option
@options.json_option
@options.with_model
def tag(text: str, model: "Model | None", encoding: str | None, as_json: bool) -> None:
    """Show a text's words and their senses. With - each line of standard input is tagged.

    \b
      duoyi tag 他一边吃苹果，一边看苹果的发布会。
    """
    from duoyi.search.tagging import tag_many
    from duoyi.search.texts import read_lines

    tagged = tag_many(read_lines(Path(text), encoding) if text == "-" else [text], model)
    if as_json:
        write_json({"text": line, "tokens": tokens} for line, tokens in tagged)
        return
    for _, tokens in tagged:
        names = (click.style(display.token_name(t), "green" if t.sense else None) for t in tokens)
        click.echo(" ".join(names))


@click.command()
@click.argument("word")
@click.option("--examples", default=3, type=click.IntRange(0, 100), help="For each sense.")
@options.scope_options
@options.model_option("Describe the word as this model knows it, with no index.")
@options.json_option
@options.with_index
def senses(
    index: "Index", word: str, model: "Model | None", as_json: bool, examples: int, **scope: Any
) -> None:
    """Show a word's senses: gloss, share, neighbours and, if there is an index, examples.

    \b
      duoyi senses 苹果
    """
    from duoyi.search import profiles

    if model is None and options.is_meant(index):
        known = index.senses(word, examples, **scope)
    else:
        known = profiles(word, model)
    if as_json:
        write_json([{"word": known[0].word, "senses": known}])
        return
    for each in known:
        facts = [f"{each.share:.0%} of uses in training" if each.sense else "one sense"]
        if each.sentences is not None:
            facts.append(f"{counted(each.sentences, 'sentence')} here")
        name = click.style(display.named(each.word, each.sense), bold=True)
        click.echo(f"{name}  ({'; '.join(facts)})")
        near = " ".join(dict.fromkeys(neighbour.word for neighbour in each.neighbours))
        click.echo(f"  near: {plain(near) or 'nothing; the model does not know the word'}")
        for hit in each.examples:
            click.echo(f"  - {plain(hit.text)}  {click.style(display.place(hit), 'magenta')}")


@click.group()
def words() -> None:
    """Look into a model's word vectors."""


def _show(neighbours: Iterable["Neighbour"], as_json: bool) -> None:
    if as_json:
        write_json(neighbours)
        return
    for each in neighbours:
        click.echo(f"{each.similarity:.3f}  {display.named(each.word, each.sense)}")


@words.command()
@click.argument("word", metavar="WORD[#SENSE]")
@count_option
@options.json_option
@options.with_model
def similar(word: str, k: int, model: "Model | None", as_json: bool) -> None:
    """List the words nearest a word or a sense.

    \b
      duoyi words similar 苹果#公司
    """
    from duoyi.search import similar

    _show(similar(word, model, k=k), as_json)


@words.command()
@click.argument("a")
@click.argument("b")
@click.argument("c")
@count_option
@options.json_option
@options.with_model
def analogy(a: str, b: str, c: str, k: int, model: "Model | None", as_json: bool) -> None:
    """Find what is to C as B is to A.

    \b
      duoyi words analogy 中国 北京 日本
    """
    from duoyi.search import analogy

    _show(analogy(a, b, c, model, k=k), as_json)


@words.command()
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--binary", is_flag=True, help="word2vec's binary format, which is smaller.")
@options.with_model
def export(out: Path, binary: bool, model: "Model | None") -> None:
    """Write the vectors of words and senses in word2vec format, which gensim loads.

    \b
      duoyi words export --out vectors.txt.gz
    """
    from duoyi.search.words import export_vectors

    count = export_vectors(out, model, binary=binary)
    click.echo(f"Wrote {plain(out)}: {counted(count, 'vector')}.")


COMMANDS = (tag, senses, words)
