"""Sends one request to the shadow server, and compares the result with the record. It never has the agent's credential.

If the shadow were really the record's server, mirroring would double every order. Three guards prevent that. Its
address is checked at the start. Before each write, it is asked for what the record has just stored. And it gets no
write until one such answer has proved that it is a separate server.
"""

import asyncio
import socket
import time
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from multidict import CIMultiDict

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token
from readback_proxy.config.settings import Address, Settings
from readback_proxy.net.recorded_headers import ANSWER_HEADERS, kept_headers
from readback_proxy.net.tls import shadow_tls
from readback_proxy.net.upstream import FAILURES, Upstream, failure_of
from readback_rules.changes.compare import TooComplex
from readback_rules.events import AnswerDetail, Answered, MirrorDetail, Mirroring
from readback_rules.fhir import bodies, urls
from readback_rules.fhir.addresses import Base, segments
from readback_rules.fhir.answers import Answer, content_of, read_answers
from readback_rules.fhir.bodies import Resource, dicts, text
from readback_rules.fhir.writes import Intent, query_of
from readback_rules.replay import mirroring
from readback_rules.replay.divergences import Divergence, outcome_divergence, read_divergence, stored_divergence
from readback_rules.replay.ids import IdMap, NotOnShadow
from readback_rules.replay.mirroring import NO_ANSWER, MirroredWrite, RecordedRequest

UNPROVEN = "no confirmed write has yet shown that the shadow is a separate server"
MAX_ANSWER_BYTES = 8 * 2**20
_READ_PAUSES = (0.1, 0.4, 1.5, 3, 5, 10, 10)  # seconds between follow-up reads, until the settle time is over
_MAX_PROOFS = 3
_NOT_ON_SHADOW = "it names something that the shadow did not get"


class MirrorResult(NamedTuple):
    outcome: Mirroring
    detail: MirrorDetail
    divergences: tuple[Divergence, ...] = ()


class ShadowIsTheRecord(Problem):
    def __init__(self, sign: str) -> None:
        super().__init__(f"shadow_upstream: {sign}, so a mirror could double each order; give a separate server")


class ShadowFailed(Exception):
    """The shadow server gave no usable answer. The message says what went wrong."""


def check_shadow_address(shadow: str, others: Iterable[str], listeners: Iterable[Address] = ()) -> None:
    """Raise if the shadow's address is an upstream's or Readback's own. This blocks while it resolves host names."""
    address, endpoints = urlsplit(shadow), _endpoints(shadow)
    path = "/".join(segments(address.path)).lower()
    for other in others:
        is_same_host = urlsplit(other).hostname == address.hostname and not (urlsplit(other).port or address.port)
        if Base(other).route(path) == [] and (is_same_host or endpoints & _endpoints(other)):
            raise ShadowIsTheRecord("it is the upstream")
    if any(endpoints & _endpoints(listener.local.url) for listener in listeners if listener.port):
        raise ShadowIsTheRecord("it is Readback itself")


def _endpoints(url: str) -> set[tuple[str, int]]:
    """Return a URL's host and port. Only loopback names are merged, since two servers may share a gateway's IP."""
    parts = urlsplit(url)
    host, port = (parts.hostname or "").rstrip("."), parts.port or (443 if parts.scheme == "https" else 80)
    try:
        is_here = any(Address(str(found[4][0]), 0).local.is_loopback for found in socket.getaddrinfo(host, port))
    except (OSError, UnicodeError):
        is_here = False
    return {("localhost" if is_here else host, port)}


