"""The caller's credential, which follow-up reads borrow. It is held in memory only."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self
from urllib.parse import unquote

from multidict import CIMultiDict

from readback_rules.fhir import formats, urls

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
_READ_HEADERS = {"Accept": "application/fhir+json, application/json;q=0.9", "Cache-Control": "no-cache"}


class Credential(NamedTuple):
    headers: CIMultiDict[str]
    query: str = ""  # a token in the query, as RFC 6750, 2.3 allows
    is_needed: bool = False
    secrets: tuple[str, ...] = ()
    is_scoped: bool = False  # it has more than Authorization, which may choose a tenant
    # Other parameters of the URL that are not FHIR's. They may be a credential, or may change what a read finds, so
    # they are sent only after a read without them was refused.
    spare_path: tuple[str, ...] = ()
    spare_query: tuple[str, ...] = ()

    @classmethod
    def of_caller(cls, headers: CIMultiDict[str], target: str = "", may_search: bool = True) -> Self:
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
        is_scoped = bool(needed - {"authorization"})
        in_path, in_query = urls.foreign(target, may_search) if "?" in target or ";" in target else ([], [])
        query = "&".join(filter(urls.is_credential, in_query))
        secrets += _values(filter(urls.is_credential, in_path + in_query))
        spare = tuple(part for part in in_query if not urls.is_credential(part))
        credential = cls(kept, query, bool(needed or query), tuple(secrets), is_scoped, tuple(in_path), spare)
        accept, content_type = headers.get("Accept", ""), headers.get("Content-Type", "")
        return credential.for_fhir_version(formats.fhir_version(target.partition("?")[2], accept, content_type))

    def for_fhir_version(self, version: str) -> Self:
        """The same credential, for reads from the store of that version."""
        accept = formats.with_fhir_version(formats.JSON, version) if version else _READ_HEADERS["Accept"]
        if accept == self.headers.get("Accept"):
            return self
        headers = self.headers.copy()
        headers["Accept"] = accept
        return self._replace(headers=headers)

    def renewed_by(self, newer: Self) -> Self:
        """With the newer one's secrets. The other headers stay, since any of them may choose a tenant."""
        kept = [pair for pair in self.headers.items() if not _SECRET_HEADER.search(pair[0].lower())]
        secret = [pair for pair in newer.headers.items() if _SECRET_HEADER.search(pair[0].lower())]
        return newer._replace(headers=CIMultiDict([*kept, *secret]), is_scoped=self.is_scoped or newer.is_scoped)

    def replaced_by(self, own: Mapping[str, str]) -> CIMultiDict[str]:
        """The headers of a read under Readback's own credential. Those that may choose a tenant stay."""
        kept = ((name, value) for name, value in self.headers.items() if name.lower() not in _SIGNS_IN)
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
        """Servers quote a token in the error that refuses it."""
        for secret in (*self.secrets, *_values(self.spare_path + self.spare_query)) if is_refusal else self.secrets:
            if len(secret) >= 12:  # anything shorter might be an innocent word or id
                body = body.replace(secret.encode(errors="surrogateescape"), urls.REDACTED.encode())
        return body

    def __repr__(self) -> str:
        return "Credential(...)"


def _values(parameters: Iterable[str]) -> list[str]:
    """As they were written, and as a server reads them."""
    written = [part.partition("=")[2] or part for part in parameters]
    return list(dict.fromkeys([*written, *map(unquote, written)]))
