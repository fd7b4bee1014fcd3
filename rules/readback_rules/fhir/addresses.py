"""Parses FHIR URLs and references, and decides whether they point at the upstream server."""

import functools
import re
from typing import NamedTuple
from urllib.parse import unquote

_ID = r"[^/?#\s]+"
_INSTANCE = re.compile(rf"(?:(.*)/)??([A-Z][A-Za-z]+)/({_ID})(?:/_history(?:/({_ID}))?)?/?")
_ORIGIN = re.compile(r"(https?)://([^/?#]*)", re.IGNORECASE)
_NEEDS_NORMALISING = re.compile(r"[%;]|//|/\.|^\.")
_DEFAULT_PORT = {"http": ":80", "https": ":443"}


class Address(NamedTuple):
    base: str  # empty for a relative address
    resource_type: str
    resource_id: str
    version: str | None

    @property
    def key(self) -> str:
        return f"{self.resource_type}/{self.resource_id}"


def parse_address(url: str) -> Address | None:
    """Parse `[base/]Type/id[/_history/version]`. Return None for any other URL."""
    return _parsed(url) if len(url) < 2048 else None


@functools.lru_cache(maxsize=256)  # one write's patient reference is parsed several times
def _parsed(url: str) -> Address | None:
    found = _INSTANCE.fullmatch(url.strip().partition("?")[0])
    if not found or found[3][0] in "$_" or not found[3].strip("."):
        return None
    return Address(found[1] or "", found[2], unquote(found[3]), found[4] and unquote(found[4]))


def split_origin(url: str) -> tuple[str, str]:
    """Split a URL into its normalised origin, which is empty if it has none, and the unchanged rest."""
    found = _ORIGIN.match(url)
    if not found:
        return "", url
    scheme = found[1].lower()
    return f"{scheme}://{found[2].lower().removesuffix(_DEFAULT_PORT[scheme])}", url[found.end() :]


def canonical(base: str) -> str:
    return "".join(split_origin(base)).rstrip("/")


def segments(path: str) -> list[str]:
    """Split a path as a server would route it, so that no unusual spelling lets a write pass unrecorded."""
    if not _NEEDS_NORMALISING.search(path):
        return [part for part in path.split("/") if part]
    found: list[str] = []
    for raw in path.split("/"):
        part = unquote(raw.partition(";")[0])
        if part == "..":
            del found[-1:]
        elif part not in ("", "."):
            found.append(part)
    return found


class Base:
    """The upstream's FHIR base, and the other URLs by which the server calls itself."""

    def __init__(self, url: str, aliases: tuple[str, ...] = ()) -> None:
        self.url = canonical(url)
        self.origin, self.path = split_origin(self.url)
        self.names = (self.url, *map(canonical, aliases))
        self._segments = [part.lower() for part in segments(self.path)]

    def pattern(self) -> re.Pattern[str]:
        """Return a pattern that finds the base URL in a text, in any spelling, including JSON's escaped slashes."""
        parts = (
            (origin, "" if re.search(r":\d+$", origin) else _DEFAULT_PORT[origin.partition(":")[0]], path)
            for origin, path in map(split_origin, self.names)
        )
        names = "|".join(f"{re.escape(origin)}(?:{port})?{re.escape(path)}" for origin, port, path in parts)
        return re.compile("(?:" + names.replace("/", r"\\?/") + r")(?![\w-]|[.:]\w)", re.IGNORECASE)

    def route(self, path: str) -> list[str] | None:
        """Return a path's segments below the base, or None if it is outside. Like some servers, this ignores case."""
        found, depth = segments(path), len(self._segments)
        return found[depth:] if [part.lower() for part in found[:depth]] == self._segments else None

    def target(self, url: str) -> str | None:
        """Return the upstream's path and query for a URL, or None if the URL points at another server."""
        origin, rest = split_origin(url)
        if not origin:
            return url if url.startswith("/") and not url.startswith("//") else None
        for name in self.names[1:]:
            if _continues(origin + rest, name):
                return self.path + (origin + rest)[len(name) :]
        return rest if origin == self.origin else None

    def page_target(self, link: str, route: list[str]) -> str | None:
        """Return the upstream's path and query for a paging link in the response to a request for `route`.

        A server behind a gateway writes its internal host and path into links. So a link that ends with the request's
        own path is taken to be the server's, whatever comes before that path.
        """
        if (target := self.target(link)) is not None:
            return target
        origin, rest = split_origin(link)
        path, mark, query = rest.partition("?")
        asked = "".join(f"/{part}" for part in route if part != "_search")
        if origin and self.path and _continues(rest, self.path):
            return rest
        if not origin and not link.startswith("//") and ":" not in path:
            return f"{self.path}/{link}" if path else f"{self.path}{asked}{link}"
        if origin and asked and path.rstrip("/").removesuffix("/_search").endswith(asked):
            return f"{self.path}{asked}{mark}{query}"
        return None


def _continues(url: str, prefix: str) -> bool:
    return url.startswith(prefix) and url[len(prefix) : len(prefix) + 1] in ("", "/", "?")
