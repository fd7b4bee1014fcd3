"""The base of the exporters that must lose no event. The ledger keeps a cursor for each, and retries failures."""

import asyncio
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence

import aiohttp

from readback_rules.events import Entry, OrderRead
from readback_rules.findings.marks import Mark

TIMEOUT = 30.0
_MAX_REFUSAL = 65536  # bytes that are read of it


def is_news(entry: Entry) -> bool:
    """A look at a chart is exported only if it changed what is known of an order."""
    return not isinstance(entry.event, OrderRead) or entry.event.is_news


class Undelivered(Exception):
    """A delivery failed. The message never quotes the receiver's answer, which could hold patient data."""

    def __init__(self, why: str, status: int = 0, answer: bytes = b"") -> None:
        super().__init__(why)
        self.status, self.answer = status, answer


class Sink(ABC):
    name: str  # names its cursor, and labels its metrics
    types: tuple[str, ...]  # the types of event that it is sent
    blobs: tuple[str, ...] = ()  # the optional parts of an event that it needs; "detail" holds patient data
    batch = 100
    pages = False  # if it pages people, it is also sent findings that a failing ledger could not store

    @abstractmethod
    async def send(self, entries: Sequence[Entry]) -> None:
        """Deliver the entries. If this raises, it is called again with the same entries, and perhaps more."""

    def begin(self) -> None:
        """Forget what is held in memory. Another hub may have led since this one last did."""
        return

    async def flush(self) -> None:
        """Deliver what `send` has only queued. This is called several times a second, and may raise as `send` does."""
        return

    @property
    def held_from(self) -> int | None:
        """The position of the first event that is only queued. The cursor is saved before it."""
        return None

    @property
    def overdue_since(self) -> float | None:
        """The time of the first event that is only queued, although the receiver could have taken it."""
        return None

    async def close(self) -> None:
        return


class MarkSink(Sink):
    """A sink for trace viewers. Its events only tell it which runs to read from the ledger."""

    read_marks: Callable[[Sequence[Entry]], list[Mark]]  # this blocks; it and the next are set once the ledger is open
    on_dropped: Callable[[str, int], None]
    console = ""

    async def marks(self, entries: Sequence[Entry]) -> list[Mark]:
        return await asyncio.to_thread(self.read_marks, entries)

    def facts(self, mark: Mark) -> dict[str, str]:
        return mark.facts | ({"url": self.console + mark.page} if self.console else {})


class HttpSink(Sink):
    def __init__(self, url: str, tls: ssl.SSLContext | bool) -> None:
        connector, timeout = aiohttp.TCPConnector(ssl=tls), aiohttp.ClientTimeout(total=TIMEOUT)
        self._url, self._http = url, aiohttp.ClientSession(connector=connector, timeout=timeout)

    async def post(self, body: bytes, headers: Mapping[str, str]) -> bytes:
        async with self._http.post(self._url, data=body, headers=headers, allow_redirects=False) as answer:
            if not 200 <= answer.status < 300:
                said = b""
                while len(said) < _MAX_REFUSAL and (more := await answer.content.readany()):
                    said += more
                raise Undelivered(f"the target answered {answer.status}", answer.status, said)
            return await answer.read()

    async def close(self) -> None:
        await self._http.close()
