"""Works out why reads fail, from the token, the server's errors and its clock. A token is read but never trusted."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

import jwt
from msgspec import Struct

from readback_proxy.config.settings import Address
from readback_rules.fhir import scopes
from readback_rules.fhir.addresses import canonical
from readback_rules.verdicts.reading import GREY_ZONE

FATAL_SKEW = 60  # With clocks this many seconds apart, servers refuse a signature for its time.

_HOST_SIGNING_SCHEMES = re.compile(r"(AWS4-|Signature |HMAC-SHA256 |DPoP )", re.IGNORECASE)
_AWS_FIX = "set aws_region and aws_keys_file or aws_default_chain, so that Readback signs each request itself"


class Check(Struct):
    """One line of the doctor's report."""

    name: str
    state: Literal["ok", "warning", "failed", "skipped"]
    found: str
    fix: str = ""


class AuthFailure(NamedTuple):
    """The server's answer to a read whose credential it refused: a 401, a 403, or a 400 from AWS."""

    status: int
    headers: Mapping[str, str]
    body: bytes

    def says(self, pattern: str) -> bool:
        heads = (self.headers.get(name, "") for name in ("WWW-Authenticate", "x-amzn-ErrorType"))
        return bool(re.search(pattern, " ".join([*heads, self.body[:4096].decode("latin-1")]), re.IGNORECASE))


def _any_says(failures: Sequence[AuthFailure], pattern: str) -> bool:
    return any(failure.says(pattern) for failure in failures)


def of_token(
    authorization: str, granted: str, types: Sequence[str], upstream: str, failures: Sequence[AuthFailure], now: float
) -> list[Check]:
    """`granted` lists the scopes that came with the token, and `now` is the time on the server's clock."""
    claims, checks = _claims(authorization), []
    if isinstance(expiry := claims.get("exp"), int | float) and expiry < now:
        checks.append(Check("token", "failed", f"it expired {_duration(now - expiry)} ago", "get a new one"))
    has_unexplained_401 = not checks and any(failure.status == 401 for failure in failures)
    audiences = _strings(claims.get("aud"))
    fits = any(canonical(upstream).startswith(canonical(one)) for one in audiences if one)
    if _any_says(failures, r"\baud(ience)?\b") or (has_unexplained_401 and audiences and not fits):
        checks.append(_wrong_audience(audiences, upstream))
    held = granted or " ".join(word for name in ("scope", "scp", "roles") for word in _strings(claims.get(name)))
    return checks + _of_scopes(held, types, failures)


def _wrong_audience(audiences: list[str], upstream: str) -> Check:
    fix = f"have it issued for {upstream}, as with oauth_audience"
    if any(_is_local(one) for one in audiences):
        fix = f"a client that takes `aud` from its base URL names the proxy; make it ask for {upstream}"
    named = f"it is for {', '.join(audiences)[:200]}" if audiences else "the server says that it is for another"
    return Check("audience", "failed", f"the token has the wrong audience: {named}", fix)


def _of_scopes(held: str, types: Sequence[str], failures: Sequence[AuthFailure]) -> list[Check]:
    lacking = [kind for kind in types if (rights := scopes.rights(held, kind)) is not None and not rights >= {"r", "s"}]
    if not lacking and not _any_says(failures, "insufficient_scope"):
        return []
    found = f"the token may not read and search {', '.join(lacking or types)}"
    if any(set("cud") & (scopes.rights(held, kind) or set()) for kind in lacking):
        found += ": it is write-only"
    fix = "read with a credential that has a scope such as system/*.rs (system/*.read in SMART 1)"
    return [Check("scope", "failed" if failures else "warning", found, fix)]


def of_signature(authorization: str, readback_signs: bool, failures: Sequence[AuthFailure]) -> list[Check]:
    """`authorization` is the agent's header. If `readback_signs`, Readback replaces it with an AWS signature."""
    mismatch = _any_says(failures, "InvalidSignature|SignatureDoesNotMatch|signature we calculated")
    if readback_signs:
        if _any_says(failures, "Signature (expired|not yet current)|RequestTimeTooSkewed"):
            found, fix = "the server says that the signature's time is wrong", "set this machine's clock"
        elif mismatch or _any_says(failures, "UnrecognizedClient|security token"):
            found = "the server refuses Readback's signature"
            fix = "check aws_region, aws_service and the keys, and that upstream names the host that AWS sees"
        else:
            return []
    elif mismatch or _HOST_SIGNING_SCHEMES.match(authorization):
        found = "the agent's signature covers the host and each request, so the change of host breaks it"
        is_aws = mismatch or authorization.upper().startswith("AWS4-")
        fix = _AWS_FIX if is_aws else "have the agent use a bearer token"
    elif _any_says(failures, "MissingAuthenticationToken|Missing Authentication Token|IncompleteSignature"):
        found = "the server wants AWS SigV4, and the agent's own signature would not survive the change of host"
        fix = _AWS_FIX
    else:
        return []
    return [Check("signature", "failed", found, fix)]


def of_clock(whose: str, skew: float, signs_with_time: bool) -> Check:
    if abs(skew) <= GREY_ZONE:
        return Check("clock", "ok", f"this machine's clock agrees with {whose}")
    is_fatal = signs_with_time and abs(skew) > FATAL_SKEW
    cost = "so its signatures will be refused" if is_fatal else "so a write without an id may be unverifiable"
    found = f"this machine is {_duration(abs(skew))} {'behind' if skew > 0 else 'ahead of'} {whose}, {cost}"
    return Check("clock", "failed" if is_fatal else "warning", found, "run NTP on both")


def _claims(authorization: str) -> dict[str, Any]:
    try:
        return jwt.decode(authorization.partition(" ")[2], options={"verify_signature": False})
    except (jwt.PyJWTError, ValueError):
        return {}


def _strings(claim: Any) -> list[str]:
    return [one for one in (claim if isinstance(claim, list) else [claim]) if isinstance(one, str)]


def _is_local(url: str) -> bool:
    try:
        return Address(urlsplit(url).hostname or "", 0).is_loopback
    except ValueError:
        return False


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
