"""Takes in what the taps and the relay see of a run. Of all of it, the ledger gets write calls, results and claims."""

import asyncio
import hashlib
import time
from collections import OrderedDict
from collections.abc import Container, Iterable

from multidict import CIMultiDict

from readback_proxy.checks.exchange import Exchange
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.caller import Credential
from readback_proxy.credentials.scrubbing import without_credentials
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net import run_names
from readback_proxy.net.arrival import Arrival
from readback_proxy.net.run_names import Names
from readback_proxy.runs.corrections import Corrections
from readback_proxy.runs.evaluator import Evaluator
from readback_proxy.runs.recent_traffic import LIFETIME, RecentTraffic
from readback_proxy.runs.registry import Runs
from readback_proxy.runs.run import CORRECTED, Run, Watched
from readback_rules import events
from readback_rules.claims.reading import MAX_TEXT_LENGTH, TOO_LONG
from readback_rules.conversation import calls, notes, results, threads
from readback_rules.conversation.messages import Answer, Call, Message, Question, Result
from readback_rules.conversation.notes import Text
from readback_rules.conversation.run_history import Step
from readback_rules.conversation.threads import Pair, hearing
from readback_rules.conversation.unread import Unread
from readback_rules.events import Through
from readback_rules.fhir.bodies import dump

_MAX_KEPT = 2**16  # of a result
_UNNAMED_SPAN = 600  # seconds for which unread traffic with no run's name shares a finding
_MAX_UNSENT = 2000
_MAX_KEYS = 20


