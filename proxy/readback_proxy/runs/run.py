"""A run while it goes on, and the events that tell of it."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from readback_proxy.credentials.caller import Credential
from readback_proxy.net.run_names import Names
from readback_rules import events
from readback_rules.conversation.notes import Text
from readback_rules.conversation.run_history import Step
from readback_rules.conversation.threads import Pair, hearing
from readback_rules.conversation.unread import Unread
from readback_rules.events import Act, Through

MAX_PATIENTS = 50
CORRECTED = "Readback checked the record, and corrected this result:"


class Correction(NamedTuple):
    words: str
    is_error: bool


@dataclass(slots=True, eq=False)
class Watched:
    """A call that writes."""

    run: "Run"
    step: Step
    told_through: set[Through] = field(default_factory=set)
    heard: str = ""  # the digest of its result, as the model's history has it
    is_in_mcp: bool = False
    is_first_hand: bool = False  # this sidecar passed its result to the model when that was new
    mark: str = ""  # of that result
    correction: Correction | None = None
    held: tuple[Through, asyncio.Future[None]] | None = None  # where enforce mode keeps its result from the model


@dataclass(slots=True, eq=False)
class Run:
    id: str
    names: Names
    through: Through
    since: float
    is_open: bool = False
    began: float = field(default_factory=time.monotonic)
    last_seen: float = field(default_factory=time.monotonic)
    ended: float = 0.0  # on that clock too
    in_flight: int = 0
    count: int = 0
    served: tuple[str, str] = ("", "")  # the model, and the hash of the system prompt
    patients: dict[str, bool] = field(default_factory=dict)  # and whether that is surely their id
    credential: Credential | None = None  # a transcript's
    watched: list[Watched] = field(default_factory=list)
    by_key: dict[str, list[Watched]] = field(default_factory=dict)
    history: tuple[str, ...] = ()  # the unique keys of calls that were made before this process saw it
    known_as: set[str] = field(default_factory=set)
    links: list[str] = field(default_factory=list)
    texts: list[tuple[Text, float]] = field(default_factory=list)  # whose claims are not yet in the ledger
    seen: set[str] = field(default_factory=set)  # digests of texts, and of what keep_conversations has kept
    unread: set[Unread] = field(default_factory=set)  # what has a finding already
    elsewhere: set[Act] = field(default_factory=set)
    due: float | None = None  # when its claims are weighed, even if it has not ended
    wants_review: bool = False
    is_stirred: asyncio.Event = field(default_factory=asyncio.Event)
    is_recorded: asyncio.Event = field(default_factory=asyncio.Event)  # no text waits
    task: asyncio.Task[None] | None = None
    reading: asyncio.Task[None] | None = None  # of its texts
    has_standing: bool = False  # a finding that a later write may resolve
    later: list[asyncio.TimerHandle] = field(default_factory=list)

    @classmethod
    def of(cls, opened: events.Opened, detail: events.RunDetail) -> "Run":
        name = None if detail.run == opened.subject else detail.run
        names = Names(name, detail.task, opened.agent, opened.agent_version, opened.is_named, detail.unlisted)
        return cls(opened.subject, names, opened.through, opened.since, served=(detail.model, detail.prompt))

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

    def watch(self, key: str, step: Step) -> Watched:
        self.watched.append(watched := Watched(self, step))
        self.by_key.setdefault(key, []).append(watched)
        return watched

    def recall(self, pairs: list[Pair], through: Through) -> list[Watched | None]:
        """Which call each pair is. Retries share a key, and a history is trimmed at its start, so they count from
        the end. An earlier result is known by its words too, so that no correction lands on another call."""
        found: list[Watched | None] = []
        taken: set[Watched | None] = set()
        for pair in reversed(pairs):
            known = [one for one in reversed(self.by_key.get(pair.key, ())) if one not in taken]
            if known and pair.result and not pair.is_unique:
                heard = hearing(pair.result.text)
                waiting = [one for one in known if not one.heard and (pair.is_fresh or through == "transcript")]
                same = [one for one in known if one.heard == heard]
                known = waiting + same if through == "model" else same + waiting + known
            found.append(next(iter(known), None))
            taken.add(found[-1])
        return found[::-1]

    def opened(self) -> events.Opened:
        model, prompt = self.served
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
                keys=self.history,
                unlisted=self.names.unlisted,
            ),
        )
