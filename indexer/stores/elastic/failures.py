"""What the client and the server report, as one line that names the fix."""

from typing import Any

from elastic_transport import ConnectionTimeout, SerializationError, TlsError

from duoyi.indexer.stores.elastic.address import Address
from duoyi.senses.errors import StoreError


class Passing(StoreError):
    """A failure that may be over in a moment."""


class Missing(StoreError):
    """The index is not there, or a rebuild replaced it during the request."""


class DiskFull(StoreError):
    """The server takes no writes, though it will still delete an index."""


def no_index(address: Address) -> Missing:
    return Missing(f"there is no index at {address}; make one with `duoyi index PATH`")


def not_elasticsearch(address: Address) -> StoreError:
    return StoreError(
        f"{address.cluster} does not answer as Elasticsearch 8.15 or later does; check the URL"
    )


def incomplete(address: Address, reason: str) -> Passing:
    return Passing(
        f"some shards of {address} did not answer ({reason}); check the cluster's health,"
        " then run the command again"
    )


def unanswered(address: Address, error: Exception) -> StoreError:
    cluster, text = address.cluster, str(getattr(error, "message", ""))
    if isinstance(error, SerializationError):
        return not_elasticsearch(address)
    if isinstance(error, TlsError) and ("CERTIFICATE" in text or "match" in text):
        return StoreError(
            f"the certificate of {cluster} is not trusted for that host; set DUOYI_ES_CA to the"
            " cluster's CA file, and use a host name that the certificate lists"
        )
    if isinstance(error, TlsError):
        return Passing(f"cannot speak TLS with {cluster}; if it has none, write http:// instead")
    if isinstance(error, ConnectionTimeout):
        return Passing(f"{cluster} did not answer in time; check the URL and the cluster's load")
    if address.scheme == "http" and "aborted" in text:
        return Passing(
            f"{cluster} closed the connection; check that Elasticsearch is running, and if it uses"
            " TLS, write https:// instead"
        )
    return Passing(f"cannot reach Elasticsearch at {cluster}; check the URL and that it is running")


def unauthorised(address: Address, user: str | None, api_key: bool) -> StoreError:
    if api_key:
        fix = "refused the API key; set DUOYI_ES_API_KEY to the `encoded` form of a valid key"
    elif user:
        fix = f"refused the password of {user!r}; check DUOYI_ES_USER and DUOYI_ES_PASSWORD"
    else:
        fix = "wants a sign-in; set DUOYI_ES_USER and DUOYI_ES_PASSWORD, or DUOYI_ES_API_KEY"
    return StoreError(f"{address.cluster} {fix}")


def _reason(error: Any) -> str:
    # A proxy's own page may echo the request's headers, so only Elasticsearch's words are quoted.
    if not isinstance(error, dict):
        return ""
    cause = (error.get("root_cause") or [error.get("caused_by") or error])[0]
    return " ".join(f"{cause.get('type')}: {cause.get('reason') or ''}".split())[:240].rstrip(":")


def refused(address: Address, status: int, error: Any) -> StoreError:
    """For a request, one search of several, or one item of a bulk."""
    reason, name = _reason(error) or f"HTTP {status}", address.name
    if "flood-stage" in reason:
        return DiskFull(f"the disk of {address.cluster} is full; free some space and run again")
    if status == 403 and "block" not in reason:
        return StoreError(
            f"this user may not do that to {address}; on {name} and {name}.duoyi-*, grant read and"
            " view_index_metadata to search, or read, write and manage to write"
        )
    if status == 429:
        return Passing(f"{address.cluster} is overloaded ({reason}); run the command again later")
    if "search_context_missing" in reason:
        return Missing(f"{address} was rebuilt or lost a node while being read; run again")
    if status == 404 and isinstance(error, dict):
        return no_index(address)
    if status >= 500 and "shard" in reason.lower():
        return incomplete(address, reason)
    if status >= 500:
        return Passing(
            f"{address.cluster} is not available ({reason}); check the cluster's health,"
            " then run the command again"
        )
    if status == 413:
        return StoreError(f"{address.cluster} refused a large request; let it take 10 MB or more")
    if not isinstance(error, dict):
        return not_elasticsearch(address)
    return StoreError(f"{address} refused a request ({reason}); put that right and run again")
