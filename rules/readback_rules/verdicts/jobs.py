"""Polls the job of a write that the server handles asynchronously, after answering 202.

A job gives its result in one of three ways: as the one entry of a `batch-response` (FHIR R5, "Asynchronous
Interaction Request Pattern"), behind a 303, or in a Binary that Medplum's AsyncJob names. Anything else is no result,
and then the write is never called lost.
"""

import base64
import contextlib
from typing import Any, NamedTuple

from readback_rules.events import AnswerDetail, Finished
from readback_rules.fhir import bodies, formats, nesting
from readback_rules.fhir.addresses import Base, parse_address
from readback_rules.fhir.bodies import Unreadable, dicts, dig, text
from readback_rules.fhir.nesting import status_of
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Doubt, Read, Reply, Steps

_REFUSALS = (400, 409, 412, 422)  # no cause to refuse a mere GET, so they are the job's
_PASSING = ("transient", "lock-error", "timeout", "throttled", "incomplete")


class Running(NamedTuple):
    retry_after: str = ""  # the header
    why: str = "its job had not ended after job_timeout"


class NoResult(NamedTuple):
    """The job cannot be followed."""

    why: str


def ask(base: Base, intent: Intent, job: str) -> Steps[Finished | Running | NoResult]:
    """A result's subject is left empty."""
    if (target := base.page_target(job, [])) is None:
        return NoResult("its job is not on the upstream; see upstream_aliases")
    reply: Reply = yield Read(target)
    if reply.status == 303 and (target := base.page_target(reply.headers.get("location", ""), [])):
        reply = yield Read(target)
        if reply.status == 200 and _is_the_resource(intent, target):
            # As it is by now, which may be a later write's version.
            return _finished(_success_of(intent), None, {"location": target, "date": reply.headers.get("date", "")})
    if reply.has_no_credential:
        return NoResult("Readback has no credential with which to ask how its job ended")
    content = _content(reply)
    if reply.status in (0, 202, 408, 429) or text(content, "issue", "code") in _PASSING or reply.status > 500:
        return Running(reply.headers.get("retry-after", ""))
    if reply.status in _REFUSALS and dig(content, "resourceType") == "OperationOutcome":
        return _finished(reply.status, content, reply.headers)
    if reply.status == 200 and dig(content, "resourceType") == "AsyncJob":
        if content.get("status") in ("accepted", "active"):
            return Running(reply.headers.get("retry-after", ""))
        if content.get("status") == "error":
            return _finished(500, None, {"date": reply.headers.get("date", "")})
        content = yield from _output(base, content)
        if isinstance(content, Running):
            return content
    # A 500 may be the job's or the poll's, and taking it for the job's would page for a write that went well.
    if reply.status not in (200, 201):
        return NoResult(f"asking how its job ended got {reply.status}")
    return _result(intent, reply, content) or NoResult("Readback does not understand its job's result")


def _is_the_resource(intent: Intent, target: str) -> bool:
    address = parse_address(target)
    kind = address.resource_type if address else None
    # A Binary or a Bundle may just as well hold the result.
    return intent.nest is None and kind == intent.writes[0].resource_type and kind not in ("Binary", "Bundle")


def _success_of(intent: Intent) -> int:
    """Only the read's age can then tell a condition that matched."""
    return 201 if intent.writes[0].action == "create" else 200


def _result(intent: Intent, reply: Reply, content: Any) -> Finished | None:
    entries = nesting.entries_in(content) if nesting.is_answer(content) else []
    only, date = entries[0] if len(entries) == 1 else {}, {"date": reply.headers.get("date", "")}
    inner, status = only.get("resource") or dig(only, "response", "outcome"), status_of(only)
    if intent.nest is None:
        if status and status != 202:
            places = {name: text(only, "response", name) or "" for name in ("location", "etag")}
            return _finished(status, inner, places | date)
        if reply.status == 201 or dig(content, "resourceType") == intent.writes[0].resource_type != "Bundle":
            return _finished(_success_of(intent), content, reply.headers)
        return None
    is_direct = len(intent.nest.parts) == 1 and isinstance(intent.nest.parts[0], nesting.BundleTree)
    is_direct = is_direct and not any(nesting.is_answer(entry.get("resource")) for entry in nesting.entries_in(inner))
    if status and (status >= 300 or (nesting.is_answer(inner) and not is_direct)):
        return _finished(status, inner, date)
    return _finished(200, content, date) if entries else None


def _output(base: Base, job: dict[str, Any]) -> Steps[Any]:
    named = (text(part, "valueReference", "reference") or "" for part in dicts(dig(job, "output", "parameter")))
    binary = next((found for found in map(parse_address, named) if found and found.resource_type == "Binary"), None)
    if job.get("status") != "completed" or binary is None:
        return None
    with contextlib.suppress(Doubt, Unreadable, ValueError):
        reply: Reply = yield Read(f"{base.path}/Binary/{reading.segment(binary.resource_id)}")
        if reply.status in (0, 408, 429) or reply.status > 500:
            return Running(reply.headers.get("retry-after", ""))
        content = _content(reply)
        return formats.parse(base64.b64decode(data)) if (data := text(content, "data")) else content
    return None


def _content(reply: Reply) -> Any:
    with contextlib.suppress(Unreadable):
        return reply.content()
    return None


def _finished(status: int, content: Any, headers: dict[str, str]) -> Finished:
    kept = {name: value for name in ("location", "etag", "date") if (value := headers.get(name))}
    body = None if content is None else bodies.dump(content)
    return Finished(subject="", status=status, detail=AnswerDetail(headers=kept), body=body)
