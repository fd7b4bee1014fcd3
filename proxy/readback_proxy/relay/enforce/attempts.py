"""Remembers the attempts of the last minutes, by the key that a create shares with its retry.

Each sidecar writes only its own attempts. In a fleet it also reads the others' through Redis. While Redis is
unreachable it knows only its own, and `is_complete` is False.

Overload policy: past `MAX_KEYS` keys, or `MAX_PER_KEY` attempts under one key, the oldest are forgotten.
"""

import hashlib
import time
from collections import OrderedDict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol, Self

from readback_proxy.base import overload
from readback_proxy.checks.exchange import fhir_version_of
from readback_proxy.credentials.credential import Credential
from readback_rules.events import Requested, write_of
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import retry_keys
from readback_rules.verdicts.recent import WINDOW
from readback_rules.verdicts.retries import Attempt

MAX_KEYS = 20_000
MAX_PER_KEY = 64
_MIN_CLOCK_STEP = 1.0  # seconds


@dataclass(slots=True)
class AttemptHistory:
    """The attempts and claims under one key.

    A claim gives something, such as the right to follow an attempt, to the first write that asks for it.
    """

    attempts: dict[str, Attempt] = field(default_factory=dict)
    claims: dict[str, str] = field(default_factory=dict)

    def trim(self) -> tuple[list[str], list[str]]:
        """Forget the oldest attempts with their claims, and return the names of both."""
        by_age = sorted(self.attempts.values(), key=lambda attempt: attempt.began)
        since = time.time() - WINDOW
        kept = {attempt.write for attempt in by_age[-MAX_PER_KEY:] if attempt.began > since}
        writes = [write for write in self.attempts if write not in kept]
        claims = [name for name, write in self.claims.items() if write in writes]
        self.attempts = {write: attempt for write, attempt in self.attempts.items() if write in kept}
        self.claims = {name: write for name, write in self.claims.items() if write not in writes}
        return writes, claims


@dataclass
class GuardedRequest:
    """A request that the guard screens. Each guarded write has a key and an attempt, under its index in the request."""

    requested: Requested
    intent: Intent
    credential: Credential
    keys: dict[int, str]
    attempts: dict[int, Attempt]

    @classmethod
    def of(cls, requested: Requested, intent: Intent, credential: Credential, began: float) -> Self:
        detail = requested.detail
        assert detail is not None
        caller = requested.sender, detail.caller.tenant, fhir_version_of(detail), *filter(None, [detail.server])
        request, keys = retry_keys.keys(intent, caller)
        run = hashlib.blake2b(detail.run.encode(errors="replace"), digest_size=8).hexdigest() if detail.run else ""
        writes = {index: write_of(requested.subject, intent.writes[index].entry) for index in keys}
        attempts = {
            index: Attempt(write=write, request=request, caller=detail.caller, run=run, began=began)
            for index, write in writes.items()
        }
        return cls(requested, intent, credential, keys, attempts)


class Shared(Protocol):
    """The attempts that a fleet's sidecars share. Each query returns None while Redis is unreachable."""

    is_healthy: bool

    def publish(self, key: str, attempt: Attempt) -> None: ...
    async def histories(self, keys: Collection[str]) -> dict[str, AttemptHistory] | None: ...
    async def claim(self, key: str, name: str, write: str) -> str | None: ...


class Attempts:
    def __init__(self, shared: Shared | None) -> None:
        self.is_shared, self._shared = shared is not None, shared
        self._own: OrderedDict[str, AttemptHistory] = OrderedDict()
        self._clock = time.time() - time.monotonic()

    @property
    def is_complete(self) -> bool:
        return self._shared is None or self._shared.is_healthy

    def save(self, key: str, attempt: Attempt) -> None:
        """Call this after each change of an attempt."""
        self._follow_the_clock()
        history = self._own.setdefault(key, AttemptHistory())
        history.attempts[attempt.write] = attempt
        self._own.move_to_end(key)
        if self._shared:
            self._shared.publish(key, attempt)
        if _is_over(history.attempts):
            del self._own[key]
        elif len(history.attempts) > MAX_PER_KEY:
            history.trim()
        self._forget_the_oldest()

    def save_all(self, guarded: GuardedRequest) -> None:
        for index, attempt in guarded.attempts.items():
            self.save(guarded.keys[index], attempt)

    async def of(self, keys: Collection[str]) -> dict[str, dict[str, Attempt]]:
        """Return the attempts under each key, by their write's id."""
        shared = (await self._shared.histories(keys) if self._shared else None) or {}
        found = {}
        self._follow_the_clock()
        for key in keys:
            own = self._own.get(key, AttemptHistory())
            own.trim()
            found[key] = shared.get(key, AttemptHistory()).attempts | own.attempts
        return found

    async def claim(self, key: str, name: str, write: str) -> str:
        """Return the write that holds the claim `name`, which is this one unless another asked first."""
        claims = self._own.setdefault(key, AttemptHistory()).claims
        if self._shared and (owner := await self._shared.claim(key, name, claims.get(name, write))):
            claims[name] = owner
        return claims.setdefault(name, write)

    def _follow_the_clock(self) -> None:
        """If the wall clock has been stepped, shift the attempts' times so that each keeps its age."""
        if abs(step := time.time() - time.monotonic() - self._clock) > _MIN_CLOCK_STEP:
            self._clock += step
            for attempt in (attempt for history in self._own.values() for attempt in history.attempts.values()):
                attempt.began, attempt.sent_at = attempt.began + step, attempt.sent_at and attempt.sent_at + step

    def _forget_the_oldest(self) -> None:
        while self._own:
            key, oldest = next(iter(self._own.items()))
            is_recent = any(attempt.began > time.time() - WINDOW for attempt in oldest.attempts.values())
            if is_recent and len(self._own) <= MAX_KEYS:
                return
            overload.count("unheard_creates", is_recent)
            del self._own[key]


def _is_over(attempts: Mapping[str, Attempt]) -> bool:
    """Whether a key can be forgotten: each attempt succeeded at its first try, and its resource is known."""
    return all(
        attempt.state == "acknowledged" and not attempt.follows and (attempt.resource_id or attempt.verdict)
        for attempt in attempts.values()
    )
