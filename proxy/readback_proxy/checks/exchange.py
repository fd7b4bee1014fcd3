"""The state of an exchange (one request and its answer) while its writes are being checked."""

import asyncio
import functools
import time
from dataclasses import dataclass, field

from readback_proxy.credentials.credential import Credential
from readback_rules import events
from readback_rules.fhir import formats
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.answers import Answer, final_response, read_answers
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.references import References
from readback_rules.fhir.resources import subject_of
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import told
from readback_rules.verdicts.callers import Key, keys_of
from readback_rules.verdicts.case import Case, Judgement, Reply, resolve_references

_NO_ANSWER_YET = Answer(told="unknown")
_MAX_READS = 12  # This caps one Bundle's reads in flight, which leaves some slots for other writes.


class Hold:
    """The meeting point in enforce mode: the answer waits for `is_judged`, and the checks then wait for `is_over`."""

    def __init__(self, writes: int) -> None:
        self.judgements: dict[str, Judgement] = {}
        self.is_judged, self.is_over = asyncio.Event(), asyncio.Event()
        self._writes = writes

    def offer(self, write: str, judgement: Judgement) -> None:
        self.judgements[write] = judgement
        if len(self.judgements) == self._writes:
            self.is_judged.set()


def fhir_version_of(request: events.RequestDetail) -> str:
    headers, query = request.headers, request.target.partition("?")[2]
    return formats.fhir_version(query, headers.get("accept", ""), headers.get("content-type", ""))


class Exchange:
    def __init__(
        self,
        requested: events.Requested,
        intent: Intent,
        base: Base,
        credential: Credential | None,
        sent_at: float,
        settle: float,
    ) -> None:
        """`credential` is None if there is none to make follow-up reads with."""
        assert requested.detail is not None
        self.id, self.requested, self.detail = requested.subject, requested, requested.detail
        self.intent, self.credential, self.settle = intent, credential, settle
        self.credentials = [credential] if credential else []  # every credential that it has used
        self.needs_credential = credential is None  # It has none, or the server no longer accepts it.
        self.sent = time.monotonic() - max(time.time() - sent_at, 0)  # This and `ended` are monotonic times.
        self.ended: float | None = None
        self.answered: events.Answered | None = None
        self.has_ended = asyncio.Event()
        self.was_job_followed = False
        self.finished: events.Finished | None = None
        self.open_checks = 0
        self.bytes_per_write = max(len(requested.body or b""), intent.size) // len(intent.writes)
        self.hold: Hold | None = None
        self.was_released = False
        self.handed: events.Handed | None = None
        self.erasure_mark = 0  # the ledger's count of erasures when this exchange was read from it
        self.shared_reads: dict[tuple[str, bool], asyncio.Task[Reply]] = {}  # A Bundle's checks share reads in flight.
        references = References(base.names)
        self.checks = [
            Check(
                events.write_of(self.id, write.entry),
                self,
                Case(
                    write=write,
                    base=base,
                    sent_at=sent_at,
                    answer=_NO_ANSWER_YET,
                    references=references,
                    run=self.detail.run,
                ),
            )
            for write in intent.writes
        ]
        self._first_write_by_patient: dict[str | None, str] = {}

    def seconds_to_settle(self) -> float:
        """Return the time that is left until the settle time, which is negative once that has passed."""
        return (self.ended or 0) + self.settle - time.monotonic()

    def read_with(self, credential: Credential) -> None:
        """Make follow-up reads with another credential than the one with which the request was sent."""
        self.credential = credential.for_fhir_version(fhir_version_of(self.detail))
        self.needs_credential = False
        self.credentials.append(credential)
        for check in self.checks:
            check.case.may_be_elsewhere = self.requested.scoped and not credential.is_scoped

    @functools.cached_property
    def job_lock(self) -> asyncio.Lock:
        return asyncio.Lock()

    @functools.cached_property
    def read_slots(self) -> asyncio.Semaphore:
        return asyncio.Semaphore(_MAX_READS)

    def end(self, answered: events.Answered | None, ago: float = 0.0, answers: list[Answer] | None = None) -> None:
        """Note the server's answer, which came `ago` seconds ago. Pass `answers` if it has been parsed already."""
        self.answered = answered
        self._apply_answers(answers or read_answers(self.intent, answered), ago)
        self.has_ended.set()

    def finish(self, finished: events.Finished, ago: float = 0.0) -> None:
        """Note the result of the exchange's job. The exchange then counts as having lasted until that result."""
        assert self.answered is not None
        answers = [
            told.after_its_job(check.case.answer, result, bool(check.repeats), self.intent.expects_a_job)
            for check, result in zip(self.checks, read_answers(self.intent, self.answered, finished), strict=True)
        ]
        self.answered, self.finished = final_response(self.answered, finished), finished
        self._apply_answers(answers, ago)

    def reassign(self, recognised: dict[int, str]) -> dict["Check", str | None]:
        """Give writes the entries that name their resources. Return those whose answer changed, with their old keys."""
        former = read_answers(self.intent, self.answered, self.finished)
        self.intent.recognised = recognised
        moved = {}
        for check, old, new in zip(
            self.checks, former, read_answers(self.intent, self.answered, self.finished), strict=True
        ):
            if new != old:
                moved[check] = check.case.key
                check.case.answer = told.after_changing_entries(check.case.answer, old, new)
        self._resolve_references()
        return moved

    def _apply_answers(self, answers: list[Answer], ago: float) -> None:
        self.ended = time.monotonic() - ago
        for check, answer in zip(self.checks, answers, strict=True):
            check.case.answer = Answer(told=answer.told, failure="withheld") if check.repeats else answer
            check.case.lasted = self.ended - self.sent
        self._resolve_references()

    def _resolve_references(self) -> None:
        cases = [check.case for check in self.checks]
        resolve_references(cases, self.intent.nest, self.detail.proxy + cases[0].base.path)

    def end_hold(self, handed: events.Handed | None) -> None:
        """Note what the agent was told at the end of a hold. `handed` is None if that was lost in a crash."""
        self.handed = handed
        corrected, failed = (set(handed.corrected), set(handed.failed)) if handed else (set(), set())
        may_have_left = self.was_released or not self.requested.guarded
        for check in self.checks:
            case = check.case
            case.corrected = check.id in corrected
            check.was_denied = case.corrected and check.id in failed and case.answer.accepted
            case.answer = told.after_the_hold(
                case.answer, handed, bool(check.repeats) and case.corrected, may_have_left
            )

    def hear(self, check: "Check", heard: events.Heard) -> None:
        """Note that the agent has been handed a success for this write, in the answer to a retry."""
        check.case.corrected = False
        check.case.answer = told.after_a_retry(check.case.answer, heard, self.intent.expects_a_job)

    def check_ended(self) -> None:
        """Drop the checks after the last has ended, so that their bodies are freed without the garbage collector."""
        self.open_checks -= 1
        if not self.open_checks and (self.hold is None or self.hold.is_over.is_set()):
            self.checks = []

    def subject_for(self, check: "Check") -> str:
        """Return the subject of a write's findings, which is the exchange's first write for the same patient."""
        if not self._first_write_by_patient:
            self._first_write_by_patient = {other.patient_or_placeholder: other.id for other in reversed(self.checks)}
        return self._first_write_by_patient.get(check.patient_or_placeholder, check.id)


