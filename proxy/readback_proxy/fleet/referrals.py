"""Weighs the results and claims that sidecars refer, against the whole fleet's writes."""

import asyncio
import logging
import time
from collections import OrderedDict, deque
from collections.abc import Collection
from dataclasses import dataclass

import msgspec

from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.vocabulary import vocabulary
from readback_proxy.fleet.membership import Membership
from readback_proxy.fleet.split_runs import merged, parts_of
from readback_proxy.ledger.queries.run_history import RunHistory
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net.run_names import Names
from readback_proxy.runs.concurrent_calls import ConcurrentCalls
from readback_proxy.runs.evidence import Evidence, evidence
from readback_proxy.runs.referrals import Searched
from readback_proxy.runs.run import Run
from readback_proxy.runs.violations import Earlier, Violations, earlier, take_name
from readback_rules import events
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import calls, evaluation, merging
from readback_rules.conversation.evaluation import Evaluation
from readback_rules.conversation.messages import Call, parsed
from readback_rules.conversation.run_history import Chart, Outcome, Step
from readback_rules.events import Entry
from readback_rules.fhir import bodies

TYPES = (events.Called.TYPE, events.Returned.TYPE, events.Referred.TYPE)
_REMEMBERED = 20_000  # calls, and referrals that were weighed without a sidecar
_CAUGHT_UP = 2000  # milliseconds
_UNSEARCHED = "its sidecar did not search the chart for that"

log = logging.getLogger("readback.fleet")


@dataclass(eq=False)
class _Referral:
    run: str
    position: int | None  # of its event. With none, its sidecar is gone, and all of the run is due
    moment: int  # which all sidecars must have passed
    subjects: set[str] | None = None  # those that are left
    unheard: frozenset[str] = frozenset()  # the sidecars without which it was weighed
    is_again: bool = False  # since one of them has come back
    not_before: float = 0.0
    pause: float = 0.25


@dataclass
class _Weighed:
    run: Run
    case: Evidence
    weights: Evaluation
    due: dict[str, Outcome]
    findings: Earlier


