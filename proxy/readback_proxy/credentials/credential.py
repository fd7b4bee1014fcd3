"""The caller's credential, which follow-up reads borrow. It is held in memory only."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self
from urllib.parse import unquote

from multidict import CIMultiDict

from readback_rules.fhir import formats, urls

# A credential can be any header: an API key, a tenant, a cookie. So a follow-up read repeats all of a write's
# headers but those that describe that one request.
_PER_REQUEST_HEADER = re.compile(
    r"content-.*|if-.*|accept.*|prefer|range|digest|cache-control|pragma|(x-)?idempotency-key|(x-)?request-id"
    r"|x-provenance|x-(http-)?method(-override)?|x-readback-.*|baggage"
)
_NEVER_A_CREDENTIAL = re.compile(
    r"user-agent|traceparent|tracestate|x-correlation-id|sec-fetch-.*|x-b3-.*|b3|x-sandbox-fault"
)
_SECRET_HEADER = re.compile(r"auth|cookie|key|secret|token|session")
_SIGN_IN_HEADERS = ("authorization", "cookie", "dpop")
_READ_HEADERS = {"Accept": "application/fhir+json, application/json;q=0.9", "Cache-Control": "no-cache"}


class Credential(NamedTuple):
    headers: CIMultiDict[str]
    query: str = ""  # a token in the query, as RFC 6750, 2.3 allows
    is_needed: bool = False  # the request had a header or parameter that may be a credential
    secrets: tuple[str, ...] = ()
    is_scoped: bool = False  # it has headers besides Authorization, and they may choose a tenant
    # The spares are the URL's other parameters that FHIR does not define. They may be a credential, or may change what
    # a read finds, so they are sent only after a read without them was refused.
    spare_path: tuple[str, ...] = ()
    spare_query: tuple[str, ...] = ()

    @classmethod
    def of_caller(cls, headers: CIMultiDict[str], target: str = "", may_search: bool = True) -> Self:
        kept, secrets, needed = CIMultiDict(_READ_HEADERS), [], set()
        for name, value in headers.items():
            lower = name.lower()
            if not _PER_REQUEST_HEADER.fullmatch(lower):
                kept.add(name, value)
                if not _NEVER_A_CREDENTIAL.fullmatch(lower):
                    needed.add(lower)
                if _SECRET_HEADER.search(lower):
                    parts = [part.partition("=")[2] for part in value.split(";")] if lower == "cookie" else [value]
                    secrets += [part.rpartition(" ")[2] for part in parts]  # without a scheme, such as "Bearer"
        is_scoped = bool(needed - {"authorization"})
        in_path, in_query = (
            urls.nonstandard_parameters(target, may_search) if "?" in target or ";" in target else ([], [])
        )
        query = "&".join(filter(urls.is_credential, in_query))
        secrets += _values(filter(urls.is_credential, in_path + in_query))
        spare = tuple(part for part in in_query if not urls.is_credential(part))
        credential = cls(kept, query, bool(needed or query), tuple(secrets), is_scoped, tuple(in_path), spare)
        accept, content_type = headers.get("Accept", ""), headers.get("Content-Type", "")
        return credential.for_fhir_version(formats.fhir_version(target.partition("?")[2], accept, content_type))

    def for_fhir_version(self, version: str) -> Self:
        """Return the same credential, with an Accept header that asks for this FHIR version."""
        accept = formats.with_fhir_version(formats.JSON, version) if version else _READ_HEADERS["Accept"]
        if accept == self.headers.get("Accept"):
            return self
        headers = self.headers.copy()
        headers["Accept"] = accept
        return self._replace(headers=headers)

    def renewed_by(self, newer: Self) -> Self:
        """Return this credential with the newer one's secrets. Other headers stay, as they may choose a tenant."""
        kept = [pair for pair in self.headers.items() if not _SECRET_HEADER.search(pair[0].lower())]
        secret = [pair for pair in newer.headers.items() if _SECRET_HEADER.search(pair[0].lower())]
        return newer._replace(headers=CIMultiDict([*kept, *secret]), is_scoped=self.is_scoped or newer.is_scoped)

    def replaced_by(self, own: Mapping[str, str]) -> CIMultiDict[str]:
        """Return the headers for a read with Readback's own credential. Those that may choose a tenant stay."""
        kept = ((name, value) for name, value in self.headers.items() if name.lower() not in _SIGN_IN_HEADERS)
        return CIMultiDict([*kept, *own.items()])

    def sign(self, target: str) -> str:
        if not self.query or self.query in target:
            return target
        return f"{target}{'&' if '?' in target else '?'}{self.query}"

    def with_spares(self, target: str) -> str:
        if not (self.spare_path or self.spare_query):
            return target
        path, _, query = target.partition("?")
        parts = dict.fromkeys(filter(None, (*query.split("&"), *self.spare_query)))
        return f"{';'.join((path, *self.spare_path))}?{'&'.join(parts)}".removesuffix("?")

    def scrubbed(self, body: bytes, is_refusal: bool = False) -> bytes:
        """Return the body without the secrets, since servers may quote a token in the error that refuses it."""
        spares = _values(self.spare_path + self.spare_query) if is_refusal else []
        for secret in (*self.secrets, *spares):
            if len(secret) >= 12:  # anything shorter might be an innocent word or id
                body = body.replace(secret.encode(errors="surrogateescape"), urls.REDACTED.encode())
        return body

    def __repr__(self) -> str:
        return "Credential(...)"


def _values(parameters: Iterable[str]) -> list[str]:
    """Return the parameters' values, both as they were written and percent-decoded."""
    written = [part.partition("=")[2] or part for part in parameters]
    return list(dict.fromkeys([*written, *map(unquote, written)]))
