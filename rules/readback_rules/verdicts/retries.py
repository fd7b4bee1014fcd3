"""Whether enforce mode withholds a create as the retry of an earlier one.

Each time that a caller sends a create is an *attempt*. An attempt *follows* the last one of the same order whose caller
provably had no success, and so forms a chain. The attempts of the chain that reached the server are its *originals*.

A retry is withheld in two cases only. In all others it is forwarded, as it would be without Readback:

- An original is in the record.
- The server accepted an original, and only Readback's delay kept that success from the caller.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from readback_rules.changes.elements import WITHDRAWN
from readback_rules.events import Answered, Caller, Verdict, exchange_of
from readback_rules.fhir import nesting
from readback_rules.fhir.answers import Answer
from readback_rules.fhir.bodies import Resource, dump
from readback_rules.fhir.writes import Intent, Write
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Judgement, Steps
from readback_rules.verdicts.check import read_back
from readback_rules.verdicts.duplicates import STORED
from readback_rules.verdicts.honest import Honest, outcome
from readback_rules.verdicts.lag import USUAL_SETTLE
from readback_rules.verdicts.reading import Absent, Seen
from readback_rules.verdicts.rechecks import TURNED_AWAY

State = Literal[
    "waiting",  # The caller is still there, or the sidecar died before it could say otherwise.
    "acknowledged",  # The caller was handed a success.
    "partly",  # The caller was handed a success for this write, in a Bundle of which another write failed.
    "unacknowledged",  # The caller was handed an error, or had hung up.
    "unknown",  # Readback stopped just as it was handing over the answer.
]

MAX_SILENCE = 15.0
_MIN_SEARCH_TIMEOUT = 2.0


class Attempt(Struct, kw_only=True):
    """One sending of a write. Sidecars exchange these through Redis, so the fields must keep their names."""

    write: str
    request: str  # the key of its whole request
    caller: Caller
    run: str  # a digest of the run's name
    began: float
    follows: str | None = None
    state: State = "waiting"
    gave_up_after: float | None = None  # the seconds after which the caller hung up, if it did
    repeats: str | None = None  # the original for which it was withheld
    has_its_job: bool = False  # Its caller was handed that original's running job.
    sent_at: float | None = None
    answer: Answer | None = None  # None until the exchange has ended
    lasted: float = 0.0
    settle: float = 0.0  # If it is absent this many seconds after the answer, it counts as lost.
    is_owed: bool = False  # Without Readback's delay, the caller would have had the server's success.
    was_denied: bool = False  # Readback turned the server's success into a 424.
    verdict: Verdict | None = None  # the verdict of its own check
    found: str | None = None  # the id of what that check found
    urls: tuple[str, ...] = ()  # of its server, as Redis has it

    @property
    def may_be_stored(self) -> bool:
        return self.answer is None or not (self.answer.never_left or self.answer.status in TURNED_AWAY)

    @property
    def resource_id(self) -> str | None:
        return self.found or (self.answer.resource_id if self.answer else None)

    @property
    def settles_at(self) -> float:
        return (self.sent_at or self.began) + self.lasted + self.settle if self.answer else math.inf

    def note_answer(self, case: Case, answered: Answered | None, settle: float, waited: float = 0) -> None:
        """Note the server's answer. `waited` is how long the guard kept the request before it sent it."""
        self.answer = replace(case.answer, heard=None)
        self.lasted, self.settle = case.lasted, settle
        # The caller left during the guard's wait, and the server then took less time than the caller had stayed.
        would_have_stayed = self.lasted < (self.gave_up_after or 0) <= waited
        is_in_time = answered is not None and (answered.handed is not None or would_have_stayed)
        self.is_owed = case.answer.accepted and is_in_time

    def note_424(self) -> None:
        """Readback itself has asked for the retry, so the original gets twice the time to appear."""
        self.is_owed, self.was_denied = False, True
        self.settle *= 2


class Record(Enum):
    """What the retry's own credential can see of an original."""

    HOLDS_IT = auto()
    HAS_ENDED_IT = auto()  # It was stopped or deleted, so the same order again is a new one.
    LACKS_IT = auto()
    LACKS_IT_SO_FAR = auto()
    REFUSES_THE_CALLER = auto()  # The server answers the retry's credential with 401.
    IS_SILENT = auto()  # The server has not answered at all.
    UNREADABLE = auto()


class Decision(Enum):
    """What to do with a retry. If its chain has several originals, the decision that is listed first wins."""

    WITHHOLD = auto()
    WAIT = auto()
    FORWARD_AND_PAGE = auto()
    FORWARD = auto()


def state_after(successes: list[bool], index: int) -> State:
    """`successes` says for each write whether the caller was handed a success. It is empty if nothing was handed."""
    if not (successes and successes[index]):
        return "unacknowledged"
    return "acknowledged" if all(successes) else "partly"


