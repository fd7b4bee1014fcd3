"""What a check is given, what it may ask for, and what it gives back."""

from collections.abc import Generator
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, TypeVar

from msgspec import Struct

from readback_rules.changes import drafts
from readback_rules.changes.compare import Comparison
from readback_rules.events import Difference, Layer, Profile, Verdict
from readback_rules.fhir import formats, nesting
from readback_rules.fhir.addresses import Base, canonical
from readback_rules.fhir.answers import Answer
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.nesting import BundleTree
from readback_rules.fhir.references import References
from readback_rules.fhir.resources import patient_of, subject_of
from readback_rules.fhir.types import ORDERS
from readback_rules.fhir.writes import Write
from readback_rules.verdicts.profiling import Lesson


class PriorState(Struct):
    """What the record held before a write: the resource, none, or all that a condition matched."""

    resources: list[Resource]
    deleted: bool = False

    @property
    def only(self) -> Resource | None:
        return self.resources[0] if len(self.resources) == 1 else None


class Case(Struct, kw_only=True):
    write: Write
    base: Base
    sent_at: float  # by the proxy's clock
    answer: Answer
    profile: Profile = Profile()
    lands_as_draft: bool = False  # the operator says that every new order waits for a signature
    lessons: list[Lesson] = []  # what this round's replies have shown of the server
    lacks_dates: bool = False  # `write` is a retry that stands for its original, whose own dates are not known
    ahead: float = 0.0  # seconds by which that clock is ahead of the server's, as the last search showed
    lasted: float = 0.0
    prior_state: PriorState | None = None  # None if it could not be read
    references: References
    unplaced: dict[str, Write] = {}  # placeholders of the Bundle whose ids the answer does not give
    already_attributed: bool = False  # the answer names a resource that another write created
    may_be_elsewhere: bool = False  # reads lack headers that the write had
    corrected: bool = False  # enforce mode told the agent what the record holds
    is_read_in_bulk: bool = False  # a search for many of its Bundle's resources stands in for its read
    run: str | None = None
    version_read: str | None = None  # of the resource, when the agent last read it

    @property
    def before(self) -> Resource | None:
        return self.prior_state.only if self.prior_state else None

    @property
    def may_await_signing(self) -> bool:
        """Whether the write is to a new order or to a draft. A live order that turns into a draft is out of force."""
        was_not_live = self.prior_state is not None and all(map(drafts.is_draft, self.prior_state.resources))
        return self.write.resource_type in ORDERS and (self.write.action == "create" or was_not_live)

    @property
    def resource_id(self) -> str | None:
        """The resource that the write concerns, as far as request and answer say."""
        write, answered = self.write, self.answer.resource_id
        if write.action == "create" or (
            self.prior_state and not self.prior_state.resources and write.action == "update"
        ):
            return answered or write.resource_id
        matched = self.before and self.before.get("id")
        return write.resource_id or answered or (str(matched) if matched else None)

    @property
    def key(self) -> str | None:
        resource_id = self.resource_id
        return resource_id and f"{self.write.resource_type}/{resource_id}"

    @property
    def chart(self) -> str:
        """What stands for the key of a new resource that has none."""
        return f"{self.write.resource_type} of {self.patient}"

    @property
    def query(self) -> str | None:
        """What stands for the key of a resource that a change names by a condition."""
        write = self.write
        return f"{write.resource_type}?{write.condition}" if write.condition and write.action != "create" else None

    @property
    def patient(self) -> str | None:
        if self.write.resource_type == "Patient":
            return self.key
        resource = self.write.resource or self.before
        resolved = self.references.resolved.get(subject_of(resource) or "") if self.references.resolved else None
        return resolved if resolved and resolved.startswith("Patient/") else patient_of(resource)


def resolve_references(cases: list[Case], nest: BundleTree | None, proxy: str) -> None:
    """Note what the references in one exchange may have become, and the placeholders whose fate its answer leaves open.

    Nested Bundles may use the same placeholder, each for its own entry.
    """
    base = cases[0].base
    bases = tuple({*base.names, canonical(proxy), *(canonical(case.answer.base) for case in cases if case.answer.base)})
    scopes, names = [cases], [case.write.full_url for case in cases if case.write.full_url]
    if nest and len(set(names)) < len(names):
        by_entry = {case.write.entry: case for case in cases}
        numbers = ([part for part in inner.parts if isinstance(part, int)] for inner in nesting.within(nest))
        scopes = [[by_entry[number] for number in own if number in by_entry] for own in numbers]
    for scope in scopes:
        references, unplaced = References(bases, {}), dict[str, Write]()
        for case in scope:
            case.references, case.unplaced = references, unplaced
            if (full_url := case.write.full_url) and case.write.resource is not None:
                # Entries may also refer to each other relative to their own full URLs.
                relative = "/".join(full_url.split("/")[-2:]) if full_url.startswith("http") else full_url
                for name in (full_url, relative):
                    references.resolved[name] = case.key
                    if case.key is None:
                        unplaced[name] = case.write


