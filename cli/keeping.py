"""The commands that make and keep an index."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from duoyi.cli import options
from duoyi.cli.output import counted, plain, progress, warn, write_json
from duoyi.indexer.readers import FORMATS, ReadOptions
from duoyi.senses.textfile import create_binary

if TYPE_CHECKING:
    from duoyi.indexer.indexing import Report
    from duoyi.indexer.stores.contract import Status
    from duoyi.search import Index, Model

read_options = options.together(
    click.option("--text-field", metavar="NAME", help="A record's text, if not `text`."),
    click.option("--id-field", metavar="NAME", help="A record's id, if not `id` or `_id`."),
    click.option("--format", type=click.Choice(FORMATS), help="Whatever the files' extensions."),
    options.encoding_option,
)


def index_files(
    index: "Index", paths: tuple[Path, ...], verbose: bool = False, **choices: Any
) -> "Report":
    reading = {name: choices.pop(name) for name in ("encoding", "text_field", "id_field", "format")}
    with progress(verbose) as show:
        return index.index(
            *paths,
            options=ReadOptions(**reading),
            on_failure=lambda each: warn(f"{'Note' if each.harmless else 'Not indexed'}: {each}"),
            on_stored=lambda _, sentences: show("sentences stored", sentences, 0),
            **choices,
        )


@click.command("index")
@click.argument("paths", nargs=-1, required=True, type=click.Path(False, readable=False))
@options.model_option("For a new index; the starter model unless you say.")
@click.option("--prune", is_flag=True, help="Remove documents that have vanished from PATHS.")
@click.option("--source", metavar="NAME", help="Keep the records under this name, not the file's.")
@read_options
@click.option("--verbose", is_flag=True, help="Without a terminal, log what is stored so far.")
@options.json_option
@options.layout_options
@options.with_index
def index_command(index: "Index", as_json: bool, **choices: Any) -> None:
    """Add files and folders, or bring them up to date. - is standard input.

    The exit status is 1 if any file or record could not be read; the rest still go in.

    \b
      duoyi index notes/ tickets.csv --prune
    """
    report = index_files(index, **choices)
    if as_json:
        write_json([report])
    else:
        others = {
            "unchanged file": report.unchanged_files,
            "unchanged document": report.unchanged_documents,
            "empty record": report.empty,
            "removal": report.removed,
            "failure": report.failed,
        }
        stored = (
            f"{counted(report.sentences, 'sentence')} of {counted(report.documents, 'document')}"
        )
        rest = "".join(f", {counted(number, noun)}" for noun, number in others.items() if number)
        click.echo(f"Stored {stored}{rest}.")
    if report.failed:
        sys.exit(1)


@click.command()
@click.argument("documents", nargs=-1, required=True)
@click.option(
    "--source", metavar="PATH", help="The file that the ids are in, if several have them."
)
@options.json_option
@options.with_index
def delete(index: "Index", documents: tuple[str, ...], source: str | None, as_json: bool) -> None:
    """Remove documents, by id or by the file or folder that they came from.

    \b
      duoyi delete T-101 notes/old.md
    """
    removed = index.delete(*documents, source=source)
    if as_json:
        write_json([{"removed": removed}])
    else:
        click.echo(f"Removed {counted(removed, 'document')}.")


def _show(status: "Status", as_json: bool) -> None:
    if as_json:
        write_json([status])
        return
    click.echo(f"index      {plain(status.location)} ({status.store})")
    click.echo(f"documents  {status.documents:,}\nsentences  {status.sentences:,}")
    if status.bytes is not None:
        click.echo(f"size       {status.bytes / 1e6:,.1f} MB, with the model")
    click.echo(f"model      {plain(status.model)}")


@click.command()
@options.json_option
@options.with_index
def status(index: "Index", as_json: bool) -> None:
    """Show what an index holds."""
    _show(index.status(), as_json)


@click.command()
@options.json_option
@options.with_index
def check(index: "Index", as_json: bool) -> None:
    """Verify an index. The exit status is 1 if anything is wrong."""
    faults = index.check()
    if as_json:
        write_json([{"faults": faults}])
    else:
        click.echo("\n".join(map(plain, faults)) or "The index is sound.")
    if faults:
        sys.exit(1)


@click.command()
@options.model_option("The new model; the index's own unless you say.")
@click.option("--into", metavar="FOLDER|URL", help="Make a new index there and keep this one.")
@options.json_option
@options.layout_options
@options.location_options
def reindex(
    location: str, model: "Model | None", into: str | None, as_json: bool, **settings: Any
) -> None:
    """Rebuild from the stored text, under a new model or in another store.

    Searches go on meanwhile, and switch to the new index at once.

    \b
      duoyi reindex --model my-model
      duoyi reindex --into https://host:9200/notes
    """
    index = options.open_index(location, **settings)
    target = None if into is None else options.open_index(into, **settings)
    with progress() as show:
        total = index.status().sentences
        done = index.reindex(model, target, lambda _, stored: show("reindexing", stored, total))
    _show(done, as_json)


@click.command()
@click.option("--out", type=options.FILE, default="-", help="A file, instead of standard output.")
@options.with_index
def export(index: "Index", out: Path) -> None:
    """Write every document as JSON Lines, which `duoyi index` reads back.

    \b
      duoyi export --out backup.jsonl.gz
    """
    with create_binary(out) as file:
        file.writelines(index.export())


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@options.with_index
def drop(index: "Index", yes: bool) -> None:
    """Delete a whole index. Only what duoyi made is ever deleted."""
    if not yes:
        held = index.status()
        what = f"{plain(held.location)}, with its {counted(held.documents, 'document')}"
        if not sys.stdin.isatty():
            raise click.ClickException(f"this would delete {what}; add --yes to go ahead")
        click.confirm(f"Delete {what}?", abort=True)
    index.drop()
    click.echo("Dropped the index.")


COMMANDS = (index_command, delete, status, check, reindex, export, drop)
