"""Receives what the taps and the relay see of a run.

The ledger gets only claims, and the calls that promise or make a write, with their results. Any other call is held in
memory until its result shows that no write passed while it was open, or until the evaluator has decided.
"""

import asyncio
import hashlib
import time
from collections.abc import Container, Iterable

from multidict import CIMultiDict

from readback_proxy.checks.exchange import Exchange
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.credential import Credential
from readback_proxy.credentials.scrubbing import without_credentials
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net import run_names
from readback_proxy.net.arrival import Arrival
from readback_proxy.net.run_names import RunNames
from readback_proxy.runs.corrections import Corrections
from readback_proxy.runs.evaluator import Evaluator
from readback_proxy.runs.recent_traffic import LIFETIME, RecentTraffic
from readback_proxy.runs.registry import RunRegistry
from readback_proxy.runs.run import CORRECTED, Run, TrackedCall
from readback_proxy.runs.sightings import Sightings
from readback_rules import events, servers
from readback_rules.bounded_map import BoundedMap
from readback_rules.claims.reading import MAX_TEXT_LENGTH, TOO_LONG
from readback_rules.conversation import calls, notes, results, threads
from readback_rules.conversation.calls import Purpose
from readback_rules.conversation.messages import Answer, Call, Message, Question, Result
from readback_rules.conversation.notes import Text
from readback_rules.conversation.run_history import Step
from readback_rules.conversation.threads import Pair, hearing
from readback_rules.conversation.traces.assembly import TracedCall
from readback_rules.conversation.unread import Unread
from readback_rules.events import Through
from readback_rules.fhir.bodies import dump

_MAX_RESULT_LENGTH = 2**16
_UNNAMED_SPAN = 600  # seconds for which unread traffic with no run's name shares a finding
_MAX_EXPECTED_IN_MCP = 2000
_MAX_KEYS = 20
_MAX_RESULT_IN_MEMORY = 2000
_MAX_OWED_ANSWERS = 1000  # of one run
_WRITTEN_OUT = threads.digest("")  # the key of a call that the model wrote as text, which has no id
_OF_A_WRITTEN_CALL = Unread("a tool result", "its call was written as text, in a history that the provider keeps")
_OF_AN_UNSEEN_CALL = Unread("a tool result", "its call is not in the request, and did not come through this tap")


