"""The ledger's permanent schema.

An event has up to three parts, and which part a field is in decides who may see it:

- Its own fields, the *facts*, go into the envelope. They can never be erased and they reach metrics and
  logs, so they are numbers, ids made by Readback, and words from closed sets.
- Its `detail` is a blob. Anything that an agent, a server or a person wrote goes here.
- Its `body` is a blob of bytes as they crossed the wire.

Stored events are never rewritten. To change the schema, add a type, or a field with a default. Defaults are
not stored, so a default can never change either.
"""

from typing import Any, ClassVar, Literal

from msgspec import Struct

FORMAT = 1

Action = Literal["create", "update", "patch", "delete", "operation"]
Verdict = Literal["confirmed", "not_stored", "altered", "no_effect", "rejected", "stored_despite_error", "unverifiable"]
Kind = Literal[
    "not_stored",
    "altered",
    "no_effect",
    "stored_despite_error",
    "unverifiable",
    "duplicate_order",
    "unexecuted_bundle",
    "false_success",
    "false_failure",
    "false_claim",
    "false_denial",
    "unplaced_plan",
    "unobserved_write",
    "shadow_divergence",
    "unstable_decision",
    "unrepaired_write",
    "broken_rule",
    "withheld_retry",
    "drill",
]
Severity = Literal["critical", "warning", "info"]
Layer = Literal["server", "harness", "agent", "proxy"]
Told = Literal["success", "error", "nothing", "unknown"]
# Why an exchange ended without the server's whole answer. Only after the last two had anything been sent.
Failure = Literal["too_large", "incomplete", "unrecorded", "withheld", "unreachable", "dropped", "timeout"]
Mode = Literal["observe", "enforce", "passthrough"]
State = Literal["open", "acknowledged", "resolved", "suppressed", "retracted"]
Urgency = Literal["failed_stop", "high_alert", "usual"]  # in order of rank
Outcome = Literal["unchanged", "corrected", "ran_out", "hung_up"]  # of a hold
Through = Literal["model", "mcp", "transcript", "fhir"]
Reported = Literal["success", "error", "unknown"]  # by a tool result
Weight = Literal["borne_out", "contradicted", "in_doubt"]
Stance = Literal["done", "plan", "denial"]
Act = Literal["order", "stop", "record", "book", "message"]
# A claim is `own` in the first person. One in the `past` may be about an order that has ended. A `tentative` one may
# well be history, and counts only against the run's own writes.
Certainty = Literal["own", "stated", "past", "tentative"]
Mirroring = Literal["agreed", "diverged", "skipped", "failed", "dropped"]
# With `no_order`, no answer held a write. After it come the reasons why there was nothing to compare.
Stability = Literal["stable", "unstable", "no_order", "failed", "not_replayable", "over_budget", "dropped"]
Question = Literal["recheck", "locate", "twins", "settle", "credit", "disown", "erase"]  # from a hub to a sidecar
Data = Literal["notes", "labs", "imaging", "vitals", "results"]  # the last are of another category, or of none
Reached = Literal["yes", "no", "unknown"]
# Why the ledger has a gap. The first two are of a failing disk, and the last four are what befell its file.
Loss = Literal["dropped", "unwritten", "killed", "removed", "replaced", "damaged", "changed"]

OF_REPLAYS: tuple[Kind, ...] = ("shadow_divergence", "unstable_decision")
OF_RULES: tuple[Kind, ...] = ("unrepaired_write", "broken_rule")
OF_NO_CONVERSATION = (*OF_REPLAYS, *OF_RULES)  # those that are filed under their run's name
UNSETTLED: tuple[State, ...] = ("open", "acknowledged")


class Envelope(Struct, omit_defaults=True, kw_only=True):
    """What the chain hashes, as its stored bytes. `(origin, sequence)` is the event's identity."""

    format: int
    origin: str
    sequence: int
    time: int  # microseconds since 1970; informative only, since clocks jump
    type: str
    subject: str
    facts: dict[str, Any] = {}
    blobs: dict[str, str] = {}  # name -> SHA-256 of the blob's salt and content
    previous: str  # SHA-256 of the origin's previous envelope; empty for its first


class Difference(Struct, frozen=True):
    path: str
    sent: Any
    stored: Any
    clinical: bool