def open_to_a_retry(attempts: Iterable[Attempt], retry: Attempt) -> list[Attempt]:
    """Return the attempts that `retry` may follow, the oldest first."""
    known = sorted(attempts, key=lambda attempt: attempt.began)
    followed = {attempt.follows for attempt in known}
    return [
        attempt
        for attempt in known
        if attempt.write not in followed
        and (attempt.state == "unacknowledged" or (attempt.state == "partly" and attempt.request == retry.request))
    ]


def may_be_unacknowledged(attempts: Iterable[Attempt], retry: Attempt) -> list[Attempt]:
    """Return the earlier attempts for which it is not known whether their caller has had a success."""
    known = list(attempts)
    followed = {attempt.follows for attempt in known}
    unclear = (
        attempt for attempt in known if attempt.state in ("waiting", "unknown") and attempt.write not in followed
    )
    return [attempt for attempt in unclear if attempt.began <= retry.began and attempt.may_be_stored]


def chain(attempts: Mapping[str, Attempt], last: str | None) -> Iterator[Attempt]:
    """Yield the attempt `last` and those that it follows, the newest first."""
    left = dict(attempts)
    while last in left:
        yield (attempt := left.pop(last))
        last = attempt.follows


def decide_ownership(
    original: Attempt, resource_id: str, others: list[Attempt], exchange: str, was_touched: bool
) -> Decision:
    """Decide whether a stored order is the original's, so that the retry in `exchange` may be withheld for it.

    `others` are the attempts outside the retry's chain. `was_touched` says that a write may since have changed it.
    """
    if was_touched:  # A lagging read may still show an order that the agent has since stopped, and now places again.
        return Decision.FORWARD
    if original.answer is not None and original.answer.resource_id == resource_id:
        return Decision.WITHHOLD
    if _belongs_to_another(resource_id, others):
        return Decision.FORWARD
    return Decision.FORWARD_AND_PAGE if _has_concurrent_attempt(original, others, exchange) else Decision.WITHHOLD


def _belongs_to_another(resource_id: str, others: Iterable[Attempt]) -> bool:
    """Whether the server named this resource to another attempt, or an acknowledged attempt's check found it."""
    named = (
        other.resource_id if other.state == "acknowledged" else other.answer and other.answer.resource_id
        for other in others
    )
    return resource_id in named


def _has_concurrent_attempt(original: Attempt, others: Iterable[Attempt], exchange: str) -> bool:
    """Whether an order that a search found could instead be that of another caller, who has or awaits its success.

    The writes of the retry's own `exchange` do not count, since each of them can claim only one resource.
    """
    return any(
        other.state != "unacknowledged"
        and other.sent_at is not None
        and other.may_be_stored
        and other.resource_id is None
        and (other.answer is None or other.sent_at + other.lasted > original.began - reading.GREY_ZONE)
        for other in others
        if exchange_of(other.write) != exchange and other.verdict in (None, "unverifiable")
    )


def find_original(case: Case, original: Attempt, settled: bool) -> Steps[tuple[Record, Resource | None]]:
    """Find what the record holds of an original. `case` has the retry's write, and the original's answer and times."""
    write, current = case.write, None
    try:
        if write.action == "create" and original.resource_id:
            current = yield from reading.read(case, write.resource_type, original.resource_id)
    except Doubt:
        return Record.UNREADABLE, None
    if isinstance(current, Absent) and current.deleted:
        return Record.HAS_ENDED_IT, None
    judgement = yield from read_back(case, settled)
    stored = current.resource if isinstance(current, Seen) else judgement.stored
    if write.action == "create" and stored and _has_ended(write, stored):
        return Record.HAS_ENDED_IT, None
    if judgement.verdict == "unverifiable":
        return Record.UNREADABLE, None
    if judgement.verdict not in STORED:
        return Record.LACKS_IT if judgement.final else Record.LACKS_IT_SO_FAR, None
    # Only the original's own check, which knows of other writes, can tell an altered order from another one.
    is_altered = any(difference.clinical for difference in judgement.differences)
    if is_altered and original.found != str((stored or {}).get("id")):
        return Record.UNREADABLE, None
    return Record.HOLDS_IT, stored


def _has_ended(write: Write, stored: Resource) -> bool:
    return stored.get("status") in WITHDRAWN and (write.resource or {}).get("status") not in WITHDRAWN


