"""Tries each kind of read that a check needs, by the same rules as the checks."""

import re
import socket
import ssl
import time
from typing import Any, TypeVar

from readback_proxy.credentials.credential import Credential
from readback_proxy.credentials.own import NoCredential, OwnCredential
from readback_proxy.doctor import symptoms
from readback_proxy.doctor.abilities import Probed
from readback_proxy.doctor.symptoms import Check
from readback_proxy.net.upstream import FAILURES, Upstream, failure_of
from readback_rules.events import Search
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import patient_of, version_of
from readback_rules.fhir.values import http_date
from readback_rules.verdicts import profile_words, reading, search_forms, searches
from readback_rules.verdicts.case import Case, Doubt, Read, Reply, Steps, of_no_write
from readback_rules.verdicts.reading import Refused, Seen

_NO_SAMPLE = "the search found no resource to try this on"
_NOT_THE_BASE = "check that --upstream is the FHIR base, not a portal or its login"
_INVENTED_ID = "readback-doctor"

T = TypeVar("T")


class _ReadFailed(Exception):
    def __init__(self, found: str, fix: str, status: int = 0) -> None:
        self.found, self.fix, self.status = found, fix, status


class ServerProbe:
    def __init__(self, upstream: Upstream, base: Base, caller: Credential, own: OwnCredential[Any] | None) -> None:
        self.skew: float | None = None  # By how many seconds the server's clock is ahead of ours.
        self.auth_failures: list[symptoms.AuthFailure] = []
        self.authorization = ""  # The header that the last read carried.
        self.fhir_version = ""
        self._has_read_a_type = False
        self._fetched: dict[str, Reply] = {}  # so that the CapabilityStatement is fetched only once
        self._upstream, self._base, self._caller, self._own = upstream, base, caller, own

    async def reach(self) -> Check:
        try:
            statement = await self._statement()
        except _ReadFailed as failed:
            if failed.status == 404:  # Some servers have no /metadata, and work well otherwise.
                fix = "if the reads below fail too, check the path in --upstream, which often ends in /fhir or /r4"
                return Check("reach", "warning", "the server answers, but has no /metadata under this base", fix)
            return Check("reach", "warning" if failed.status in (401, 403) else "failed", failed.found, failed.fix)
        version = self.fhir_version = re.sub(r"[^\w.-]", "", text(statement, "fhirVersion") or "")[:20]
        return Check("reach", "ok", f"{self._base.url} is a FHIR server{f' of version {version}' if version else ''}")

    async def some_patient(self, kind: str) -> str | None:
        """Return a patient who has a resource of this type, if the server lists a type with no patient given."""
        hits = await self._any_of(kind)
        return next(filter(None, (patient_of(hit.resource) for hit in hits)), None)

    async def search(self, kind: str, patient: str | None) -> tuple[Check, list[Seen]]:
        """Search as a check does. With no patient, an invented one still shows which form the server accepts."""
        name, case, whose = f"search {kind}", self._case(), patient or f"Patient/{_INVENTED_ID}"
        try:
            hits, gap = await self._run(reading.as_far_as_listed(searches.of_patient(case, kind, whose, 0, pages=1)))
        except _ReadFailed as failed:
            if not patient and failed.status in (400, 403, 404, 422):
                failed.fix = f"give --patient ID, since the server may need a real one; else {failed.fix}"
            return Check(
                name, "failed", f"{failed.found} to a search of {kind}" if failed.status else failed.found, failed.fix
            ), []
        form = next((one.shown.form for one in case.lessons if isinstance(one.shown, Search)), None)
        if form and search_forms.may_leave_out(form):
            found = f"the server needs {profile_words.needs(kind, form)}, which may leave some out"
            return Check(name, "warning", found, f"ask for a credential that may search {kind} by patient alone"), hits
        if gap and not gap.is_too_long:
            fix = f"ask for a credential that may see every {kind} of a patient"
            return Check(name, "warning", str(gap).replace("the follow-up search", "the search"), fix), hits
        how = f", with {profile_words.needs(kind, form)}" if form else ""
        return Check(name, "ok", f"Readback can search a patient's chart{how}"), hits

    async def reads(self, kind: str, patient: str | None) -> Probed:
        search, hits = await self.search(kind, patient)
        probed = Probed(kind, search, vread=Check(f"vread {kind}", "skipped", _NO_SAMPLE))
        sample = next((str(hit.resource["id"]) for hit in hits or await self._any_of(kind)), None)
        try:
            seen = await self._run(reading.read(self._case(), kind, sample or _INVENTED_ID))
        except _ReadFailed as failed:
            if sample or failed.status not in (400, 404):  # A server may object to an invented id.
                probed.read = Check(f"read {kind}", "failed", failed.found, failed.fix)
                return probed
            seen = None
        if isinstance(seen, Seen):
            probed.read = Check(f"read {kind}", "ok", "Readback can read a write back by its id")
            probed.vread, probed.has_history = await self._vread(seen.resource), await self._has_history(seen.resource)
            probed.has_last_updated = reading.last_updated(seen.resource) is not None
        elif sample:
            found = "the server does not find a resource that its own search listed"
            probed.read = Check(f"read {kind}", "failed", found, self._fix_for(404))
        else:
            probed.read = Check(f"read {kind}", "skipped", _NO_SAMPLE, f"give a --patient who has a {kind}")
        return probed

    async def _any_of(self, kind: str) -> list[Seen]:
        try:
            return (await self._run(reading.as_far_as_listed(reading.search(self._case(), kind, "_count=1", 1))))[0]
        except _ReadFailed:
            return []

    async def _vread(self, stored: Resource) -> Check:
        kind, version = stored["resourceType"], version_of(stored)
        cost, fix = (
            "so a write that is changed again at once may be unverifiable",
            "turn on versioning if the server has it",
        )
        if not version or not version.strip("."):
            return Check(f"vread {kind}", "warning", f"the server gives no versions, {cost}", fix)
        try:
            seen = await self._run(reading.read(self._case(), kind, str(stored["id"]), version))
        except _ReadFailed as failed:
            fix = failed.fix if failed.status in (401, 403) else fix
            return Check(f"vread {kind}", "warning", f"{failed.found}, {cost}", fix)
        if not isinstance(seen, Seen):
            return Check(f"vread {kind}", "warning", f"the server does not find the current version, {cost}", fix)
        return Check(f"vread {kind}", "ok", "Readback can read the exact version that was written")

    async def _has_history(self, stored: Resource) -> bool | None:
        try:
            return bool(await self._run(reading.history(self._case(), stored["resourceType"], str(stored["id"]))))
        except _ReadFailed as failed:
            return False if 400 <= failed.status < 500 or failed.status == 501 else None

    async def _statement(self) -> Resource:
        statement = await self._run(reading.metadata(self._case()))
        if statement.get("resourceType") != "CapabilityStatement":
            raise _ReadFailed("the server sent no CapabilityStatement", _NOT_THE_BASE)
        return statement

    def _case(self) -> Case:
        return of_no_write(self._base, time.time())

    async def _run(self, steps: Steps[T]) -> T:
        """Run a check's steps, and turn a doubt into what was found and its fix."""
        reply = None
        try:
            while True:
                command = steps.send(reply)
                assert isinstance(command, Read)
                reply = self._fetched[command.target] = self._fetched.get(command.target) or await self._get(
                    command.target
                )
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        except Doubt as doubt:
            status = doubt.status if isinstance(doubt, Refused) else reply.status if reply else 200
            if status != 200:
                raise _ReadFailed(f"the server answered {status}", self._fix_for(status), status) from doubt
            got = (
                "a web page" if reply and bodies.is_web_page(reply.body) else "something other than what was asked for"
            )
            raise _ReadFailed(f"the server sent {got}", _NOT_THE_BASE) from doubt

    async def _get(self, target: str) -> Reply:
        headers = self._caller.headers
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
        self._has_read_a_type |= answer.status == 200 and "metadata" not in target.rpartition("/")[2]
        encoding = answer.headers.get("Content-Encoding")
        return Reply(status=answer.status, headers={"content-encoding": encoding} if encoding else {}, body=body)

    def _fix_for(self, status: int) -> str:
        if status in (401, 403) and not (self._caller.is_needed or self._own):
            if status == 403 and self._has_read_a_type:
                return "ask the server's owner to allow this read, since it allows others with no credential"
            return "give the agent's credential, with --token-file or --header"
        if 300 <= status < 400:
            return "set --upstream to the address that it redirects to, since Readback follows no redirect"
        return {
            400: "see the server's own log for what it needs; Readback has tried each form that it knows",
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
