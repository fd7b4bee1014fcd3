"""Builds the findings about a run: its tool results, its claims, its replays, and the rules that it broke."""

from collections.abc import Iterable

from msgspec.structs import replace

from readback_rules.conversation.run_history import Violation
from readback_rules.conversation.unread import Unread
from readback_rules.events import FindingDetail, Raised
from readback_rules.findings import causes, ranking, suppressions
from readback_rules.findings.finding import Finding, Policy, make_id
from readback_rules.findings.severities import severity_of
from readback_rules.workflows.grading import RuleResult


def for_violation(
    violation: Violation, of: str, now: float, policy: Policy, cause: str = "", earlier: Iterable[Raised] = ()
) -> Finding:
    """A run gets one finding for each patient and kind of fault, however often it repeats the fault.

    `of` is the call, the claim or the replay, and `earlier` what has been raised for its run.
    """
    kind, resource_type = violation.kind, str(violation.resource.get("resourceType"))
    is_fixed = violation.repeats or violation.severity == "info"
    severity = (
        violation.severity if is_fixed else severity_of(kind, resource_type, violation.severity, policy.severities)
    )
    urgency = ranking.of_resource(violation.resource, policy.high_alert) if severity == "critical" else "usual"
    may_hide = urgency != "failed_stop"
    hidden_by, _ = suppressions.apply(
        policy.suppressions if may_hide else (), kind, resource_type, violation.summary, [], now
    )
    cause = cause or causes.of_conversation(kind, resource_type)
    way = kind, severity, bool(hidden_by), violation.repeats, bool(violation.patient)
    theirs = (
        one for one in earlier if one.detail and (not violation.patient or violation.patient in one.detail.patients)
    )
    extended = (one.subject for one in theirs if one.subject == make_id("f", one.write, *way))
    return Finding(
        id=next(extended, None) or make_id("f", of, *way),
        kind=kind,
        severity=severity,
        layer=violation.layer,
        summary=violation.summary,
        cause=make_id("c", kind, cause, severity, violation.layer),
        cause_in_words=cause,
        urgency=urgency,
        suppressed_by=hidden_by,
        resources=(),
    )


def raised(
    finding: Finding, violation: Violation, of: str, run: str | None, who: tuple[str, str], extends: bool
) -> Raised:
    """`of` is the call, the claim or the replay, and `who` the agent and its version."""
    patients = (violation.patient,) if violation.patient else ()
    return Raised(
        subject=finding.id,
        kind=finding.kind,
        severity=finding.severity,
        layer=finding.layer,
        write=of,
        cause=finding.cause,
        urgency=finding.urgency,
        suppressed_by=finding.suppressed_by,
        extends=extends,
        about=violation.writes,
        repeats=violation.repeats,
        agent=who[0],
        agent_version=who[1],
        detail=FindingDetail(patients=patients, summary=finding.summary, cause=finding.cause_in_words, run=run),
    )


def for_unread(
    part: Unread, run_id: str, run: str, patients: tuple[str, ...], who: tuple[str, str], now: float, policy: Policy
) -> Raised:
    """One finding for each run and limit."""
    finding = for_violation(violation := part.violation(), "", now, policy, part.words)
    event = raised(
        replace(finding, id=make_id("f", run_id, part.words)), violation, f"{run_id}.0", run, who, extends=False
    )
    return replace(event, detail=FindingDetail(patients=patients, summary=finding.summary, cause=part.words, run=run))


def for_drill(subject: str, agent: str, by: str) -> Raised:
    """A finding about no write and no patient, which pages as a real one does."""
    summary = f"DRILL: {by} is testing the paging path. No patient is affected. Resolve it to end the page."
    return Raised(
        subject=make_id("f", "drill", subject),
        kind="drill",
        severity="critical",
        layer="proxy",
        write=subject,
        cause=make_id("c", "drill"),
        agent=agent,
        detail=FindingDetail(summary=summary, cause="Someone ran `readback drill`."),
    )


def for_ruling(
    ruling: RuleResult,
    anchor: str,
    run: str | None,
    who: tuple[str, str],
    now: float,
    policy: Policy,
    repeats: str | None,
) -> Raised:
    """`anchor` stands in for the write's id if the rule is about the run as a whole."""
    rule, step = ruling.rule, ruling.result.step
    write = step if step and step.fate != "read" else None
    resource = write.resource if write else {}
    why, name = ruling.result.why, ruling.name
    violation = Violation(
        kind=rule.kind,
        severity="info" if repeats else rule.severity,
        repeats=repeats,
        layer="agent",
        summary=f"{why[0].upper()}{why[1:]}. That breaks the rule {name}: {rule.reason}",
        resource=resource,
        patient=ruling.patient,
    )
    finding = for_violation(violation, "", now, policy, f"The rule {name} is broken. {rule.reason}")
    finding.id = ruling_id(ruling, anchor)
    event = raised(finding, violation, write.id if write else anchor, run, who, extends=False)
    event.about = None if write else ()
    return event


def for_unjudged(
    ruling: RuleResult, anchor: str, run: str | None, who: tuple[str, str], now: float, policy: Policy
) -> Raised:
    """For a rule that hit a limit. It is not filed under the write, since the write's check would clear it."""
    step, words = ruling.result.step, f"The rule {ruling.name} was not judged: {ruling.result.why}."
    violation = Violation(
        kind="unverifiable",
        severity="warning",
        layer="proxy",
        summary=words,
        resource=step.resource if step else {},
        patient=ruling.patient,
        writes=(step.id,) if step else (),
    )
    finding = replace(for_violation(violation, "", now, policy, words), id=ruling_id(ruling, anchor))
    return replace(raised(finding, violation, finding.id, run, who, extends=False), is_of_rule=True)


def ruling_id(ruling: RuleResult, anchor: str) -> str:
    """The id stays the same when a run goes on and is judged again, so that the finding is not raised twice."""
    if ruling.result.is_unevaluated:
        return make_id("f", "unjudged", ruling.name, ruling.first or anchor)
    limit, require = ruling.rule.limit, ruling.rule.require
    is_of_the_run = (limit and limit.requests) or (require and not require.for_each)
    step = None if is_of_the_run else ruling.result.step
    return make_id("f", ruling.name, step.id if step else ruling.first or anchor)