def decide(original: Attempt, retry: Attempt, record: Record, may_wait: bool) -> Decision:
    if record is Record.HOLDS_IT:
        return Decision.WITHHOLD
    if record in (Record.HAS_ENDED_IT, Record.LACKS_IT):
        return Decision.FORWARD
    was_found = original.verdict in STORED
    is_hidden = record is Record.REFUSES_THE_CALLER or (was_found and record is Record.LACKS_IT_SO_FAR)
    if is_hidden and not is_same_caller(original, retry):
        return Decision.FORWARD  # A token can select a tenant, and then this is that tenant's first order.
    # With no sign of another tenant, two tokens that name no account are taken for one that was renewed.
    may_be_same_caller = original.caller.account == retry.caller.account or is_same_caller(original, retry)
    if was_found and may_be_same_caller:
        return Decision.WITHHOLD
    is_unreadable = record is not Record.LACKS_IT_SO_FAR
    is_refused = original.answer is not None and original.answer.refused
    if is_unreadable and (original.verdict in ("rejected", "not_stored", "no_effect") or is_refused):
        return Decision.FORWARD
    is_waiting_futile = is_unreadable and record is not Record.IS_SILENT and original.verdict is not None
    if may_wait and not is_waiting_futile:
        return Decision.WAIT
    return Decision.WITHHOLD if original.is_owed and may_be_same_caller else Decision.FORWARD_AND_PAGE


def is_same_caller(original: Attempt, retry: Attempt) -> bool:
    theirs, own = original.caller, retry.caller
    shared = ((theirs.account, own.account), (original.run, retry.run))
    return theirs.fingerprint == own.fingerprint or any(one and one == other for one, other in shared)


def search_timeout(original: Attempt, retry: Attempt, hold: float) -> float:
    """Return how long to search for an original. A caller that is owed a success must get it before it gives up."""
    if original.is_owed and is_same_caller(original, retry):
        return min(hold, original.gave_up_after or hold) / 2
    return max(hold, _MIN_SEARCH_TIMEOUT)


def may_wait(original: Attempt, retry: Attempt, record: Record, hold: float, is_caller_there: bool, now: float) -> bool:
    """Whether a retry goes on waiting for an original that has not appeared in the record."""
    waited, answer = now - retry.began, original.answer
    max_wait = max(original.settle, USUAL_SETTLE)
    if original.is_owed:  # Another credential may be another tenant's, which is clear only once the original appears.
        return waited < (search_timeout(original, retry, hold) if is_same_caller(original, retry) else max_wait)
    if original.sent_at is None:  # The original is itself a retry, and still waits.
        return waited < 2 * max_wait
    if record is Record.IS_SILENT and is_caller_there and waited < MAX_SILENCE:
        return True  # The retry would hang too, and both would be stored once the server recovers.
    is_on_its_way = answer is None or (answer.accepted and now < original.settles_at)
    return min(waited, now - original.sent_at) < hold or (is_on_its_way and is_caller_there and waited < max_wait)


def answer_for(original: Attempt, retry: Attempt, write: Write, read: Resource | None) -> Honest:
    """Return a withheld retry's answer. It shows the stored order only if the retry's credential has `read` it."""
    status = 201 if write.action == "create" else 200
    answer = original.answer or Answer(told="nothing")
    if read:
        return Honest.stored(status, read)
    if answer.job and original.verdict not in STORED:
        return Honest(202, job=answer.job)
    if original.resource_id and write.resource and is_same_caller(original, retry):
        echo = {name: value for name, value in write.resource.items() if name != "meta"} | {"id": original.resource_id}
        return Honest.at(status, write.resource_type, original.resource_id, answer.version, echo)
    return Honest(status, outcome("information", "informational", "The server took this when it was first sent."))


def to_withhold(intent: Intent, answers: Mapping[int, Honest]) -> set[int]:
    """Of the writes whose originals can answer for them, return the indexes of those to leave out of the request."""
    creates = {intent.writes[index].entry or 0 for index in answers if intent.writes[index].action == "create"}
    beside_one = nesting.with_their_transactions(intent.nest, creates) if intent.nest else creates
    indexes = {index for index in answers if (intent.writes[index].entry or 0) in beside_one}
    rest = [write.resource for index, write in enumerate(intent.writes) if index not in indexes] if indexes else []
    # An entry that a forwarded one refers to can be left out only if its location is known.
    unnamed = [index for index in indexes if intent.writes[index].full_url and not answers[index].location]
    forwarded = dump(rest) if unnamed else b""
    return indexes - {index for index in unnamed if dump(intent.writes[index].full_url) in forwarded}


def judgement_of(original: Attempt, record: Record, read: Resource | None) -> Judgement:
    """Return the verdict on a withheld retry."""
    if record is Record.HOLDS_IT or original.verdict in STORED:
        reason = f"it repeats write {original.write}, which is in the record, and was not sent"
        return Judgement("no_effect", reason, read)
    return Judgement("unverifiable", f"it repeats write {original.write}, which the server accepted, and was not sent")
