"""Readback's own credential, which is fetched when it is needed and cached until it expires."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Generic, TypeVar

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token

PAUSE = 5.0  # seconds between attempts to sign in, so that a refused client is not locked out
FILE_LIFETIME = 1.0
_OVERDUE = 0.25  # seconds after which a sign-in counts as slow

T = TypeVar("T")
log = logging.getLogger("readback.credentials")


class NoCredential(Exception):
    """Signing in failed. The message completes "Readback has no credential: ...", and quotes no secret."""

    def __init__(self, why: str, fix: str = "") -> None:
        super().__init__(why)
        self.fix = fix


class OwnCredential(ABC, Generic[T]):
    signs_forwarded = False  # whether the agent's own requests are signed with it too

    def __init__(self) -> None:
        self.is_healthy = True
        self._secret: T | None = None
        self._renew_at = self._expires_at = self._began = self._attempted = float("-inf")
        self._failure = NoCredential("it has not signed in yet")
        self._fetching: asyncio.Task[None] | None = None

    @abstractmethod
    async def _fetch(self) -> tuple[T, float]:
        """Return the secret and its lifetime in seconds, or raise `NoCredential`."""

    @abstractmethod
    async def headers(self, method: str, target: str, body: bytes = b"") -> dict[str, str]:
        """Return the headers that authorize this request, or raise `NoCredential`."""

    @property
    def is_stuck(self) -> bool:
        """Whether a read would wait for a sign-in that is overdue, or that failed the last time."""
        is_overdue = self._fetching is not None and time.monotonic() - self._began > _OVERDUE
        return time.monotonic() >= self._expires_at and (is_overdue or (self._secret is None and not self.is_healthy))

    async def secret(self) -> T:
        if time.monotonic() >= self._renew_at and self._fetching is None:
            self._began = time.monotonic()
            self._fetching = asyncio.create_task(self._renew())
        if time.monotonic() >= self._expires_at and self._fetching:
            await asyncio.shield(self._fetching)  # a read that gives up must not end the sign-in for the others
        if self._secret is None:
            raise NoCredential(str(self._failure), self._failure.fix)
        return self._secret

    def refused(self) -> None:
        """Note that the server refused the secret. The next read fetches another, unless this one is new."""
        self.is_healthy = False
        if time.monotonic() - self._attempted > self._pause:
            self._renew_at = self._expires_at = float("-inf")

    async def close(self) -> None:
        if self._fetching:
            self._fetching.cancel()

    @property
    def _pause(self) -> float:
        return PAUSE

    async def _renew(self) -> None:
        began = time.monotonic()
        try:
            self._secret, lifetime = await self._fetch()
            self._renew_at, self._expires_at = began + 0.8 * lifetime, began + lifetime - min(0.1 * lifetime, 10)
        except NoCredential as failure:
            if str(failure) != str(self._failure) or self.is_healthy:
                log.error("Readback cannot sign in to read", extra={"cause": str(failure)})
            self._failure, self._renew_at, self.is_healthy = failure, time.monotonic() + self._pause, False
            if time.monotonic() >= self._expires_at:
                self._secret = None
        finally:
            self._attempted, self._fetching = time.monotonic(), None


class Bearer(OwnCredential[str]):
    async def headers(self, method: str, target: str, body: bytes = b"") -> dict[str, str]:
        return {"Authorization": f"Bearer {await self.secret()}"}


class TokenFile(Bearer):
    """A token in a file that another program keeps fresh. The file need not exist yet at start-up."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    @property
    def _pause(self) -> float:
        return 0.0

    async def _fetch(self) -> tuple[str, float]:
        try:
            token = await asyncio.to_thread(read_token, "read_token_file", self._path)
        except Problem as problem:
            raise NoCredential("its token file is missing or holds no token", str(problem)) from problem
        return token.removeprefix("Bearer "), FILE_LIFETIME
