"""An index's URL. No message here quotes it, since a mistyped one may hold a password anywhere."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from duoyi.senses.errors import StoreError

_URL = re.compile(
    r"(?P<scheme>https?)://(?:(?P<user>[^/:]*)(?::(?P<password>[^/]*))?@)?"
    r"(?P<hosts>[^/@]+)(?P<prefix>(?:/[\w.~%-]+)*?)(?:/(?P<name>[^/@]*)/?)?",
    re.I,
)
_HOST = re.compile(r"(\[[0-9a-f:.]+\]|\w[\w-]{0,62}(?:\.[\w-]{1,63})*\.?)(?::(\d{1,5}))?", re.I)
# Narrower than Elasticsearch's own rule, so that a name never addresses several indices.
_NAME = re.compile(r"[^\W_][\w.-]*")
_FORM = "write it as http[s]://[user:password@]host:9200[,host2:9200]/name"


@dataclass(frozen=True)
class Address:
    scheme: str
    hosts: tuple[tuple[str, int], ...]
    prefix: str
    name: str
    user: str | None
    password: str | None = field(repr=False)

    @property
    def cluster(self) -> str:
        hosts = ",".join(f"{host}:{port}" for host, port in self.hosts)
        return f"{self.scheme}://{hosts}{self.prefix}"

    @property
    def nodes(self) -> list[str]:
        return [f"{self.scheme}://{host}:{port}{self.prefix}" for host, port in self.hosts]

    def __str__(self) -> str:
        return f"{self.cluster}/{self.name}"


def path_of(index: str, *rest: str) -> str:
    return "/".join(["", quote(index, safe="*"), *rest])


def parse(url: str) -> Address:
    if not (match := _URL.fullmatch(url.strip())):
        raise StoreError(f"cannot read the index's URL; {_FORM}, with %2F for a / in a password")
    scheme, hosts = match["scheme"].lower(), []
    for text in match["hosts"].split(","):
        if not (host := _HOST.fullmatch(text)) or int(host[2] or 0) > 0xFFFF:
            raise StoreError(f"cannot read a host or port in the index's URL; {_FORM}")
        hosts.append((host[1].lower(), int(host[2] or (443 if scheme == "https" else 80))))
    if not (name := unquote(match["name"] or "")):
        raise StoreError(f"the URL names no index; {_FORM}")
    if not _NAME.fullmatch(name) or name != name.lower() or len(name.encode()) > 200:
        raise StoreError(
            "the index's name is not allowed; use up to 200 bytes of lower-case letters, Chinese"
            " characters and digits, with . - or _ after the first"
        )
    if ".duoyi-" in name:
        raise StoreError("the URL names an inner index; leave out `.duoyi-` and what follows it")
    user, password = (part and unquote(part) for part in match.group("user", "password"))
    return Address(scheme, tuple(dict.fromkeys(hosts)), match["prefix"], name, user, password)
