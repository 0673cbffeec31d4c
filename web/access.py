"""Who may reach a server, and what they may do."""

import re
from dataclasses import dataclass, field
from hmac import compare_digest
from ipaddress import IPv4Address, IPv6Address, ip_address

from duoyi.senses.errors import InputError

_HOST = re.compile(r"(?:\[(.+)\]|([^:]+))(?::\d*)?")
_ORIGIN = re.compile(r"https?://[a-z0-9.:\[\]_-]+")


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    """The address to listen on."""
    token: str | None = field(default=None, repr=False)
    writable: bool = False
    hosts: tuple[str, ...] = ()
    """More names by which clients may call the server."""
    origins: tuple[str, ...] = ()
    """Other sites whose pages may call the API."""

    def __post_init__(self) -> None:
        if self.token is None and (self.writable or not _is_loopback(self.host)):
            what = "writing" if self.writable else f"listening on {self.host or 'every address'}"
            raise InputError(f"{what} needs a token; set DUOYI_TOKEN to a long random string")
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise InputError("a header cannot carry DUOYI_TOKEN; use ASCII with no spaces")
        for name in self.hosts:
            if not (_address(name) or re.fullmatch(r"[\w.-]+", name, re.ASCII)):
                raise InputError(f"{name} is not a host name; leave out any scheme, port or *")
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise InputError(f"{origin} is not an origin; write it as https://example.com")

    def knows_host(self, header: str) -> bool:
        """Another site can point its own name at this server, but an address is never rebound."""
        if not (match := _HOST.fullmatch(header.lower())):
            return False
        name = match[1] or match[2]
        if _is_loopback(name) or name in map(str.lower, (self.host, *self.hosts)):
            return True
        return _address(name) is not None and not _is_loopback(self.host)

    def knows_origin(self, origin: str, host: str) -> bool:
        """The scheme is not compared, since a proxy in front may end TLS."""
        return origin in self.origins or origin.partition("://")[2] == host.lower()

    def admits(self, authorization: str) -> bool:
        if self.token is None:
            return True
        scheme, _, token = authorization.partition(" ")
        return scheme.lower() == "bearer" and compare_digest(token.encode(), self.token.encode())
