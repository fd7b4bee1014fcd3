"""Weighs a logged conversation. It has no times, and the chart has moved on since."""

from msgspec.structs import replace

from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import calls, results, threads
from readback_rules.conversation.matching import Match, Matcher
from readback_rules.conversation.messages import Message
from readback_rules.conversation.run_history import Chart, Sent, Step
from readback_rules.conversation.tools import Tools
from readback_rules.conversation.unread import Unread
from readback_rules.events import Claim
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, patient_of


def steps(messages: list[Message], tools: Tools) -> tuple[list[Step], list[Unread]]:
    """Return the calls that have a result, and what limits left unread."""
    found, unread = [], [Unread("a message of the model", message.unread) for message in messages if message.unread]
    for place, (_, call, result, _) in enumerate(threads.pairs(messages)):
        if call and result and (step := Step.of(f"call.{place}", call, tools)).purpose > calls.Purpose.READS:
            (step.reported, left_out), step.result = results.read(result, tools.described(call.tool)), result.text
            unread += left_out if step.purpose is calls.Purpose.WRITES else []
            found.append(step)
    return found, unread


def patients(messages: list[Message]) -> list[str]:
    given = [message.text for message in messages if message.role == "user" and not message.results]
    named = (
        calls.patients_in(content) for content in (*given, *(call.arguments for one in messages for call in one.calls))
    )
    return list(dict.fromkeys(patient for found in named for patient in found))


def of_its_time(claim: Claim) -> Claim:
    """An order may have ended since it was claimed."""
    return replace(claim, force="past") if claim.force != "tentative" else claim


def writes_in(chart: Chart, found: list[Step], vocabulary: Vocabulary) -> list[Sent]:
    """What the chart holds of each call, as if it had been seen on its way. For a call that was reported as failed,
    only the very resource will do, since anyone may have ordered the like."""
    held, matcher = dict[str, Sent](), Matcher(vocabulary)
    for reported, requested in ((step.reported, requested) for step, requested in _ordered(found)):
        for resource in chart.resources:
            if reported == "error":
                is_its = matcher.of_content(requested, resource) is Match.EXACT
            else:
                as_placed = resource | {"status": "active"} if requested.action == "create" else resource
                is_its = matcher.is_fulfilled(requested, as_placed)
            if is_its:
                held.setdefault(key_of(resource), _sent(key_of(resource), requested, resource))
    return list(held.values())


def as_reported(found: list[Step]) -> list[Sent]:
    """With nothing but the log, each result is taken at its word, and only the claims can be weighed."""
    pairs = ((step, requested) for step, requested in _ordered(found) if step.reported != "error")
    return [
        _sent(f"{step.subject}.{place}", requested, requested.resource) for place, (step, requested) in enumerate(pairs)
    ]


def _ordered(found: list[Step]) -> list[tuple[Step, calls.RequestedWrite]]:
    return [(step, write) for step in found if step.purpose >= calls.Purpose.ACTS for write in step.requested_writes]


def _sent(name: str, requested: calls.RequestedWrite, resource: Resource) -> Sent:
    return Sent(
        id=name,
        at=1,
        action=requested.action,
        resource_type=str(resource.get("resourceType")),
        resource_id=str(resource.get("id", requested.resource_id)),
        resource=resource,
        stored=resource,
        patient=patient_of(resource),
        is_ours=True,
        verdict="confirmed",
    )