class Shadow:
    def __init__(self, settings: Settings, upstreams: Collection[str], settle: float) -> None:
        self.base = Base(settings.shadow_upstream)
        self.ids = IdMap((*upstreams, self.base.url))
        self._settings, self._settle = settings, settle
        self.is_separate = False
        self._headers()  # so that an unreadable token file stops Readback at the start
        self._upstream = Upstream(settings.shadow_upstream, shadow_tls(settings), total=settings.read_timeout)

    async def close(self) -> None:
        await self._upstream.close()

    async def write(self, original: RecordedRequest) -> MirrorResult:
        """Mirror a request that writes. Raises `ShadowIsTheRecord`."""
        try:
            result = await self._write(original)
        except NotOnShadow:
            result = self.unsent(original, "skipped", _NOT_ON_SHADOW)
        except (ShadowFailed, TooComplex) as why:
            result = self.unsent(original, "failed", str(why) or "it is too large to compare")
        self.ids.learn(result.detail)
        return result

    def unsent(self, original: RecordedRequest, outcome: Mirroring, why: str) -> MirrorResult:
        detail = mirroring.unsent(original.writes, may_have_arrived=outcome == "failed")
        detail.shadow, detail.why = self.base.url, why
        self.ids.learn(detail)
        return MirrorResult(outcome, detail)

    async def read(
        self,
        route: list[str],
        query: str,
        live: tuple[int, Any],
        is_left_out: Callable[[str, str | None], bool],
        may_lag: bool,
    ) -> MirrorResult:
        """Mirror a read. `live` is the record's status and content. With `may_lag`, a difference is read again."""
        asked = f"{'/'.join(route)}?{query}".removesuffix("?")
        try:
            target = self.ids.route(route), self.ids.query(route[::2][-1], query)
            for pause in self._pauses() if may_lag else (0,):
                await asyncio.sleep(pause)
                answered = await self._send("GET", *target)
                answers = live, (answered.status or 0, content_of(answered))
                found = read_divergence(asked, answers, self.ids, self._settings.shadow_ignore, is_left_out)
                if not found:
                    return MirrorResult("agreed", MirrorDetail())
        except NotOnShadow:
            return MirrorResult("skipped", MirrorDetail(why=_NOT_ON_SHADOW))
        except (ShadowFailed, TooComplex) as why:
            return MirrorResult("failed", MirrorDetail(why=str(why)))
        return MirrorResult("diverged", MirrorDetail(), (found,) if found else ())

    async def check_is_separate(self, writes: Iterable[MirroredWrite]) -> None:
        """Ask the shadow for these writes by the record's ids. Raises `ShadowIsTheRecord` and `ShadowFailed`."""
        for one in (one for one in writes if one.took_effect and one.key and one.write.action != "delete"):
            proof = mirroring.proof(one, *await self._current(one.key))
            if proof == "same" and self.ids.record_key(one.key) == one.key:
                raise ShadowIsTheRecord("it already holds a write that the record has stored")
            self.is_separate |= proof == "separate"

    async def _write(self, original: RecordedRequest) -> MirrorResult:
        if why := mirroring.why_not_mirrored(original):
            return self.unsent(original, "skipped", why)
        kind, headers = "".join(original.route[:1]), dict(original.headers)
        route, query = self.ids.route(original.route), self.ids.query(kind, original.query)
        content = mirroring.content_for(original, self.ids)
        if "if-none-exist" in headers:
            headers["if-none-exist"] = self.ids.query(
                kind, urls.standard_parameters(query_of(headers["if-none-exist"]))
            )
        await self.check_is_separate([one for one in original.writes if one.took_effect][:_MAX_PROOFS])
        if not self.is_separate:
            return self.unsent(original, "skipped", UNPROVEN)
        answered = await self._send(original.method, route, query, headers, content)
        if answered.status == 404 and original.method == "POST" and any(one.took_effect for one in original.writes):
            raise ShadowFailed("the shadow answered a create with HTTP 404, so its base may be wrong")
        answers = read_answers(Intent(original.intent.writes, original.intent.nest), answered)
        pairs = list(zip(original.writes, answers, strict=True))
        detail = mirroring.learned(pairs)
        detail.shadow = self.base.url
        self.ids.learn(detail)
        if detail.blurred or any(answer.status in (None, *NO_ANSWER) for answer in answers):
            detail.why = "an answer does not say what became of each write, or under which id"
            return MirrorResult("failed", detail)
        issue, found = (text(content_of(answered), "issue", "diagnostics") or "")[:120], []
        for one, answer in pairs:
            if divergence := outcome_divergence(one, answer, issue) or await self._compare(one, answer, detail):
                found.append(divergence)
                detail.differing += (one.key,) if one.key else ()
        return MirrorResult("diverged" if found else "agreed", detail, tuple(found))

    async def _compare(self, one: MirroredWrite, answer: Answer, detail: MirrorDetail) -> Divergence | None:
        if not answer.accepted or not one.key or one.key in detail.missing:
            return None
        for pause in self._pauses():
            await asyncio.sleep(pause)
            _, held = await self._current(self.ids.shadow_key(one.key))
            found = stored_divergence(one, held, self.ids, self._settings.shadow_ignore)
            is_this_version = one.write.action == "create" or text(held, "meta", "versionId") == answer.version
            if not found or (held is not None and is_this_version):
                break
        return found

    def _pauses(self) -> Iterable[float]:
        yield 0
        deadline = time.monotonic() + self._settle
        for pause in _READ_PAUSES:
            if (left := deadline - time.monotonic()) > 0:
                yield min(pause, left)

    async def _current(self, key: str) -> tuple[int, Resource | None]:
        answered = await self._send("GET", key.split("/", 1), "")
        if answered.status in (404, 410):
            return answered.status, None
        if answered.status != 200 or not (found := dicts(content_of(answered))):
            raise ShadowFailed(f"the shadow answered a read with HTTP {answered.status}, and no resource")
        return 200, None if found[0].get("resourceType") == "OperationOutcome" else found[0]

    async def _send(
        self, method: str, route: list[str], query: str, given: dict[str, str] | None = None, content: Any = None
    ) -> Answered:
        path = f"{self.base.path}/{'/'.join(quote(part, safe='') for part in route)}".removesuffix("/") or "/"
        target = f"{path}?{query}".removesuffix("?")
        try:
            headers = CIMultiDict((given or {}) | self._headers())
            if content is not None:
                headers["content-type"] = headers.get("content-type", "application/fhir+json").partition(";")[0]
            body = b"" if content is None else bodies.dump(content)
            async with await self._upstream.send(method, target, headers, body) as answer:
                packed = await answer.read(MAX_ANSWER_BYTES)
            plain = bodies.decompress(packed, answer.headers.get("Content-Encoding", ""))
        except FAILURES as error:
            raise ShadowFailed(f"the shadow gave no answer ({failure_of(error)})") from error
        except (Problem, bodies.Unreadable) as error:
            raise ShadowFailed("the shadow's token or its answer cannot be read") from error
        if answer.status in NO_ANSWER or 300 <= answer.status < 400 or len(packed) > MAX_ANSWER_BYTES:
            too_long = ", at too great a length" if answer.status < 300 else ""
            raise ShadowFailed(f"the shadow answered HTTP {answer.status}{too_long}")
        detail = AnswerDetail(headers=kept_headers(answer.headers, ANSWER_HEADERS))
        return Answered(subject="", status=answer.status, handed=answer.status, detail=detail, body=plain)

    def _headers(self) -> dict[str, str]:
        headers = {"Accept": "application/fhir+json, application/json;q=0.9", "Cache-Control": "no-cache"}
        if path := self._settings.shadow_token_file:
            headers["Authorization"] = f"Bearer {read_token('shadow_token_file', path).removeprefix('Bearer ')}"
        return headers
