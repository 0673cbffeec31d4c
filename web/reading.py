"""The calls that only read."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from duoyi.indexer.stores.contract import Status
from duoyi.search import Index, Model, compare, profiles, tag
from duoyi.search.results import Comparison, Results
from duoyi.search.scatter import scatter
from duoyi.web import schemas
from duoyi.web.turns import Turns


def routes(index: Index, turns: Turns) -> APIRouter:
    router = APIRouter()

    def model() -> Model | None:
        return index.model if index.exists() else None

    @router.get("/search", response_model=Results)
    async def search(asked: Annotated[schemas.SearchAsked, Query()]) -> Response:
        """The sentences most like a query, best first."""
        return await turns.read(lambda: index.search(asked.q, **asked.besides("q")))

    @router.post("/compare", name="compare", response_model=Comparison)
    async def compare_texts(asked: schemas.CompareAsked) -> Response:
        """How alike two texts are, from 0 to 1."""
        return await turns.read(lambda: compare(model=model(), **asked.besides()))

    @router.post("/tag", name="tag", response_model=schemas.Tagged)
    async def tag_text(asked: schemas.TagAsked) -> Response:
        """A text's words and their senses."""
        return await turns.read(lambda: schemas.Tagged(asked.text, tag(asked.text, model())))

    @router.get("/senses", response_model=schemas.Senses)
    async def senses(asked: Annotated[schemas.SensesAsked, Query()]) -> Response:
        """Each sense of a word: gloss, share, neighbours, count and typical sentences."""

        def describe() -> schemas.Senses:
            known = index.senses(**asked.besides()) if index.exists() else profiles(asked.word)
            return schemas.Senses(known[0].word, known)

        return await turns.read(describe)

    @router.get("/count", response_model=schemas.Counts)
    async def count(asked: Annotated[schemas.CountAsked, Query()]) -> Response:
        """For each word or sense, exactly how many sentences hold it."""
        scope = asked.besides("word")
        return await turns.read(lambda: schemas.Counts(index.count(asked.word, **scope)))

    @router.get("/concordance", response_model=schemas.Concordance)
    async def concordance(asked: Annotated[schemas.ConcordanceAsked, Query()]) -> Response:
        """A page of the occurrences of a word or a sense."""

        def page() -> schemas.Concordance:
            every = index.concordance(**asked.besides("limit", "offset"))
            found = list(islice(every, asked.offset, asked.offset + asked.limit + 1))
            return schemas.Concordance(found[: asked.limit], len(found) > asked.limit)

        return await turns.read(page)

    @router.get("/scatter", name="scatter", response_model=schemas.Scatter)
    async def scatter_word(asked: Annotated[schemas.ScatterAsked, Query()]) -> Response:
        """A word's occurrences on a plane, near each other if their contexts are alike."""
        return await turns.read(lambda: schemas.Scatter(scatter(index, **asked.besides())))

    @router.get("/status", response_model=Status)
    async def status() -> Response:
        """What the index holds; 404 until it is made."""

        def look() -> Status:
            if not index.exists():
                raise HTTPException(404, "there is no index yet; make one with `duoyi index PATH`")
            return index.status()

        return await turns.read(look)

    return router