@dataclass(slots=True, eq=False)
class Check:
    """One write, from its request to its verdict."""

    id: str
    exchange: Exchange
    case: Case
    reads: int = 0
    # For tracing, each read leaves whether it was of the prior state, its start, its end and its status.
    trail: list[tuple[bool, float, float, int]] = field(default_factory=list)
    filed_under: list[str] = field(default_factory=list)  # the resources under which `ConcurrentWrites` has filed it
    repeats: str | None = None  # the original for which this retry is withheld
    follows: str | None = None  # the previous attempt at the same order, whose caller had no success
    was_denied: bool = False  # Enforce mode turned the server's success into a 424.
    judgement: Judgement | None = None  # the latest verdict that was recorded
    serialized: tuple[Resource, bytes] | None = None  # a large stored resource, with its bytes for the ledger
    is_concluded: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def patient_or_placeholder(self) -> str | None:
        write = self.case.write
        unplaced = write.full_url if write.resource_type == "Patient" else subject_of(write.resource)
        return self.case.patient or unplaced

    @property
    def caller_keys(self) -> list[Key]:
        """The keys under which `Callers` keeps the newest credential of this write's caller."""
        exchange = self.exchange
        if self.case.answer.status in (401, 403):  # Nothing shows that this caller had a right to the record.
            return []
        return keys_of(exchange.requested.sender, exchange.detail.caller, exchange.detail.run, self.resources)

    @property
    def resources(self) -> list[str]:
        """The keys of the write's patient and resource, as far as they are known."""
        return list(filter(None, (self.case.patient, self.case.key)))

    @property
    def verdict(self) -> events.Verdict | None:
        """The latest verdict, even if a hold keeps it from being recorded yet."""
        hold = self.exchange.hold
        judgement = self.judgement or (hold.judgements.get(self.id) if hold else None)
        return judgement.verdict if judgement else None

    @property
    def has_found(self) -> bool:
        return self.verdict not in (None, "not_stored", "rejected", "unverifiable")
