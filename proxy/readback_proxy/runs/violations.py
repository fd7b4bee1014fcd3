"""Records the evaluation of a run's results and claims, and raises and clears the findings that follow from it."""

import logging
import time
from collections.abc import Collection
from typing import Literal, NamedTuple

from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.queries.run_history import RunHistory
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.runs.evidence import Evidence
from readback_proxy.runs.run import Run
from readback_rules import events
from readback_rules.conversation.evaluation import Evaluation
from readback_rules.conversation.run_history import Outcome, Violation
from readback_rules.conversation.unread import FAILED, Unread
from readback_rules.findings import of_runs
from readback_rules.findings.transitions import Transition, transition

log = logging.getLogger("readback.runs")


class KnownFindings(NamedTuple):
    """The findings that a run has already."""

    rows: list[tuple[str, str, str, str, bool]]  # as `Reader.findings_in` returns them
    originals: list[events.Raised]  # the event that first raised each


class EvaluatedRun(NamedTuple):
    """An evaluation that is ready to be recorded, by a sidecar or a hub."""

    run: Run
    evidence: Evidence
    evaluation: Evaluation
    due: dict[str, Outcome]  # the outcomes to record, by the subject of each result or claim
    findings: KnownFindings


class Recorded(NamedTuple):
    has_new_finding: bool
    has_open_finding: bool  # other than `info`


def known_findings(reader: Reader, runs: Collection[str]) -> KnownFindings:
    """This blocks, so call it in a thread."""
    rows = reader.findings_in(runs)
    found = (entry.event for entry in reader.about({row[1] for row in rows})) if rows else ()
    return KnownFindings(rows, [event for event in found if isinstance(event, events.Raised) and not event.extends])


def take_name(ledger: Ledger, evaluated: EvaluatedRun) -> bool:
    """Name an unnamed run after the writes that were joined to its calls. Return whether it got a name."""
    run, joined = evaluated.run, dict(evaluated.evaluation.joined)
    name = next((sent.run for sent in evaluated.evidence.record.writes if sent.id in joined and sent.run), None)
    if name is None or run.names.is_named:
        return False
    run.names = run.names._replace(run=name, is_named=True)
    ledger.append(events.Named(subject=run.id, detail=events.JoinDetail(run=name)))
    return True


def record(config: RuntimeConfig, ledger: Ledger, evaluated: EvaluatedRun) -> Recorded:
    run, (history, record, _), evaluation, due, findings = evaluated
    calls = dict(evaluation.joined)
    for sent in record.writes:
        if sent.id in calls and sent.call != calls[sent.id]:
            detail = events.JoinDetail(run=sent.run or run.name)
            ledger.append(events.Joined(subject=sent.id, call=calls[sent.id], detail=detail))
    writer = _FindingWriter(config, ledger, run, history, findings)
    is_out_of_reach = record.chart is not None and record.chart.is_out_of_reach
    for subject, outcome in due.items():
        is_claim = subject not in evaluation.results
        if change := transition(history.weights.get(subject), outcome, is_claim, is_out_of_reach):
            writer.apply(subject, "claim" if is_claim else "result", change)
    return Recorded(writer.has_raised, any(severity != "info" for severity in writer.standing.values()))


def record_unread(config: RuntimeConfig, ledger: Ledger, run: Run, part: Unread, patients: tuple[str, ...]) -> None:
    """Mark the run and raise a warning, once for each reason."""
    if part.words in run.unread:
        return
    (agent, version), detail, is_first = run.names.who, events.UnreadDetail(words=part.words), not run.unread
    ledger.append(
        events.LeftUnread(subject=run.id, is_first=is_first, agent=agent, agent_version=version, detail=detail)
    )
    ledger.append(of_runs.for_unread(part, run.id, run.name, patients, run.names.who, time.time(), config.policy))
    run.unread.add(part.words)


def record_failure(config: RuntimeConfig, ledger: Ledger, run: Run) -> None:
    """Log the exception that is being handled, and raise a warning that the run is unchecked."""
    log.exception("a run could not be evaluated", extra={"run_id": run.id})
    record_unread(config, ledger, run, Unread("a run", FAILED), ())
    if not run.is_open:
        ledger.append(events.Closed(subject=run.id))


class _FindingWriter:
    """Appends one run's weights and findings to the ledger, and raises no finding twice for the same subject."""

    def __init__(
        self, config: RuntimeConfig, ledger: Ledger, run: Run, history: RunHistory, known: KnownFindings
    ) -> None:
        self._config, self._ledger, self._run, self._history = config, ledger, run, history
        rows, self._originals = known
        self.has_raised = False
        self.standing = {(subject, finding): severity for subject, finding, _, severity, stands in rows if stands}
        self._raised = {(subject, finding) for subject, finding, *_ in rows}
        self._of_call = {subject: finding for subject, finding, kind, *_ in rows if kind != "unverifiable"}

    def apply(self, subject: str, what: Literal["result", "claim"], change: Transition) -> None:
        if change.weight != self._history.weights.get(subject):
            self._ledger.append(
                events.Weighed(
                    subject=subject,
                    what=what,
                    weight=change.weight,
                    revises=subject in self._history.ever_evaluated,
                    agent=self._run.names.agent,
                    agent_version=self._run.names.agent_version,
                )
            )
        new = self.raise_finding(subject, change.to_raise) if change.to_raise else None
        for owner, finding in list(self.standing):
            if owner == subject and (finding != new or change.clears_new):
                del self.standing[subject, finding]
                why = events.ReasonDetail(reason=change.reason)
                self._ledger.append(events.Cleared(subject=finding, write=subject, state=change.clears_as, detail=why))

    def raise_finding(self, subject: str, violation: Violation) -> str:
        run = self._run
        violation.repeats = violation.repeats and self._of_call.get(violation.repeats, violation.repeats)
        finding = of_runs.for_violation(violation, subject, time.time(), self._config.policy, earlier=self._originals)
        if (subject, finding.id) in self._raised:
            return finding.id
        extends = any(finding.id == other for _, other in self._raised)
        event = of_runs.raised(finding, violation, subject, run.name, run.names.who, extends)
        if event.detail and not violation.patient:
            event.detail.patients = tuple(self._history.patients)
        self._ledger.append(event)
        self.has_raised = True
        if not extends:
            self._originals.append(event)
        self._raised.add((subject, finding.id))
        self.standing[subject, finding.id] = finding.severity
        self._of_call[subject] = violation.repeats or finding.id
        return finding.id
