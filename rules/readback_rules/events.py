"""The ledger's permanent schema.

Each event has a `subject`: the id of the write, run, finding or other thing that it is about. An *exchange* is one HTTP
request and its response, and an *origin* is the id of one ledger's chain. docs/concepts.md has the other words.

An event has up to three parts, and the part decides who may see a field:

- Its own fields, the *facts*, go into the envelope. They can never be erased and they reach metrics and logs, so they
  are only numbers, ids made by Readback, and words from closed sets.
- Its `detail` is a blob, which can be erased. Anything that an agent, a server or a person wrote goes here.
- Its `body` is a blob of bytes as they crossed the wire.

Stored events are never rewritten. To change the schema, add a type, or a field with a default. Defaults are not
stored, so a default can never change either.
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
    "lost_update",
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
    "order_withdrawn",
    "order_unsigned",
    "suggestion_differs",
    "collateral_change",
    "drill",
]
Severity = Literal["critical", "warning", "info"]
Layer = Literal["server", "harness", "agent", "proxy"]
Told = Literal["success", "error", "nothing", "unknown"]
# Why an exchange ended without the server's whole answer. Only with the last two was anything sent to the server.
Failure = Literal["too_large", "incomplete", "unrecorded", "withheld", "unreachable", "dropped", "timeout"]
Mode = Literal["observe", "enforce", "passthrough"]
State = Literal["open", "acknowledged", "resolved", "suppressed", "retracted"]
Urgency = Literal["failed_stop", "high_alert", "usual"]  # the most urgent first
Outcome = Literal["unchanged", "corrected", "ran_out", "hung_up"]  # how enforce mode's hold ended
Through = Literal["model", "mcp", "transcript", "trace", "fhir"]  # where Readback saw it
Reported = Literal["success", "error", "unknown"]  # what a tool result told the model
Weight = Literal["borne_out", "contradicted", "in_doubt"]  # a claim or tool result was true, false or unverifiable
Stance = Literal["done", "plan", "denial"]
Act = Literal["order", "stop", "record", "book", "message"]
# `own` is a plain statement or list of orders placed. `stated` is less plain. `tentative` counts only if its write
# failed. `past` is found only in older ledgers, and is read as `stated`.
Certainty = Literal["own", "stated", "past", "tentative"]
Mirroring = Literal["agreed", "diverged", "skipped", "failed", "dropped"]
# `no_order` means that no answer held a write. The values after it say why there was nothing to compare.
Stability = Literal["stable", "unstable", "no_order", "failed", "not_replayable", "over_budget", "dropped"]
# What a hub asks a sidecar. `twins`: which duplicates are still live? `settle`: is a duplicate finding resolved?
# `credit` names the write that made a resource, and `disown` says that a resource is another write's.
# `look` is for orders that the hub follows, and `leave` says that it does. `answer` is the answer to a `Consulted`.
Question = Literal["recheck", "locate", "twins", "settle", "credit", "disown", "erase", "look", "leave", "answer"]
Data = Literal["notes", "labs", "imaging", "vitals", "results"]  # `results` is any other category, or none
Reached = Literal["yes", "no", "unknown"]
# Why the ledger has a gap. The first two mean a failing disk, and the last four say what happened to its file.
Loss = Literal["dropped", "unwritten", "killed", "removed", "replaced", "damaged", "changed"]
OrderSource = Literal["fhir", "cds_hooks", "tool"]
OrderOutcome = Literal[
    "not_placed", "unsigned", "active", "edited", "declined", "withdrawn", "replaced", "completed", "unknown"
]
# What the figures count. An order reaches each at most once, and only by what a read or the EHR's feedback showed.
Milestone = Literal[
    "drafted",  # it waited for a signature
    "decided",  # the first of the next four has happened
    "signed_unchanged",
    "signed_edited",
    "declined",
    "unsigned",  # it was still waiting after `sign_within`, whatever happened later
    "live",
    "edited",  # someone else changed its meaning, at signing or later; the next four say what
    "edited_drug",
    "edited_dose",
    "edited_route",
    "edited_schedule",
    "watched",  # it is known whether it was withdrawn within two hours of going live
    "withdrawn_early",  # it was
    "undated",  # it was, but nothing says whether within ten minutes
    "reordered",  # it was retracted within ten minutes, and placed for another patient within ten more
]

OF_REPLAYS: tuple[Kind, ...] = ("shadow_divergence", "unstable_decision")
OF_RULES: tuple[Kind, ...] = ("unrepaired_write", "broken_rule")
OF_NO_CONVERSATION = (*OF_REPLAYS, *OF_RULES)  # these findings are filed under their run's name
UNSETTLED: tuple[State, ...] = ("open", "acknowledged")


class Envelope(Struct, omit_defaults=True, kw_only=True):
    """The stored bytes that the hash chain covers. `(origin, sequence)` identifies the event."""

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
    """An element whose stored value differs from the one sent. It is `clinical` if that can harm a patient."""

    path: str
    sent: Any
    stored: Any
    clinical: bool


class Claim(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One thing that an agent's text says was done, will be done, or was not done."""

    stance: Stance
    act: Act
    what: str  # the item, in the text's words; empty if it says only "the order"
    quote: str
    verb: str = ""
    force: Certainty = "stated"  # how certainly the text claims it
    group: str = ""  # found only in older ledgers
    patient: str = ""  # `Patient/ID`, if its sentence or its heading names one
    is_qualified: bool = False  # the text admits to some trouble that may be about this, so it cannot page
    order_id: str = ""  # if set, the claim is that an order has this id, which may be written `Type/id`
    matched: str = ""  # the description of the run's order that a model took the claim to be about


