"""The calls that add and delete documents."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Response

from duoyi.indexer.indexing import Report
from duoyi.search import Index
from duoyi.web import schemas
from duoyi.web.turns import Turns


async def _read_only() -> None:
    raise HTTPException(403, "the server is read-only; start it with --writable and DUOYI_TOKEN")


def routes(index: Index, turns: Turns, writable: bool) -> APIRouter:
    router = APIRouter(dependencies=[] if writable else [Depends(_read_only)])

    @router.post("/documents", response_model=Report)
    async def add_documents(asked: schemas.AddAsked) -> Response:
        """Store documents. An id replaces its namesake; a bad record is reported and left out."""
        return await turns.write(lambda: index.add(asked.documents))

    @router.delete("/documents", response_model=schemas.Removed)
    async def delete_document(asked: Annotated[schemas.DeleteAsked, Query()]) -> Response:
        """Remove one document."""

        def remove() -> schemas.Removed:
            if not index.delete_id(asked.id, asked.source):
                raise HTTPException(404, f"the index has no document {asked.id}")
            return schemas.Removed(1)

        return await turns.write(remove)

    return router
