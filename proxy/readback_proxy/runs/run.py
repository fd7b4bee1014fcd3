"""The state that a sidecar keeps in memory for one run."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from readback_proxy.credentials.credential import Credential
from readback_proxy.net.model_access import ModelAccess
from readback_proxy.net.run_names import RunNames
from readback_rules import events
from readback_rules.conversation.messages import Question
from readback_rules.conversation.notes import Text
from readback_rules.conversation.run_history import Step
from readback_rules.conversation.threads import Pair, hearing
from readback_rules.events import Act, Through

MAX_PATIENTS = 50
CORRECTED = "Readback checked the record, and corrected this result:"


class Correction(NamedTuple):
    words: str
    is_error: bool


@dataclass(slots=True, eq=False)
class TrackedCall:
    """A tool call. One that promises no write is kept out of the ledger until it turns out to have made one."""

    run: "Run"
    step: Step
    key: str = ""  # matches it to its result
    arguments_digest: str = ""
    held_back: list[events.Called | events.Returned] = field(default_factory=list)  # empty once it is in the ledger
    told_through: set[Through] = field(default_factory=set)  # the taps that have seen its result
    result_digest: str = ""  # of its result as the model's history has it
    is_in_mcp: bool = False
    is_first_hand: bool = False  # this sidecar passed its result to the model when that was new
    mark: str = ""  # identifies that result in later requests
    correction: Correction | None = None
    hold: tuple[Through, asyncio.Future[None]] | None = None  # the tap that holds its result, and the signal to let go


@dataclass(slots=True, eq=False)
class Run:
    id: str
    names: RunNames
    through: Through
    since: float
    is_open: bool = False
    began: float = field(default_factory=time.monotonic)
    last_seen: float = field(default_factory=time.monotonic)
    ended: float = 0.0  # monotonic, like the two above
    in_flight: int = 0  # requests to the model
    count: int = 0  # of its calls and texts
    model_info: tuple[str, str] = ("", "")  # the model, and a hash of the system prompt
    traceparent: str | None = None  # the agent's span, as its latest traffic gave it
    model_access: ModelAccess | None = None  # only with `claims_by_agent_model`
    patients: dict[str, bool] = field(default_factory=dict)  # true if the key is surely a FHIR id
    charted: list[str] = field(default_factory=list)  # its patients whose server is known from a note or the ledger
    credentials: dict[str, Credential] = field(default_factory=dict)  # with which its transcript came, by server
    calls: list[TrackedCall] = field(default_factory=list)  # those in the ledger
    unrecorded: list[TrackedCall] = field(default_factory=list)  # those that may yet turn out to have made a write
    last_words: tuple[TrackedCall, Text] | None = None  # its final message, if that call never gets a result
    owed_results: set[TrackedCall] = field(default_factory=set)  # the calls whose results a later request is to fetch
    owed_answers: dict[str, tuple[Question, float]] = field(default_factory=dict)  # by id: what was asked, and when
    is_cut_off: bool = False  # the model's last answer broke off in the middle of its words
    by_key: dict[str, list[TrackedCall]] = field(default_factory=dict)
    earlier_keys: tuple[str, ...] = ()  # the unique keys of calls that were made before this process saw it
    known_as: set[str] = field(default_factory=set)  # the names under which the registry finds it
    links: list[str] = field(default_factory=list)  # keys by which its next request is recognised without a name
    texts: list[tuple[Text, float]] = field(default_factory=list)  # whose claims are not yet in the ledger
    seen: set[str] = field(default_factory=set)  # digests of texts, calls' ids, and what keep_conversations has kept
    unread: set[str] = field(default_factory=set)  # the words of each unread part that has a finding already
    done_elsewhere: set[Act] = field(default_factory=set)  # by tools that do not write to the FHIR server
    blank_texts: int = 0  # how many of its subjects are texts with no claim
    due: float | None = None  # when its claims are evaluated, even if it has not ended
    wants_recheck: bool = False
    is_woken: asyncio.Event = field(default_factory=asyncio.Event)
    is_recorded: asyncio.Event = field(default_factory=asyncio.Event)  # set once `texts` and `undecided` are empty
    evaluation_task: asyncio.Task[None] | None = None
    extraction_task: asyncio.Task[None] | None = None
    has_open_finding: bool = False  # which a later write may resolve
    recheck_timers: list[asyncio.TimerHandle] = field(default_factory=list)

    @classmethod
    def of(cls, opened: events.Opened, detail: events.RunDetail) -> "Run":
        name = None if detail.run == opened.subject else detail.run
        names = RunNames(name, detail.task, opened.agent, opened.agent_version, opened.is_named, detail.unlisted)
        return cls(opened.subject, names, opened.through, opened.since, model_info=(detail.model, detail.prompt))

    @property
    def name(self) -> str:
        return self.names.run or self.id

    def next_subject(self) -> str:
        self.count += 1
        return f"{self.id}.{self.count}"

    def mention(self, patients: dict[str, bool]) -> None:
        for patient, is_sure in patients.items():
            if len(self.patients) < MAX_PATIENTS or patient in self.patients:
                self.patients[patient] = is_sure or self.patients.get(patient, False)

    @property
    def is_blank(self) -> bool:
        """Whether it has no call and no claim so far, and so nothing to evaluate."""
        return self.count == self.blank_texts and not self.undecided

    @property
    def undecided(self) -> list[TrackedCall]:
        """The unrecorded calls that have returned, and during which a write passed."""
        return [tracked for tracked in self.unrecorded if tracked.step.reported]

    def track(self, key: str, step: Step) -> TrackedCall:
        """Track a call that is in the ledger already."""
        tracked = TrackedCall(self, step, key)
        self.calls.append(tracked)
        self.by_key.setdefault(key, []).append(tracked)
        return tracked

    def admit(self, tracked: TrackedCall) -> list[events.Called | events.Returned]:
        """Give an unrecorded call its number in the run, and return its events for the ledger."""
        released, tracked.held_back, tracked.step.subject = tracked.held_back, [], self.next_subject()
        for event in released:
            event.subject = tracked.step.subject
        self.unrecorded.remove(tracked)
        self.calls.append(tracked)
        return released

    def dismiss(self, tracked: TrackedCall) -> None:
        """Forget a call that made no write, and let its result pass."""
        self.unrecorded = [one for one in self.unrecorded if one is not tracked]
        del tracked.held_back[1:]
        if tracked.told_through != {"mcp"}:  # or else the harness may try it again before it tells the model
            self.by_key[tracked.key] = [one for one in self.by_key.get(tracked.key, ()) if one is not tracked]
            if not self.by_key[tracked.key]:
                del self.by_key[tracked.key]
        if tracked.hold and not tracked.hold[1].done():
            tracked.hold[1].set_result(None)

    def recall(self, pairs: list[Pair], through: Through) -> list[TrackedCall | None]:
        """Return the tracked call, if any, for each pair of a call and its result in a conversation.

        Retries share a key, and a history is trimmed at its start, so pairs are matched from the end. An earlier result
        must also match by its text, so that no correction lands on another call.
        """
        found: list[TrackedCall | None] = []
        taken: set[TrackedCall | None] = set()
        for pair in reversed(pairs):
            known = [one for one in reversed(self.by_key.get(pair.key, ())) if one not in taken]
            if known and pair.result and not pair.is_unique:
                result_digest = hearing(pair.result.text)
                waiting = [one for one in known if not one.result_digest and (pair.is_fresh or through == "transcript")]
                same = [one for one in known if one.result_digest == result_digest]
                known = waiting + same if through == "model" else same + waiting + known
            found.append(next(iter(known), None))
            taken.add(found[-1])
        return found[::-1]

    def opened(self) -> events.Opened:
        model, prompt = self.model_info
        return events.Opened(
            subject=self.id,
            through=self.through,
            since=self.since,
            is_named=self.names.is_named,
            agent=self.names.agent,
            agent_version=self.names.agent_version,
            detail=events.RunDetail(
                patients=tuple(self.patients),
                run=self.name,
                task=self.names.task,
                model=model,
                prompt=prompt,
                keys=self.earlier_keys,
                unlisted=self.names.unlisted,
            ),
        )
