"""Results and failures as JSON. Every failure is `{"error": "one line"}`."""

from dataclasses import dataclass

import orjson
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from duoyi.senses.errors import DuoyiError, InputError

FAILURES = (DuoyiError, HTTPException, RequestValidationError)


@dataclass(frozen=True)
class Problem:
    error: str


def reply(result: object, status: int = 200) -> Response:
    """The serialiser that `--json` uses. FastAPI would first validate each result afresh."""
    return Response(orjson.dumps(result), status, media_type="application/json")


def refusal(status: int, message: str) -> Response:
    # A message may quote a request's lone surrogate, which UTF-8 cannot hold.
    response = reply(Problem(message.encode(errors="backslashreplace").decode()), status)
    if status == 503:
        response.headers["Retry-After"] = "2"
    elif status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


async def explained(_: Request, error: Exception) -> Response:
    """The one place where an exception becomes a response."""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        return refusal(400, f"{place}: {first['msg']}; /openapi.json describes each call")
    if isinstance(error, HTTPException):
        response = refusal(error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response
    return refusal(400 if isinstance(error, InputError) else 503, str(error))
