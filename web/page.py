"""The page's files. They are read once, so no request's path ever reaches the disk."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

# Not from `mimetypes`, which on Windows may call a script plain text; a browser then refuses it.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    files = {
        path.name: (path.read_bytes(), _TYPES[path.suffix])
        for path in Path(__file__).with_name("static").iterdir()
        if path.suffix in _TYPES
    }

    @router.get("/static/{name}")
    async def static(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        content, kind = files[name]
        return Response(content, media_type=kind)

    @router.api_route("/", methods=["GET", "HEAD"])
    async def page() -> Response:
        return await static("index.html")

    return router
