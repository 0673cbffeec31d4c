"""Options that several commands share."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from duoyi.search import Index, Model

Command = Callable[..., Any]
FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
FOLDER = click.Path(path_type=Path)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def open_index(location: str, ca_file: Path | None = None, **layout: Any) -> "Index":
    """Secrets come only from the environment, since any user can read a command line."""
    from duoyi.search import Elasticsearch, Index

    secrets = (os.environ.get(f"DUOYI_ES_{name}") for name in ("USER", "PASSWORD", "API_KEY"))
    user, password, api_key = (secret or None for secret in secrets)
    index = Index(location, Elasticsearch(user, password, api_key, ca_file, **layout))
    return click.get_current_context().with_resource(index)


def _opening(command: Command) -> Command:
    @wraps(command)
    def opened(location: str, ca_file: Path | None, **others: Any) -> Any:
        names = ("shards", "replicas", "vector_index")
        layout = {name: others.pop(name) for name in names if name in others}
        return command(open_index(location, ca_file, **layout), **others)

    return opened


location_options = together(
    click.option(
        "--index",
        "location",
        default=".duoyi",
        envvar="DUOYI_INDEX",
        metavar="FOLDER|URL",
        show_default=True,
        show_envvar=True,
        help="A folder, or an Elasticsearch URL such as https://host:9200/name.",
    ),
    click.option(
        "--ca-file",
        type=FILE,
        envvar="DUOYI_ES_CA",
        show_envvar=True,
        help="The certificate authority that signed Elasticsearch's certificate.",
    ),
)
with_index = together(location_options, _opening)
"""Passes the Index as the command's first argument."""

layout_options = together(
    click.option("--shards", type=click.IntRange(1), help="For a new Elasticsearch index."),
    click.option("--replicas", type=click.IntRange(0), help="For a new Elasticsearch index."),
    click.option(
        "--vector-index",
        type=click.Choice(["cells", "hnsw"]),
        help="For a new Elasticsearch index; cells unless you say.",
    ),
)
scope_options = together(
    click.option(
        "--where",
        multiple=True,
        metavar="KEY=VALUE",
        help="Only documents with this metadata; also >=, <=, > and <. Repeat a key for one of.",
    ),
    click.option("--under", multiple=True, metavar="PATH", help="Only this file or folder."),
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
ranker_option = click.option(
    "--ranker",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="paper is the paper's formula, with no weights.",
)
encoding_option = click.option("--encoding", help="Of the files; detected unless you say.")


def _load_model(_: click.Context, __: click.Parameter, folder: Path | None) -> "Model | None":
    if folder is None:
        return None
    from duoyi.senses.model import Model

    return Model.starter() if str(folder) == "starter" else Model.load(folder)


def model_option(
    purpose: str = "Instead of the starter model.", name: str = "--model"
) -> Callable[[Command], Command]:
    help_ = f"{purpose} A model's folder, or `starter`."
    return click.option(name, type=FOLDER, callback=_load_model, metavar="MODEL", help=help_)


def is_meant(index: "Index") -> bool:
    """For a command that can do without an index: whether there is one, or ought to be."""
    named = click.get_current_context().get_parameter_source("location")
    return named is click.core.ParameterSource.COMMANDLINE or index.exists()


def _choosing(command: Command) -> Command:
    @wraps(command)
    def chosen(location: str, ca_file: Path | None, model: "Model | None", **others: Any) -> Any:
        if model is None and is_meant(index := open_index(location, ca_file)):
            model = index.model
        return command(model=model, **others)

    return chosen


with_model = together(
    model_option("Instead of the index's model or, with no index, the starter model."),
    location_options,
    _choosing,
)
"""Passes `model`: the one named, else the index's, else None for the starter model."""