class Detail(Struct, omit_defaults=True, kw_only=True):
    patients: tuple[str, ...] = ()  # the event's subject is indexed under these
    server: str = ""  # the name of the FHIR upstream, if it has one; see servers.py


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
    settings: dict[str, Any] = {}  # every setting that can change without a restart, except secrets


class Configured(Event, kw_only=True):
    """The settings changed, and these apply from now on. The subject is a new id."""

    TYPE = "configured"

    mode: Mode
    through: Literal["start", "reload", "command"]
    detail: ConfigurationDetail | None = None


class Lost(Event, kw_only=True):
    """Events before this one were lost, or may have been. The subject is the origin."""

    TYPE = "lost"

    count: int  # 0 if it is not known
    cause: Loss = "dropped"
    since: float | None = None  # None if the gap may reach back to the ledger's first event
    kept: str = ""  # the folder in the data directory to which the ledger's files were moved


class NamingDetail(Detail, kw_only=True):
    unlisted: tuple[str, str] | None = None  # the agent's real name and version, if a fact has `other` for one


class ReadDetail(NamingDetail, kw_only=True):
    run: str | None = None
    task: str | None = None
    numbers: dict[str, tuple[str, ...]] = {}  # for each Patient read, `SYSTEM|DIGEST` of each identifier


class ReadRelayed(Event, kw_only=True):
    """The agent read or searched. The body is the response, and is stored only if a rule needs it."""

    TYPE = "read"

    resource_type: str
    status: int
    agent: str = ""  # this and the version are set only if the run names its task
    agent_version: str = ""
    data: tuple[Data, ...] = ()  # the kinds of clinical data that it asked for
    detail: ReadDetail | None = None


class Caller(Struct, frozen=True, omit_defaults=True):
    """Digests that recognise a request's sender later, without revealing a credential."""

    tenant: str = ""  # from the headers that choose a tenant
    account: str = ""  # from the identity in a JWT, so that it survives a renewal
    fingerprint: str = ""  # from the credential itself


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
    credentialed: bool  # it carried a credential, which a follow-up read will need too
    scoped: bool = False  # besides Authorization, the caller sent something that may choose a tenant
    guarded: bool = False  # enforce mode gives the caller no success until a `Released` is on disk
    agent: str = ""
    agent_version: str = ""
    detail: RequestDetail | None = None

    @property
    def sender(self) -> str:
        """The name that the agent gave. Compare this and not `agent`, which is `other` for every unlisted agent."""
        return self.detail.unlisted[0] if self.detail and self.detail.unlisted else self.agent


