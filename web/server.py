"""Running the application on a socket."""

import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn
from threadpoolctl import threadpool_limits

from duoyi.search import Index
from duoyi.senses.errors import InputError
from duoyi.web.access import Access
from duoyi.web.app import create_app
from duoyi.web.guard import MAX_BODY


def _listen(host: str, port: int) -> socket.socket:
    """Bound here, so that a failure is one line and port 0 can be told to the user."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host}, port {port}: {cause}; choose another --port or --host"
        ) from error
    # asyncio sets this only on sockets of its own; without it a reply can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(
    index: Index, access: Access, port: int, on_ready: Callable[[str], None], log: bool = False
) -> None:
    """Until a signal; calls in progress finish first. `on_ready` is given the page's URL."""
    config = uvicorn.Config(
        create_app(index, access),
        ws="none",
        lifespan="off",
        log_level="info" if log else "warning",
        access_log=log,
        server_header=False,
        # A character takes up to 12 bytes in a URL, so the API's caps allow more than h11's 64 kB.
        h11_max_incomplete_event_size=MAX_BODY,
    )
    # A query's products are too small to share out, and idle BLAS threads spin.
    with _listen(access.host, port) as listener, threadpool_limits(1, "blas"):
        on_ready(_url(listener))
        uvicorn.Server(config).run([listener])
