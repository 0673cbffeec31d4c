"""What every request must pass before its body is read, and the headers of every response."""

from fastapi import Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from duoyi.web.access import Access
from duoyi.web.replies import refusal

MAX_BODY = 4 << 20
HEALTH = "/api/health"

_TOO_LARGE = f"the body is larger than {MAX_BODY >> 20} MB; send it in parts"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Plain ASGI, since Starlette's BaseHTTPMiddleware starts tasks for each request."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    def _objection(self, path: str, headers: Headers) -> Response | None:
        access, host, origin = self._access, headers.get("host", ""), headers.get("origin")
        if not access.knows_host(host):
            return refusal(400, "the server is not known by this name; add it with --allow-host")
        if origin is not None and not access.knows_origin(origin, host):
            return refusal(403, "another site made this call; let it with --allow-origin")
        private = path.startswith("/api/") and path != HEALTH
        if private and not access.admits(headers.get("authorization", "")):
            return refusal(401, "the token is missing or wrong; send Authorization: Bearer TOKEN")
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return refusal(413, _TOO_LARGE)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def capped() -> Message:
            # A chunked body declares no length.
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._objection(scope["path"], Headers(scope=scope)) or self._app
        await answer(scope, capped, hardened)
