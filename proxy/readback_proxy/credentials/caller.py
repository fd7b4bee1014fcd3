"""The caller's credential, which follow-up reads borrow. It is held in memory only."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self

from multidict import CIMultiDict

from readback_rules.fhir import formats

# A credential can be any header: an API key, a tenant, a cookie. So a follow-up read repeats all of a write's
# headers but those that describe that one request.
_OF_ONE_REQUEST = re.compile(
    r"content-.*|if-.*|accept.*|prefer|range|digest|cache-control|pragma|(x-)?idempotency-key|(x-)?request-id"
    r"|x-provenance|x-(http-)?method(-override)?|x-readback-.*|baggage"
)
_NO_CREDENTIAL = re.compile(
    r"user-agent|traceparent|tracestate|x-correlation-id|sec-fetch-.*|x-b3-.*|b3|x-sandbox-fault"
)
_SECRET_HEADER = re.compile(r"auth|cookie|key|secret|token|session")
_SIGNS_IN = ("authorization", "cookie", "dpop")
_SECRET_PARAMETER = re.compile(
    r"(?<=[?&#])((?:access_|id_|refresh_|auth_?)?token|(?:x-)?api[-_]?key|subscription-key|client_secret|password"
    r"|x-amz-(?:signature|credential|security-token))=([^&]*)",
    re.IGNORECASE,
)
# A field with a telling name, also in JSON inside a JSON string; a token after its scheme; a token in a URL.
_IN_TEXT = re.compile(
    rb"(?i)((?:authorization|api[-_]?key|token|secret|password|cookie)\\*[\"']\s?:\s?\\*[\"']|"
    rb"\bbearer (?=[\w.~+/=-]{16})|\bbasic (?=[\w+/=]{16})(?=[a-z]*(?-i:[\d+/=]|[a-z][A-Z]))|"
    rb"[?&](?:\w{0,12}token|api[-_]?key|client_secret)=)(?:(?<=[\"'])[^\"'\\]+|[\w.~+/=%-]+)"
)
_REDACTED = "redacted"
_READ_HEADERS = {"Accept": "application/fhir+json, application/json;q=0.9", "Cache-Control": "no-cache"}


class Credential(NamedTuple):
    headers: CIMultiDict[str]
    query: str = ""  # a token in the query, as RFC 6750, 2.3 allows
    is_needed: bool = False
    secrets: tuple[str, ...] = ()
    is_scoped: bool = False  # it has more than Authorization, which may choose a tenant

    @classmethod
    def of_caller(cls, headers: CIMultiDict[str], target: str = "") -> Self:
        kept, secrets, needed = CIMultiDict(_READ_HEADERS), [], set()
        for name, value in headers.items():
            lower = name.lower()
            if not _OF_ONE_REQUEST.fullmatch(lower):
                kept.add(name, value)
                if not _NO_CREDENTIAL.fullmatch(lower):
                    needed.add(lower)
                if _SECRET_HEADER.search(lower):
                    parts = [part.partition("=")[2] for part in value.split(";")] if lower == "cookie" else [value]
                    secrets += [part.rpartition(" ")[2] for part in parts]
        in_query = _SECRET_PARAMETER.findall(target) if "?" in target else []
        query = "&".join(f"{name}={value}" for name, value in in_query)
        secrets += [value for _, value in in_query]
        credential = cls(kept, query, bool(needed or query), tuple(secrets), bool(needed - {"authorization"}))
        version = formats.fhir_version(
            target.partition("?")[2], headers.get("Accept", ""), headers.get("Content-Type", "")
        )
        return credential.for_fhir_version(version)

    def for_fhir_version(self, version: str) -> Self:
        """The same credential, for reads from the store of that version."""
        accept = formats.with_fhir_version(formats.JSON, version) if version else _READ_HEADERS["Accept"]
        if accept == self.headers.get("Accept"):
            return self
        headers = self.headers.copy()
        headers["Accept"] = accept
        return self._replace(headers=headers)

    def replaced_by(self, own: Mapping[str, str]) -> CIMultiDict[str]:
        """The headers of a read under Readback's own credential. Those that may choose a tenant stay."""
        kept = ((name, value) for name, value in self.headers.items() if name.lower() not in _SIGNS_IN)
        return CIMultiDict([*kept, *own.items()])

    def sign(self, target: str) -> str:
        if not self.query or self.query in target:
            return target
        return f"{target}{'&' if '?' in target else '?'}{self.query}"

    def scrubbed(self, body: bytes) -> bytes:
        """Servers quote a token in the error that refuses it."""
        for secret in self.secrets:
            if len(secret) >= 12:  # anything shorter might be an innocent word or id
                body = body.replace(secret.encode(errors="surrogateescape"), _REDACTED.encode())
        return body

    def __repr__(self) -> str:
        return "Credential(...)"


def redacted(url: str) -> str:
    return _SECRET_PARAMETER.sub(rf"\1={_REDACTED}", url) if "=" in url else url


def without_credentials(body: bytes) -> bytes:
    """For a tool's arguments and results, into which harnesses and servers put whatever they have."""
    return _IN_TEXT.sub(rb"\1" + _REDACTED.encode(), body)


def without_secrets(query: str) -> str:
    """A query less its credential, which is no part of a condition."""
    return "&".join(part for part in query.split("&") if not _SECRET_PARAMETER.search(f"?{part}"))