# A check does no I/O. It yields one of these commands, and is sent the result.


class Read(Struct):
    """GET a target from the upstream. The result is a `Reply`."""

    target: str


class Attribute(Struct):
    """Attribute a resource, or a version, to this write. The result is False if it is another's."""

    key: str


class FindOwner(Struct):
    """The result is the `Owner` of a resource or a version, or None unless that is another write."""

    key: str


class Owner(NamedTuple):
    write: str
    run: str | None = None


class FindConcurrent(Struct):
    """The result is a list of `ConcurrentWrite`: the other writes to a resource whose checks overlap this one's."""

    key: str


class Reply(Struct, kw_only=True):
    status: int = 0
    headers: dict[str, str] = {}  # with lower-case names
    body: bytes = b""
    failure: str | None = None  # why there is no status; ends the sentence "the follow-up read ..."
    has_no_credential: bool = False
    began: float = 0.0  # seconds after the write was sent
    ended: float = 0.0

    def content(self) -> Any:
        """Raises `Unreadable`."""
        return formats.parse(self.body, self.headers.get("content-type", ""), self.headers.get("content-encoding", ""))


class ConcurrentWrite(Struct):
    id: str
    case: Case
    began: float  # seconds after this write was sent
    ended: float
    may_lag: bool = False  # it is too recent to be sure that reads show it
    has_found: bool = False  # its check has ended at a resource
    was_lost: bool = False  # its check has ended, and reads after the settle time did not show it

    def precedes(self, other: "ConcurrentWrite") -> bool:
        """Whether the server had done with this write before it got the other. A gateway's error does not show that."""
        answer = self.case.answer
        return answer.is_complete and not answer.is_asynchronous and self.ended < other.began


T = TypeVar("T")
Steps = Generator[Read | Attribute | FindOwner | FindConcurrent, Any, T]


class Doubt(Exception):
    """What the record holds cannot be established. The message is the verdict's reason."""

    is_locked_out = False

    def __init__(self, reason: str, *, passing: bool = False, final: bool = False, layer: Layer = "server") -> None:
        super().__init__(reason)
        self.passing = passing  # the server is in trouble, and may recover
        self.final = final  # no recheck would help
        self.layer = layer


class Suspicion(Doubt):
    """The record is as the write would have left it, but something else may have done that."""


class Holds(Enum):
    WHAT_WAS_SENT = auto()
    SOMETHING_ELSE = auto()
    NOTHING_NEW = auto()
    NO_CHANGE_NEEDED = auto()  # it already held what was sent
    NO_CHANGE_LAWFULLY = auto()  # a create's condition matched, or a delete found nothing


class Observation(Struct, frozen=True):
    """What one round of follow-up reads showed."""

    holds: Holds
    stored: Resource | None = None
    differences: list[Difference] = []
    note: str = ""
    may_lag: bool = False  # a slow replica would show the same
    is_proved: bool = True  # False if it is enough for a page, but not for enforce mode to act on
    since: float | None = None  # seconds from the request to the date of `stored`, by the server's clock
    rewrites: tuple[str, ...] = ()

    @classmethod
    def of(cls, stored: Resource, found: Comparison, since: float | None) -> "Observation":
        holds = Holds.SOMETHING_ELSE if found.differences else Holds.WHAT_WAS_SENT
        return cls(holds, stored, found.differences, since=since, rewrites=found.rewrites)

    @classmethod
    def nothing(cls, stored: Resource | None = None, differences: list[Difference] | None = None) -> "Observation":
        return cls(Holds.NOTHING_NEW, stored, differences or [], may_lag=True)


class LostUpdate(Struct, frozen=True):
    """What a stored write wiped out. In each change, `sent` is what was there, and `stored` what took its place."""

    cause: Literal["old_copy", "ignored_condition", "create"]
    replaced: Resource | None  # None if it could not be read
    changes: list[Difference]
    is_certain: bool = True


class Judgement(Struct):
    verdict: Verdict
    reason: str = ""
    stored: Resource | None = None
    differences: list[Difference] = []
    layer: Layer = "server"  # where the fault lies, if there is one
    final: bool = True  # False: read again
    passing: bool = False  # worth reading again even after the settle time
    observation: Observation | None = None
    is_locked_out: bool = False  # the credential is missing or refused
    is_hopeless: bool = False  # no recheck would help
    is_suspect: bool = False  # the doubt is a `Suspicion`
    rewrites: tuple[str, ...] = ()
    lost_update: LostUpdate | None = None
    ignored_matches: list[Resource] = []  # these already met the condition of a create that the server carried out


def of_no_write(base: Base, since: float) -> Case:
    """For reads that are no write's check."""
    write, answer = Write(action="create", resource_type=""), Answer(told="unknown")
    return Case(write=write, base=base, sent_at=since, answer=answer, references=References(base.names))
