"""Builds the ledger's events about one write."""

import time

from readback_proxy.checks.exchange import Check
from readback_rules import events
from readback_rules.changes import words
from readback_rules.fhir import types
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.resources import patient_of
from readback_rules.findings.finding import Finding
from readback_rules.verdicts.case import Judgement, PriorState


def intended(check: Check) -> events.Intended:
    write, requested, patient = check.case.write, check.exchange.requested, check.case.patient
    return events.Intended(
        subject=check.id,
        action=write.action,
        resource_type=types.label(write.resource_type),
        repeats=check.repeats,
        follows=check.follows,
        agent=requested.agent,
        agent_version=requested.agent_version,
        detail=events.WriteDetail(
            patients=(patient,) if patient else (),
            resource_type=write.resource_type,
            resource_id=write.resource_id,
            description=write.description or words.describe_write(write),
            version_read=check.case.version_read,
            run=check.exchange.detail.run,
        ),
    )


def read_earlier(check: Check, prior: PriorState) -> events.ReadEarlier:
    patients = tuple(filter(None, dict.fromkeys(map(patient_of, prior.resources))))
    detail = events.Detail(patients=patients) if patients else None
    return events.ReadEarlier(subject=check.id, deleted=prior.deleted, detail=detail, body=dump(prior.resources))


def judged(check: Check, judgement: Judgement, watched: bool, revises: events.Verdict | None) -> events.Judged:
    case, requested, stored = check.case, check.exchange.requested, judgement.stored
    return events.Judged(
        subject=check.id,
        verdict=judgement.verdict,
        told=case.answer.told,
        action=case.write.action,
        resource_type=types.label(case.write.resource_type),
        seconds=round(time.monotonic() - (check.exchange.ended or check.exchange.sent), 4),
        reads=check.reads,
        watched=watched,
        revises=revises,
        rewrites=judgement.rewrites,
        agent=requested.agent,
        agent_version=requested.agent_version,
        detail=events.VerdictDetail(
            patients=_patients(check, judgement),
            reason=judgement.reason,
            resource_id=str(stored["id"]) if stored else case.resource_id,
            description=words.describe_write(case.write, case.before) if case.before else "",
            differences=judgement.differences,
            run=check.exchange.detail.run,
            traceparent=check.exchange.detail.headers.get("traceparent"),
        ),
        body=check.serialized[1]
        if check.serialized and check.serialized[0] is stored
        else dump(stored)
        if stored
        else None,
    )


def raised(check: Check, finding: Finding, judgement: Judgement, extends: bool) -> events.Raised:
    requested = check.exchange.requested
    return events.Raised(
        subject=finding.id,
        kind=finding.kind,
        severity=finding.severity,
        layer=finding.layer,
        write=check.id,
        cause=finding.cause,
        urgency=finding.urgency,
        suppressed_by=finding.suppressed_by,
        extends=extends,
        agent=requested.agent,
        agent_version=requested.agent_version,
        detail=events.FindingDetail(
            patients=_patients(check, judgement),
            summary=finding.summary,
            cause=finding.cause_in_words,
            resources=finding.resources,
            run=check.exchange.detail.run,
        ),
    )


def _patients(check: Check, judgement: Judgement) -> tuple[str, ...]:
    """Return the patients concerned. An order that landed on the wrong patient concerns both."""
    return tuple(filter(None, dict.fromkeys((check.case.patient, patient_of(judgement.stored)))))