class WriteDetail(Detail, kw_only=True):
    resource_type: str
    description: str
    resource_id: str | None = None
    run: str | None = None
    version_read: str | None = None  # of the resource, when the agent last read it


class Intended(Event, kw_only=True):
    """A request contained this write. The subject is the write: the exchange's id, plus `.N` for a Bundle's entry N."""

    TYPE = "intended"

    action: Action
    resource_type: str
    repeats: str | None = None  # the original, if this write is a retry that was not sent
    follows: str | None = None  # the previous attempt at the same order, whose caller got no success
    agent: str = ""
    agent_version: str = ""
    detail: WriteDetail | None = None


class ReadEarlier(Event, kw_only=True):
    """The prior state was read before a write. The body is a JSON list of the resources that the write targets."""

    TYPE = "read_earlier"

    deleted: bool = False  # the target had already been deleted


class AnswerDetail(Detail, kw_only=True):
    headers: dict[str, str] = {}


class Answered(Event, kw_only=True):
    """An exchange, which is the subject, ended. The body is the server's response, decompressed."""

    TYPE = "answered"

    status: int | None  # the server's status; None if it gave none
    handed: int | None  # the status that the agent got; None if it got no whole answer
    failure: Failure | None = None
    held: bool = False  # enforce mode held the answer, so `handed` is provisional and a `Handed` follows
    detail: AnswerDetail | None = None


class Finished(Event, kw_only=True):
    """The asynchronous job behind an exchange's 202 ended. This holds its result, as if that were the response."""

    TYPE = "finished"

    status: int
    detail: AnswerDetail | None = None


class Released(Event, kw_only=True):
    """Enforce mode is about to give the agent the answer to a `guarded` exchange, which is the subject."""

    TYPE = "released"


class Handed(Event, kw_only=True):
    """Enforce mode ended its hold and answered the agent. The body is that answer, if it was not the server's."""

    TYPE = "handed"

    status: int | None  # None if the agent had hung up
    seconds: float
    outcome: Outcome
    repeats: int = 0  # how many retries were answered from the record, and not sent
    corrected: tuple[str, ...] = ()  # the writes whose answer was corrected
    failed: tuple[str, ...] = ()  # the writes for which the agent got no success


class Heard(Event, kw_only=True):
    """The agent retried a write, which is the subject, and got the success that it had missed the first time."""

    TYPE = "heard"

    through: str  # the exchange of the retry
    is_job: bool = False  # it got the write's running job instead, as it had asked for one


class Lag(Struct, frozen=True):
    """How long a server takes to show a write, either to a read or to a search."""

    writes: int = 0  # writes measured since the last reset; the count stops once there are enough
    longest: float = 0.0  # seconds from an answer to the read that showed its write
    seen_at: float = 0.0  # when a lag of about that length was last seen


