"""The commands that make models."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from duoyi.cli import options
from duoyi.cli.output import counted, plain, progress, warn

if TYPE_CHECKING:
    from duoyi.search import Model

_POSITIVE = click.IntRange(1)
out_option = click.option("--out", required=True, type=options.FOLDER, help="The model's folder.")


def _save(model: "Model", out: Path) -> None:
    model.save(out)
    senses = f"{counted(len(model.glosses), 'sense')} of {len(model.lemma_words):,} of them"
    click.echo(f"Wrote {plain(out)}: {counted(len(model.words), 'word')}, with {senses}.")


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=options.FOLDER)
@out_option
@options.model_option("Add the corpus's words to this model, keeping what it knows.", "--base")
@click.option("--teacher", metavar="NAME", help="A hub sentence encoder to distil (an extra).")
@click.option("--lessons", type=_POSITIVE, help="How many sentences the teacher encodes.")
@click.option(
    "--recipe",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="paper finds senses by K-means alone, with no cues.",
)
@click.option("--method", type=click.Choice(["skipgram", "cbow", "glove", "ppmi"]))
@click.option("--vectors", type=options.FILE, help="Start from pretrained word vectors.")
@click.option("--lexicon", type=options.FILE, help="Senses that extend or override the built-in.")
@click.option("--built-in-lexicon/--no-built-in-lexicon", default=True, help="Used by default.")
@click.option("--user-words", type=options.FILE, help="Words to keep whole, one a line.")
@click.option("--replacements", type=options.FILE, help="Lines of `abbreviation = words`.")
@click.option("--words", type=options.FILE, help="More words for the teacher to give vectors.")
@click.option("--dimensions", type=click.IntRange(2, 1024), help="Of the word vectors.")
@click.option("--window", type=click.IntRange(1, 100), help="Words on either side, for vectors.")
@click.option("--epochs", type=_POSITIVE, help="Passes over the corpus.")
@click.option("--negative", type=click.IntRange(0), help="0 chooses hierarchical softmax.")
@click.option("--min-count", type=_POSITIVE, help="How often a word must occur.")
@click.option("--max-words", type=_POSITIVE, help="The size of the vocabulary, at most.")
@click.option("--per-file", type=_POSITIVE, help="The most sentences to use from one file.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0)
@click.option("--workers", type=_POSITIVE, help="With 1, a seed always gives the same model.")
@options.encoding_option
def train(corpus: tuple[Path, ...], out: Path, encoding: str | None, **choices: Any) -> None:
    """Train a model on text files, plain or compressed, or on folders of them.

    \b
      duoyi train tickets.txt --base starter --out my-model
      duoyi train corpus/ --method ppmi --out my-model
    """
    from duoyi.indexer.corpus import corpus_of
    from duoyi.senses import lexicon
    from duoyi.senses.model import check_destination
    from duoyi.senses.training.recipe import Recipe
    from duoyi.senses.training.train import train
    from duoyi.senses.vectors.files import read_vectors

    check_destination(out)
    chosen = {name: value for name, value in choices.items() if value is not None}
    readers = {
        "lexicon": lexicon.read_lexicon,
        "user_words": lexicon.read_user_words,
        "replacements": lexicon.read_replacements,
    }
    chosen |= {name: read(chosen[name]) for name, read in readers.items() if name in chosen}
    if "words" in chosen:
        chosen["extra_words"] = lexicon.read_user_words(chosen.pop("words"))
    if "vectors" in chosen:
        most = chosen.get("max_words", Recipe.max_words)
        chosen["vectors"] = read_vectors(chosen["vectors"], most)
        if skipped := chosen["vectors"].skipped_lines:
            warn(f"{choices['vectors']}: skipped {counted(skipped, 'damaged or repeated line')}")
    recipe = Recipe(paper=chosen.pop("recipe") == "paper", **chosen)
    with progress() as show:
        model = train(corpus_of(corpus, encoding, out), recipe, show)
    if left_out := model.about["left_out"]:
        warn(f"These words keep one sense, for want of text or known cues: {' '.join(left_out)}")
    _save(model, out)


@click.command()
@click.argument("examples", type=options.FILE)
@out_option
@options.model_option("The model to teach, instead of the starter model.")
@click.option(
    "--keep-senses/--replace-senses",
    "keep",
    default=None,
    help="A word's present senses. Unless you say, two or more labels, all new, replace them.",
)
@click.option("--test", type=options.FILE, help="Other examples, on which to measure accuracy.")
@options.encoding_option
def teach(
    examples: Path,
    out: Path,
    model: "Model | None",
    keep: bool | None,
    test: Path | None,
    encoding: str | None,
) -> None:
    """Teach senses from labelled sentences: JSON Lines, CSV or xlsx with word, text and sense.

    A sense is the number or gloss of one that the word has, or the gloss of a new one.

    \b
      duoyi teach labelled.csv --out my-model --test held-out.csv
    """
    from duoyi.search.evaluation.taught import accuracy, read_examples
    from duoyi.senses.model import check_destination
    from duoyi.senses.training.teach import teach

    check_destination(out)
    lessons, questions = read_examples(examples, encoding), test and read_examples(test, encoding)
    with progress() as show:
        model = teach(lessons, model, keep=keep, progress=show)
    for word in dict.fromkeys(example.lemma for example in lessons):
        click.echo(plain(_taught(model, word)))
    _save(model, out)
    if questions:
        right, commonest = accuracy(questions, model)
        click.echo(
            f"Accuracy on {counted(len(questions), 'test example')}: {right:.1f}%; "
            f"always choosing the commonest sense: {commonest:.1f}%."
        )


def _taught(model: "Model", word: str) -> str:
    report = model.about["taught"][word]
    senses = ", ".join(
        f"#{number} {model.glosses[at]}{' (new)' * (number > report['kept'])}"
        for number, at in enumerate(model.senses_of(model.lemma_of(word)), 1)
    )
    notes = [f"from {counted(report['examples'], 'example')}"]
    if report["replaced"]:
        notes.append(f"in place of {counted(report['replaced'], 'sense')}")
    if report["skipped"]:
        notes.append(f"{report['skipped']} more stood inside another ambiguous word")
    return f"{word}: {senses}; {'; '.join(notes)}"


COMMANDS = (train, teach)
