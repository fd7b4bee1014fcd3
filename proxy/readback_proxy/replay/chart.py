"""The chart as one task's reruns see it: each read is asked of the server once, and its answer then stands.

This is a rerun's only way upstream, and it can only GET.
"""

import asyncio
import hashlib
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from readback_proxy.checks.reads import Reads
from readback_proxy.credentials.caller import Credential
from readback_rules.fhir import bodies, urls
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.values import http_date, timestamp

RETRIES = (0.5, 2.0)
_SLACK = 5  # seconds by which a Date header may be behind


class Page(NamedTuple):
    status: int
    content: Any
    date: float | None = None


class Needs(Exception):
    """A page must be fetched first."""

    def __init__(self, target: str) -> None:
        self.target = target


class Unread(Exception):
    """The server did not give a page. The message ends the sentence "a read of the chart ..."."""

    def __init__(self, why: str, status: int = 502) -> None:
        super().__init__(why)
        self.status = status


class FrozenChart:
    def __init__(
        self, base: Base, reads: Reads, on_page: Callable[[str, Page], None] = lambda target, page: None
    ) -> None:
        self.base, self.links = base, dict[str, str]()  # the targets of paging links, by names of Readback's
        self._reads, self._on_page = reads, on_page
        self._pages: dict[str, Page] = {}
        self._resources: dict[str, Resource | None] = {}  # each as it was first seen
        self._turns: dict[str, asyncio.Lock] = {}
        self._frozen_at: float | None = None

    def page(self, target: str) -> Page:
        if target not in self._pages:
            raise Needs(target)
        return self._pages[target]

    def resource(self, key: str) -> Page:
        if found := self._resources.get(key):
            return Page(200, found)
        page = self.page(f"{self.base.path}/{key}")
        return Page(404, None) if page.status == 200 else page  # it is newer than the chart

    def link(self, url: str, route: list[str]) -> str | None:
        """A name for a paging link, if that leads to the server."""
        if (target := self.base.page_target(url, route)) is None:
            return None
        self.links[name := hashlib.blake2b(target.encode(errors="replace"), digest_size=8).hexdigest()] = target
        return name

    async def fetch(self, target: str, credential: Credential) -> None:
        async with self._turns.setdefault(target, asyncio.Lock()):
            if target not in self._pages:
                page = await self._read(target, credential)
                self._on_page(target, page)
                self.take(target, page)

    def take(self, target: str, page: Page) -> None:
        """The server moves on between two reads, so what an earlier page showed of a resource wins."""
        self._frozen_at = self._frozen_at or page.date
        content, is_whole = page.content, not any(part in target for part in ("_history", "_summary=", "_elements="))
        if is_whole and text(content, "type") == "searchset":
            listed = dicts(content.get("entry"))
            entries = [
                entry | {"resource": kept} for entry in listed if (kept := self._first(entry.get("resource"), page))
            ]
            content = {name: value for name, value in content.items() if name != "entry"}
            content |= {"entry": entries} if entries else {}
            if isinstance(content.get("total"), int):
                content["total"] -= len(listed) - len(entries)
        elif is_whole and "?" not in target and page.status in (200, 404, 410):
            key = target.removeprefix(f"{self.base.path}/")
            self._resources.setdefault(key, self._first(content, page) if page.status == 200 else None)
        self._pages[target] = page._replace(content=content)

    def resume(self, target: str, page: Page) -> None:
        """Take a page from the ledger. If its address or a link was cut, it is asked anew; its resources stand."""
        self.take(target, page)
        if urls.is_cut(f"{target} {dig(page.content, 'link')}"):
            del self._pages[target]

    def _first(self, resource: Any, page: Page) -> Resource | None:
        if not isinstance(resource, dict) or not resource.get("id"):
            return resource if isinstance(resource, dict) else None
        written = timestamp(text(resource, "meta", "lastUpdated")) or 0
        # A stamp from the future is of another clock than the header's, and then nothing is hidden.
        is_newer = (
            version_of(resource) == "1" and (self._frozen_at or written) + _SLACK < written <= (page.date or 0) + _SLACK
        )
        return self._resources.setdefault(key_of(resource), None if is_newer else resource)

    async def _read(self, target: str, credential: Credential) -> Page:
        for pause in (*RETRIES, None):
            reply = await self._reads.get(target, credential, time.monotonic())
            if pause is None or not (reply.status in (0, 408, 429) or reply.status >= 500):
                break
            await asyncio.sleep(pause)
        if not reply.status:
            raise Unread(reply.failure or "failed")
        if reply.status in (401, 408, 429) or reply.status >= 500 or 300 <= reply.status < 400:
            raise Unread(f"got HTTP {reply.status}", 401 if reply.status == 401 else 502)
        try:
            body = bodies.decompress(reply.body, reply.headers.get("content-encoding", ""))
            content = bodies.load(credential.scrubbed(body), reply.headers.get("content-type", ""))
        except bodies.Unreadable as problem:
            if reply.status < 300:
                raise Unread(f"got an answer that {problem}") from problem
            content = None
        return Page(
            reply.status, content if isinstance(content, dict) else None, http_date(reply.headers.get("date", ""))
        )
