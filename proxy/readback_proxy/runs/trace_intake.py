"""Takes a trace into its run, less what a tap, a transcript or an earlier batch of spans has brought already."""

import asyncio
import time
from collections.abc import Iterator

from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.net.run_names import RunNames
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.recent_traffic import LIFETIME
from readback_proxy.runs.run import Run, TrackedCall
from readback_proxy.runs.sightings import Sighting, Sightings
from readback_rules.conversation import calls, notes, threads
from readback_rules.conversation.calls import Purpose
from readback_rules.conversation.clocks import MAX_SKEW
from readback_rules.conversation.notes import Text
from readback_rules.conversation.traces.assembly import MISSING, Trace, TracedCall
from readback_rules.conversation.traces.content import SPOILED, is_spoiled
from readback_rules.conversation.traces.spans import Span
from readback_rules.conversation.unread import Unread

_MAX_RECALLED = 20_000  # calls, and as many texts


class TraceIntake:
    def __init__(self, config: RuntimeConfig, reader: Reader, intake: Intake) -> None:
        self._config, self._reader, self._intake, self._runs = config, reader, intake, intake.runs
        self._sightings = intake.sightings = Sightings()
        self._began = time.time()
        self._earlier: dict[str, str] = {}  # the runs of the previous process, by trace id and by a call's unique key

    async def recall(self) -> None:
        await self._runs.is_resumed.wait()
        self._earlier = await asyncio.to_thread(
            run_history.runs_by_trace, self._reader, self._began - LIFETIME, _MAX_RECALLED
        )

    async def resume(self, trace: Trace) -> None:
        """Bring back the run from before a restart that this trace belongs to, if there is one."""
        links = _links(trace)
        run_id = next(filter(None, map(self._earlier.get, links)), None)
        if run_id and not self._runs.linked(links) and (run := await self._runs.resume(run_id)):
            self._runs.link(run, links)

    def is_whole(self, trace: Trace) -> bool:
        """Whether it has ended, and nothing suggests that more of it is on its way."""
        lacks_a_start = any(one.since is None for one in trace.calls) and not self._runs.linked(_links(trace))
        return not (trace.may_lack_spans or lacks_a_start)

    def take(self, trace: Trace, names: RunNames) -> None:
        patients = trace.patients
        tapped = {one: run for one in trace.calls if (run := self._tapped_call(one, names, patients))}
        since = min(span.start for span in trace.spans)
        run = next(iter(tapped.values()), None) or self._runs.linked(_links(trace))
        if run is None or (names.is_named and run.names.is_named and run.names.run != names.run):
            run = self._runs.find(names, (), "trace", since)
        run.since, run.traceparent = min(run.since, since), names.traceparent
        is_tapped = run.through == "model"
        if is_tapped and since < self._began:  # The sightings went with the previous process.
            return
        # Many conversations end with the same words. One with a call that no tap saw is not another run's.
        is_its_own = any(one not in tapped and threads.is_unique(one.call.id) for one in trace.calls)
        only, patients = run.id if is_its_own else "", patients | run.patients.keys()
        texts = [pair for pair in self._texts(trace) if not self._is_known(run, *pair, patients, only)]
        # A tap that saw the conversation saw its results too, whichever trace told of their calls.
        untapped = [one for one in trace.calls if one not in tapped and (one.since or not is_tapped)]
        # The model tap knows an answer by its id, so a span without content may still be one that was read.
        unread = (one for one in trace.exchanges if one.flaw and not self._runs.linked([one.answer_id]))
        flaws = [] if is_tapped else [one.flaw for one in unread]
        if not (texts or untapped or flaws):
            return
        self._runs.keep_open(run)
        run.done_elsewhere |= trace.done_elsewhere
        for exchange in () if is_tapped else trace.exchanges:
            self._intake.on_traced_exchange(run, exchange.question, exchange.answer)
        for flaw in flaws:
            self._report(run, flaw)
        self._take_calls(run, untapped)
        for span, text in texts:
            run.traceparent = span.traceparent
            if is_spoiled(text.words):
                self._report(run, SPOILED)
            else:
                self._intake.on_traced_text(run, text._replace(at=span.end))
        self._runs.link(run, [*trace.links_on, trace.spans[0].trace])
        if not run.in_flight and (trace.has_answer or any(not text.is_note for _, text in texts)):
            self._runs.end(run, "answer")

    def _take_calls(self, run: Run, untapped: list[TracedCall]) -> None:
        tools, matched = self._config.tools, set[TrackedCall | None]()
        for one in untapped:
            if (text := notes.in_call(one.call, tools)) and not text.is_note:
                continue
            run.traceparent = one.span.traceparent
            known = next((call for call in _alike(run, one) if call not in matched), None)
            matched.add(tracked := self._intake.on_traced_call(run, one, known))
            flaw = one.flaw or (MISSING if tracked is None and one.since is None else "")
            if flaw and not (tracked and tracked.step.reported) and calls.read(one.call, tools)[0] >= Purpose.UNKNOWN:
                self._report(run, flaw)

    def _texts(self, trace: Trace) -> Iterator[tuple[Span, Text]]:
        found = [(one.span, notes.in_call(one.call, self._config.tools)) for one in trace.calls]
        for one in (one for one in trace.calls if one.result and one.result.text.startswith(notes.OUTPUT_TAKEN)):
            found.append((one.span, notes.if_last(one.call, self._config.tools)))
        for turn in trace.exchanges:
            if (answer := turn.last_words) and answer.is_whole:
                found.append((turn.span, Text(answer.message.text, is_note=False)))
        for span, text in sorted(found, key=lambda one: one[0].end):
            if text and text.words.strip():
                yield span, text

    def _is_known(self, run: Run, span: Span, text: Text, patients: set[str], only: str) -> bool:
        """A name may serve several traces, and each may well end with the same words."""
        digest = threads.digest(text.words, text.is_note, text.source)
        in_this_trace = threads.digest(span.trace, digest)
        if {span.traceparent, in_this_trace} & run.seen:
            return True
        run.seen.add(in_this_trace)
        is_tapped = self._tapped(digest, span.end, "", run.names, patients, only)
        return bool(is_tapped) or (run.through != "trace" and digest in run.seen)

    def _tapped_call(self, one: TracedCall, names: RunNames, patients: set[str]) -> Run | None:
        key = one.key if threads.is_unique(one.call.id) else ""
        at = one.since or one.span.start
        by_id = self._sightings.take(key, at, lambda _: True)
        alike = self._tapped(threads.digest(one.call.arguments), at, key, names, patients)
        return self._runs.with_id(by_id.run) if by_id else alike

    def _tapped(
        self, digest: str, at: float, unique_key: str, names: RunNames, patients: set[str], only: str = ""
    ) -> Run | None:
        """Return the run in which a tap saw the same at about that time, unless something tells the two apart.

        `only` is the id of the one run that it may be, if that is known.
        """

        def fits(seen: Sighting) -> bool:
            run = self._runs.with_id(seen.run)
            if run is None or abs(seen.at - at) > MAX_SKEW or len({unique_key, seen.unique_key} - {""}) > 1:
                return False
            is_other_run = names.is_named and run.names.is_named and names.run != run.names.run
            is_other_run |= only not in ("", run.id)
            return not is_other_run and not (patients and run.patients and patients.isdisjoint(run.patients))

        seen = self._sightings.take(digest, at, fits)
        return self._runs.with_id(seen.run) if seen else None

    def _report(self, run: Run, why: str) -> None:
        self._intake.report_unread(run, Unread("a trace", why), "trace")


def _links(trace: Trace) -> list[str]:
    return [trace.spans[0].trace, *trace.links_back, *(one.answer_id for one in trace.exchanges if one.answer_id)]


def _alike(run: Run, traced: TracedCall) -> list[TrackedCall]:
    """Return the run's calls that this may be. Without an id of its own, only its time tells it from a retry."""
    known = run.by_key.get(traced.key, [])
    if threads.is_unique(traced.call.id):
        return known
    return [one for one in known if traced.overlaps(one.step.since, one.step.until)]
