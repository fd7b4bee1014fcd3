"""The newest credential of each caller, for checks whose own credential has expired or was lost in a restart.

Overload policy: past `CAPACITY` keys, the one that was used longest ago is forgotten.
"""

import os
import time
from collections.abc import Callable, Iterable

from readback_proxy.credentials.credential import Credential
from readback_rules.bounded_map import BoundedMap
from readback_rules.events import Caller
from readback_rules.verdicts.callers import Key, identify, keys_of

CAPACITY = 6000
LIFETIME = 3600.0
_PASSWORD_KEY = os.urandom(16)  # never stored, so only this process can compare the digests of passwords


def caller_of(credential: Credential) -> Caller:
    return identify(credential.headers, credential.secrets, _PASSWORD_KEY)


def _differs(credential: Credential, refused: Credential | None) -> bool:
    return refused is None or refused.secrets != credential.secrets


class Callers:
    def __init__(self) -> None:
        self._newest: BoundedMap[Key, tuple[float, Credential]] = BoundedMap(CAPACITY)
        self._waiting: dict[Key, dict[str, tuple[Credential | None, Callable[[], None]]]] = {}

    def note(self, agent: str, run: str | None, resources: Iterable[str], credential: Credential) -> None:
        """Remember a credential with which a request about these patients or resources has just succeeded."""
        self.keep(keys_of(agent, caller_of(credential), run, resources), credential)

    def keep(self, keys: Iterable[Key], credential: Credential) -> None:
        now, woken = time.monotonic(), {}
        for key in keys:
            self._newest[key] = now, credential
            for name, (refused, wake) in list(self._waiting.get(key, {}).items()):
                if _differs(credential, refused):
                    woken[name] = wake
        while next(iter(self._newest.values()))[0] < now - LIFETIME:
            self._newest.popitem(last=False)
        for wake in woken.values():
            wake()

    def newest(self, keys: Iterable[Key]) -> Credential | None:
        noted = [self._newest[key] for key in keys if key in self._newest]
        return max(noted, key=lambda pair: pair[0])[1] if noted else None

    def when_renewed(self, keys: list[Key], name: str, refused: Credential | None, wake: Callable[[], None]) -> None:
        """Call `wake` once, when that caller succeeds with a credential other than the `refused` one."""

        def once() -> None:
            self.cancel(keys, name)
            wake()

        for key in keys:
            self._waiting.setdefault(key, {})[name] = refused, once
        if (newest := self.newest(keys)) and _differs(newest, refused):  # it arrived during the failed read
            once()

    def cancel(self, keys: Iterable[Key], name: str) -> None:
        for key in keys:
            if (waiting := self._waiting.get(key)) and waiting.pop(name, None) and not waiting:
                del self._waiting[key]
