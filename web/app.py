"""The ASGI application: the API and the page, behind the guard."""

from typing import Any

from fastapi import FastAPI, Security
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer

from duoyi.search import Index
from duoyi.web import page, reading, writing
from duoyi.web.access import Access
from duoyi.web.guard import HEALTH, Guard
from duoyi.web.replies import FAILURES, Problem, explained
from duoyi.web.schemas import Health
from duoyi.web.turns import Turns

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is refused"},
    "503": {"model": Problem, "description": "The index is missing, busy or out of reach"},
}


def create_app(index: Index, access: Access) -> FastAPI:
    app = FastAPI(
        title="duoyi",
        summary="Sense-aware sentence search for Chinese. Offsets count code points.",
        version="1",
        # Both of FastAPI's documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        responses=_PROBLEMS,
        exception_handlers=dict.fromkeys(FAILURES, explained),
        generate_unique_id_function=lambda route: route.name,
    )

    @app.get(HEALTH)
    async def health() -> Health:
        """That the server is up. It needs no token and does not ask the index."""
        return Health("ok")

    # This only tells OpenAPI of the token. The guard checks it, before a body is read.
    declared = [Security(HTTPBearer(auto_error=False))] if access.token else []
    turns = Turns()
    for router in (reading.routes(index, turns), writing.routes(index, turns, access.writable)):
        app.include_router(router, prefix="/api", dependencies=declared)
    app.include_router(page.routes())

    app.add_middleware(Guard, access)
    if access.origins:
        # Outside the guard, since a browser's preflight request carries no token.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["Authorization"],
        )
    return app