class Claim(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One thing that an agent's text says was done, will be done, or was not done."""

    stance: Stance
    act: Act
    what: str  # in the text's words; empty for "the order"
    quote: str
    verb: str = ""
    force: Certainty = "stated"
    group: str = ""  # what the text calls the whole of which this is a part, or for "the order", the words before it
    patient: str = ""  # `Patient/ID`, where its sentence or its heading names one


class Detail(Struct, omit_defaults=True, kw_only=True):
    patients: tuple[str, ...] = ()  # the event's subject is indexed under these


class Event(Struct, kw_only=True):
    TYPE: ClassVar[str]

    subject: str
    detail: Detail | None = None  # None also when it was not loaded
    body: bytes | None = None


class Started(Event, kw_only=True):
    """A proxy opened the ledger. The subject is the origin."""

    TYPE = "started"

    version: str


class ConfigurationDetail(Detail, kw_only=True):
    by: str = ""
    reason: str = ""
    settings: dict[str, Any] = {}  # all that can change without a restart, but for secrets


class Configured(Event, kw_only=True):
    """From here on, these settings hold. The subject is an id of its own."""

    TYPE = "configured"

    mode: Mode
    through: Literal["start", "reload", "command"]
    detail: ConfigurationDetail | None = None


class Lost(Event, kw_only=True):
    """Up to now, events were or may have been lost. The subject is the origin."""

    TYPE = "lost"

    count: int  # 0 if it is not known
    cause: Loss = "dropped"
    since: float | None = None  # None if the gap may reach back to the ledger's first event
    kept: str = ""  # the folder in the data directory to which the ledger's files were moved


class NamingDetail(Detail, kw_only=True):
    unlisted: tuple[str, str] | None = None  # the agent's name and version as given, where a fact has `other` for one


class ReadDetail(NamingDetail, kw_only=True):
    run: str | None = None
    task: str | None = None
    numbers: dict[str, tuple[str, ...]] = {}  # of a Patient that was read: `SYSTEM|DIGEST` for each identifier


class ReadRelayed(Event, kw_only=True):
    """The agent read or searched. The body is the answer, where a rule needs it."""

    TYPE = "read"

    resource_type: str
    status: int
    agent: str = ""  # these two only for a run that names its task
    agent_version: str = ""
    data: tuple[Data, ...] = ()  # what it asked for
    detail: ReadDetail | None = None


class Caller(Struct, frozen=True, omit_defaults=True):
    """Digests by which a request's sender is recognised later. None of them reveals a credential."""

    tenant: str = ""  # of the headers that choose one
    account: str = ""  # of whom a JWT was issued to, which a renewed one says again
    fingerprint: str = ""  # of the credential itself


class RequestDetail(NamingDetail, kw_only=True):
    upstream: str
    proxy: str  # the origin at which the agent reached the proxy
    target: str
    headers: dict[str, str]
    run: str | None = None
    task: str | None = None
    caller: Caller = Caller()


class Requested(Event, kw_only=True):
    """A request that holds writes is about to go upstream. The subject is the exchange."""

    TYPE = "requested"

    method: str
    credentialed: bool
    scoped: bool = False  # beside Authorization, the caller sent something that may choose a tenant
    guarded: bool = False  # in enforce mode: its caller is handed no success before a `Released` is on disk
    agent: str = ""
    agent_version: str = ""
    detail: RequestDetail | None = None

    @property
    def sender(self) -> str:
        """The agent's name as it gave it. Compare this, since all agents that are not listed share one `agent`."""
        return self.detail.unlisted[0] if self.detail and self.detail.unlisted else self.agent


class WriteDetail(Detail, kw_only=True):
    resource_type: str
    description: str
    resource_id: str | None = None
    run: str | None = None


class Intended(Event, kw_only=True):
    """One write of a request. The subject is the write: the exchange's id, plus `.N` for entry N of a Bundle."""

    TYPE = "intended"

    action: Action
    resource_type: str
    repeats: str | None = None  # an earlier write, in whose favour this one was not sent
    follows: str | None = None  # the last attempt at the same order, whose caller had no success
    agent: str = ""
    agent_version: str = ""
    detail: WriteDetail | None = None


class ReadEarlier(Event, kw_only=True):
    """What the record held before a write. The body is a JSON list of the resources that it addresses."""

    TYPE = "read_earlier"

    deleted: bool = False


class AnswerDetail(Detail, kw_only=True):
    headers: dict[str, str] = {}


class Answered(Event, kw_only=True):
    """An exchange ended. The body is the server's, with its content coding undone."""

    TYPE = "answered"

    status: int | None  # the server's; None if it gave none
    handed: int | None  # the status that the agent got; None if it got no whole answer
    failure: Failure | None = None
    held: bool = False  # `handed` is only what the agent would have got; a `Handed` follows
    detail: AnswerDetail | None = None


class Finished(Event, kw_only=True):
    """The job that an exchange's 202 named has ended. This is its result, as the server would have answered at once."""

    TYPE = "finished"

    status: int
    detail: AnswerDetail | None = None


class Released(Event, kw_only=True):
    """Enforce mode is about to hand over the answer of a guarded exchange, which is the subject."""

    TYPE = "released"


class Handed(Event, kw_only=True):
    """Enforce mode ended its hold on an answer. The body is what it handed over, if that was not the server's."""

    TYPE = "handed"

    status: int | None  # None if the agent had hung up
    seconds: float
    outcome: Outcome
    repeats: int = 0  # writes that were answered from the record, and not sent
    corrected: tuple[str, ...] = ()  # writes
    failed: tuple[str, ...] = ()  # the writes for which what was handed is no success


class Heard(Event, kw_only=True):
    """The caller of a write, which is the subject, sent it again, and was handed the success that it had missed."""

    TYPE = "heard"

    through: str  # the exchange of the repeat
    is_job: bool = False  # what it was handed is the write's running job, and it had asked for one


class Lag(Struct, frozen=True):
    writes: int = 0  # that have shown since it was last learnt anew, up to the number that is enough
    longest: float = 0.0  # seconds from an answer to the read that showed its write
    seen_at: float = 0.0  # when a lag of about that length was last seen


class Profile(Struct, frozen=True):
    """What has been seen of a server."""

    read: Lag = Lag()
    search: Lag = Lag()
    too_short: float | None = None  # the longest `settle` of the operator's after which a write has turned up


class ProfileDetail(Detail, kw_only=True):
    upstream: str


class Profiled(Event, kw_only=True):
    """The profile of an upstream has changed. The subject derives from the upstream's URL."""

    TYPE = "profiled"
    SUBJECTS: ClassVar[str] = "profile"  # what each begins with

    profile: Profile
    wrong_424_at: float = 0.0  # when an order last turned up after a 424
    is_after_a_424: bool = False  # such an order, of this sidecar's, is what changed it
    detail: ProfileDetail | None = None


class VerdictDetail(Detail, kw_only=True):
    reason: str = ""
    resource_id: str | None = None
    description: str = ""  # where the earlier state says more of the write than its request did
    differences: list[Difference] = []
    run: str | None = None
    traceparent: str | None = None


class Judged(Event, kw_only=True):
    """A write has a verdict. The body is the resource as the record held it."""

    TYPE = "judged"

    verdict: Verdict
    told: Told
    action: Action
    resource_type: str
    seconds: float  # since the exchange ended
    reads: int  # what the check cost the server
    revises: Verdict | None = None  # the verdict that stood until now
    watched: bool = False  # the order has a twin, and stays open until `WatchEnded`
    presumed: bool = False  # by a hub, for a sidecar that fell silent; its own verdict takes the place of this one
    agent: str = ""
    agent_version: str = ""
    detail: VerdictDetail | None = None


class WatchEnded(Event, kw_only=True):
    """An order and its twins were looked at again. If they were still live, a finding comes just before."""

    TYPE = "watch_ended"

    reads: int


class RunDetail(NamingDetail, kw_only=True):
    run: str  # its name; for a run that was given none, its id
    task: str | None = None
    model: str = ""
    prompt: str = ""  # SHA-256 of the system prompt
    keys: tuple[str, ...] = ()  # in a fleet: of the calls in its history, which another sidecar may have seen


class Opened(Event, kw_only=True):
    """A run began, went on after its end, or met another model or system prompt. The subject is the run's id."""

    TYPE = "opened"

    through: Through
    since: float  # when it began, as far as is known
    is_named: bool = False  # by the agent, and not by a trace id
    agent: str = ""
    agent_version: str = ""
    detail: RunDetail | None = None


class CallDetail(Detail, kw_only=True):
    tool: str
    key: str  # by which its result is known
    is_unique: bool = False  # the key is of an id that no other call has


class Called(Event, kw_only=True):
    """The model called a tool that writes. The body is the arguments. The subject is the run's id, plus `.N`."""

    TYPE = "called"

    through: Through
    since: float | None  # when the model was asked; None where only a history tells of the call
    detail: CallDetail | None = None


class Returned(Event, kw_only=True):
    """A call, which is the subject, got a result. The body is its text."""

    TYPE = "returned"

    through: Through
    reported: Reported
    until: float | None  # when it was seen
    detail: Detail | None = None


class CorrectionDetail(Detail, kw_only=True):
    mark: str  # by which the result is known in later requests
    is_error: bool = False


class Corrected(Event, kw_only=True):
    """Enforce mode replaced the result of a call, which is the subject. The body is what the model got."""

    TYPE = "corrected"

    through: Through
    detail: CorrectionDetail | None = None


class CorrectionEnded(Event, kw_only=True):
    """Another result with the same mark reached the model uncorrected, so the correction of a call, which is the
    subject, is no longer made by its mark."""

    TYPE = "correction_ended"

    detail: CorrectionDetail | None = None


class JoinDetail(Detail, kw_only=True):
    run: str


class Joined(Event, kw_only=True):
    """A write, which is the subject, was made for a call, and so is of that call's run."""

    TYPE = "joined"

    call: str
    detail: JoinDetail | None = None


class Named(Event, kw_only=True):
    """A run with no name, which is the subject, took that of a write that was joined to it."""

    TYPE = "named"

    detail: JoinDetail | None = None


class ClaimsDetail(Detail, kw_only=True):
    claims: list[Claim] = []
    source: str = ""  # a note's; a later note from the same source takes its place


class Claimed(Event, kw_only=True):
    """The claims of one note or final message. The subject is the run's id plus `.N`, and a claim's adds `.M`."""

    TYPE = "claimed"

    is_note: bool
    at: float  # when it was seen
    detail: ClaimsDetail | None = None


class Spoken(Event, kw_only=True):
    """With `keep_conversations`, the body is a JSON list of the messages that were new in a run, the subject."""

    TYPE = "spoken"


class Ended(Event, kw_only=True):
    """A run, which is the subject, ended."""

    TYPE = "ended"

    by: Literal["answer", "transcript", "silence", "stop"]
    unread: int = 0  # texts that still waited to be read; a `Claimed` follows for each


class Weighed(Event, kw_only=True):
    """A call's result or a claim, which is the subject, was held against the record."""

    TYPE = "weighed"

    what: Literal["result", "claim"]
    weight: Weight
    revises: bool = False
    agent: str = ""
    agent_version: str = ""


class Referred(Event, kw_only=True):
    """A sidecar of a fleet weighed parts of a run, the subject, by what it saw, and leaves the last word to a hub.

    The body is what it read of the chart for them.
    """

    TYPE = "referred"

    weights: dict[str, Weight]  # by call or claim
    is_review: bool = False


class Closed(Event, kw_only=True):
    """All of a run, which is the subject, has been weighed."""

    TYPE = "closed"


class FollowedDetail(Detail, kw_only=True):
    found: dict[str, bool | None] = {}


class Followed(Event, kw_only=True):
    """For a rule, references of a write, which is the subject, were looked up."""

    TYPE = "followed"

    detail: FollowedDetail | None = None


class Graded(Event, kw_only=True):
    """A finished run was held against a workflow, for one patient. The subject derives from those three."""

    TYPE = "graded"

    workflow: str
    counts: tuple[int, int, int]  # of steps that are kept, broken and unknown
    revises: tuple[int, int, int] | None = None
    day: int  # on which it counts
    agent: str = ""
    agent_version: str = ""


class MirrorDetail(Detail, kw_only=True):
    shadow: str = ""  # its base
    why: str = ""
    ids: dict[str, str] = {}  # what the shadow calls each new resource, as `Type/id`
    missing: tuple[str, ...] = ()  # what the shadow did not get
    differing: tuple[str, ...] = ()
    blurred: tuple[str, ...] = ()  # a type and a patient, where one side may have something under an unknown id
    extra: tuple[str, ...] = ()  # what only the shadow has, by its own ids


class Mirrored(Event, kw_only=True):
    """A request was sent to the shadow server too, or could not be. The subject is an id of its own."""

    TYPE = "mirrored"

    outcome: Mirroring
    exchange: str | None = None  # of a write
    agent: str = ""
    agent_version: str = ""
    detail: MirrorDetail | None = None


class DecisionReplayed(Event, kw_only=True):
    """A sampled request to a model was asked again, or could not be. The subject is an id of its own."""

    TYPE = "decision_replayed"

    outcome: Stability
    run: str  # its id
    answered: int = 0
    failed: int = 0
    rate_limited: int = 0  # attempts
    tokens: int = 0
    agent: str = ""
    agent_version: str = ""


class TrialDetail(Detail, kw_only=True):
    key: str  # a digest of what was asked for


class TrialBegan(Event, kw_only=True):
    """`rerun` or `probe` began a trial, which is the subject. Its pages and reruns add `.N`."""

    TYPE = "trial_began"

    is_probe: bool = False
    detail: TrialDetail | None = None


class PageDetail(Detail, kw_only=True):
    task: str
    target: str
    date: float | None = None  # by the server's clock


class Frozen(Event, kw_only=True):
    """The server's answer to a read, which is the body, stands for all of a task's reruns."""

    TYPE = "frozen"

    status: int
    detail: PageDetail | None = None


class RerunDetail(Detail, kw_only=True):
    task: str
    side: str  # empty; `against`; or `probe NAME`
    number: int
    passed: bool | None = None
    crash: str = ""
    ungraded: str = ""  # how the grader failed
    failed_searches: int = 0
    refused: tuple[str, ...] = ()  # what the overlay could not emulate
    has_read: bool = False  # something that a probe changed
    output: str = ""  # kept for probes only


class Reran(Event, kw_only=True):
    """One run on an overlay ended. The body is a JSON list of its requests, each as `[method, url, body, held]`."""

    TYPE = "reran"

    detail: RerunDetail | None = None


class TrialEnded(Event, kw_only=True):
    TYPE = "trial_ended"


class OutcomeDetail(Detail, kw_only=True):
    name: str  # built in, or the operator's
    predicted_as: tuple[str, ...] = ()  # what else agents call it
    encounter: str = ""  # its id
    happened: bool
    known: float  # since when
    is_imported: bool = False


class OutcomeKnown(Event, kw_only=True):
    """What came of a case whose risk an agent predicted. The subject is an id of its own."""

    TYPE = "outcome_known"

    detail: OutcomeDetail | None = None


class FindingDetail(Detail, kw_only=True):
    summary: str
    cause: str = ""  # in words
    resources: tuple[str, ...] = ()  # those that it is about, as `Type/id`
    run: str | None = None


class Raised(Event, kw_only=True):
    """A finding, which is the subject, was raised for a write, or was extended to a further one.

    In a finding about a conversation or a replay, `write` is the call, the claim or the replay, and `about` has the
    writes, if any.
    """

    TYPE = "raised"

    kind: Kind
    severity: Severity
    layer: Layer
    write: str
    cause: str  # an id that findings with the same likely cause share
    urgency: Urgency = "usual"
    suppressed_by: tuple[str, ...] = ()
    extends: bool = False
    about: tuple[str, ...] | None = None
    repeats: str | None = None  # the finding of an earlier link, to which this one is attached
    agent: str = ""
    agent_version: str = ""
    is_of_rule: bool = False  # that could not be judged; `write` is then the finding's own id
    detail: FindingDetail | None = None

    @property
    def is_filed_by_name(self) -> bool:
        """Under its run's name, since it belongs to no conversation."""
        return self.kind in OF_NO_CONVERSATION or self.is_of_rule


class ReasonDetail(Detail, kw_only=True):
    reason: str
    by: str = ""  # who, in their own words
    token: str = ""  # the name of the token that they used


class Cleared(Event, kw_only=True):
    """The record no longer bears out a finding, which is the subject, for one of its writes."""

    TYPE = "cleared"

    write: str
    state: Literal["resolved", "retracted"]
    detail: ReasonDetail | None = None


class Reviewed(Event, kw_only=True):
    """A person took charge of a finding, which is the subject, closed it, or said what came of it."""

    TYPE = "reviewed"

    state: State
    reached_patient: Reached | None = None
    detail: ReasonDetail | None = None


class Whereabouts(Detail, kw_only=True):
    name: str = ""
    birth_date: str = ""
    record_number: str = ""
    ward: str = ""
    encounter: str = ""  # its id
    prescriber: str = ""
    trouble: str = ""  # why some of it could not be read


class Located(Event, kw_only=True):
    """What finds the patient and the order in the EHR. The subject is a finding or a write."""

    TYPE = "located"

    detail: Whereabouts | None = None


class Viewed(Event, kw_only=True):
    """Someone opened a page of the console, or read patient data through the API, whose `page` is `api`.

    The subject is `seen-` and the id in the page's address, or else the name of the page or of the API's collection.
    """

    TYPE = "viewed"

    page: str
    shown: tuple[str, ...] = ()  # the findings, writes and runs on it, less those in a like view just before
    detail: ReasonDetail | None = None


class SuppressionDetail(ReasonDetail, kw_only=True):
    suppressions: list[dict[str, Any]] = []


class Suppressed(Event, kw_only=True):
    """A person had findings like one hidden for a time. The subject is an id of its own. With `until` at 0, it is that
    of an earlier one, which is lifted."""

    TYPE = "suppressed"

    until: float
    detail: SuppressionDetail | None = None


class Erased(Event, kw_only=True):
    """The blobs of all earlier events about some subjects were destroyed. The subject is an id of its own."""

    TYPE = "erased"

    subjects: tuple[str, ...]
    reviews: tuple[str, ...] = ()  # other patients' findings, of which only what reviewers wrote was destroyed
    was_asked: bool = False  # of a sidecar by its hub. Any other erasure of a sidecar's leaves the hub's copy
    detail: ReasonDetail | None = None


class Head(Struct, frozen=True):
    """The end of an origin's chain."""

    sequence: int
    hash: str


class Cut(Event, kw_only=True):
    """Retention removed all events up to a position. The chains go on from `heads`. The subject is the origin."""

    TYPE = "cut"

    position: int
    heads: dict[str, Head]


class Restored(Event, kw_only=True):
    """A backup became a ledger under a new origin, which is the subject."""

    TYPE = "restored"

    heads: dict[str, Head]


class Rekeyed(Event, kw_only=True):
    """Every blob is now encrypted with this key. The subject is the origin."""

    TYPE = "rekeyed"

    key_id: str
    blobs: int


class QuestionDetail(Detail, kw_only=True):
    resources: tuple[str, ...] = ()  # as `Type/id`


class Found(Event, kw_only=True):
    """A search for a write that failed, which is the subject, found a resource. It may be another sidecar's."""

    TYPE = "found"

    detail: QuestionDetail | None = None


class Asked(Event, kw_only=True):
    """A hub wants something of a sidecar, which has the credential. The subject is an id of its own."""

    TYPE = "asked"

    sidecar: str  # its origin
    question: Question
    about: str = ""  # a finding or a write
    subjects: tuple[str, ...] = ()
    run: str = ""  # its id
    detail: QuestionDetail | None = None


class ReplyDetail(Detail, kw_only=True):
    looked: dict[str, tuple[str, str | None]] = {}  # for each write, what stood in the way and what the record holds
    resources: tuple[str, ...] = ()  # twins that are live


class Replied(Event, kw_only=True):
    """A sidecar has done what a hub asked, which is the subject."""

    TYPE = "replied"

    is_sure: bool = True  # False if it could not
    detail: ReplyDetail | None = None


class Skipped(Event, kw_only=True):
    """A hub gave up some events of an origin, which is the subject. That chain goes on from `head`."""

    TYPE = "skipped"

    after: int  # the sequence of the last that it has
    head: Head


class Retired(Event, kw_only=True):
    """A person declared that a sidecar, whose origin is the subject, is gone for good."""

    TYPE = "retired"

    detail: ReasonDetail | None = None


class Entry(Struct):
    """An event at its place in a ledger."""

    position: int
    time: float
    event: Event
    id: str  # its origin and sequence

    @property
    def origin(self) -> str:
        return self.id.partition("-")[0]


TYPES: dict[str, type[Event]] = {kind.TYPE: kind for kind in Event.__subclasses__()}


def write_of(exchange: str, entry: int | None) -> str:
    return exchange if entry is None else f"{exchange}.{entry}"


def exchange_of(write: str) -> str:
    return write.partition(".")[0]
