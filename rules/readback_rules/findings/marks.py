"""What a trace viewer is told of a run: each finding on the span that it is about, and one word for the whole run.

A mark holds only closed words and ids. Its id never changes, so a later mark replaces an earlier one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from readback_rules.events import Kind, Layer, Severity, State, exchange_of

RUN, FINDING = "readback.run", "readback.finding"

Standing = Literal["fail", "unchecked", "retracted", "warning", "pass"]

_TRACEPARENT = re.compile(r"[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(-|$)")
_SCORES: dict[Standing, float] = {"fail": 0.0, "pass": 1.0}
_STATES: tuple[State, ...] = ("open", "acknowledged", "suppressed", "resolved", "retracted")  # the gravest first


class AgentSpan(NamedTuple):
    trace: str
    id: str
    is_sampled: bool
    at: float  # when Readback saw what the agent did in it


class RunFinding(NamedTuple):
    """A finding, as it stands for one of its writes, calls, claims or orders."""

    id: str
    subject: str
    kind: Kind
    severity: Severity
    layer: Layer
    agent: str
    agent_version: str
    state: State
    is_rechecked: bool  # Readback cleared it, and no reviewer closed it
    at: float
    about: tuple[str, ...]  # the writes or the call whose span serves, if its subject has none


@dataclass
class TracedRun:
    """A *part* of a run is an exchange, a conversation, an order or a replay."""

    pages: dict[str, str] = field(default_factory=dict)  # each part's path in the console, if it has one
    spans: dict[str, AgentSpan] = field(default_factory=dict)  # by exchange, call or text, the earliest first
    findings: list[RunFinding] = field(default_factory=list)
    is_pending: bool = False
    is_unchecked: bool = False


class Mark(NamedTuple):
    id: str
    name: str
    label: str
    score: float | None
    span: AgentSpan | None  # None for a finding of a run that has no trace
    subject: str
    at: float
    page: str  # a path in the console
    facts: dict[str, str]  # empty for a run
    is_of_write: bool = False


def agent_span(traceparent: str | None, at: float) -> AgentSpan | None:
    found = _TRACEPARENT.match((traceparent or "").strip())
    return AgentSpan(found[1], found[2], bool(int(found[3], 16) & 1), at) if found else None


def standing(run: TracedRun) -> Standing | None:
    """Return None while nothing is wrong and more is to be checked.

    A critical finding rules out a pass for good: a fix does not undo it, and a retraction is not a check.
    """
    critical = {one.state for one in run.findings if one.severity == "critical"}
    doubts = [one for one in run.findings if one.kind == "unverifiable"]
    warnings = {one.state for one in run.findings if one.severity == "warning" and one.kind != "unverifiable"}
    if critical - {"retracted"}:
        return "fail"
    if run.is_unchecked or not all(one.is_rechecked for one in doubts):
        return "unchecked"
    if critical:
        return "retracted"
    if warnings - {"retracted", "suppressed"}:
        return "warning"
    return None if run.is_pending else "pass"


def marks(run: TracedRun) -> list[Mark]:
    """A trace that was not sampled gets none, since no viewer has it."""
    return [mark for mark in (*_of_run(run), *_of_findings(run)) if mark.span is None or mark.span.is_sampled]


def _of_run(run: TracedRun) -> Iterator[Mark]:
    """Each part has its own mark, since a part may turn out to belong to another run, and must take its mark along."""
    if (label := standing(run)) is None:
        return
    first: dict[tuple[str, str], AgentSpan] = {}
    for subject, span in run.spans.items():
        first.setdefault((exchange_of(subject), span.trace), span)
    for (part, trace), span in first.items():
        yield Mark(f"{part}-{trace}", RUN, label, _SCORES.get(label), span, part, span.at, run.pages[part], {})


def _of_findings(run: TracedRun) -> Iterator[Mark]:
    """A finding about several entries of one Bundle, or several claims of one text, gets one mark."""
    found: dict[str, Mark] = {}
    own = (one for one in run.findings if exchange_of(one.subject) in run.pages)
    for one in sorted(own, key=lambda one: (_STATES.index(one.state), one.subject)):
        span = _span_of(run, one)
        name = f"{one.id}-{span.id if span else exchange_of(one.subject)}"
        label = "retracted" if one.state == "retracted" else one.kind
        score = 0.0 if one.severity == "critical" and one.state != "retracted" else None
        words = ("id", "kind", "severity", "layer", "state", "agent", "agent_version")
        facts = {word: value for word in words if (value := getattr(one, word))}
        at, page = span.at if span else one.at, f"/findings/{one.id}"
        is_of_write = run.pages[exchange_of(one.subject)].startswith("/writes/")
        found.setdefault(name, Mark(name, FINDING, label, score, span, one.subject, at, page, facts, is_of_write))
    yield from found.values()


def _span_of(run: TracedRun, finding: RunFinding) -> AgentSpan | None:
    """An entry has the span of its exchange, and a claim that of its text. The last resort is the run's first span."""
    subjects = (name for one in (finding.subject, *finding.about) for name in (one, one.rpartition(".")[0]))
    return next(filter(None, map(run.spans.get, subjects)), None) or next(iter(run.spans.values()), None)
