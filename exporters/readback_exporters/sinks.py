"""What an exporter is that must lose no event."""

import ssl
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import aiohttp

from readback_rules.events import Entry

TIMEOUT = 30.0


class Undelivered(Exception):
    """The message says why, and quotes nothing that the target said."""

    def __init__(self, why: str, status: int = 0) -> None:
        super().__init__(why)
        self.status = status


class Sink(ABC):
    name: str  # of its cursor, and in metrics
    types: tuple[str, ...]
    blobs: tuple[str, ...] = ()  # with "detail", it sees patient data
    batch = 100
    pages = False  # so that it cannot wait for a failing ledger

    @abstractmethod
    async def send(self, entries: Sequence[Entry]) -> None:
        """If this raises, it is given the same entries again, and perhaps more."""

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