class Intake:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        runs: RunRegistry,
        traffic: RecentTraffic,
        evaluator: Evaluator,
        corrections: Corrections,
    ) -> None:
        self.runs, self.corrections = runs, corrections
        self.sightings: Sightings | None = None  # only while traces are received
        self._last_unread_at = 0.0  # when a request last went to the model without being read
        self._config, self._ledger, self._traffic, self._evaluator = config, ledger, traffic, evaluator
        # The model's calls that the MCP tap may yet see, by the digest of their arguments.
        self._expected_in_mcp: BoundedMap[str, list[TrackedCall]] = BoundedMap(_MAX_EXPECTED_IN_MCP)

    @property
    def is_overloaded(self) -> bool:
        return self._evaluator.is_overloaded

    def on_model_request(
        self,
        names: RunNames,
        question: Question,
        pairs: dict[str, Pair],
        since: float,
        holds: bool,
        corrected: Container[str],
    ) -> tuple[Run, dict[str, TrackedCall]]:
        """Take in a request to the model. Return its run, and the calls whose results this sidecar passed on first.

        Those calls, `pairs`, and the results that were `corrected` earlier are all keyed by the result's mark.
        """
        run = self.runs.find(names, threads.links_back(question), "model", since)
        if self._config.settings.redis and not run.is_open:
            run.earlier_keys = self._keys_of_writes(pairs.values())
        self.runs.keep_open(run, run.model_info if run.model_info[0] else (question.model, _hash(question.system)))
        self._take_messages(run, question.messages)
        if question.follows and not pairs and any(not one.told_through for one in run.by_key.get(_WRITTEN_OUT, ())):
            self._evaluator.report(run, [_OF_A_WRITTEN_CALL])
        found = {}
        for (mark, pair), tracked in zip(pairs.items(), run.recall(list(pairs.values()), "model"), strict=True):
            is_sent_again = pair.is_unique and mark in corrected
            if tracked is None and pair.call and pair.is_fresh and not is_sent_again:
                # The model made this call in an answer that the tap did not see.
                tracked = self._track(run, pair.key, pair.call, "model", None)
            if tracked is None and pair.call is None and pair.is_fresh and pair.key not in run.seen:
                self._evaluator.report(run, [] if is_sent_again else [_OF_AN_UNSEEN_CALL])
            if tracked is None or pair.result is None:
                continue
            if is_new := pair.is_fresh and "model" not in tracked.told_through:
                tracked.is_first_hand, tracked.mark = True, mark
                self._take_edit(tracked, pair)
            may_correct = holds and is_new and pair.result.replace is not None and not self._may_be_seen(tracked.step)
            self.on_result(tracked, pair.result, "model", may_correct)
            if tracked.is_first_hand:
                found[mark] = tracked
        return run, found

    def _take_edit(self, tracked: TrackedCall, pair: Pair) -> None:
        """Take the arguments that the model now sees as its own, if an approver has edited them in its history."""
        if pair.call and pair.is_unique and tracked.arguments_digest not in ("", threads.digest(pair.call.arguments)):
            step, edited = tracked.step, Step.of(tracked.step.subject, pair.call, self._config.tools)
            if len(edited.requested_writes) == len(step.requested_writes):
                step.requested_writes, step.arguments = edited.requested_writes, edited.arguments
                self._append(tracked, self._called(tracked, pair.call, "model"))

    def note_unread_request(self) -> None:
        self._last_unread_at = time.time()

    def report_unread(self, of: Run | RunNames, part: Unread, through: Through) -> None:
        """Report a part that was left unread. For traffic that was not read at all, only its names are known.

        A trace id may change with each request, so traffic of which no run is known shares one run for a while.
        """
        if isinstance(of, RunNames):
            is_known = of.is_named or self.runs.named(of.run)
            links = [] if is_known else [f"unread {of.who} {time.time() // _UNNAMED_SPAN}"]
            since = time.time() - LIFETIME if through == "transcript" else time.time()
            of = self.runs.find(of, links, through, since)
            self.runs.link(of, links)
        self.runs.keep_open(of)
        self._evaluator.report(of, [part])

    def _may_be_seen(self, step: Step) -> bool:
        """Whether the call's result may have reached the model already, in a request that was not read."""
        return self._last_unread_at > (step.since or time.time() - LIFETIME)

    def owe_answer(self, run: Run, question: Question, answer: str, since: float) -> None:
        """Note that the answer with this id is made in the background."""
        if len(run.owed_answers) >= _MAX_OWED_ANSWERS:
            self.report_unread(run, Unread("a run", "too many of its background answers waited"), "model")
        else:
            run.owed_answers[answer] = threads.outline(question), since
            self.runs.link(run, filter(None, (answer, question.follows)))

    def on_owed_answer(self, run: Run, answer: Answer) -> None:
        """Take in a background answer once it is finished, and only once, however often it is fetched."""
        if not answer.is_pending and (owed := run.owed_answers.pop(answer.id, None)):
            self.on_model_answer(run, owed[0], answer, owed[1])

    def on_model_answer(self, run: Run, question: Question, answer: Answer, since: float) -> None:
        """Take in the model's answer. One that leaves no call waiting for a result ends the run."""
        pairs = [pair for pair in threads.pairs([answer.message]) if pair.call]
        self.runs.keep_open(run, (answer.model or question.model, _hash(question.system) or run.model_info[1]))
        self.runs.link(run, threads.links_on(question, answer))
        self._take_messages(run, [answer.message])
        run.seen.update(threads.digest(call.id) for call in answer.message.calls)
        is_final = answer.is_whole and all(pair.result for pair in pairs)
        run.is_cut_off = not answer.is_whole and not pairs and bool(answer.message.text.strip())
        for key in {pair.key for pair in pairs} & run.by_key.keys():  # the harness may have thrown an answer away
            run.by_key[key] = [one for one in run.by_key[key] if one.told_through]
        run.unrecorded = run.undecided  # an earlier call that still has no result yields to these
        for pair in pairs:
            is_final |= self._take_call(run, pair, since, is_alone=len(pairs) == 1)
        if is_final:
            self._take_text(run, Text(answer.message.text, is_note=False), is_new=True)
            self.runs.end(run, "answer")

    def _take_call(self, run: Run, pair: Pair, since: float, is_alone: bool) -> bool:
        """Take in a call that the model has just made. Return whether it holds the final message."""
        assert pair.call is not None
        if text := notes.in_call(pair.call, self._config.tools):
            self._take_text(run, text)
            if not text.is_note:
                return True
        tracked = self._track(run, pair.key, pair.call, "model", since)
        if not threads.is_unique(pair.call.id):  # where the provider keeps the history, a result has only the id
            run.by_key[threads.digest(pair.call.id)] = [tracked] if tracked else []
        if tracked:
            self._expect_in_mcp(tracked)
            if pair.result:
                self.on_result(tracked, pair.result, "model", holds=False)
            elif is_alone and (text := notes.if_last(pair.call, self._config.tools)):
                run.last_words = tracked, self._storable(run, text)
        return False

    def on_mcp_call(self, names: RunNames, session: str, call: Call) -> TrackedCall | None:
        """Take in an MCP call. If the model tap saw the model make it, return that call, also for a retry of it."""
        now, waiting = time.time(), self._expected_in_mcp.get(threads.digest(call.arguments), [])
        waiting[:] = [tracked for tracked in waiting if not tracked.result_digest]
        if calls.read(call, self._config.tools)[0] <= Purpose.READS and not notes.in_call(call, self._config.tools):
            return None  # so its result, which may be large, passes unread
        for tracked in sorted(waiting, key=lambda one: one.is_in_mcp):
            is_other_run = names.is_named and tracked.run.names.is_named and names.run != tracked.run.names.run
            is_same_tool = tracked.step.purpose is Purpose.WRITES or tracked.step.tool.endswith(call.tool)
            if is_same_tool and not is_other_run and tracked.step.reported != "success":
                tracked.is_in_mcp = True
                tracked.told_through.discard("mcp")
                return tracked
        run = self.runs.find(names, [session], "mcp", now)
        self.runs.link(run, filter(None, [session]))
        text = notes.in_call(call, self._config.tools)
        if text or calls.promises_write(call, self._config.tools):
            self.runs.keep_open(run)
        if text and run.through != "model":
            self._take_text(run, text)
        return self._track(run, new_id(), call, "mcp", now)

    def on_result(
        self, tracked: TrackedCall, result: Result, through: Through, holds: bool, at: float | None = None
    ) -> None:
        """Take in a call's result. With `holds`, the evaluator may correct it while the tap awaits `hold`."""
        run, step = tracked.run, tracked.step
        is_known = through in tracked.told_through or (through == "transcript" and bool(tracked.told_through - {"mcp"}))
        is_known |= bool(tracked.correction) and "model" in tracked.told_through  # the model has the correction
        tracked.told_through.add(through)
        run.owed_results.discard(tracked)
        if through != "mcp" and not tracked.result_digest:
            tracked.result_digest = hearing(result.text)
        if is_known or (tracked.correction and CORRECTED in result.text):
            return
        if run.last_words and run.last_words[0] is tracked:
            text, run.last_words = run.last_words[1], None
            if result.text.startswith(notes.OUTPUT_TAKEN):
                self._take_text(run, text)
        tracked.correction = None
        if through != "transcript":
            step.until = at or time.time()
        if tracked.held_back and step.since and not self._traffic.may_have_written(run, step.since):
            run.dismiss(tracked)
            return
        self.runs.keep_open(run)
        step.reported, unread = results.read(result, self._config.tools.described(step.tool))
        step.result = result.text[:_MAX_RESULT_IN_MEMORY]
        if not tracked.held_back:
            self._evaluator.report(run, unread)
        self._record_result(tracked, result.text, through)
        self._evaluator.orders.awaited.expect(step)
        if holds and not step.is_by_api:  # No agent can wait for the settle time.
            tracked.hold = through, asyncio.get_running_loop().create_future()
        self._evaluator.wake(run)

    def _record_result(self, tracked: TrackedCall, text: str, through: Through) -> None:
        run, step = tracked.run, tracked.step
        assert step.reported is not None
        body = self._scrubbed(run, text[:_MAX_RESULT_LENGTH].encode(errors="replace"))
        returned = events.Returned(subject=step.subject, through=through, reported=step.reported, until=step.until)
        returned.detail, returned.body = events.Detail(patients=step.patients or tuple(run.patients)), body
        self._append(tracked, returned)

    async def hold(self, found: Iterable[TrackedCall]) -> None:
        """Wait until these results are evaluated, for at most `hold` seconds. After that they pass unchanged."""
        held = [tracked for tracked in found if tracked.hold]
        try:
            if held:
                await asyncio.wait([tracked.hold[1] for tracked in held if tracked.hold], timeout=self._config.hold)
        finally:
            for tracked in held:
                tracked.hold = None
        if any(tracked.correction for tracked in held):
            await self._ledger.durable()

    def on_transcript(
        self, names: RunNames, messages: list[Message], model: str, credential: Credential, server: str
    ) -> Run:
        """Take in a whole run. Nothing says when it began, so any write of the last hour may be the run's."""
        run = self.runs.find(names, (), "transcript", time.time() - LIFETIME)
        run.credentials = {server: credential} if credential.is_needed else {}
        self.runs.keep_open(run, run.model_info if run.model_info[0] else (model, _hash(Question(messages).system)))
        self._take_messages(run, messages)
        pairs = threads.pairs(messages)
        in_mcp = [one for one in (*run.calls, *run.unrecorded) if one.told_through == {"mcp"}]
        for pair, known in zip(pairs, run.recall(pairs, "transcript"), strict=True):
            tracked = known or (pair.call and self._from_transcript(run, pair.key, pair.call, in_mcp))
            if tracked and pair.result:
                self.on_result(tracked, pair.result, "transcript", holds=False)
        for text in notes.in_transcript(messages, self._config.tools):
            self._take_text(run, text)
        self.runs.end(run, "transcript")
        return run

    def on_traced_exchange(self, run: Run, question: Question, answer: Answer | None) -> None:
        self.runs.keep_open(run, run.model_info if run.model_info[0] else (question.model, _hash(question.system)))
        self._take_messages(run, [*question.messages, *([answer.message] if answer else [])])

    def on_traced_call(self, run: Run, traced: TracedCall, known: TrackedCall | None) -> TrackedCall | None:
        """Take in what a trace shows of a call. Other spans may have made a part of it `known`."""
        if (tracked := known or self._track(run, traced.key, traced.call, "trace", traced.since)) is None:
            return None
        step = tracked.step
        if step.is_traced and step.since is None and traced.since:  # the span that made it has come after its result
            step.since = traced.since
            self._append(tracked, self._called(tracked, traced.call, "trace"))
            if step.reported and not tracked.held_back:
                self._record_result(tracked, step.result, "trace")
                self._evaluator.wake(run)
        if traced.result and not step.reported:
            self.on_result(tracked, traced.result, "trace", holds=False, at=traced.until)
        elif not step.reported and (text := notes.if_last(traced.call, self._config.tools)) and not traced.flaw:
            run.last_words = tracked, self._storable(run, text._replace(at=traced.span.end))
        return tracked

    def on_traced_text(self, run: Run, text: Text) -> None:
        self._take_text(run, text, is_new=True)

    def on_fhir_read(
        self, server: str, name: str | None, patients: Iterable[str], headers: CIMultiDict[str], target: str
    ) -> None:
        self._traffic.note(server, name, patients, headers, target)
        if run := self.runs.named(name):
            self.runs.touch(run)

    def before_fhir_write(self, exchange: Exchange) -> None:
        """Note a write before it is answered, since a tool may give up waiting and report a failure."""
        self._traffic.note_write(exchange.detail.run, (check.case.patient for check in exchange.checks))

    def on_fhir_write(self, exchange: Exchange, arrival: Arrival) -> None:
        """Take in FHIR writes. A note's claims are evaluated when its run ends, and any write may fix a finding."""
        cases = [check.case for check in exchange.checks]
        server, patients = exchange.detail.server, filter(None, (case.patient for case in cases))
        self.on_fhir_read(server, exchange.detail.run, patients, arrival.headers, arrival.target)
        run = self.runs.named(exchange.detail.run)
        for case in (case for case in cases if case.write.resource_type in notes.TYPES):
            written = notes.in_resource(case.write.resource or {})
            unread = [] if written else notes.unread_in(case.write.resource or {})
            if written or unread:
                names = run_names.names_of(arrival.request.headers, arrival.prefix, self._config.agents)
                run = run or (self.runs.open_for(server, case.patient) if case.patient and not names.is_named else None)
                run = run or self.runs.find(names, (), "fhir", time.time() - LIFETIME)
                run.mention({case.patient: True} if case.patient else {})
                if case.patient in run.patients and (charted := servers.on(server, case.patient)) not in run.charted:
                    run.charted.append(charted)
                self.runs.keep_open(run)
                self._evaluator.report(run, unread)
                self._take_text(run, Text(written, is_note=True, source=case.write.resource_id or ""))
        if run and run.has_open_finding:
            run.wants_recheck = True
            self._evaluator.wake(run)

    def _track(self, run: Run, key: str, call: Call, through: Through, since: float | None) -> TrackedCall | None:
        """Begin to follow a call. Return None if it promises no write, and no write could be joined to it."""
        run.mention(calls.patients_in(call.arguments))
        step = Step.of(f"{run.id}.{new_id()}", call, self._config.tools, since)
        step.patients, step.is_traced = step.patients or tuple(run.patients), through == "trace"
        if self.sightings and through in ("model", "mcp"):
            unique_key = key if through == "model" and threads.is_unique(call.id) else ""
            for digest in filter(None, (unique_key, threads.digest(call.arguments) * (step.purpose > Purpose.READS))):
                self.sightings.add(digest, run.id, unique_key)
        if step.purpose is not Purpose.WRITES:
            run.done_elsewhere |= notes.done_elsewhere(call)
            is_joinable = since is not None or (through == "transcript" and step.purpose is not Purpose.READS)
            if step.purpose is Purpose.IGNORED or not is_joinable:
                return None
        tracked = TrackedCall(run, step, key, threads.digest(call.arguments))
        tracked.held_back.append(self._called(tracked, call, through))
        run.unrecorded.append(tracked)
        if through != "mcp":
            run.by_key.setdefault(key, []).append(tracked)
        if step.purpose is Purpose.WRITES:
            self._ledger.append(*run.admit(tracked))
        self._evaluator.expect(step)
        return tracked

    def _called(self, tracked: TrackedCall, call: Call, through: Through) -> events.Called:
        step, body = tracked.step, self._scrubbed(tracked.run, dump(call.arguments))
        detail = events.CallDetail(patients=step.patients, tool=call.tool, key=tracked.key)
        detail.is_unique, detail.promises_write = threads.is_unique(call.id), step.purpose is Purpose.WRITES
        detail.traceparent = tracked.run.traceparent
        return events.Called(subject=step.subject, through=through, since=step.since, detail=detail, body=body)

    def _append(self, tracked: TrackedCall, event: events.Called | events.Returned) -> None:
        """Record an event of a call, or hold it back while it is not known whether the call made a write."""
        if not tracked.held_back:
            self._ledger.append(event)
        elif isinstance(event, events.Called):
            tracked.held_back[0] = event
        else:
            tracked.held_back.append(event)
            tracked.run.unrecorded = [*(one for one in tracked.run.unrecorded if one is not tracked), tracked]
            tracked.run.is_recorded.clear()

    def _keys_of_writes(self, pairs: Iterable[Pair]) -> tuple[str, ...]:
        """Return the keys by which a hub joins this part of a run to the parts that other sidecars saw."""
        tools, unique = self._config.tools, (pair for pair in pairs if pair.is_unique)
        keys = [pair.key for pair in unique if pair.call is None or calls.promises_write(pair.call, tools)]
        return tuple(keys[-_MAX_KEYS:])

    def _from_transcript(self, run: Run, key: str, call: Call, in_mcp: list[TrackedCall]) -> TrackedCall | None:
        for tracked in in_mcp:
            is_same = tracked.arguments_digest == threads.digest(call.arguments)
            is_same |= tracked.step.requested_writes == calls.requested_writes(call, self._config.tools) != []
            if tracked.told_through == {"mcp"} and is_same:
                run.by_key.setdefault(key, []).append(tracked)
                return tracked
        return self._track(run, key, call, "transcript", None)

    def _expect_in_mcp(self, tracked: TrackedCall) -> None:
        if tracked.step.purpose is Purpose.READS:
            return
        waiting = self._expected_in_mcp.setdefault(tracked.arguments_digest, [])
        waiting[:] = [*(one for one in waiting[-20:] if not one.result_digest), tracked]

    def _take_text(self, run: Run, text: Text, is_new: bool = False) -> None:
        """Queue a text for claim extraction, once, although several taps and a transcript may each bring it."""
        known = threads.digest(text.words, text.is_note, text.source)
        if text.words.strip() and (is_new or known not in run.seen):
            run.seen.add(known)
            if self.sightings and text.at is None:
                self.sightings.add(known, run.id)
            self._evaluator.extract_claims(run, self._storable(run, text))

    def _storable(self, run: Run, text: Text) -> Text:
        if len(text.words) > MAX_TEXT_LENGTH:
            self._evaluator.report(run, [text.unread(TOO_LONG)])
        words = self._scrubbed(run, text.words[:MAX_TEXT_LENGTH].encode(errors="replace")).decode()
        return text._replace(words=words, traceparent=run.traceparent)

    def _take_messages(self, run: Run, messages: list[Message]) -> None:
        for message in messages[:3] + messages[-1:]:
            if message.role == "user" and not message.results:
                run.mention(calls.patients_in(message.text))
        self._evaluator.report(run, [Unread("a message of the model", one.unread) for one in messages if one.unread])
        if self._config.settings.keep_conversations:
            known = {threads.digest(dump(form)): form for form in (message.as_kept() for message in messages)}
            if new := [form for digest, form in known.items() if digest not in run.seen]:
                run.seen.update(known)
                detail, body = events.Detail(patients=tuple(run.patients)), self._scrubbed(run, dump(new))
                self._ledger.append(events.Spoken(subject=run.id, detail=detail, body=body))

    def _scrubbed(self, run: Run, body: bytes) -> bytes:
        for server in self._traffic.names:
            if credential := self._traffic.credential(run, [servers.on(server, one) for one in run.patients], server):
                body = credential.scrubbed(body)
        return without_credentials(body)


def _hash(prompt: str) -> str:
    return hashlib.sha256(prompt.encode(errors="replace")).hexdigest() if prompt else ""
