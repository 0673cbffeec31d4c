"""The command that serves an index over HTTP."""

import os
from typing import TYPE_CHECKING

import click

from duoyi.cli import options
from duoyi.cli.output import warn

if TYPE_CHECKING:
    from duoyi.search import Index


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    default=8000,
    show_default=True,
    type=click.IntRange(0, 65535),
    help="0 takes a free one.",
)
@click.option("--writable", is_flag=True, help="Let clients add and delete documents.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="Also answer to this host name.")
@click.option(
    "--allow-origin", multiple=True, metavar="URL", help="Let this site's pages call the API."
)
@click.option("--verbose", is_flag=True, help="Log each request, with its query.")
@options.with_index
def serve(
    index: "Index",
    host: str,
    port: int,
    writable: bool,
    allow_host: tuple[str, ...],
    allow_origin: tuple[str, ...],
    verbose: bool,
) -> None:
    """Serve the search page and the HTTP API.

    --writable, or a --host beyond this machine, needs a token in DUOYI_TOKEN. Clients must then
    send it.

    \b
      duoyi index examples && duoyi serve
    """
    from duoyi.web.access import Access

    access = Access(host, os.environ.get("DUOYI_TOKEN") or None, writable, allow_host, allow_origin)

    from duoyi.web.server import serve

    if index.exists():
        # Loads the model now, so that the first search need not.
        index.model.tokeniser(["苹果"])
    else:
        warn("There is no index yet. It will be served once `duoyi index PATH` has made it.")
    rights = "writable" if writable else "read-only"
    serve(index, access, port, lambda url: click.echo(f"Serving {url} ({rights})"), verbose)


COMMANDS = (serve,)
