"""Records how a run's results and claims were weighed, and raises and clears the findings that follow."""

import time
from collections.abc import Collection
from typing import Literal, NamedTuple

from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.queries.run_history import RunHistory
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.runs.run import Run
from readback_rules import events
from readback_rules.conversation.evaluation import Evaluation
from readback_rules.conversation.run_history import Outcome, Record, Sent, Violation
from readback_rules.findings import building

_FAILED = (
    "Readback could not make sense of this run, so what it was told and claimed is unchecked. Its log has the cause."
)


def take_name(ledger: Ledger, run: Run, weights: Evaluation, record: Record) -> bool:
    """A run with no name takes that of its writes. Say whether it did."""
    joined = dict(weights.joined)
    name = next((sent.run for sent in record.writes if sent.id in joined and sent.run), None)
    if name is None or run.names.is_named:
        return False
    run.names = run.names._replace(run=name, is_named=True)
    ledger.append(events.Named(subject=run.id, detail=events.JoinDetail(run=name)))
    return True


class Earlier(NamedTuple):
    """The findings that a run has already."""

    rows: list[tuple[str, str, str, str, bool]]  # as `Reader.findings_in` gives them
    firsts: list[events.Raised]


def earlier(reader: Reader, runs: Collection[str]) -> Earlier:
    """It blocks."""
    rows = reader.findings_in(runs)
    found = (entry.event for entry in reader.about({row[1] for row in rows})) if rows else ()
    return Earlier(rows, [event for event in found if isinstance(event, events.Raised) and not event.extends])


class Violations:
    def __init__(
        self, config: RuntimeConfig, ledger: Ledger, run: Run, story: RunHistory, known: Earlier | None = None
    ) -> None:
        findings, self._firsts = known or Earlier([], [])
        self._config, self._ledger, self._run, self._story = config, ledger, run, story
        self.has_raised = False
        self._raised = {(subject, finding) for subject, finding, *_ in findings}
        self._standing = {(subject, finding): severity for subject, finding, _, severity, stands in findings if stands}
        self._of_call = {subject: finding for subject, finding, kind, *_ in findings if kind != "unverifiable"}

    @property
    def has_standing(self) -> bool:
        return any(severity != "info" for severity in self._standing.values())

    def record(self, weights: Evaluation, due: dict[str, Outcome], record: Record) -> None:
        self._join(weights.joined, record.writes)
        is_blind = record.chart is not None and record.chart.is_out_of_reach
        for subject, outcome in due.items():
            self._conclude(subject, outcome, subject in weights.results, is_blind)

    def _join(self, joined: list[tuple[str, str]], writes: list[Sent]) -> None:
        run, calls = self._run, dict(joined)
        for sent in (sent for sent in writes if sent.id in calls and sent.call != calls[sent.id]):
            detail = events.JoinDetail(run=sent.run or run.name)
            self._ledger.append(events.Joined(subject=sent.id, call=calls[sent.id], detail=detail))

    def _conclude(self, subject: str, outcome: Outcome, is_result: bool, is_blind: bool) -> None:
        """The record moves on, so a second weighing may clear a finding or settle a doubt, and nothing else."""
        was, weight, violation = self._story.weights.get(subject), outcome.weight, outcome.violation
        if weight is None or (
            was
            and weight != "borne_out"
            and (is_blind or weight == "in_doubt")
            and not (violation and violation.mended)
        ):
            return
        if weight != was:
            names, revises = self._run.names, subject in self._story.ever_weighed
            what: Literal["result", "claim"] = "result" if is_result else "claim"
            self._ledger.append(
                events.Weighed(
                    subject=subject,
                    what=what,
                    weight=weight,
                    revises=revises,
                    agent=names.agent,
                    agent_version=names.agent_version,
                )
            )
        is_news = weight != was and not (was and weight == "borne_out")  # by then, anyone may have put it right
        finding = self._raise(subject, violation) if violation and is_news else None
        for _, other in [pair for pair in self._standing if pair[0] == subject]:
            if violation and violation.mended:
                self._clear(subject, other, "resolved", violation.mended)
            elif weight != was and other != finding:
                is_mended = was == "contradicted" and not is_result
                self._clear(
                    subject,
                    other,
                    "resolved" if is_mended else "retracted",
                    f"a later look found it {weight.replace('_', ' ')}",
                )

    def failed(self) -> None:
        self._raise(
            f"{self._run.id}.0",
            Violation(kind="unverifiable", severity="warning", layer="proxy", summary=_FAILED, resource={}),
        )
        if not self._run.is_open:
            self._ledger.append(events.Closed(subject=self._run.id))

    def _raise(self, subject: str, violation: Violation) -> str:
        run = self._run
        violation.repeats = violation.repeats and self._of_call.get(violation.repeats, violation.repeats)
        finding = building.for_violation(violation, subject, time.time(), self._config.policy, earlier=self._firsts)
        if (subject, finding.id) in self._raised:
            return finding.id
        extends = any(finding.id == other for _, other in self._raised)
        event = building.raised(finding, violation, subject, run.name, run.names.who, extends)
        if event.detail and not violation.patient:
            event.detail.patients = tuple(self._story.patients)
        self._ledger.append(event)
        self.has_raised = True
        self._firsts += [] if extends else [event]
        self._raised.add((subject, finding.id))
        self._standing[subject, finding.id] = finding.severity
        self._of_call[subject] = violation.repeats or finding.id
        return finding.id

    def _clear(self, subject: str, finding: str, state: Literal["resolved", "retracted"], reason: str) -> None:
        del self._standing[subject, finding]
        self._ledger.append(
            events.Cleared(subject=finding, write=subject, state=state, detail=events.ReasonDetail(reason=reason))
        )
