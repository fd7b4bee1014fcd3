"""The base of the exporters that must lose no event. The ledger keeps a cursor for each, and retries failures."""

import ssl
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import aiohttp

from readback_rules.events import Entry, OrderRead

TIMEOUT = 30.0


def is_news(entry: Entry) -> bool:
    """A look at a chart is exported only if it changed what is known of an order."""
    return not isinstance(entry.event, OrderRead) or entry.event.is_news


class Undelivered(Exception):
    """A delivery failed. The message never quotes the receiver's answer, which could hold patient data."""

    def __init__(self, why: str, status: int = 0) -> None:
        super().__init__(why)
        self.status = status


class Sink(ABC):
    name: str  # names its cursor, and labels its metrics
    types: tuple[str, ...]  # the types of event that it is sent
    blobs: tuple[str, ...] = ()  # the optional parts of an event that it needs; "detail" holds patient data
    batch = 100
    pages = False  # if it pages people, it is also sent findings that a failing ledger could not store

    @abstractmethod
    async def send(self, entries: Sequence[Entry]) -> None:
        """Deliver the entries. If this raises, it is called again with the same entries, and perhaps more."""

    async def close(self) -> None:
        return


class HttpSink(Sink):
    def __init__(self, url: str, tls: ssl.SSLContext | bool) -> None:
        connector, timeout = aiohttp.TCPConnector(ssl=tls), aiohttp.ClientTimeout(total=TIMEOUT)
        self._url, self._http = url, aiohttp.ClientSession(connector=connector, timeout=timeout)

    async def post(self, body: bytes, headers: Mapping[str, str]) -> bytes:
        async with self._http.post(self._url, data=body, headers=headers, allow_redirects=False) as answer:
            if not 200 <= answer.status < 300:
                raise Undelivered(f"the target answered {answer.status}", answer.status)
            return await answer.read()

    async def close(self) -> None:
        await self._http.close()