class Intake:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        runs: Runs,
        traffic: RecentTraffic,
        judge: Evaluator,
        corrections: Corrections,
    ) -> None:
        self.runs, self.corrections = runs, corrections
        self._passed_unread = 0.0  # when a request to the model last did
        self._config, self._ledger, self._traffic, self._judge = config, ledger, traffic, judge
        self._unsent: OrderedDict[str, list[Watched]] = OrderedDict()  # model calls that may yet be seen in MCP

    @property
    def is_overloaded(self) -> bool:
        return self._judge.is_overloaded

    def asked(
        self,
        names: Names,
        question: Question,
        pairs: dict[str, Pair],
        since: float,
        holds: bool,
        corrected: Container[str],
    ) -> tuple[Run, dict[str, Watched]]:
        """Give the run, and the write calls whose results are known at first hand. These, `pairs`, and the results that
        were `corrected` earlier are by mark."""
        run, found = self.runs.find(names, threads.links_back(question), "model", since), dict[str, Watched]()
        if self._config.settings.redis and not run.is_open:
            keys = (pair.key for pair in pairs.values() if pair.is_unique and self._writes(pair))
            run.history = tuple(keys)[-_MAX_KEYS:]
        self.runs.go_on(run, run.served if run.served[0] else (question.model, _hash(question.system)))
        self._take_words(run, question.messages)
        for (mark, pair), watched in zip(pairs.items(), run.recall(list(pairs.values()), "model"), strict=True):
            is_sent_again = pair.is_unique and mark in corrected
            if watched is None and pair.call and pair.is_fresh and not is_sent_again:
                watched = self._called(run, pair.key, pair.call, "model", None)  # made where the tap did not see it
            if watched is None or pair.result is None:
                continue
            if is_new := pair.is_fresh and "model" not in watched.told_through:
                watched.is_first_hand, watched.mark = True, mark
            may_correct = holds and is_new and pair.result.replace is not None and not self._may_be_seen(watched.step)
            self.returned(watched, pair.result, "model", may_correct)
            found |= {mark: watched} if watched.is_first_hand else {}
        return run, found

    def note_unread_request(self) -> None:
        self._passed_unread = time.time()

    def unread(self, of: Run | Names, part: Unread, through: Through) -> None:
        """A limit has left a part unread. Traffic that was not read at all has only its names to go by."""
        if isinstance(of, Names):
            links = [] if of.run else [f"unread {of.who} {time.time() // _UNNAMED_SPAN}"]
            of = self.runs.find(of, links, through, time.time() - LIFETIME * (through == "transcript"))
            self.runs.link(of, links)
        self.runs.go_on(of)
        self._judge.report(of, [part])

    def _may_be_seen(self, step: Step) -> bool:
        """Whether its result may have reached the model already, in a request that was not read."""
        return self._passed_unread > (step.since or time.time() - LIFETIME)

    def answered(self, run: Run, question: Question, answer: Answer, since: float) -> None:
        said, pairs = answer.message, [pair for pair in threads.pairs([answer.message]) if pair.call]
        self.runs.go_on(run, (answer.model or question.model, _hash(question.system) or run.served[1]))
        self.runs.link(run, threads.links_on(question, answer))
        self._take_words(run, [said])
        is_final = answer.is_whole and all(pair.result for pair in pairs)
        for key in {pair.key for pair in pairs} & run.by_key.keys():  # the harness may have thrown an answer away
            run.by_key[key] = [one for one in run.by_key[key] if one.told_through]
        for pair in pairs:
            assert pair.call is not None
            watched = self._called(run, pair.key, pair.call, "model", since)
            if not threads.is_unique(pair.call.id):  # where the provider keeps the history, a result has only the id
                run.by_key.pop(alias := threads.digest(pair.call.id), None)
                run.by_key.update({alias: [watched]} if watched else {})
            if watched:
                self._await_in_mcp(pair.call, watched)
                if pair.result:
                    self.returned(watched, pair.result, "model", holds=False)
            elif text := notes.in_call(pair.call, self._config.tools):
                self._take_text(run, text)
                is_final |= not text.is_note
        if is_final:
            self._take_text(run, Text(said.text, is_note=False), is_new=True)
            self.runs.end(run, "answer")

    def called(self, names: Names, session: str, call: Call) -> Watched | None:
        """Over MCP. If the model tap has seen the model make this call, it is that one, and so is a retry of it."""
        now, waiting = time.time(), self._unsent.get(threads.digest(call.arguments), [])
        waiting[:] = [watched for watched in waiting if not watched.heard]
        for watched in sorted(waiting, key=lambda one: one.is_in_mcp):
            is_anothers = names.is_named and watched.run.names.is_named and names.run != watched.run.names.run
            if not is_anothers and watched.step.reported != "success":
                watched.is_in_mcp = True
                watched.told_through.discard("mcp")
                return watched
        text = notes.in_call(call, self._config.tools)
        if not text and not calls.requested_writes(call, self._config.tools):
            return None
        run = self.runs.find(names, [session], "mcp", now)
        self.runs.link(run, filter(None, [session]))
        self.runs.go_on(run)
        found = self._called(run, run.next_subject(), call, "mcp", now)
        if text and not found and run.through != "model":
            self._take_text(run, text)
        return found

    def returned(self, watched: Watched, result: Result, through: Through, holds: bool) -> None:
        """With `holds`, the judge may correct it while `hold` is awaited."""
        run, step = watched.run, watched.step
        is_known = through in watched.told_through or (through == "transcript" and "model" in watched.told_through)
        is_known |= bool(watched.correction) and "model" in watched.told_through  # what it has got must not change
        watched.told_through.add(through)
        watched.heard = watched.heard or (hearing(result.text) if through != "mcp" else "")
        if is_known or (watched.correction and CORRECTED in result.text):
            return
        self.runs.go_on(run)
        step.until, watched.correction = step.until if through == "transcript" else time.time(), None
        body = self._storable(run, result.text[:_MAX_KEPT].encode(errors="replace"))
        detail, (step.reported, unread) = events.Detail(patients=_patients(run, step)), results.read(result)
        self._judge.report(run, unread)
        self._ledger.append(
            events.Returned(
                subject=step.subject,
                through=through,
                reported=step.reported,
                until=step.until,
                detail=detail,
                body=body,
            )
        )
        if holds:
            watched.held = through, asyncio.get_running_loop().create_future()
        self._judge.stir(run)

    async def hold(self, found: Iterable[Watched]) -> None:
        """Wait until these results are weighed, for at most `hold` seconds. After that they go as they are."""
        held = [watched for watched in found if watched.held]
        try:
            if held:
                await asyncio.wait([watched.held[1] for watched in held if watched.held], timeout=self._config.hold)
        finally:
            for watched in held:
                watched.held = None
        if any(watched.correction for watched in held):
            await self._ledger.durable()

    def transcript(self, names: Names, messages: list[Message], model: str, credential: Credential) -> Run:
        """Nothing says when its run began, so the writes of the last hour may be its own."""
        run = self.runs.find(names, (), "transcript", time.time() - LIFETIME)
        run.credential = credential if credential.is_needed else None
        self.runs.go_on(run, run.served if run.served[0] else (model, _hash(Question(messages).system)))
        self._take_words(run, messages)
        pairs, in_mcp = threads.pairs(messages), [one for one in run.watched if one.told_through == {"mcp"}]
        for pair, known in zip(pairs, run.recall(pairs, "transcript"), strict=True):
            watched = known or (pair.call and self._from_transcript(run, pair.key, pair.call, in_mcp))
            if watched and pair.result:
                self.returned(watched, pair.result, "transcript", holds=False)
        for text in notes.in_transcript(messages, self._config.tools):
            self._take_text(run, text)
        self.runs.end(run, "transcript")
        return run

    def read(self, name: str | None, patients: Iterable[str], headers: CIMultiDict[str], target: str) -> None:
        self._traffic.note(name, patients, headers, target)
        if run := self.runs.named(name):
            self.runs.touch(run)

    def wrote(self, exchange: Exchange, arrival: Arrival) -> None:
        """A note among the writes is judged when its run ends. A write may also mend what its run got wrong."""
        name = exchange.detail.run
        self.read(
            name, filter(None, (check.case.patient for check in exchange.checks)), arrival.headers, arrival.target
        )
        run = self.runs.named(name)
        for case in (check.case for check in exchange.checks if check.case.write.resource_type in notes.TYPES):
            written = notes.in_resource(resource := case.write.resource or {})
            if (unread := [] if written else notes.unread_in(resource)) or written:
                names = run_names.names_of(arrival.request.headers, arrival.prefix, self._config.agents)
                run = run or (self.runs.open_for(case.patient) if case.patient and not names.is_named else None)
                run = run or self.runs.find(names, (), "fhir", time.time() - LIFETIME)
                run.mention({case.patient: True} if case.patient else {})
                self.runs.go_on(run)
                self._judge.report(run, unread)
                self._take_text(run, Text(written, is_note=True, source=case.write.resource_id or ""))
        if run and run.has_standing:
            run.wants_review = True
            self._judge.stir(run)

    def _called(self, run: Run, key: str, call: Call, through: Through, since: float | None) -> Watched | None:
        run.mention(calls.patients_in(call.arguments))
        if not (requested_writes := calls.requested_writes(call, self._config.tools)):
            run.elsewhere |= notes.done_elsewhere(call)
            return None
        step = Step(subject=run.next_subject(), tool=call.tool, requested_writes=requested_writes, since=since)
        detail = events.CallDetail(
            patients=_patients(run, step), tool=call.tool, key=key, is_unique=threads.is_unique(call.id)
        )
        body = self._storable(run, dump(call.arguments))
        self._ledger.append(events.Called(subject=step.subject, through=through, since=since, detail=detail, body=body))
        self._judge.rivals.add(step)
        return run.watch(key, step)

    def _writes(self, pair: Pair) -> bool:
        return pair.call is None or bool(calls.requested_writes(pair.call, self._config.tools))

    def _from_transcript(self, run: Run, key: str, call: Call, in_mcp: list[Watched]) -> Watched | None:
        requested_writes = calls.requested_writes(call, self._config.tools) if in_mcp else []
        for watched in in_mcp:
            if watched.told_through == {"mcp"} and watched.step.requested_writes == requested_writes:
                run.by_key.setdefault(key, []).append(watched)
                return watched
        return self._called(run, key, call, "transcript", None)

    def _await_in_mcp(self, call: Call, watched: Watched) -> None:
        waiting = self._unsent.setdefault(threads.digest(call.arguments), [])
        waiting[:] = [*(one for one in waiting[-20:] if not one.heard), watched]
        if len(self._unsent) > _MAX_UNSENT:
            self._unsent.popitem(last=False)

    def _take_text(self, run: Run, text: Text, is_new: bool = False) -> None:
        """The same text may come by several ways, and a transcript repeats what the taps have seen."""
        known = threads.digest(text.words, text.is_note, text.source)
        if text.words.strip() and (is_new or known not in run.seen):
            run.seen.add(known)
            self._judge.report(run, [text.unread(TOO_LONG)] * (len(text.words) > MAX_TEXT_LENGTH))
            words = self._storable(run, text.words[:MAX_TEXT_LENGTH].encode(errors="replace")).decode()
            self._judge.read(run, text._replace(words=words))

    def _take_words(self, run: Run, messages: list[Message]) -> None:
        for message in messages[:3] + messages[-1:]:
            run.mention(calls.patients_in(message.text) if message.role == "user" and not message.results else {})
        self._judge.report(run, [Unread("a message of the model", one.unread) for one in messages if one.unread])
        if self._config.settings.keep_conversations:
            known = {threads.digest(dump(form)): form for form in (message.as_kept() for message in messages)}
            if new := [form for digest, form in known.items() if digest not in run.seen]:
                run.seen.update(known)
                detail, body = events.Detail(patients=tuple(run.patients)), self._storable(run, dump(new))
                self._ledger.append(events.Spoken(subject=run.id, detail=detail, body=body))

    def _storable(self, run: Run, body: bytes) -> bytes:
        credential = self._traffic.credential(run, list(run.patients))
        return without_credentials(credential.scrubbed(body) if credential else body)


def _patients(run: Run, step: Step) -> tuple[str, ...]:
    return tuple(dict.fromkeys(requested.patient for requested in step.requested_writes if requested.patient)) or tuple(
        run.patients
    )


def _hash(prompt: str) -> str:
    return hashlib.sha256(prompt.encode(errors="replace")).hexdigest() if prompt else ""
