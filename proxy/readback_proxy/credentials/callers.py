"""The newest credential of each caller, for checks whose own credential has expired or was lost in a restart.

Two requests have one caller if they name the same agent and tenant, and also share a JWT's account, a credential, a
run, a patient or a resource. The credential of any other may see another record, where every order looks lost.

Overload policy: past `CAPACITY` keys, the one that was used longest ago is forgotten.
"""

import base64
import contextlib
import functools
import hashlib
import json
import os
import re
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable

from readback_proxy.credentials.caller import Credential
from readback_rules.events import Caller

CAPACITY = 6000
LIFETIME = 3600.0

Key = tuple[str, ...]

_TENANT_HEADER = re.compile(r"tenant|partition|project|organi[sz]ation|facility|practice|realm|\b(org|site|account)\b")
_SIGN_IN_HEADER = re.compile(r"auth|key|secret|token")
_ACCOUNT_CLAIMS = ("iss", "sub", "aud", "azp", "client_id", "cid", "appid", "tid", "tenant", "patient", "fhirUser")
_UNGUESSABLE = 24  # characters
# The digest of a password would confirm a guess at it. Under this key, only this process can compare it.
_PROCESS_KEY = os.urandom(16)


def caller_of(credential: Credential) -> Caller:
    headers = [(name.lower(), value) for name, value in credential.headers.items()]
    tenant = tuple(sorted(header for header in headers if _TENANT_HEADER.search(header[0])))
    # Cookies change from one request to the next, so they count only where nothing else signs in.
    signs_in = tuple(sorted(value for name, value in headers if _SIGN_IN_HEADER.search(name))) or credential.secrets
    return _caller(tenant, signs_in)


@functools.lru_cache(256)
def _caller(tenant: tuple[tuple[str, str], ...], signs_in: tuple[str, ...]) -> Caller:
    is_random = any(len(value) >= _UNGUESSABLE and not value.lower().startswith("basic ") for value in signs_in)
    claims = [claim for value in signs_in for claim in _account_in(value.rpartition(" ")[2])]
    return Caller(_digest(tenant), _digest(claims), _digest(signs_in, b"" if is_random else _PROCESS_KEY))


def _account_in(token: str) -> list[tuple[str, object]]:
    """If it is a JWT. The server checks its signature."""
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        _, payload, _ = token.split(".")
        claims = json.loads(base64.urlsafe_b64decode(payload + "=="))
        return [(name, claims[name]) for name in _ACCOUNT_CLAIMS if name in claims]
    return []


def _digest(values: object, key: bytes = b"") -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=8, key=key).hexdigest() if values else ""


def keys_of(agent: str, caller: Caller, run: str | None, resources: Iterable[str]) -> list[Key]:
    """What a request may share with another of its caller."""
    who = agent, caller.tenant, caller.account
    if caller.account:
        return [who]
    shared = [
        ("credential", caller.fingerprint),
        *([("run", run)] if run else ()),
        *(("resource", one) for one in resources),
    ]
    return [(*who, *what) for what in shared]


def _is_another(credential: Credential, refused: Credential | None) -> bool:
    return refused is None or refused.secrets != credential.secrets


class Callers:
    def __init__(self) -> None:
        self._newest: OrderedDict[Key, tuple[float, Credential]] = OrderedDict()
        self._waiting: dict[Key, dict[str, tuple[Credential | None, Callable[[], None]]]] = {}

    def note(self, agent: str, run: str | None, resources: Iterable[str], credential: Credential) -> None:
        """The server has answered a request with this credential, about these patients or resources, with a success."""
        now, woken = time.monotonic(), {}
        for key in keys_of(agent, caller_of(credential), run, resources):
            self._newest[key] = now, credential
            self._newest.move_to_end(key)
            for name, (refused, wake) in list(self._waiting.get(key, {}).items()):
                if _is_another(credential, refused):
                    woken[name] = wake
        while len(self._newest) > CAPACITY or next(iter(self._newest.values()))[0] < now - LIFETIME:
            self._newest.popitem(last=False)
        for wake in woken.values():
            wake()

    def newest(self, keys: Iterable[Key]) -> Credential | None:
        noted = [self._newest[key] for key in keys if key in self._newest]
        return max(noted, key=lambda pair: pair[0])[1] if noted else None

    def when_renewed(self, keys: list[Key], name: str, refused: Credential | None, wake: Callable[[], None]) -> None:
        """Call `wake` once, when that caller passes with another credential than the `refused` one."""

        def once() -> None:
            self.cancel(keys, name)
            wake()

        for key in keys:
            self._waiting.setdefault(key, {})[name] = refused, once
        if (newest := self.newest(keys)) and _is_another(newest, refused):  # it came during the look that failed
            once()

    def cancel(self, keys: Iterable[Key], name: str) -> None:
        for key in keys:
            if (waiting := self._waiting.get(key)) and waiting.pop(name, None) and not waiting:
                del self._waiting[key]
