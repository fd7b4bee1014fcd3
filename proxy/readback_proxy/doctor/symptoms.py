"""What a token, a refusal and a clock show of why reads fail. A token's claims are read, and never trusted."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import jwt

from readback_proxy.config.settings import Address
from readback_proxy.doctor.results import Result
from readback_rules.fhir import scopes
from readback_rules.fhir.addresses import canonical
from readback_rules.verdicts.reading import GREY_ZONE

FATAL_SKEW = 60  # beyond this, a signed assertion is too old or lives too long

_SIGNS_THE_HOST = re.compile(r"(AWS4-|Signature |HMAC-SHA256 |DPoP )", re.IGNORECASE)
_SIGN_ANEW = "set aws_region and aws_keys_file or aws_default_chain, and Readback signs each request anew"


class Refusal(NamedTuple):
    """A 400, 401 or 403."""

    status: int
    headers: Mapping[str, str]
    body: bytes

    def says(self, pattern: str) -> bool:
        heads = (self.headers.get(name, "") for name in ("WWW-Authenticate", "x-amzn-ErrorType"))
        return bool(re.search(pattern, " ".join([*heads, self.body[:4096].decode("latin-1")]), re.IGNORECASE))


def of_token(
    authorization: str, granted: str, types: Sequence[str], upstream: str, refusals: Sequence[Refusal], now: float
) -> list[Result]:
    """`granted` are the scopes that came with the token, and `now` is by the server's clock."""
    claims, results = _claims(authorization), []
    is_refused = any(refusal.status == 401 for refusal in refusals)
    if isinstance(ends := claims.get("exp"), int | float) and ends < now:
        results.append(Result("token", "failed", f"it expired {_span(now - ends)} ago", "get a new one"))

    audiences = _listed(claims.get("aud"))
    fits = any(canonical(upstream).startswith(canonical(one)) for one in audiences if one)
    if any(refusal.says(r"\baud(ience)?\b") for refusal in refusals) or (
        is_refused and audiences and not fits and not results
    ):
        fix = f"have it issued for {upstream}, as with oauth_audience"
        if any(_is_local(one) for one in audiences):
            fix = f"a client that takes `aud` from its base URL names the proxy; make it ask for {upstream}"
        named = f"it is for {', '.join(audiences)[:200]}" if audiences else "the server says that it is for another"
        results.append(Result("audience", "failed", f"the token has the wrong audience: {named}", fix))

    held = granted or " ".join(word for name in ("scope", "scp", "roles") for word in _listed(claims.get(name)))
    lacking = [kind for kind in types if (rights := scopes.rights(held, kind)) is not None and not rights >= {"r", "s"}]
    if lacking or any(refusal.says("insufficient_scope") for refusal in refusals):
        is_write_only = any(set("cud") & (scopes.rights(held, kind) or set()) for kind in lacking)
        found = f"the token may not read and search {', '.join(lacking or types)}"
        fix = "read with a credential that has a scope such as system/*.rs (system/*.read in SMART 1)"
        results.append(
            Result("scope", "failed" if refusals else "warning", found + ": it is write-only" * is_write_only, fix)
        )
    return results


def of_signature(authorization: str, signs: bool, refusals: Sequence[Refusal]) -> list[Result]:
    """`authorization` is the agent's, and `signs` says that Readback signs in its stead."""
    mismatch = any(
        refusal.says("InvalidSignature|SignatureDoesNotMatch|signature we calculated") for refusal in refusals
    )
    if any(refusal.says("Signature (expired|not yet current)|RequestTimeTooSkewed") for refusal in refusals) and signs:
        return [
            Result("signature", "failed", "the server finds the signature's time wrong", "set this machine's clock")
        ]
    if signs:
        refused = mismatch or any(refusal.says("UnrecognizedClient|security token") for refusal in refusals)
        fix = "check aws_region, aws_service and the keys, and that upstream names the host that AWS sees"
        return [Result("signature", "failed", "the server refuses Readback's signature", fix)] if refused else []
    if mismatch or _SIGNS_THE_HOST.match(authorization):
        found = "the agent's signature covers the host and each request, so the change of host breaks it"
        is_aws = mismatch or authorization.upper().startswith("AWS4-")
        return [Result("signature", "failed", found, _SIGN_ANEW if is_aws else "have the agent use a bearer token")]
    if any(
        refusal.says("MissingAuthenticationToken|Missing Authentication Token|IncompleteSignature")
        for refusal in refusals
    ):
        found = "the server wants AWS SigV4, and the agent's own signature would not survive the change of host"
        return [Result("signature", "failed", found, _SIGN_ANEW)]
    return []


def of_clock(whose: str, skew: float, signs_with_time: bool) -> Result:
    if abs(skew) <= GREY_ZONE:
        return Result("clock", "ok", f"this machine agrees with {whose}")
    is_fatal = signs_with_time and abs(skew) > FATAL_SKEW
    cost = "so its signatures will be refused" if is_fatal else "so a write without an id may be unverifiable"
    found = f"this machine is {_span(abs(skew))} {'behind' if skew > 0 else 'ahead of'} {whose}, {cost}"
    return Result("clock", "failed" if is_fatal else "warning", found, "run NTP on both")


def _claims(authorization: str) -> dict[str, Any]:
    try:
        return jwt.decode(authorization.partition(" ")[2], options={"verify_signature": False})
    except (jwt.PyJWTError, ValueError):
        return {}


def _listed(claim: Any) -> list[str]:
    return [one for one in (claim if isinstance(claim, list) else [claim]) if isinstance(one, str)]


def _is_local(url: str) -> bool:
    try:
        return Address(urlsplit(url).hostname or "", 0).is_loopback
    except ValueError:
        return False


def _span(seconds: float) -> str:
    return f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
