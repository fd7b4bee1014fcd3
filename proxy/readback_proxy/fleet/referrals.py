"""Evaluates the results and claims that sidecars refer to the hub, against the whole fleet's writes."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass

import msgspec

from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.vocabulary import vocabulary
from readback_proxy.fleet.membership import Membership
from readback_proxy.fleet.split_runs import as_part, merged, parts_of
from readback_proxy.following.awaited_calls import AwaitedCalls
from readback_proxy.ledger.queries.run_history import RunHistory, step_of
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net.run_names import RunNames
from readback_proxy.runs import violations
from readback_proxy.runs.concurrent_calls import ConcurrentCalls
from readback_proxy.runs.evidence import Evidence, gather
from readback_proxy.runs.run import Run
from readback_proxy.runs.violations import EvaluatedRun
from readback_rules import events, servers
from readback_rules.bounded_map import BoundedMap
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import merging, split_runs
from readback_rules.conversation.calls import Purpose
from readback_rules.conversation.evaluation import Evaluation
from readback_rules.conversation.run_history import Chart, Outcome, Step
from readback_rules.events import Entry
from readback_rules.fhir import bodies

TYPES = (events.Called.TYPE, events.Returned.TYPE, events.Referred.TYPE)
_MAX_REMEMBERED = 20_000  # calls, and provisional referrals
_CAUGHT_UP = 2000  # milliseconds by which a sidecar that has come back may still be behind


@dataclass(eq=False)
class _Referral:
    run: str
    position: int | None  # of its event. None if its sidecar is gone, and then all of the run is due
    moment: int  # it waits until every sidecar's events up to this time are stored
    subjects: set[str] | None = None  # those that are still undecided; None before the first evaluation
    missing: frozenset[str] = frozenset()  # the sidecars whose writes were missing when it was evaluated
    has_late_writes: bool = False  # one of those sidecars has come back
    not_before: float = 0.0
    pause: float = 0.25


class Referrals:
    def __init__(self, config: RuntimeConfig, ledger: Ledger, reader: Reader) -> None:
        self._config, self._ledger, self._reader = config, ledger, reader
        self.waiting: list[_Referral] = []
        self._provisional: deque[_Referral] = deque(maxlen=_MAX_REMEMBERED)  # evaluated while a sidecar was missing
        self._missing: set[str] = set()  # the sidecars that any of those lacked
        self._concurrent_calls, self.awaited = ConcurrentCalls(), AwaitedCalls(config)
        self._calls: BoundedMap[str, Step] = BoundedMap(_MAX_REMEMBERED)  # by subject, and by unique key

    def consider(self, entries: list[Entry], membership: Membership, after: int) -> None:
        """Queue the referrals among new events. An earlier leader has evaluated those up to position `after`."""
        for entry in entries:
            event = entry.event
            if isinstance(event, events.Referred) and entry.position > after:
                self.waiting.append(_Referral(event.subject, entry.position, membership.heard))
            elif isinstance(event, events.Called) and event.detail:
                self._note(event, event.detail)
            elif isinstance(event, events.Returned) and (step := self._calls.get(event.subject)):
                step.until = event.until
                self.awaited.expect(step)
            if isinstance(event, events.Referred):
                self.awaited.forget({step.subject for call in event.weights if (step := self._calls.get(call))})

    def adopt(self, runs: list[str], membership: Membership) -> None:
        """Queue the runs that a lost sidecar has left open."""
        known = {one.run for one in self.waiting}
        self.waiting += [_Referral(run, None, membership.heard) for run in runs if run not in known]

    async def evaluate_due(self, membership: Membership) -> None:
        silence = self._config.settings.silence
        self._requeue_provisional(membership)
        due = {moment for moment in {one.moment for one in self.waiting} if membership.is_due(moment, silence)}
        for referral in [one for one in self.waiting if one.moment in due and one.not_before <= time.monotonic()]:
            try:
                is_done = await self._evaluate_and_record(referral, membership)
            except Problem:
                raise
            except Exception:
                run, is_done = Run(referral.run, RunNames(None, None, "", "", False), "model", 0), True
                violations.record_failure(self._config, self._ledger, run)
            if is_done:
                self.waiting.remove(referral)
                if missing := membership.missing(referral.moment):
                    again = _Referral(referral.run, referral.position, membership.heard, missing=missing)
                    self._provisional.append(again)
                    self._missing |= missing
            referral.pause = min(2 * referral.pause, 4)
            referral.not_before = time.monotonic() + referral.pause

    def _requeue_provisional(self, membership: Membership) -> None:
        """A sidecar that comes back may bring the write that settles a doubt, or that a result denied."""
        back = self._missing & {one.origin for one in membership.live if one.passed > membership.heard - _CAUGHT_UP}
        if not back:
            return
        for referral in [one for one in self._provisional if one.missing & back]:
            self._provisional.remove(referral)
            referral.has_late_writes, referral.moment = True, membership.heard
            self.waiting.append(referral)
        self._missing -= back

    def _note(self, event: events.Called, detail: events.CallDetail) -> None:
        step = step_of(event, detail, self._config.tools)
        self._concurrent_calls.add(step)
        self._calls[event.subject] = self._calls.setdefault(detail.key, step) if detail.is_unique else step
        self.awaited.expect(self._calls[event.subject])

    async def _evaluate_and_record(self, referral: _Referral, membership: Membership) -> bool:
        """Return whether all of the referral is decided."""
        mark = await self._ledger.erasures.wait()
        if not await self._ledger.durable():
            return False
        evaluated = await asyncio.to_thread(self._evaluate, referral, membership)
        if not self._ledger.erasures.none_since(mark):
            return False
        referral.subjects = set()
        if evaluated:
            referral.subjects = {subject for subject, outcome in evaluated.due.items() if outcome.weight is None}
            violations.take_name(self._ledger, evaluated)
            violations.record(self._config, self._ledger, evaluated)
        if referral.position is None and not referral.subjects:
            self._ledger.append(events.Closed(subject=referral.run))
        return not referral.subjects

    def _evaluate(self, referral: _Referral, membership: Membership) -> EvaluatedRun | None:
        """Return None if the run was erased. This blocks, so call it in a thread."""
        parts, event = parts_of(self._reader, self._config.tools, referral.run), self._event(referral)
        if referral.run not in parts or (event and event.detail is None):
            return None
        run, history = _whole_run(parts), merged(parts)
        # Several sidecars may have recorded one call. It keeps one subject, to which `kept_as` maps the others.
        steps, kept_as = merging.merge(list(history.steps.values()), history.keys)
        history.steps = {step.subject: step for step in steps}
        patients = list(event.detail.patients) if event and event.detail else []
        evidence = gather(
            self._reader, run, parts, history, patients, {*membership.servers, *servers.of_patients(patients)}
        )
        evidence.record.concurrent_calls = self._concurrent_calls.of(parts, steps)
        evidence.record.is_partial = bool(membership.missing(referral.moment))
        known = vocabulary(self._config.synonyms)
        evaluation = evidence.evaluate(history.sayings, known)
        referred = referral.subjects or (event.weights if event else _unreferred(parts[referral.run], evaluation))
        subjects = {kept_as.get(subject, subject) for subject in referred}
        _check_write_tools(steps, subjects)
        if any(evaluation.outcomes[subject].needs for subject in subjects & evaluation.outcomes.keys()):
            evaluation = _with_chart(event, evaluation.needs, evidence, known)
        # A new result counts even if the ledger has a later weight for its call, since that was for the old result.
        is_new = event is not None and not event.is_review and not referral.has_late_writes
        new_results = {subject for subject in referred if is_new and kept_as.get(subject) == subject}
        due = _due(evaluation, subjects, new_results, history, referral)
        if self._goes_on(referral.run, parts, membership):
            due |= dict.fromkeys(due.keys() & evaluation.claims.keys(), Outcome(None))
        return EvaluatedRun(run, evidence, evaluation, due, violations.known_findings(self._reader, parts))

    def _event(self, referral: _Referral) -> events.Referred | None:
        entries = self._reader.at([referral.position], WITH_BLOBS) if referral.position else []
        return next((entry.event for entry in entries if isinstance(entry.event, events.Referred)), None)

    def _goes_on(self, run: str, parts: dict[str, RunHistory], membership: Membership) -> bool:
        """As on a single sidecar, the claims of a run that goes on wait for at most twice the idle time."""
        is_fresh = any(saying.at + 2 * self._config.settings.run_idle > time.time() for saying in parts[run].sayings)
        others = [as_part(part) for name, part in parts.items() if name != run]
        live = {one.origin for one in membership.live}
        return is_fresh and split_runs.goes_on_elsewhere(as_part(parts[run]), others, live)


def _whole_run(parts: dict[str, RunHistory]) -> Run:
    runs = [Run.of(part.opened, part.opened.detail) for part in parts.values() if part.opened and part.opened.detail]
    whole = runs[0]
    whole.names = next((run.names for run in runs if run.names.is_named), whole.names)
    whole.since = min(run.since for run in runs)
    return whole


def _check_write_tools(steps: list[Step], referred: set[str]) -> None:
    promised = (step for step in steps if step.subject in referred and step.purpose is Purpose.WRITES)
    if any(not step.requested_writes for step in promised):
        raise ValueError("a sidecar takes a tool for a write that this hub does not; give both its write_tools")


def _unreferred(part: RunHistory, evaluation: Evaluation) -> set[str]:
    """Return the results and claims of a part that its sidecar never referred."""
    own = {*part.steps, *(saying.subject for saying in part.sayings)}
    return {name for name in evaluation.outcomes if {name, name.rpartition(".")[0]} & own} - part.referred.keys()


def _due(
    evaluation: Evaluation, subjects: set[str], new_results: set[str], history: RunHistory, referral: _Referral
) -> dict[str, Outcome]:
    return {
        name: outcome
        for name, outcome in evaluation.outcomes.items()
        if name in subjects
        and (name in new_results or split_runs.may_revise(history.weights.get(name), outcome, referral.has_late_writes))
    }


def _with_chart(
    event: events.Referred | None, needs: frozenset[str], evidence: Evidence, known: Vocabulary
) -> Evaluation:
    def evaluate(chart: Chart) -> Evaluation:
        evidence.record.chart = chart
        return evidence.evaluate(evidence.history.sayings, known)

    searched = split_runs.SearchedChart([], [], Chart())
    if event and event.body:
        searched = msgspec.convert(bodies.load(event.body), split_runs.SearchedChart)
    return split_runs.evaluate_with(searched, needs, evidence.patients, evaluate)
