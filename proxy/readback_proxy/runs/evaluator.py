"""Schedules the evaluation of each run's results and claims, and records the outcome.

It works from the ledger, so it also serves the runs of an earlier process. A result is due at once, and a claim when
its run has ended. A conclusion that a write is missing waits for the settle time, and for a search of the chart. In a
fleet, it refers its outcomes to a hub, and raises no finding about them itself.

Overload policy: with `MAX_WAITING` runs, or `MAX_UNREAD` characters of text, still to do, it says that it is
overloaded, and the taps take in no more.
"""

import asyncio
import contextlib
import copy
import time
from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec.structs import replace

from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.synonyms import Synonyms
from readback_proxy.config.vocabulary import vocabulary
from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.runs import tool_orders, violations
from readback_proxy.runs.chart_searches import Server
from readback_proxy.runs.claim_extractor import ClaimExtractor
from readback_proxy.runs.concurrent_calls import ConcurrentCalls
from readback_proxy.runs.corrections import Corrections
from readback_proxy.runs.evidence import Evidence, gather
from readback_proxy.runs.recent_traffic import RecentTraffic
from readback_proxy.runs.referrals import refer
from readback_proxy.runs.run import CORRECTED, Correction, Run
from readback_proxy.runs.violations import EvaluatedRun, Recorded
from readback_rules import events, servers
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import claimed, notes
from readback_rules.conversation.evaluation import Evaluation, out_of_order
from readback_rules.conversation.notes import Text
from readback_rules.conversation.run_history import Chart, Outcome, Step
from readback_rules.conversation.unread import Unread
from readback_rules.fhir.bodies import Resource

MAX_WAITING = 5000
MAX_UNREAD = 64 * 2**20
_MAX_AT_ONCE = 2
_MIN_PAUSE, _MAX_PAUSE = 0.02, 1.0  # seconds between polls for a verdict


