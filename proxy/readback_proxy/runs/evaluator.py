"""Has each run's results and claims weighed as they fall due, and records what comes of it.

It works from the ledger, so it also serves the runs of an earlier process. A result is due at once, and a claim when
its run has ended. What rests on absence waits for the settle time, and for a search of the chart. In a fleet
it sees only a part of the writes, so it refers what it has weighed to a hub, and raises nothing itself.

Overload policy: with `MAX_WAITING` runs, or `MAX_UNREAD` characters of text, still to do, it says that it is
overloaded, and the taps take in no more.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Iterable

from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.vocabulary import vocabulary
from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.queries.run_history import RunHistory
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.runs.chart_searches import Searches
from readback_proxy.runs.claim_extractor import Extractor
from readback_proxy.runs.concurrent_calls import ConcurrentCalls
from readback_proxy.runs.corrections import Corrections
from readback_proxy.runs.evidence import Evidence, evidence
from readback_proxy.runs.recent_traffic import RecentTraffic
from readback_proxy.runs.referrals import Referring, Searched
from readback_proxy.runs.run import CORRECTED, Correction, Run
from readback_proxy.runs.violations import Violations, earlier, take_name
from readback_rules import events
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import claimed, evaluation
from readback_rules.conversation.evaluation import Evaluation
from readback_rules.conversation.notes import Text
from readback_rules.conversation.run_history import Outcome
from readback_rules.conversation.unread import Unread
from readback_rules.findings import building

MAX_WAITING = 5000
MAX_UNREAD = 64 * 2**20
_MAX_AT_ONCE = 2
_POLLS = (0.02, 1.0)  # for a verdict: the first pause, and the longest

log = logging.getLogger("readback.runs")


class Evaluator:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        reader: Reader,
        traffic: RecentTraffic,
        searches: Searches,
        extractor: Extractor,
        corrections: Corrections,
        on_named: Callable[[Run], object],
    ) -> None:
        self.rivals = ConcurrentCalls()
        self._config, self._ledger, self._reader, self._traffic = config, ledger, reader, traffic
        self._searches, self._extractor, self._corrections = searches, extractor, corrections
        self._refers = bool(config.settings.redis)
        self._on_named = on_named
        self._busy: set[Run] = set()
        self._reading: set[Run] = set()
        self._unread = 0
        self._watching: set[Run] = set()  # those with later looks
        self._room, self._loading = asyncio.Semaphore(_MAX_AT_ONCE), asyncio.Lock()

    @property
    def pending(self) -> int:
        return len(self._busy | self._reading)

    @property
    def is_overloaded(self) -> bool:
        return max(len(self._busy), len(self._reading)) >= MAX_WAITING or self._unread >= MAX_UNREAD

    def stir(self, run: Run) -> None:
        run.is_stirred.set()
        if run not in self._busy:
            self._busy.add(run)
            run.task = asyncio.create_task(self._work(run))

    def read(self, run: Run, text: Text) -> None:
        """In a task of its own, since a model that extracts claims must not delay a result that is held."""
        run.texts.append((text, time.time()))
        self._unread += len(text.words)
        run.is_recorded.clear()
        if run not in self._reading:
            self._reading.add(run)
            run.reading = asyncio.create_task(self._read(run))

    def report(self, run: Run, parts: Iterable[Unread]) -> None:
        """Raise what a limit left unread. It needs no weighing, so it does not wait behind an overload."""
        for part in (part for part in parts if part not in run.unread):
            run.unread.add(part)
            patients, policy = self._patients_of(run), self._config.policy
            self._ledger.append(
                building.for_unread(part, run.id, run.name, patients, run.names.who, time.time(), policy)
            )

    def ended(self, run: Run) -> None:
        if run.count or run.texts:
            self.stir(run)
        else:
            self._ledger.append(events.Closed(subject=run.id))

    async def vocabulary(self) -> Vocabulary:
        async with self._loading:
            return await asyncio.to_thread(vocabulary, self._config.synonyms)

    async def stop(self) -> None:
        for run in list(self._watching):
            self._cancel_looks(run)
        self._extractor.is_stopping, unread = True, list(self._reading)
        await _cancel(run.reading for run in unread)
        for run in unread:  # the next process weighs them
            await self._read(run)
        await _cancel(run.task for run in self._busy)

    async def _read(self, run: Run) -> None:
        try:
            await self._record_claims(run, await self.vocabulary())
        except Exception:
            self._fail(run)
        self._reading.discard(run)
        run.is_recorded.set()
        self.stir(run)

    def _fail(self, run: Run) -> None:
        log.exception("a run could not be weighed", extra={"run_id": run.id})
        run.due = None
        self._drop_texts(run, len(run.texts))
        Violations(self._config, self._ledger, run, RunHistory()).failed()

    async def _work(self, run: Run) -> None:
        pause = _POLLS[0]
        try:
            while run.is_stirred.is_set():
                run.is_stirred.clear()
                if (wait := await self._pass(run, pause)) is not None:
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(wait):
                            await run.is_stirred.wait()
                    run.is_stirred.set()
                    pause = min(2 * pause, _POLLS[1])
        except Exception:
            self._fail(run)
        finally:
            self._busy.discard(run)
            run.task = None

    async def _pass(self, run: Run, pause: float) -> float | None:
        """Give the seconds after which more can be weighed, if anything is left."""
        await self._ledger.erasures.wait()
        known, mark = await self.vocabulary(), self._ledger.erasures.mark()
        if not await self._ledger.durable():
            return _POLLS[1]
        is_review, was_open, run.wants_review = run.wants_review, run.is_open or bool(run.texts), False
        case = await self._load(run, with_sayings=not run.texts)  # a text that is not yet read may replace a note
        first = await self._evaluate(run, case, known)
        weighed = case.story.weights
        due = {s: o for s, o in first.outcomes.items() if s not in weighed or (is_review and weighed[s] != "borne_out")}
        waits = {
            s: self._wait_for_chart(run, case, s) if o.needs else pause for s, o in due.items() if o.weight is None
        }
        weights = first
        if ready := {subject for subject, wait in waits.items() if wait <= 0}:
            case = await self._with_chart(run, case, first)
            weights = await self._evaluate(run, case, known)
            due |= {subject: outcome for subject, outcome in weights.outcomes.items() if subject in ready}
            waits = {s: max(wait, pause) for s, wait in waits.items() if due[s].weight is None}
        if self._config.mode == "enforce" and self._correct(run, case, due):
            weights = await self._evaluate(run, case, known)
            due |= {
                subject: weights.results[subject]
                for subject in weights.results.keys() & due.keys()
                if due[subject].weight
            }
        findings = await asyncio.to_thread(earlier, self._reader, [run.id])
        if not self._ledger.erasures.none_since(mark) or (run.is_open and not was_open):
            run.wants_review |= is_review
            return 0  # what was read may be gone, or the run has gone on
        if take_name(self._ledger, run, weights, case.record):
            self._on_named(run)
        charging: Violations | Referring
        if self._refers:
            searched = Searched(sorted(first.needs), case.patients, chart) if (chart := case.record.chart) else None
            charging = Referring(self._ledger, run, case, due, searched)
        else:
            charging = Violations(self._config, self._ledger, run, case.story, findings)
            charging.record(weights, due, case.record)
        self._release(run, due)
        run.wants_review |= is_review and bool(waits)
        self._look_later(run, charging)
        if not waits and not run.is_open and not was_open and not run.texts and not case.story.is_closed:
            self._ledger.append(events.Closed(subject=run.id))
        return min(waits.values(), default=None)

    async def _record_claims(self, run: Run, known: Vocabulary) -> None:
        while run.texts:
            text, at = run.texts[0]
            claims, unread = await self._extractor.claims(text, known)
            claims = [claim for claim in claims if claim.act not in run.elsewhere]
            if any(claim.force == "tentative" for claim in claims):
                writes = (await self._load(run)).record.writes
                claims = await asyncio.to_thread(claimed.worth_keeping, claims, writes, known)
            await self._ledger.erasures.wait()
            self.report(run, unread)
            if claims or text.source or not run.is_open:  # `Ended` has counted it
                detail = events.ClaimsDetail(patients=self._patients_of(run), claims=claims, source=text.source)
                self._ledger.append(
                    events.Claimed(subject=run.next_subject(), is_note=text.is_note, at=at, detail=detail)
                )
                run.due = run.due or time.monotonic() + 2 * self._config.settings.run_idle
            self._drop_texts(run, 1)

    def _patients_of(self, run: Run) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self._traffic.patients_of(run), *run.patients]))

    def _drop_texts(self, run: Run, count: int) -> None:
        self._unread -= sum(len(text.words) for text, _ in run.texts[:count])
        del run.texts[:count]

    async def _load(self, run: Run, with_sayings: bool = True) -> Evidence:
        await self._ledger.durable()
        known = self._traffic.patients_of(run)

        def load() -> Evidence:
            story = run_history.story(self._reader, run.id, self._config.tools)
            story.sayings = story.sayings if with_sayings else []
            story.weights = story.referred if self._refers else story.weights
            return evidence(self._reader, run, [run.id], story, known)

        async with self._room:
            case = await asyncio.to_thread(load)
        case.record.is_partial, case.record.corrects = self._refers, self._config.mode == "enforce"
        case.record.rivals = self.rivals.of([run.id], list(case.story.steps.values()))
        return case

    async def _evaluate(self, run: Run, case: Evidence, known: Vocabulary) -> Evaluation:
        """A run that never falls silent has its claims weighed after twice the idle time."""
        sayings, idle = case.story.sayings, 2 * self._config.settings.run_idle
        if run.is_open:
            waiting = [saying.at + idle - time.time() for saying in sayings if saying.at + idle > time.time()]
            run.due = time.monotonic() + min(waiting) if waiting else None
            sayings = [saying for saying in sayings if saying.at + idle <= time.time()]
        async with self._room:
            weights = await asyncio.to_thread(
                evaluation.evaluate, list(case.story.steps.values()), sayings, case.patients, case.record, known
            )
        if (jump := self._ledger.clock_steps.last) < run.began:
            return weights
        # What a run does long after a jump is in order again. What was weighed before stays as it was recorded.
        is_recent = jump > run.last_seen - 2 * idle
        return evaluation.out_of_order(weights, weights.outcomes if is_recent else case.story.weights)

    def _wait_for_chart(self, run: Run, case: Evidence, subject: str) -> float:
        settle, step = self._config.settle(self._config.mode), case.story.steps.get(subject)
        return (
            min(step.until + settle - time.time(), settle)
            if step and step.until
            else run.ended + settle - time.monotonic()
        )

    async def _with_chart(self, run: Run, case: Evidence, weights: Evaluation) -> Evidence:
        """The ledger is read again after it, so that a write which came meanwhile is not taken to have gone round."""
        types = weights.needs
        steps = [case.story.steps[subject] for subject, outcome in weights.results.items() if outcome.needs]
        credential = self._traffic.credential(run, case.patients)
        chart = await self._searches.chart(credential, case.patients, types, steps, case.record.writes, run.since)
        record = (await self._load(run)).record
        record.chart = chart
        return case._replace(record=record)

    def _correct(self, run: Run, case: Evidence, due: dict[str, Outcome]) -> bool:
        is_corrected = False
        for watched in run.watched:
            outcome, step = due.get(watched.step.subject), case.story.steps.get(watched.step.subject)
            if (
                watched.held
                and not watched.correction
                and step
                and outcome
                and outcome.violation
                and outcome.violation.correction
                and step.until == watched.step.until
            ):
                correction = Correction(f"{CORRECTED} {outcome.violation.correction}", step.reported == "success")
                self._corrections.make(watched, correction, watched.held[0])
                step.is_corrected = is_corrected = True
        return is_corrected

    def _release(self, run: Run, due: dict[str, Outcome]) -> None:
        for watched in run.watched:
            outcome = due.get(watched.step.subject)
            if watched.held and not watched.held[1].done() and outcome and outcome.weight:
                watched.held[1].set_result(None)

    def _look_later(self, run: Run, charging: Violations | Referring) -> None:
        def look(is_last: bool) -> None:
            run.wants_review = True
            self.stir(run)
            if is_last:
                self._cancel_looks(run)

        is_new, run.has_standing = charging.has_raised or not run.has_standing, charging.has_standing
        if is_new or not run.has_standing:
            self._cancel_looks(run)
        if is_new and run.has_standing and (times := self._config.settings.later_looks):
            run.later = [asyncio.get_running_loop().call_later(after, look, after == max(times)) for after in times]
            self._watching.add(run)

    def _cancel_looks(self, run: Run) -> None:
        for timer in run.later:
            timer.cancel()
        run.later = []
        self._watching.discard(run)


async def _cancel(tasks: Iterable[asyncio.Task[None] | None]) -> None:
    running = list(filter(None, tasks))
    for task in running:
        task.cancel()
    await asyncio.gather(*running, return_exceptions=True)
