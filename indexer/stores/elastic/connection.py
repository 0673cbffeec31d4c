"""Requests to a cluster: signed in, tried again where that helps, and never answered in part."""

import random
import re
import ssl
import threading
import time
from collections.abc import Callable, Collection, Sequence
from copy import copy
from typing import Any, Self, TypeVar

import elasticsearch
import orjson
from elastic_transport import OrjsonSerializer, TransportError

from duoyi.indexer.stores.elastic import failures
from duoyi.indexer.stores.elastic.address import Address, path_of
from duoyi.indexer.stores.elastic.failures import Passing
from duoyi.indexer.stores.locate import Elasticsearch
from duoyi.senses.errors import StoreError

Json = dict[str, Any]
T = TypeVar("T")

READER_PATIENCE = 5.0
WRITER_PATIENCE = 120.0
"""Seconds for which a failing request is tried again. A writer outlasts a restart."""
_FIRST_TIMEOUT, _TIMEOUT = 8.0, 120.0
_KEPT = (
    "error,status,timed_out,_shards.total,_shards.successful,pit_id,hits.total.value,"
    "hits.hits._source,hits.hits.sort,aggregations"
)
_EACH_KEPT = ",".join(f"responses.{path}" for path in _KEPT.split(",")) + ",error"


def _credentials(address: Address, options: Elasticsearch) -> Json:
    user, password = address.user or options.user, address.password or options.password
    if options.api_key and not address.user:
        if user:
            raise StoreError("both an API key and a user are given; unset one of them")
        if not re.fullmatch(r"[\w+/=-]+", key := options.api_key.strip(), re.A):
            raise StoreError("cannot read the API key; give its `encoded` form")
        return {"api_key": key}
    if bool(user) != bool(password):
        raise StoreError("a user needs a password; set both DUOYI_ES_USER and DUOYI_ES_PASSWORD")
    return {"basic_auth": (user, password)} if user else {}


def _trust(address: Address, options: Elasticsearch) -> Json:
    if options.ca_file is None:
        return {}
    if address.scheme != "https":
        raise StoreError(f"a CA file is given, but {address} has no TLS; write https:// instead")
    try:
        ssl.create_default_context(cafile=options.ca_file)
    except OSError:
        raise StoreError(
            f"cannot read certificates from {options.ca_file}; set DUOYI_ES_CA to a PEM file"
        ) from None
    return {"ca_certs": str(options.ca_file)}


class Connection:
    def __init__(self, address: Address, options: Elasticsearch) -> None:
        self.address = address
        credentials = _credentials(address, options)
        self._unauthorised = str(
            failures.unauthorised(address, address.user or options.user, "api_key" in credentials)
        )
        self._client = elasticsearch.Elasticsearch(
            address.nodes,
            serializer=OrjsonSerializer(),
            request_timeout=_TIMEOUT,
            # The client tries each node once; the waiting is done here.
            max_retries=len(address.nodes) - 1,
            retry_on_status=(),
            retry_on_timeout=True,
            connections_per_node=32,
            **credentials,
            **_trust(address, options),
        )
        self._answered = threading.Event()
        self._patience = READER_PATIENCE
        self._given_up = threading.Event()

    def for_writing(self) -> Self:
        patient = copy(self)
        patient._patience, patient._given_up = WRITER_PATIENCE, threading.Event()
        return patient

    def give_up(self) -> None:
        """From now on nothing is tried twice, so that a failed run ends promptly."""
        self._given_up.set()

    def close(self) -> None:
        self._client.close()

    def retrying(self, attempt: Callable[[], T]) -> T:
        """A cluster that has never answered gets one attempt: its URL may well be wrong."""
        pause, deadline = 0.05, None
        while True:
            try:
                return attempt()
            except Passing:
                deadline = deadline or time.monotonic() + self._patience
                hopeless = not self._answered.is_set() or time.monotonic() > deadline
                if hopeless or self._given_up.wait(pause * random.uniform(0.5, 1)):
                    raise
                pause = min(pause * 2, 2.0)

    def send(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        allow: Collection[int] = (),
        **params: Any,
    ) -> Json:
        """One attempt. Bytes are JSON Lines. A status that is allowed gives an empty answer."""
        client, headers = self._client, {"accept": "application/json"}
        if body is not None:
            headers["content-type"] = f"application/{'x-nd' * isinstance(body, bytes)}json"
        if not self._answered.is_set() or self._given_up.is_set():
            client = client.options(request_timeout=_FIRST_TIMEOUT)
        try:
            answer = client.perform_request(method, path, params=params, headers=headers, body=body)
        except elasticsearch.UnsupportedProductError:
            failure = failures.not_elasticsearch(self.address)
        except elasticsearch.ApiError as error:
            self._answered.set()
            if (status := error.meta.status) in allow:
                return {}
            if status == 401:
                failure = StoreError(self._unauthorised)
            else:
                detail = error.body.get("error") if isinstance(error.body, dict) else None
                failure = failures.refused(self.address, status, detail)
        except TransportError as error:
            failure = failures.unanswered(self.address, error)
        else:
            self._answered.set()
            found: Json = answer.body
            return found
        # Raised out here, it has no link to the client's exception, which holds the credentials.
        raise failure

    def request(self, method: str, path: str, body: Json | None = None, **more: Any) -> Json:
        return self.retrying(lambda: self.send(method, path, body, **more))

    def _whole(self, answer: Json) -> Json:
        if "error" in answer:
            raise failures.refused(self.address, answer["status"], answer["error"])
        shards = answer["_shards"]
        if answer["timed_out"] or shards["successful"] < shards["total"]:
            reason = f"{shards['successful']} of {shards['total']} did"
            raise failures.incomplete(self.address, "timed out" if answer["timed_out"] else reason)
        return answer

    def search(self, index: str | None, searches: Sequence[Json]) -> list[Json]:
        """In one round trip. Searches of a point in time name no index."""
        path = "/_msearch" if index is None else path_of(index, "_msearch")
        header = b'{"allow_partial_search_results":false}\n'
        body = b"".join(header + orjson.dumps(search) + b"\n" for search in searches)

        def attempt() -> list[Json]:
            answers = self.send("POST", path, body, filter_path=_EACH_KEPT)["responses"]
            return list(map(self._whole, answers))

        return self.retrying(attempt) if searches else []

    def refresh(self, index: str) -> None:
        def attempt() -> None:
            if self.send("POST", path_of(index, "_refresh"))["_shards"]["failed"]:
                raise failures.incomplete(self.address, "a refresh failed")

        self.retrying(attempt)


def hits_of(answer: Json) -> list[Json]:
    hits: list[Json] = answer.get("hits", {}).get("hits", [])
    return hits