class Evaluator:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        reader: Reader,
        traffic: RecentTraffic,
        by_name: Mapping[str, Server],
        extractor: ClaimExtractor,
        corrections: Corrections,
        of_talk: Ledger,
        on_named: Callable[[Run], object],
    ) -> None:
        """`of_talk` is the ledger for what names a patient as a conversation does, with no server."""
        self.concurrent_calls, self.orders = ConcurrentCalls(), next(iter(by_name.values())).orders
        self.of_talk = of_talk
        self._config, self._ledger, self._reader, self._traffic = config, ledger, reader, traffic
        self._servers, self._extractor, self._corrections = by_name, extractor, corrections
        self._is_in_fleet = bool(config.settings.redis)
        self._on_named = on_named
        self._evaluating: set[Run] = set()
        self._extracting: set[Run] = set()
        self._unread = 0  # characters
        self._vocabulary: tuple[Synonyms, Vocabulary] | None = None
        self._with_rechecks: set[Run] = set()
        self._slots, self._loading = asyncio.Semaphore(_MAX_AT_ONCE), asyncio.Lock()

    @property
    def pending(self) -> int:
        return len(self._evaluating | self._extracting)

    @property
    def is_overloaded(self) -> bool:
        return max(len(self._evaluating), len(self._extracting)) >= MAX_WAITING or self._unread >= MAX_UNREAD

    def expect(self, step: Step) -> None:
        """Note a call that has just been made."""
        self.concurrent_calls.add(step)
        self.orders.awaited.expect(step)

    def wake(self, run: Run) -> None:
        run.is_woken.set()
        if run not in self._evaluating:
            self._evaluating.add(run)
            run.evaluation_task = asyncio.create_task(self._work(run))

    def extract_claims(self, run: Run, text: Text) -> None:
        """Queue a text. Extraction has its own task, since a slow model must not delay a result that is held."""
        run.texts.append((text, text.at or time.time()))
        self._unread += len(text.words)
        run.is_recorded.clear()
        if run not in self._extracting:
            self._extracting.add(run)
            run.extraction_task = asyncio.create_task(self._extract(run))

    def report(self, run: Run, parts: Iterable[Unread]) -> None:
        """Raise a finding for each part that was left unread. It does so at once, even in an overload."""
        for part in parts:
            violations.record_unread(self._config, self._ledger, run, part, self._patients_of(run))

    def ended(self, run: Run) -> None:
        """Also called once a run's texts are read, whether it has ended or not."""
        if not run.is_blank or (self._is_in_fleet and (run.count or run.texts)):
            self.wake(run)
        elif not (run.is_open or run.texts):
            self._ledger.append(events.Closed(subject=run.id))

    async def vocabulary(self) -> Vocabulary:
        async with self._loading:
            if self._vocabulary is None or self._vocabulary[0] is not self._config.synonyms:
                synonyms = self._config.synonyms
                self._vocabulary = synonyms, await asyncio.to_thread(vocabulary, synonyms)
            return self._vocabulary[1]

    async def stop(self) -> None:
        for run in list(self._with_rechecks):
            self._cancel_rechecks(run)
        self._extractor.is_stopping = True
        unread = list(self._extracting)
        await _cancel(run.extraction_task for run in unread)
        for run in unread:  # their claims are recorded now, and the next process evaluates them
            await self._extract(run)
        undecided = [run for run in self._evaluating if run.undecided]
        await _cancel(run.evaluation_task for run in self._evaluating)
        for run in undecided:  # or else the next process would not know of these calls
            await self._record_calls_that_wrote(run, await self.vocabulary())

    async def _extract(self, run: Run) -> None:
        try:
            await self._record_claims(run, await self.vocabulary())
        except Exception:
            self._fail(run)
        self._extracting.discard(run)
        _note_if_recorded(run)
        self.ended(run)

    def _fail(self, run: Run) -> None:
        run.due = None
        self._drop_texts(run, len(run.texts))
        for tracked in run.undecided:
            run.dismiss(tracked)
        _note_if_recorded(run)
        violations.record_failure(self._config, self._ledger, run)

    async def _work(self, run: Run) -> None:
        pause = _MIN_PAUSE
        try:
            while run.is_woken.is_set():
                run.is_woken.clear()
                if (wait := await self._evaluate_due(run, pause)) is not None:
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(wait):
                            await run.is_woken.wait()
                    run.is_woken.set()
                    pause = min(2 * pause, _MAX_PAUSE)
        except Exception:
            self._fail(run)
        finally:
            self._evaluating.discard(run)
            run.evaluation_task = None

    async def _evaluate_due(self, run: Run, pause: float) -> float | None:
        """Evaluate and record all that is due. Return the seconds until more is due, or None if nothing is left."""
        await self._ledger.erasures.wait()
        vocabulary, mark = await self.vocabulary(), self._ledger.erasures.mark()
        if not await self._ledger.durable():
            return _MAX_PAUSE
        await self._record_calls_that_wrote(run, vocabulary)
        is_recheck, run.wants_recheck = run.wants_recheck, False
        was_open = run.is_open or bool(run.texts)
        evidence = await self._load(run, with_sayings=not run.texts)  # a text that is not yet read may replace a note
        evaluation = await self._evaluate(run, evidence, vocabulary)
        needs, due = evaluation.needs, _due(evaluation, evidence.history.weights, is_recheck)
        waits = self._waits(run, evidence, due, pause)
        if ready := {subject for subject, wait in waits.items() if wait <= 0}:
            evidence = await self._with_chart(run, evidence, evaluation)
            evaluation = await self._evaluate(run, evidence, vocabulary)
            due |= {subject: outcome for subject, outcome in evaluation.outcomes.items() if subject in ready}
            waits = {subject: max(wait, pause) for subject, wait in waits.items() if due[subject].weight is None}
        if self._config.mode == "enforce" and self._correct(run, evidence, due):
            evaluation = await self._evaluate(run, evidence, vocabulary)
            due |= {one: evaluation.results[one] for one in evaluation.results.keys() & due.keys() if due[one].weight}
        for name, server in self._servers.items() if evaluation.placements else ():
            credential = self._traffic.credential(run, evidence.patients, name)
            if not await tool_orders.record(server.orders, run, evidence, evaluation, due, credential, mark):
                run.wants_recheck |= is_recheck
                return _MAX_PAUSE
        if evaluation.placements:
            self.orders.awaited.forget({subject for subject, outcome in due.items() if outcome.weight})
        findings = await asyncio.to_thread(violations.known_findings, self._reader, [run.id])
        if not self._ledger.erasures.none_since(mark) or (run.is_open and not was_open):
            run.wants_recheck |= is_recheck
            return 0  # what was read may have been erased, or the run has reopened, so start again
        self._record(EvaluatedRun(run, evidence, evaluation, due, findings), needs)
        waits |= {tracked.step.subject: pause for tracked in run.undecided}
        if is_recheck and run.has_open_finding:  # a write that would resolve it may still wait for its verdict
            waits |= {sent.id: pause for sent in evidence.record.writes if sent.is_ours and sent.verdict is None}
        if waits:
            run.wants_recheck |= is_recheck
        elif not any((was_open, run.is_open, run.texts, evidence.history.is_closed)):
            self._ledger.append(events.Closed(subject=run.id))
        return min(waits.values(), default=None)

    async def _record_calls_that_wrote(self, run: Run, vocabulary: Vocabulary) -> None:
        """Of the calls that promised no write, record those that made one, and forget the others."""
        mark, steps = self._ledger.erasures.mark(), {tracked: copy.copy(tracked.step) for tracked in run.undecided}
        if not steps:
            return
        evidence = await self._load(run, with_sayings=False, unrecorded=steps.values())
        async with self._slots:
            evaluation = await asyncio.to_thread(evidence.evaluate, [], vocabulary)
        if not self._ledger.erasures.none_since(mark):
            return
        wrote = {call for _, call in evaluation.joined} | evaluation.in_question
        for tracked, step in steps.items():
            outcome = evaluation.results[step.subject]
            if tracked not in run.unrecorded or tracked.step.until != step.until:  # it has a newer result
                continue
            if step.subject in wrote or outcome.needs:
                for event in run.admit(tracked):
                    self.of_talk.append(event)
            elif outcome.weight:
                run.dismiss(tracked)
        _note_if_recorded(run)

    def _record(self, evaluated: EvaluatedRun, searched_types: frozenset[str]) -> None:
        if violations.take_name(self._ledger, evaluated):
            self._on_named(evaluated.run)
        if self._is_in_fleet:
            recorded = refer(self._ledger, evaluated, searched_types)
        else:
            recorded = violations.record(self._config, self._ledger, evaluated)
        self._release(evaluated.run, evaluated.due)
        self._plan_rechecks(evaluated.run, recorded)

    async def _record_claims(self, run: Run, vocabulary: Vocabulary) -> None:
        while run.texts:
            text, at = run.texts[0]
            claims, unread = await self._extractor.claims(text, vocabulary, await self._orders(run), run.model_access)
            claims = [claim for claim in claims if claim.act not in run.done_elsewhere]
            if any(claim.force == "tentative" for claim in claims):
                writes = (await self._load(run)).record.writes
                claims = await asyncio.to_thread(claimed.worth_keeping, claims, writes, vocabulary)
            await self._ledger.erasures.wait()
            self.report(run, unread)
            if claims or text.source or not run.is_open:  # the `Ended` event has counted this text as waiting
                detail = events.ClaimsDetail(patients=self._patients_of(run), claims=claims, source=text.source)
                detail.traceparent = text.traceparent
                event = events.Claimed(subject=run.next_subject(), is_note=text.is_note, at=at, detail=detail)
                self._ledger.append(event)
                if claims or text.source:
                    run.due = run.due or time.monotonic() + 2 * self._config.settings.run_idle
                else:
                    run.blank_texts += 1
            self._drop_texts(run, 1)

    async def _orders(self, run: Run) -> list[Resource]:
        """Return what a model may read beside a text. The record may also hold writes for other runs' patients."""
        if not self._extractor.asks_a_model(run.model_access):
            return []
        writes, patients = (await self._load(run)).record.writes, self._patients_of(run)
        own = (sent for sent in writes if sent.is_ours or servers.on(sent.server, sent.patient or "") in patients)
        return [sent.content for sent in own if sent.resource_type not in notes.TYPES]

    def _patients_of(self, run: Run) -> tuple[str, ...]:
        known, names = self._traffic.patients_of(run), self._traffic.names
        server = names[0] if len(names) == 1 else servers.UNKNOWN
        return (*known, *(servers.on(server, one) for one in run.patients if one not in servers.bare(known)))

    def _drop_texts(self, run: Run, count: int) -> None:
        self._unread -= sum(len(text.words) for text, _ in run.texts[:count])
        del run.texts[:count]

    async def _load(self, run: Run, with_sayings: bool = True, unrecorded: Collection[Step] = ()) -> Evidence:
        await self._ledger.durable()
        patients = self._traffic.patients_of(run)

        def load() -> Evidence:
            history = run_history.read_history(self._reader, run.id, self._config.tools)
            history.steps |= {step.subject: step for step in unrecorded}
            history.sayings = history.sayings if with_sayings else []
            history.weights = history.referred if self._is_in_fleet else history.weights
            return gather(self._reader, run, [run.id], history, patients, self._traffic.names)

        async with self._slots:
            evidence = await asyncio.to_thread(load)
        evidence.record.is_partial, evidence.record.corrects = self._is_in_fleet, self._config.mode == "enforce"
        # A Collector may send a trace to a sidecar that saw none of its traffic.
        seen = (self._traffic.credential(run, evidence.patients, name) for name in self._servers)
        evidence.record.is_partial |= run.through == "trace" and not any(seen)
        own = [tracked.step for tracked in run.unrecorded if tracked.step.subject not in evidence.history.steps]
        others = self.concurrent_calls.of([run.id], list(evidence.history.steps.values()))
        evidence.record.concurrent_calls = [copy.copy(step) for step in own + others]
        return evidence

    async def _evaluate(self, run: Run, evidence: Evidence, vocabulary: Vocabulary) -> Evaluation:
        """While a run is open, its claims are left out until they are twice the idle time old."""
        sayings, idle = evidence.history.sayings, 2 * self._config.settings.run_idle
        if run.is_open:
            waiting = [saying.at + idle - time.time() for saying in sayings if saying.at + idle > time.time()]
            run.due = time.monotonic() + min(waiting) if waiting else None
            sayings = [saying for saying in sayings if saying.at + idle <= time.time()]
        async with self._slots:
            evaluation = await asyncio.to_thread(evidence.evaluate, sayings, vocabulary)
        if (clock_step := self._ledger.clock_steps.last) < run.began:
            return evaluation
        # Calls are joined to writes by time, so a step of the clock casts doubt on them. Long after the step, new calls
        # are in order again, and the doubt applies only to what was evaluated before.
        is_recent = clock_step > run.last_seen - 2 * idle
        return out_of_order(evaluation, evaluation.outcomes if is_recent else evidence.history.weights)

    def _waits(self, run: Run, evidence: Evidence, due: dict[str, Outcome], pause: float) -> dict[str, float]:
        """Return the seconds that each undecided outcome must wait: for a verdict, or for the chart to settle."""
        steps, waits = evidence.history.steps, {}
        has_api_calls = any(step.is_by_api for step in steps.values())
        for subject in (subject for subject, outcome in due.items() if outcome.weight is None):
            step = steps.get(subject)
            # The lag that enforce mode learns from FHIR writes says nothing of another API.
            is_by_api = step.is_by_api if step else has_api_calls
            mode = "observe" if is_by_api else self._config.mode
            settle = max(server.config.settle(mode) for server in self._servers.values())
            if not due[subject].needs:
                waits[subject] = pause
            elif step and step.until:
                waits[subject] = min(step.until + settle - time.time(), settle)
            else:
                waits[subject] = run.ended + settle - time.monotonic()
        return waits

    async def _with_chart(self, run: Run, evidence: Evidence, evaluation: Evaluation) -> Evidence:
        """Search the chart, then reread the ledger, or a write sent meanwhile would seem to bypass Readback."""
        steps = [evidence.history.steps[subject] for subject, outcome in evaluation.results.items() if outcome.needs]
        used = servers.of_patients(evidence.patients) or list(self._servers)
        found = await asyncio.gather(*(self._chart(name, run, evidence, evaluation.needs, steps) for name in used))
        chart = Chart.of_servers(dict(zip(used, found, strict=True)))
        latest = await self._load(run)
        latest.record.chart = chart
        # A call that began meanwhile may have made what the search shows.
        for subject, step in latest.history.steps.items():
            if step.is_by_api and subject not in evidence.history.steps:
                evidence.history.steps[subject] = replace(step, reported=None)
        return evidence._replace(record=latest.record)

    async def _chart(self, name: str, run: Run, evidence: Evidence, needs: frozenset[str], steps: list[Step]) -> Chart:
        """Search one server, and never for a patient whom the run knows on another."""
        if not (server := self._servers.get(name)):
            return Chart(is_out_of_reach=True)
        known, writes = evidence.patients, evidence.record.on(name).writes
        steps = [
            replace(
                step,
                requested_writes=[one for one in step.requested_writes if servers.may_be_on(name, one.patient, known)],
            )
            for step in steps
        ]
        credential, patients = self._traffic.credential(run, known, name), servers.only(name, known)
        chart = await server.searches.chart(credential, patients, needs, steps, writes, run.since)
        if any(step.is_by_api for step in steps):
            chart.settle = server.config.settle("observe")
            chart.lands_as_draft = server.config.settings.orders_land_as_drafts
            await tool_orders.note_other_runs(server.orders, run, chart)
        return chart

    def _correct(self, run: Run, evidence: Evidence, due: dict[str, Outcome]) -> bool:
        """Correct each held result that the record proves wrong. Return whether there was any."""
        is_corrected = False
        for tracked in run.calls:
            outcome, step = due.get(tracked.step.subject), evidence.history.steps.get(tracked.step.subject)
            truth = outcome.violation.correction if outcome and outcome.violation else ""
            # If `until` differs, a newer result has arrived since the ledger was read.
            if truth and tracked.hold and not tracked.correction and step and step.until == tracked.step.until:
                correction = Correction(f"{CORRECTED} {truth}", step.reported == "success")
                self._corrections.make(tracked, correction, tracked.hold[0])
                step.is_corrected = is_corrected = True
        return is_corrected

    def _release(self, run: Run, due: dict[str, Outcome]) -> None:
        for tracked in run.calls:
            outcome = due.get(tracked.step.subject)
            if tracked.hold and not tracked.hold[1].done() and outcome and outcome.weight:
                tracked.hold[1].set_result(None)

    def _plan_rechecks(self, run: Run, recorded: Recorded) -> None:
        def recheck(is_last: bool) -> None:
            run.wants_recheck = True
            self.wake(run)
            if is_last:
                self._cancel_rechecks(run)

        is_new = recorded.has_new_finding or not run.has_open_finding
        run.has_open_finding = recorded.has_open_finding
        if is_new or not run.has_open_finding:
            self._cancel_rechecks(run)
        if is_new and run.has_open_finding and (times := self._config.settings.later_looks):
            loop = asyncio.get_running_loop()
            run.recheck_timers = [loop.call_later(after, recheck, after == max(times)) for after in times]
            self._with_rechecks.add(run)

    def _cancel_rechecks(self, run: Run) -> None:
        for timer in run.recheck_timers:
            timer.cancel()
        run.recheck_timers = []
        self._with_rechecks.discard(run)


def _note_if_recorded(run: Run) -> None:
    if not run.texts and not run.undecided:
        run.is_recorded.set()


def _due(evaluation: Evaluation, recorded: dict[str, events.Weight], is_recheck: bool) -> dict[str, Outcome]:
    """Return the outcomes that are not yet recorded, and in a recheck also those that were false or in doubt."""
    done = {subject for subject, weight in recorded.items() if not is_recheck or weight == "borne_out"}
    return {subject: outcome for subject, outcome in evaluation.outcomes.items() if subject not in done}


async def _cancel(tasks: Iterable[asyncio.Task[None] | None]) -> None:
    running = list(filter(None, tasks))
    for task in running:
        task.cancel()
    await asyncio.gather(*running, return_exceptions=True)
