"""A frozen chart, which all reruns of one task share. Each page is fetched once, and later reads get the same answer.

This is a rerun's only path to the FHIR server, and it can only GET.
"""

import asyncio
import hashlib
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from readback_proxy.checks.reads import Reads
from readback_proxy.credentials.credential import Credential
from readback_rules.fhir import bodies, urls
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.values import http_date, timestamp

RETRY_PAUSES = (0.5, 2.0)
_CLOCK_TOLERANCE = 5  # seconds by which a Date header may be behind


class Page(NamedTuple):
    status: int
    content: Any
    date: float | None = None


class PageNeeded(Exception):
    """A page has not been fetched yet. The caller must fetch it, and then start its request over."""

    def __init__(self, target: str) -> None:
        self.target = target


class ChartUnreadable(Exception):
    """The server did not return a page. The message completes the sentence "A read of the chart ..."."""

    def __init__(self, why: str, status: int = 502) -> None:
        super().__init__(why)
        self.status = status


class FrozenChart:
    def __init__(
        self, base: Base, reads: Reads, on_page: Callable[[str, Page], None] = lambda target, page: None
    ) -> None:
        self.base = base
        self.links: dict[str, str] = {}  # the targets of paging links, by the names that `link` gave them
        self._reads, self._on_page = reads, on_page
        self._pages: dict[str, Page] = {}
        self._resources: dict[str, Resource | None] = {}  # each as it was first seen
        self._locks: dict[str, asyncio.Lock] = {}
        self._frozen_at: float | None = None

    def page(self, target: str) -> Page:
        if target not in self._pages:
            raise PageNeeded(target)
        return self._pages[target]

    def resource(self, key: str) -> Page:
        if found := self._resources.get(key):
            return Page(200, found)
        page = self.page(f"{self.base.path}/{key}")
        return Page(404, None) if page.status == 200 else page  # it was created after the chart was frozen

    def link(self, url: str, route: list[str]) -> str | None:
        """Remember a paging link, and return a short name for it. Return None if it leads to another server."""
        if (target := self.base.page_target(url, route)) is None:
            return None
        name = hashlib.blake2b(target.encode(errors="replace"), digest_size=8).hexdigest()
        self.links[name] = target
        return name

    async def fetch(self, target: str, credential: Credential) -> None:
        async with self._locks.setdefault(target, asyncio.Lock()):
            if target not in self._pages:
                page = await self._read(target, credential)
                self._on_page(target, page)
                self._freeze(target, page)

    def _freeze(self, target: str, page: Page) -> None:
        """Keep a page. The record may change between two reads, so the first version seen of a resource is used."""
        self._frozen_at = self._frozen_at or page.date
        content, is_whole = page.content, not any(part in target for part in ("_history", "_summary=", "_elements="))
        if is_whole and text(content, "type") == "searchset":
            listed = dicts(content.get("entry"))
            frozen = (entry | {"resource": self._first_seen(entry.get("resource"), page)} for entry in listed)
            entries = [entry for entry in frozen if entry["resource"]]
            content = {name: value for name, value in content.items() if name != "entry"}
            content |= {"entry": entries} if entries else {}
            if isinstance(content.get("total"), int):
                content["total"] -= len(listed) - len(entries)
        elif is_whole and "?" not in target and page.status in (200, 404, 410):
            key = target.removeprefix(f"{self.base.path}/")
            self._resources.setdefault(key, self._first_seen(content, page) if page.status == 200 else None)
        self._pages[target] = page._replace(content=content)

    def resume(self, target: str, page: Page) -> None:
        """Restore a page from the ledger. If its URL or a link was cut there, keep only its resources."""
        self._freeze(target, page)
        if urls.is_redacted(f"{target} {dig(page.content, 'link')}"):
            del self._pages[target]

    def _first_seen(self, resource: Any, page: Page) -> Resource | None:
        if not isinstance(resource, dict) or not resource.get("id"):
            return resource if isinstance(resource, dict) else None
        written = timestamp(text(resource, "meta", "lastUpdated")) or 0
        # Hide what was created after the freeze. A time after the page's own Date is from another clock, so it stays.
        is_late = (self._frozen_at or written) < written - _CLOCK_TOLERANCE <= (page.date or 0)
        is_hidden = is_late and version_of(resource) == "1"
        return self._resources.setdefault(key_of(resource), None if is_hidden else resource)

    async def _read(self, target: str, credential: Credential) -> Page:
        for pause in (*RETRY_PAUSES, None):
            reply = await self._reads.get(target, credential, time.monotonic())
            if pause is None or not (reply.status in (0, 408, 429) or reply.status >= 500):
                break
            await asyncio.sleep(pause)
        if not reply.status:
            raise ChartUnreadable(reply.failure or "failed")
        if reply.status in (401, 408, 429) or reply.status >= 500 or 300 <= reply.status < 400:
            raise ChartUnreadable(f"got HTTP {reply.status}", 401 if reply.status == 401 else 502)
        try:
            body = bodies.decompress(reply.body, reply.headers.get("content-encoding", ""))
            content = bodies.load(credential.scrubbed(body), reply.headers.get("content-type", ""))
        except bodies.Unreadable as problem:
            if reply.status < 300:
                raise ChartUnreadable(f"got an answer that {problem}") from problem
            content = None
        date = http_date(reply.headers.get("date", ""))
        return Page(reply.status, content if isinstance(content, dict) else None, date)