class Referrals:
    def __init__(self, config: RuntimeConfig, ledger: Ledger, reader: Reader) -> None:
        self._config, self._ledger, self._reader = config, ledger, reader
        self.waiting: list[_Referral] = []
        self._provisional: deque[_Referral] = deque(maxlen=_REMEMBERED)
        self._unheard: set[str] = set()  # of them all
        self._rivals, self._calls = ConcurrentCalls(), OrderedDict[str, Step]()  # by subject, and by unique key

    def consider(self, entries: list[Entry], membership: Membership, after: int) -> None:
        """Those up to the position `after` were weighed by an earlier leader."""
        for entry in entries:
            event = entry.event
            if isinstance(event, events.Referred) and entry.position > after:
                self.waiting.append(_Referral(event.subject, entry.position, membership.heard))
            elif isinstance(event, events.Called) and event.detail:
                self._note(event, event.detail)
            elif isinstance(event, events.Returned) and (step := self._calls.get(event.subject)):
                step.until = event.until

    def adopt(self, runs: list[str], membership: Membership) -> None:
        """Those that a sidecar which is gone left open."""
        known = {one.run for one in self.waiting}
        self.waiting += [_Referral(run, None, membership.heard) for run in runs if run not in known]

    async def evaluate_due(self, membership: Membership) -> None:
        silence = self._config.settings.silence
        self._take_up_again(membership)
        due = {moment for moment in {one.moment for one in self.waiting} if membership.is_due(moment, silence)}
        for referral in [one for one in self.waiting if one.moment in due and one.not_before <= time.monotonic()]:
            try:
                is_done = await self._evaluate(referral, membership)
            except Problem:
                raise
            except Exception:
                log.exception("a run could not be weighed", extra={"run_id": referral.run})
                run, is_done = Run(referral.run, Names(None, None, "", "", False), "model", 0), True
                Violations(self._config, self._ledger, run, RunHistory()).failed()
            if is_done:
                self.waiting.remove(referral)
                if unheard := membership.unheard(referral.moment):
                    self._provisional.append(
                        _Referral(referral.run, referral.position, membership.heard, unheard=unheard)
                    )
                    self._unheard |= unheard
            referral.pause = min(2 * referral.pause, 4)
            referral.not_before = time.monotonic() + referral.pause

    def _take_up_again(self, membership: Membership) -> None:
        """A sidecar that comes back may bring the write that settles a doubt, or that a result denied."""
        back = {
            one.origin
            for one in membership.live
            if one.origin in self._unheard and one.passed > membership.heard - _CAUGHT_UP
        }
        for referral in [one for one in self._provisional if one.unheard & back] if back else ():
            self._provisional.remove(referral)
            referral.is_again, referral.moment = True, membership.heard
            self.waiting.append(referral)
        self._unheard -= back

    def _note(self, event: events.Called, detail: events.CallDetail) -> None:
        requested_writes = calls.requested_writes(
            Call("", detail.tool, parsed((event.body or b"").decode())), self._config.tools
        )
        step = Step(subject=event.subject, tool=detail.tool, requested_writes=requested_writes, since=event.since)
        self._rivals.add(step)
        self._calls[event.subject] = self._calls.setdefault(detail.key, step) if detail.is_unique else step
        while len(self._calls) > _REMEMBERED:
            self._calls.popitem(last=False)

    async def _evaluate(self, referral: _Referral, membership: Membership) -> bool:
        mark = await self._ledger.erasures.wait()
        if not await self._ledger.durable():
            return False
        found = await asyncio.to_thread(self._weights, referral, membership)
        if not self._ledger.erasures.none_since(mark):
            return False
        referral.subjects = {name for name, outcome in found.due.items() if outcome.weight is None} if found else set()
        if found:
            take_name(self._ledger, found.run, found.weights, found.case.record)
            charging = Violations(self._config, self._ledger, found.run, found.case.story, found.findings)
            charging.record(found.weights, found.due, found.case.record)
        if referral.position is None and not referral.subjects:
            self._ledger.append(events.Closed(subject=referral.run))
        return not referral.subjects

    def _weights(self, referral: _Referral, membership: Membership) -> _Weighed | None:
        """None if the run was erased. It blocks."""
        parts, own = parts_of(self._reader, self._config.tools, referral.run), self._event(referral)
        opened = [(one, one.detail) for part in parts.values() if (one := part.opened) and one.detail]
        if referral.run not in parts or not opened or (own and own.detail is None):
            return None
        run = Run.of(*opened[0])
        run.names = next((Run.of(*one).names for one in opened if one[0].is_named), run.names)
        run.since, story = min(one.since for one, _ in opened), merged(parts)
        steps, names = merging.merge(list(story.steps.values()), story.keys)
        story.steps = {step.subject: step for step in steps}
        case = evidence(self._reader, run, parts, story, list(own.detail.patients) if own and own.detail else [])
        case.record.rivals, case.record.is_partial = (
            self._rivals.of(parts, steps),
            bool(membership.unheard(referral.moment)),
        )
        known = vocabulary(self._config.synonyms)
        weights = evaluation.evaluate(steps, story.sayings, case.patients, case.record, known)
        subjects = referral.subjects or (own.weights if own else self._unreferred(parts[referral.run], weights))
        # A result that has just come counts anew, though a weight of the one before may stand after it in the ledger.
        is_new = own is not None and not own.is_review and not referral.is_again
        fresh = {name for name in subjects if is_new and names.get(name) == name}
        subjects = {names.get(name, name) for name in subjects}
        if any(weights.outcomes[name].needs for name in subjects & weights.outcomes.keys()):
            weights = _with_chart(own, weights.needs, case, known)
        waits = self._goes_on(referral.run, parts, membership)
        due = {
            name: Outcome(None) if waits and name in weights.claims else outcome
            for name, outcome in weights.outcomes.items()
            if name in subjects
            and (story.weights.get(name) != "borne_out" or name in fresh or _denies(referral, outcome))
        }
        if any(name in story.steps and not story.steps[name].requested_writes for name in subjects):
            raise ValueError("a sidecar takes a tool for a write that this hub does not; give both its write_tools")
        return _Weighed(run, case, weights, due, earlier(self._reader, parts))

    def _event(self, referral: _Referral) -> events.Referred | None:
        entries = self._reader.at([referral.position], WITH_BLOBS) if referral.position else []
        return next((entry.event for entry in entries if isinstance(entry.event, events.Referred)), None)

    def _unreferred(self, part: RunHistory, weights: Evaluation) -> set[str]:
        own = {*part.steps, *(saying.subject for saying in part.sayings)}
        return {name for name in weights.outcomes if {name, name.rpartition(".")[0]} & own} - part.referred.keys()

    def _goes_on(self, run: str, parts: dict[str, RunHistory], membership: Membership) -> bool:
        """A run that fell silent at one sidecar may go on at another, and its claims wait for that as they would."""
        live, idle = {one.origin for one in membership.live}, 2 * self._config.settings.run_idle
        is_elsewhere = any(not part.ended_by and part.origin in live for name, part in parts.items() if name != run)
        is_fresh = any(saying.at + idle > time.time() for saying in parts[run].sayings)
        has_ended = any(part.ended_by in ("answer", "transcript") for part in parts.values())
        return is_elsewhere and is_fresh and not has_ended


def _denies(referral: _Referral, outcome: Outcome) -> bool:
    """The record moves on, so of all that was borne out, a late write overturns only that there was none."""
    return (
        referral.is_again
        and outcome.violation is not None
        and outcome.violation.kind in ("false_failure", "false_denial")
    )


def _with_chart(
    referred: events.Referred | None, needs: frozenset[str], case: Evidence, known: Vocabulary
) -> Evaluation:
    """What the sidecar did not read is in doubt, and never absent."""

    def evaluate(unread: Collection[str]) -> Evaluation:
        chart.unread |= dict.fromkeys(unread, _UNSEARCHED)
        return evaluation.evaluate(
            list(case.story.steps.values()), case.story.sayings, case.patients, case.record, known
        )

    body = referred and referred.body
    searched = msgspec.convert(bodies.load(body), Searched) if isinstance(body, bytes) else Searched([], [], Chart())
    case.record.chart = chart = searched.chart
    weights = evaluate(needs - set(searched.types))
    if not chart.is_out_of_reach and not set(case.patients) <= set(searched.patients):
        wary = evaluate(needs).outcomes
        for outcomes in (weights.results, weights.claims):
            unsure = [
                name
                for name, one in outcomes.items()
                if one.violation and one.violation.patient not in searched.patients
            ]
            outcomes.update({name: wary[name] for name in unsure})
    return weights
