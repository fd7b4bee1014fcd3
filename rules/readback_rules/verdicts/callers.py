"""Decides whether two requests come from the same caller, so that a check may use the newer one's credential.

They do if they name the same agent and tenant, and also share a JWT's account, a credential, a run, a patient or a
resource. Anyone else's credential may see a different record, in which every order would look lost.
"""

import base64
import contextlib
import functools
import hashlib
import json
import re
from collections.abc import Iterable, Mapping

from readback_rules.events import Caller

Key = tuple[str, ...]

_TENANT_HEADER = re.compile(r"tenant|partition|project|organi[sz]ation|facility|practice|realm|\b(org|site|account)\b")
_SIGN_IN_HEADER = re.compile(r"auth|key|secret|token")
_ACCOUNT_CLAIMS = ("iss", "sub", "aud", "azp", "client_id", "cid", "appid", "tid", "tenant", "patient", "fhirUser")
_MIN_RANDOM_LENGTH = 24  # a shorter secret may be a password


def identify(headers: Mapping[str, str], secrets: tuple[str, ...], password_key: bytes) -> Caller:
    """Return a request's caller. A plain digest would confirm a guessed password, so `password_key` keys that one."""
    lowered = [(name.lower(), value) for name, value in headers.items()]
    tenant = tuple(sorted(header for header in lowered if _TENANT_HEADER.search(header[0])))
    # Cookies change from one request to the next, so the other secrets count only if no header signs in.
    sign_ins = tuple(sorted(value for name, value in lowered if _SIGN_IN_HEADER.search(name))) or secrets
    return _digests(tenant, sign_ins, password_key)


def keys_of(agent: str, caller: Caller, run: str | None, resources: Iterable[str]) -> list[Key]:
    """Return a request's keys. Two requests come from the same caller if they have a key in common."""
    who = agent, caller.tenant, caller.account
    if caller.account:
        return [who]
    keys: list[Key] = [(*who, "credential", caller.fingerprint)]
    if run:
        keys.append((*who, "run", run))
    return keys + [key_of_resource(agent, caller, resource) for resource in resources]


def key_of_resource(agent: str, caller: Caller, resource: str) -> Key:
    return agent, caller.tenant, caller.account, "resource", resource


@functools.lru_cache(256)
def _digests(tenant: tuple[tuple[str, str], ...], sign_ins: tuple[str, ...], password_key: bytes) -> Caller:
    is_random = any(len(value) >= _MIN_RANDOM_LENGTH and not value.lower().startswith("basic ") for value in sign_ins)
    claims = [claim for value in sign_ins for claim in _account_claims(value.rpartition(" ")[2])]
    return Caller(_digest(tenant), _digest(claims), _digest(sign_ins, b"" if is_random else password_key))


def _account_claims(token: str) -> list[tuple[str, object]]:
    """Return the claims that name a JWT's account, or none for another token. The FHIR server checks the signature."""
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        _, payload, _ = token.split(".")
        claims = json.loads(base64.urlsafe_b64decode(payload + "=="))
        return [(name, claims[name]) for name in _ACCOUNT_CLAIMS if name in claims]
    return []


def _digest(values: object, key: bytes = b"") -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=8, key=key).hexdigest() if values else ""