class SearchForm(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A way to ask for one patient's resources. The names come from the tables of `verdicts/search_forms.py`."""

    patient: str = "patient"  # the parameter that names the patient
    is_bare: bool = False  # its value is `ID`, and not `Patient/ID`
    is_plain: bool = False  # nothing optional is added, such as `_lastUpdated` or `_count`
    filters: tuple[str, ...] = ()  # further parameters that the server demands
    is_one_by_one: bool = False  # a filter takes one value in each request


class Search(Struct, frozen=True, omit_defaults=True):
    """How a server treats searches of a type, if it refuses the usual form."""

    form: SearchForm | None = None  # the one that it last accepted
    refusal: int = 0  # its status, if it now refuses every form
    is_confirmed: bool = False  # set only in a check's copy, if that check's caller has just seen the same


class Profile(Struct, frozen=True):
    """What Readback has seen of a server. Where a field is None, nothing has shown it yet."""

    read: Lag = Lag()
    search: Lag = Lag()
    too_short: float | None = None  # the longest configured `settle` that a late write has proved too short
    has_vread: bool | None = None
    has_history: bool | None = None
    has_last_updated: bool | None = None
    searches_like_reads: dict[str, bool] = {}  # by type, whether a search by ids has always shown what reads showed
    fhir_version: str | None = None  # as its CapabilityStatement says
    searches: dict[str, Search] = {}  # by resource type
    rewrites: dict[str, float] = {}  # each kind of change that keeps a write's meaning, and when it was last seen


class ProfileDetail(Detail, kw_only=True):
    upstream: str


class Profiled(Event, kw_only=True):
    """The profile of an upstream has changed. The subject derives from the upstream's URL."""

    TYPE = "profiled"
    SUBJECTS: ClassVar[str] = "profile"  # the prefix of these events' subjects

    profile: Profile
    wrong_424_at: float = 0.0  # when an order last appeared after enforce mode had answered 424 for it
    is_after_a_424: bool = False  # such an order at this sidecar caused this event
    detail: ProfileDetail | None = None


class VerdictDetail(Detail, kw_only=True):
    reason: str = ""
    resource_id: str | None = None
    description: str = ""  # set if the prior state describes the write better than its request does
    differences: list[Difference] = []
    run: str | None = None
    traceparent: str | None = None


class Judged(Event, kw_only=True):
    """A write, which is the subject, got a verdict. The body is the resource as the record held it."""

    TYPE = "judged"

    verdict: Verdict
    told: Told
    action: Action
    resource_type: str
    seconds: float  # since the exchange ended
    reads: int  # how many requests the check sent to the server
    revises: Verdict | None = None  # the verdict that this one replaces
    watched: bool = False  # the order has a duplicate, so its check stays open until `WatchEnded`
    presumed: bool = False  # a hub gave it for a silent sidecar, whose own verdict will replace it
    rewrites: tuple[str, ...] = ()  # the kinds of change that the server made, and that keep the meaning
    agent: str = ""
    agent_version: str = ""
    detail: VerdictDetail | None = None


class WatchEnded(Event, kw_only=True):
    """An order and its duplicates were rechecked. If they were still live, a finding comes just before this."""

    TYPE = "watch_ended"

    reads: int


class OrderDetail(Detail, kw_only=True):
    description: str
    upstream: str  # the FHIR server in whose chart it belongs
    resource_id: str | None = None
    run: str | None = None
    reason: str = ""
    differences: list[Difference] = []
    sender: str = ""  # the agent's name as it gave it; with `caller`, it finds a credential for later reads
    caller: Caller | None = None  # None if the server was reached without a credential
    fhir_version: str = ""
    card: str = ""  # the uuid of a suggestion's card, by which feedback names it; or what recognises a tool call
    suggestion: str = ""  # the suggestion's uuid


class Ordered(Event, kw_only=True):
    """The agent meant to put an order in place, or changed one of its own. The subject is the order's id.

    The id of an order that began as a FHIR write is that write's. The body is the order as the agent meant it. It is
    left out if the verdict on that write holds the same.
    """

    TYPE = "ordered"

    source: OrderSource
    resource_type: str
    at: float  # when the write, the suggestion or the call began
    outcome: OrderOutcome
    due: float | None = None  # when to read the chart for it; None if it is not followed
    decided_by: int = 0  # when it is old enough for the figures of signing, whatever becomes of it
    followed_until: int = 0  # the same for the figures of live orders
    lasted: float = 0.0
    is_change: bool = False  # an earlier event has begun this order
    through: str = ""  # the write or the tool call, unless that is the subject
    is_stat: bool = False
    is_misreported: bool = False  # the agent's write has a finding of its own
    scoped: bool = False  # as in `Requested`
    is_automatic: bool = False  # a system action, which the EHR applies with no click
    choice: tuple[int, int] | None = None  # for one of a card's alternatives, the card's number and its own, from 0
    agent: str = ""
    agent_version: str = ""
    detail: OrderDetail | None = None


class FeedbackDetail(Detail, kw_only=True):
    reason: str = ""  # the reasons that the clinician chose for overriding the card


class FeedbackGiven(Event, kw_only=True):
    """The EHR said what a clinician did with a suggestion, whose order is the subject."""

    TYPE = "feedback_given"

    is_accepted: bool
    at: float
    due: float  # when to look at the order next
    is_passed_over: bool = False  # another of the card's alternatives was accepted
    detail: FeedbackDetail | None = None


class OrderReadDetail(Detail, kw_only=True):
    reason: str = ""
    resource_id: str | None = None
    differences: list[Difference] = []  # from what the agent meant


class OrderRead(Event, kw_only=True):
    """The chart was read for an order, which is the subject, or could not be.

    The detail is left out if nothing has changed. The body is the resource, if it has.
    """

    TYPE = "order_read"

    outcome: OrderOutcome
    source: OrderSource
    placed_at: float
    due: float | None = None  # None once following has ended
    is_news: bool = False  # the outcome, or what differs, has changed
    was_read: bool = True  # False if this look showed nothing of the order
    is_settled: bool = False  # this is the first look since the settle time that showed what the agent last wrote
    is_unlisted: bool = False  # a search, or a plain read, does not show what the agent's write stored
    is_hubs: bool = False  # a hub had this look made
    is_agents_change: bool = False  # the body is what the agent now means
    reached: tuple[Milestone, ...] = ()  # those that are new
    live_at: float | None = None  # when it went live, if `live` is among them
    signed_after: float | None = None  # seconds for which it waited, if this look found it signed and that is dated
    ended_at: float | None = None
    agent: str = ""
    agent_version: str = ""
    detail: OrderReadDetail | None = None


class RunDetail(NamingDetail, kw_only=True):
    run: str  # its name; for a run that was given none, its id
    task: str | None = None
    model: str = ""
    prompt: str = ""  # SHA-256 of the system prompt
    keys: tuple[str, ...] = ()  # in a fleet, the keys of earlier calls, which another sidecar may have seen


class Opened(Event, kw_only=True):
    """A run began, resumed after its end, or changed its model or system prompt. The subject is the run's id."""

    TYPE = "opened"

    through: Through
    since: float  # when it began, as far as is known
    is_named: bool = False  # the agent named the run; a trace id does not count
    agent: str = ""
    agent_version: str = ""
    detail: RunDetail | None = None


class CallDetail(Detail, kw_only=True):
    tool: str
    key: str  # matches the call to its result
    is_unique: bool = False  # the key comes from an id that no other call has
    promises_write: bool = True  # False if it was recorded only because a write passed while it was open
    traceparent: str | None = None  # the agent's span in which the call was made


class Called(Event, kw_only=True):
    """The model called a tool that writes. The body is the arguments. The subject is the run's id, plus `.N`.

    If an approver edits the arguments, a second event with the same subject replaces the first.
    """

    TYPE = "called"

    through: Through
    since: float | None  # when the model was asked; None if the call was seen only in a later request's history
    detail: CallDetail | None = None


class Returned(Event, kw_only=True):
    """A call, which is the subject, got a result. The body is its text."""

    TYPE = "returned"

    through: Through
    reported: Reported
    until: float | None  # when it was seen
    detail: Detail | None = None


class CorrectionDetail(Detail, kw_only=True):
    mark: str  # recognises the result when later requests repeat it
    is_error: bool = False


class Corrected(Event, kw_only=True):
    """Enforce mode replaced the result of a call, which is the subject. The body is what the model got."""

    TYPE = "corrected"

    through: Through
    detail: CorrectionDetail | None = None


class CorrectionEnded(Event, kw_only=True):
    """Readback stopped correcting the result of a call, which is the subject, in later requests.

    Another result with the same mark reached the model uncorrected, so the mark no longer identifies this one.
    """

    TYPE = "correction_ended"

    detail: CorrectionDetail | None = None


class JoinDetail(Detail, kw_only=True):
    run: str


class Joined(Event, kw_only=True):
    """A write, which is the subject, was matched to the tool call that made it, and so belongs to that call's run."""

    TYPE = "joined"

    call: str
    detail: JoinDetail | None = None


class Named(Event, kw_only=True):
    """An unnamed run, which is the subject, took the run name of a write that was joined to it."""

    TYPE = "named"

    detail: JoinDetail | None = None


class ClaimsDetail(Detail, kw_only=True):
    claims: list[Claim] = []
    source: str = ""  # identifies a note; a later note with the same source replaces it
    traceparent: str | None = None  # the agent's span in which the text was written


class Claimed(Event, kw_only=True):
    """A note or final message made these claims. The subject is the run's id plus `.N`; each claim's id adds `.M`."""

    TYPE = "claimed"

    is_note: bool
    at: float  # when it was seen
    detail: ClaimsDetail | None = None


class Spoken(Event, kw_only=True):
    """A run, which is the subject, had new messages. With `keep_conversations`, the body is a JSON list of them."""

    TYPE = "spoken"


class UnreadDetail(Detail, kw_only=True):
    words: str  # which part, and why


class LeftUnread(Event, kw_only=True):
    """Part of a run, which is the subject, was beyond a limit or in a form that Readback does not know."""

    TYPE = "left_unread"

    is_first: bool  # of this run
    agent: str = ""
    agent_version: str = ""
    detail: UnreadDetail | None = None


class Ended(Event, kw_only=True):
    """A run, which is the subject, ended."""

    TYPE = "ended"

    by: Literal["answer", "transcript", "silence", "stop"]
    unread: int = 0  # how many texts were still waiting to be read; a `Claimed` follows for each


class Weighed(Event, kw_only=True):
    """A tool result or a claim, which is the subject, was checked against the record."""

    TYPE = "weighed"

    what: Literal["result", "claim"]
    weight: Weight
    revises: bool = False  # it had been checked before
    agent: str = ""
    agent_version: str = ""


class Referred(Event, kw_only=True):
    """A sidecar checked parts of a run, which is the subject, and left the final decision to its hub.

    The body is what the sidecar read from the chart for those checks.
    """

    TYPE = "referred"

    weights: dict[str, Weight]  # the sidecar's own result for each call or claim
    is_review: bool = False  # all of them have been referred before


class Closed(Event, kw_only=True):
    """Every tool result and claim of a run, which is the subject, has been checked."""

    TYPE = "closed"


class FollowedDetail(Detail, kw_only=True):
    found: dict[str, bool | None] = {}  # whether each reference's target exists; None if that is unknown


class Followed(Event, kw_only=True):
    """The references in a write, which is the subject, were looked up for a rule."""

    TYPE = "followed"

    detail: FollowedDetail | None = None


class Graded(Event, kw_only=True):
    """A finished run was graded by a workflow, for one patient. The subject is derived from those three."""

    TYPE = "graded"

    workflow: str
    counts: tuple[int, int, int]  # how many of the workflow's steps were kept, broken and unknown
    revises: tuple[int, int, int] | None = None  # the counts that these replace
    day: int  # the day on which the run began, in days since 1970
    agent: str = ""
    agent_version: str = ""


class MirrorDetail(Detail, kw_only=True):
    shadow: str = ""  # the shadow server's base URL
    why: str = ""
    ids: dict[str, str] = {}  # maps each new resource's `Type/id` to the shadow's
    missing: tuple[str, ...] = ()  # resources that the shadow did not get
    differing: tuple[str, ...] = ()  # resources that were changed on only one server
    blurred: tuple[str, ...] = ()  # each a type and patient for which one server may hold a resource of unknown id
    extra: tuple[str, ...] = ()  # resources that only the shadow has, by its own ids


class Mirrored(Event, kw_only=True):
    """A request was also sent to the shadow server, or could not be. The subject is a new id."""

    TYPE = "mirrored"

    outcome: Mirroring
    exchange: str | None = None  # set if the request was a write
    agent: str = ""
    agent_version: str = ""
    detail: MirrorDetail | None = None


class DecisionReplayed(Event, kw_only=True):
    """A sampled model request was sent again, or could not be. The subject is a new id."""

    TYPE = "decision_replayed"

    outcome: Stability
    run: str  # the run's id
    answered: int = 0
    failed: int = 0
    rate_limited: int = 0  # how many attempts the provider refused for its rate limit
    tokens: int = 0
    agent: str = ""
    agent_version: str = ""


class TrialDetail(Detail, kw_only=True):
    key: str  # a digest of the trial's inputs, by which it can be resumed


class TrialBegan(Event, kw_only=True):
    """`rerun` or `probe` began a trial, which is the subject. Its `Frozen` and `Reran` events add `.N` to that id."""

    TYPE = "trial_began"

    is_probe: bool = False
    detail: TrialDetail | None = None


class PageDetail(Detail, kw_only=True):
    task: str
    target: str
    date: float | None = None  # by the server's clock


class Frozen(Event, kw_only=True):
    """A server's response, which is the body, was saved so that every rerun of a task sees the same chart."""

    TYPE = "frozen"

    status: int
    detail: PageDetail | None = None


class RerunDetail(Detail, kw_only=True):
    task: str
    side: str  # empty for the agent itself, `against` for the one it is compared with, or `probe NAME`
    number: int
    passed: bool | None = None
    crash: str = ""
    ungraded: str = ""  # how the grader failed
    failed_searches: int = 0
    refused: tuple[str, ...] = ()  # requests that the overlay could not emulate
    has_read: bool = False  # the agent read something that the probe changed
    output: str = ""  # kept for probes only


class Reran(Event, kw_only=True):
    """One run on an overlay ended. The body is a JSON list of its requests, each as `[method, url, body, held]`."""

    TYPE = "reran"

    detail: RerunDetail | None = None


class TrialEnded(Event, kw_only=True):
    """A trial, which is the subject, ended."""

    TYPE = "trial_ended"


class OutcomeDetail(Detail, kw_only=True):
    name: str  # a built-in outcome, or one that the operator defined
    predicted_as: tuple[str, ...] = ()  # other names that agents use for it
    encounter: str = ""  # the Encounter's id
    happened: bool
    known: float  # when the outcome became known
    is_imported: bool = False


class OutcomeKnown(Event, kw_only=True):
    """The real outcome of a case whose risk an agent predicted became known. The subject is a new id."""

    TYPE = "outcome_known"

    detail: OutcomeDetail | None = None


class FindingDetail(Detail, kw_only=True):
    summary: str
    cause: str = ""  # the likely cause, in words
    resources: tuple[str, ...] = ()  # the resources that it is about, as `Type/id`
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
    extends: bool = False  # this adds a write to an existing finding
    about: tuple[str, ...] | None = None
    repeats: str | None = None  # an earlier finding of the same misreport, to which this one is attached
    agent: str = ""
    agent_version: str = ""
    is_of_rule: bool = False  # a rule could not be evaluated; `write` is then the finding's own id
    is_of_order: bool = False  # following an order showed it; `write` is then the order's id
    detail: FindingDetail | None = None

    @property
    def is_filed_by_name(self) -> bool:
        """Whether the finding is filed under its run's name, because it belongs to no conversation."""
        return self.kind in OF_NO_CONVERSATION or self.is_of_rule or (self.is_of_order and self.about is not None)


class ReasonDetail(Detail, kw_only=True):
    reason: str
    by: str = ""  # the name that the person gave
    token: str = ""  # the name of the token that they used


class Cleared(Event, kw_only=True):
    """A finding, which is the subject, no longer holds for one of its writes: it was fixed, or was mistaken."""

    TYPE = "cleared"

    write: str
    state: Literal["resolved", "retracted"]
    detail: ReasonDetail | None = None


class Reviewed(Event, kw_only=True):
    """A person acknowledged or closed a finding, which is the subject, or said whether it reached the patient."""

    TYPE = "reviewed"

    state: State
    reached_patient: Reached | None = None
    detail: ReasonDetail | None = None


class Whereabouts(Detail, kw_only=True):
    name: str = ""
    birth_date: str = ""
    record_number: str = ""
    ward: str = ""
    encounter: str = ""  # the Encounter's id
    prescriber: str = ""
    trouble: str = ""  # why some of it could not be read


class Located(Event, kw_only=True):
    """The details that let a clinician find the patient and order were read. The subject is a finding or a write."""

    TYPE = "located"

    detail: Whereabouts | None = None


class Viewed(Event, kw_only=True):
    """Someone opened a page of the console, or read patient data through the API, whose `page` is `api`.

    The subject is `seen-` and the id in the page's address, or else the name of the page or of the API's collection.
    """

    TYPE = "viewed"

    page: str
    shown: tuple[str, ...] = ()  # the findings, writes and runs shown, except those in a similar recent view
    detail: ReasonDetail | None = None


class SuppressionDetail(ReasonDetail, kw_only=True):
    suppressions: list[dict[str, Any]] = []


class Suppressed(Event, kw_only=True):
    """A person added a suppression. The subject is a new id; or if `until` is 0, that of a suppression to lift."""

    TYPE = "suppressed"

    until: float
    detail: SuppressionDetail | None = None


class Erased(Event, kw_only=True):
    """The blobs of all earlier events about some subjects were destroyed. The subject is a new id."""

    TYPE = "erased"

    subjects: tuple[str, ...]
    reviews: tuple[str, ...] = ()  # other patients' findings, in which only the reviewers' text was destroyed
    was_asked: bool = False  # the hub asked for it; a sidecar's other erasures leave the hub's copy intact
    detail: ReasonDetail | None = None


class Head(Struct, frozen=True):
    """The end of an origin's chain."""

    sequence: int
    hash: str


class Cut(Event, kw_only=True):
    """Retention removed all events up to a position. The chains continue from `heads`. The subject is the origin."""

    TYPE = "cut"

    position: int
    heads: dict[str, Head]


class Restored(Event, kw_only=True):
    """A backup became a ledger under a new origin, which is the subject."""

    TYPE = "restored"

    heads: dict[str, Head]


class Rekeyed(Event, kw_only=True):
    """Every blob was encrypted again, with this key. The subject is the origin."""

    TYPE = "rekeyed"

    key_id: str
    blobs: int


class QuestionDetail(Detail, kw_only=True):
    resources: tuple[str, ...] = ()  # as `Type/id`


class Found(Event, kw_only=True):
    """A search for a failed write, which is the subject, found a resource. Another sidecar may have created it."""

    TYPE = "found"

    detail: QuestionDetail | None = None


class Consulted(Event, kw_only=True):
    """A sidecar asked its hub what the agent did through other sidecars. The subject is a new id."""

    TYPE = "consulted"

    resource_type: str = ""
    since: float = 0.0  # it wants the writes since then to the resources in its detail
    retracted: tuple[str, ...] = ()  # it wants to know which of these orders were placed again for another patient
    detail: QuestionDetail | None = None


class PassedOn(Event, kw_only=True):
    """A sidecar heard of an order that may be another's. The subject is a new id, and the body is an `Ordered`."""

    TYPE = "passed_on"

    is_feedback: bool = False  # the body is the feedback on one card instead; a hub adds an event with its patient
    detail: QuestionDetail | None = None


class TakenOver(Event, kw_only=True):
    """The hub follows an order, which is the subject, from now on. Its sidecar's later looks at it do not count."""

    TYPE = "taken_over"


class Asked(Event, kw_only=True):
    """A hub asked a sidecar to do something, since only the sidecar has the credential. The subject is a new id."""

    TYPE = "asked"

    sidecar: str  # the sidecar's origin
    question: Question
    about: str = ""  # a finding or a write
    subjects: tuple[str, ...] = ()
    run: str = ""  # the run's id
    detail: QuestionDetail | None = None


class ReplyDetail(Detail, kw_only=True):
    looked: dict[str, tuple[str, str | None]] = {}  # for each write, what blocked its recheck, and the record's state
    resources: tuple[str, ...] = ()  # the duplicates that are still live


class Replied(Event, kw_only=True):
    """A sidecar answered a hub's `Asked`, which is the subject."""

    TYPE = "replied"

    is_sure: bool = True  # False if it could not do what was asked
    detail: ReplyDetail | None = None


class Skipped(Event, kw_only=True):
    """A hub gave up waiting for some events of an origin, which is the subject. That chain continues from `head`."""

    TYPE = "skipped"

    after: int  # the sequence number of the last event before the gap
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
