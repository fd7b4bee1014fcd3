"""Tries each kind of read that a check needs, and says what to fix."""

import os
import re
import socket
import ssl
import time
from collections.abc import Sequence
from typing import Any

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Settings
from readback_proxy.credentials.credential import Credential
from readback_proxy.credentials.from_settings import own_credential
from readback_proxy.credentials.oauth import OAuth
from readback_proxy.credentials.own import NoCredential, OwnCredential
from readback_proxy.doctor import symptoms
from readback_proxy.doctor.symptoms import Check
from readback_proxy.ledger.storage import schema
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.net.tls import tls_context
from readback_proxy.net.upstream import FAILURES, Upstream, failure_of
from readback_rules.fhir import bodies, formats
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import Resource, dicts, text
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.fhir.values import http_date
from readback_rules.verdicts.reading import GREY_ZONE, query, segment

_DEFAULT_TYPES = ("MedicationRequest", "ServiceRequest")
_NO_SAMPLE = "the search found no resource to try this on"


class _ReadFailed(Exception):
    def __init__(self, found: str, fix: str, status: int = 0) -> None:
        self.found, self.fix, self.status = found, fix, status


async def examine(settings: Settings, caller: Credential, types: Sequence[str], patient: str | None) -> list[Check]:
    settings.check_for_upstream()
    for name in types:
        if name not in RESOURCE_TYPES:
            raise Problem(f"--type: {name!r} is not a FHIR resource type; write it as in MedicationRequest")
    own, types = own_credential(settings), types or _DEFAULT_TYPES
    checks = [_check_data_dir(settings), *([await _check_sign_in(own)] if own else [])]
    has_signed_in = checks[-1].state != "failed" or own is None
    upstream = Upstream(settings.upstream, tls_context(settings), total=settings.read_timeout)
    server = _ServerProbe(upstream, Base(settings.upstream), caller, own if has_signed_in else None)
    try:
        checks.append(await server.reach())
        if has_signed_in and checks[-1].state != "failed":
            for name in types:
                checks += await server.reads(name, patient)
    finally:
        await upstream.close()

    oauth = own if isinstance(own, OAuth) else None
    signs = bool(own and own.signs_forwarded)
    if server.skew is not None:
        checks.append(symptoms.of_clock("the FHIR server", server.skew, signs))
    if oauth and oauth.skew is not None and abs(oauth.skew) > GREY_ZONE:
        checks.append(symptoms.of_clock("the token server", oauth.skew, bool(settings.oauth_private_key_file)))
    if has_signed_in:
        now, granted = time.time() + (server.skew or 0), oauth.granted if oauth else ""
        checks += symptoms.of_token(server.authorization, granted, types, settings.upstream, server.auth_failures, now)
    return checks + symptoms.of_signature(caller.headers.get("Authorization", ""), signs, server.auth_failures)


async def _check_sign_in(own: OwnCredential[Any]) -> Check:
    try:
        await own.secret()
    except NoCredential as why:
        return Check("sign-in", "failed", f"Readback has no credential: {why}", why.fix)
    return Check("sign-in", "ok", "Readback has a credential of its own, and reads with it")


def _check_data_dir(settings: Settings) -> Check:
    folder = settings.data_dir
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Check("data_dir", "failed", f"{folder} cannot be written", "give --data-dir a folder that you own")
    try:
        keys = Keys.read(settings.encryption_key_file)
        if (folder / schema.FILE).exists():
            Reader(folder, keys).close()
    except Problem as problem:
        return Check("data_dir", "failed", *str(problem).split("; ", 1))
    return Check("data_dir", "ok", f"{folder} can be written")


class _ServerProbe:
    def __init__(self, upstream: Upstream, base: Base, caller: Credential, own: OwnCredential[Any] | None) -> None:
        self.skew: float | None = None  # By how many seconds the server's clock is ahead of ours.
        self.auth_failures: list[symptoms.AuthFailure] = []
        self.authorization = ""  # The header that the last read carried.
        self._upstream, self._base, self._caller, self._own = upstream, base, caller, own

    async def reach(self) -> Check:
        try:
            statement = await self._get("metadata", "CapabilityStatement")
        except _ReadFailed as failed:
            if failed.status == 404:  # Some servers have no /metadata, and work well otherwise.
                fix = "if the reads below fail too, check the path in --upstream, which often ends in /fhir or /r4"
                return Check("reach", "warning", "the server answers, but has no /metadata under this base", fix)
            return Check("reach", "warning" if failed.status in (401, 403) else "failed", failed.found, failed.fix)
        version = re.sub(r"[^\w.-]", "", text(statement, "fhirVersion") or "")[:20]
        return Check("reach", "ok", f"{self._base.url} is a FHIR server{f' of version {version}' if version else ''}")

    async def reads(self, kind: str, patient: str | None) -> list[Check]:
        checks, hit = [], None
        narrowed = [("patient", f"Patient/{patient.removeprefix('Patient/')}")] if patient else []
        try:
            page = await self._get(f"{kind}?{query(*narrowed, ('_count', '1'))}", "Bundle")
            found = dicts([entry.get("resource") for entry in dicts(page.get("entry"))])
            hit = next((item for item in found if item.get("resourceType") == kind and text(item, "id")), None)
            checks.append(Check(f"search {kind}", "ok", "Readback can search for a write whose id it does not know"))
        except _ReadFailed as failed:
            needs_patient = not patient and failed.status in (400, 403, 422)
            fix = f"give --patient ID if the server needs one; else {failed.fix}" if needs_patient else failed.fix
            checks.append(Check(f"search {kind}", "failed", failed.found, fix))
        if hit is None:
            return [*checks, await self._read_missing_id(kind), Check(f"vread {kind}", "skipped", _NO_SAMPLE)]
        try:
            stored = await self._get(f"{kind}/{segment(hit['id'])}", kind)
        except _ReadFailed as failed:
            return [*checks, Check(f"read {kind}", "failed", failed.found, failed.fix)]
        return [
            *checks,
            Check(f"read {kind}", "ok", "Readback can read a write back by its id"),
            await self._vread(stored),
        ]

    async def _read_missing_id(self, kind: str) -> Check:
        try:
            await self._get(f"{kind}/readback-doctor", kind)
        except _ReadFailed as failed:
            if failed.status not in (400, 404, 410):
                return Check(f"read {kind}", "failed", failed.found, failed.fix)
        return Check(f"read {kind}", "skipped", _NO_SAMPLE, f"give a --patient who has a {kind}")

    async def _vread(self, stored: Resource) -> Check:
        kind, version = stored["resourceType"], version_of(stored)
        cost = "so a write that is changed again at once may be unverifiable"
        if not version or not version.strip("."):
            return Check(f"vread {kind}", "warning", f"the server gives no versions, {cost}")
        try:
            await self._get(f"{'/'.join(map(segment, key_of(stored).split('/')))}/_history/{segment(version)}", kind)
        except _ReadFailed as failed:
            fix = failed.fix if failed.status in (401, 403) else "turn on versioning if the server has it"
            return Check(f"vread {kind}", "warning", f"{failed.found}, {cost}", fix)
        return Check(f"vread {kind}", "ok", "Readback can read the exact version that was written")

    async def _get(self, route: str, wanted: str) -> Resource:
        target, headers = f"{self._base.path}/{route}", self._caller.headers
        try:
            headers = self._caller.replaced_by(await self._own.headers("GET", target)) if self._own else headers
            async with await self._upstream.send("GET", target, headers) as answer:
                body = await answer.read(bodies.MAX_DECOMPRESSED)
        except NoCredential as why:
            raise _ReadFailed(f"Readback has no credential: {why}", why.fix) from why
        except FAILURES as error:
            raise _ReadFailed(*_explain_no_answer(error)) from error
        date, self.authorization = http_date(answer.headers.get("Date", "")), headers.get("Authorization", "")
        self.skew = self.skew if date is None else date - time.time()
        if answer.status in (401, 403) or (answer.status == 400 and "x-amzn-ErrorType" in answer.headers):
            self.auth_failures.append(symptoms.AuthFailure(answer.status, answer.headers, body))
        if answer.status != 200:
            raise _ReadFailed(f"the server answered {answer.status}", self._fix_for(answer.status), answer.status)
        try:
            content = formats.parse(body, "", answer.headers.get("Content-Encoding", ""))
        except bodies.Unreadable:
            content = None
        if not isinstance(content, dict) or content.get("resourceType") != wanted:
            got = "a web page" if bodies.is_web_page(body) else f"no {wanted}"
            fix = "check that --upstream is the FHIR base, not a portal or its login"
            raise _ReadFailed(f"the server sent {got}", fix)
        return content

    def _fix_for(self, status: int) -> str:
        if status in (401, 403) and not (self._caller.is_needed or self._own):
            return "give the agent's credential, with --token-file or --header"
        if 300 <= status < 400:
            return "set --upstream to the address that it redirects to, since Readback follows no redirect"
        return {
            401: "the credential is refused; check that it has not expired, and is for this server",
            403: "give the credential the right to read and search this type, as in the scope system/*.rs",
            404: "check the path in --upstream, and that the server has this type",
            429: "wait, and consider --read-rate",
        }.get(status, "see the server's own log")


def _explain_no_answer(problem: BaseException) -> tuple[str, str]:
    error, failure = problem.__cause__ or problem, failure_of(problem)
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = getattr(error, "verify_message", "it cannot be verified")
        fix = "give its CA in --upstream-ca, and use the host name that is on the certificate"
        return f"its certificate is not trusted ({cause})", fix
    if isinstance(error, socket.gaierror):
        return "its host name is not known", "check the spelling in --upstream, and DNS"
    if isinstance(error, ssl.SSLError):
        return "the TLS handshake failed", "check that it speaks https, and whether it wants --upstream-cert"
    if failure == "timeout" or isinstance(error, TimeoutError):
        return "it did not answer in time", "check firewalls and network policies, or raise --read-timeout"
    if failure == "unreachable":
        return "no connection could be made", "check the host and port in --upstream, and that the server is up"
    return "it closed the connection", "check http or https in --upstream, and whether it wants --upstream-cert"
