"""A run as it is weighed: what was called, returned and claimed, and what the record holds."""

import functools
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from readback_rules import servers
from readback_rules.changes import patches
from readback_rules.conversation import calls
from readback_rules.conversation.calls import STOPPED, Purpose, RequestedWrite
from readback_rules.conversation.messages import Call
from readback_rules.conversation.tools import Tools, WriteTool
from readback_rules.events import Action, Claim, Kind, Layer, Reported, Severity, Verdict, Weight
from readback_rules.fhir.bodies import Resource, dump, text
from readback_rules.fhir.resources import key_of
from readback_rules.verdicts.duplicates import STORED

_MAX_ARGUMENTS = 8192  # characters in which a write is looked for


class Step(Struct, kw_only=True, eq=False):
    """A tool call, with its result. It is open from `since` to `until`, and a transcript gives neither."""

    subject: str
    tool: str
    requested_writes: list[RequestedWrite]
    purpose: Purpose = Purpose.WRITES
    arguments: str = ""  # as JSON
    patients: tuple[str, ...] = ()  # those that it names, or else its run's
    since: float | None = None
    until: float | None = None
    heard_at: float = 0.0  # when its result was recorded, which a log does not say
    is_by_api: bool = False  # it writes by another API than FHIR
    is_witnessed: bool = True  # so a write for it would have been seen
    is_traced: bool = False  # its times are by the agent's clock, and other calls of its run may be unknown
    is_moved: bool = False  # its times were moved to meet the writes; see `clocks`
    reported: Reported | None = None  # None until it has a result
    result: str = ""
    is_corrected: bool = False

    @classmethod
    def of(cls, subject: str, call: Call, tools: Tools, since: float | None = None) -> "Step":
        purpose, described = calls.read(call, tools)
        step = cls(subject=subject, tool=call.tool, requested_writes=described, purpose=purpose, since=since)
        step.is_by_api = purpose is Purpose.WRITES and (tools.described(call.tool) or WriteTool()).is_by_api
        step.arguments = dump(call.arguments)[:_MAX_ARGUMENTS].decode(errors="ignore")
        named = [write.patient for write in described if write.patient] or calls.patients_in(call.arguments)
        step.patients = tuple(dict.fromkeys(named))
        return step

    def was_open(self, at: float) -> bool:
        return (self.since or at) <= at <= (self.until or at)


class Saying(Struct, kw_only=True):
    """A note or a final message."""

    subject: str
    claims: list[Claim]
    is_note: bool
    at: float


class Sent(Struct, kw_only=True, eq=False, dict=True):
    """A write that passed the proxy."""

    id: str
    at: float
    action: Action
    resource_type: str
    resource_id: str | None = None
    resource: Resource | None = None
    patch: Any = None
    before: Resource | None = None
    stored: Resource | None = None
    server: str = ""  # the name of its FHIR upstream
    patient: str | None = None  # as that server knows them
    run: str | None = None  # the name that its request gave; a trace id is none
    trace: str | None = None  # the id in its request's `traceparent`
    call: str | None = None  # the one that it has been joined to
    has_run_name: bool = False  # its request gave the name of the run that is evaluated
    is_ours: bool = False  # it has the run's name, or has been joined to one of its calls
    verdict: Verdict | None = None
    is_pended: bool = False  # it was stored as a draft, as every order is at this site
    reason: str = ""
    refusal: str = ""  # what the server said, in a few words
    misreport: str | None = None  # the finding of what the agent was wrongly handed for it

    @property
    def key(self) -> str:
        return key_of(self.stored) if self.stored else f"{self.resource_type}/{self.resource_id}"

    @property
    def is_stored(self) -> bool:
        return self.verdict in STORED or (self.verdict == "no_effect" and not self.misreport)

    @property
    def is_lost(self) -> bool:
        return not self.is_stored and self.verdict not in (None, "unverifiable")

    @property
    def is_refused(self) -> bool:
        """The server said no, and no read showed otherwise. Unlike `is_lost`, it needs no proof of absence."""
        return self.verdict == "unverifiable" and self.refusal.startswith("HTTP 4") and self.refusal[5:8] != "408"

    @functools.cached_property
    def content(self) -> Resource:
        """What was sent. For a patch or a delete, the resource as it was, with any new status."""
        status = {path: value for path, value in patches.changes(self.patch) if path == "status"}
        return {"resourceType": self.resource_type} | (self.resource or self.before or {}) | status

    @property
    def is_stop(self) -> bool:
        return self.action == "delete" or (self.action != "create" and self.content.get("status") in STOPPED)


class Chart(Struct, kw_only=True):
    """What searches found."""

    resources: list[Resource] = []
    new: set[str] = set()  # those written since the run began, as `Type/id`
    undated: set[str] = set()  # those that may be new or old, since the server does not say
    stale: set[str] = set()  # those whose own dates are long before the run
    drugs: dict[str, Resource] = {}  # the Medications that orders refer to
    unread: dict[str, str] = {}  # by type, why `resources` may not have them all
    was_searched: bool = False  # the server answered a search of at least one type
    lacks_drugs: bool = False  # orders refer to more Medications than were read
    is_out_of_reach: bool = False  # no credential is at hand, or no patient is known
    # The rest is for calls that go by another API.
    cited: list[Resource] = []  # further ones, whose ids such a call or its result gives
    first_versions: dict[str, Resource] = {}  # of the orders that may have changed since the run began
    patients_called: dict[str, list[str]] = {}  # whom each name for a patient may mean, such as a record number
    of_other_runs: set[str] = set()  # those that a tool has placed in another run
    ahead: float = 0.0  # seconds by which Readback's clock is ahead of the server's
    settle: float = 0.0
    lands_as_draft: bool = False  # every new order waits for a signature

    by_server: dict[str, "Chart"] = {}  # if the run used a server with a name; the rest then only says what is unread

    @classmethod
    def of_servers(cls, charts: dict[str, "Chart"]) -> "Chart":
        if list(charts) == [""]:
            return charts[""]
        whole = cls(by_server=charts)
        for server, chart in charts.items():
            whole.unread |= {name: f"{why} (on {server})" if server else why for name, why in chart.unread.items()}
            whole.was_searched |= chart.was_searched
            whole.lacks_drugs |= chart.lacks_drugs
            whole.is_out_of_reach |= chart.is_out_of_reach
        return whole

    def on(self, server: str) -> "Chart":
        """Return one server's part. What is unread on any server may be anywhere, so it counts as unread on each."""
        if not (self.by_server or server):
            return self
        return replace(self.by_server.get(server) or Chart(is_out_of_reach=True), unread=self.unread)

    def with_its_drug(self, order: Resource) -> Resource:
        drug = self.drugs.get(drug_of(order) or "")
        return {**order, "medicationCodeableConcept": drug.get("code")} if drug else order


def drug_of(resource: Resource) -> str | None:
    """The reference by which an order names its drug."""
    return text(resource, "medicationReference", "reference") or text(resource, "medication", "reference", "reference")


class Record(Struct, kw_only=True):
    writes: list[Sent] = []
    others: list[Sent] = []  # those of that time which are known to be other runs'
    passed: set[str] = set()  # what any run stored through the proxy in that time, as `[SERVER/]Type/id`
    concurrent_calls: list[Step] = []  # other runs' calls of that time, and this run's that are not in the ledger
    is_crowded: bool = False  # more writes passed in that time than were looked at
    is_watched: bool = True  # False offline, where no proxy stood between agent and server
    is_partial: bool = False  # other sidecars may have writes of that time, which are not among these
    corrects: bool = False  # a result may be replaced by what is concluded from this
    chart: Chart | None = None  # None until it is read

    def on(self, server: str) -> "Record":
        """Return what one server holds and was sent."""
        writes, others = ([sent for sent in some if sent.server == server] for some in (self.writes, self.others))
        passed = set(servers.only(server, self.passed))
        return replace(self, writes=writes, others=others, passed=passed, chart=self.chart and self.chart.on(server))

    def went_round(self, resource: Resource) -> bool:
        """Whether something in the chart was written during the run, and not through the proxy."""
        return self.chart is not None and key_of(resource) in self.chart.new - self.passed


class Violation(Struct, kw_only=True):
    """What a finding is made of."""

    kind: Kind
    severity: Severity
    layer: Layer
    summary: str
    resource: Resource  # what it is about, as near as is known
    patient: str | None = None
    server: str | None = None  # whose patient that is, where a write or a chart shows it
    writes: tuple[str, ...] = ()
    repeats: str | None = None  # a finding, or a call whose result has one
    mended: str = ""  # why it is resolved from the start
    correction: str = ""  # what the model should have been told, where the record proves it


class Outcome(Struct):
    """With no `weight`, it waits for a verdict, or for the types that it `needs` of the chart."""

    weight: Weight | None
    violation: Violation | None = None
    needs: frozenset[str] = frozenset()


BORNE_OUT, WAITING = Outcome("borne_out"), Outcome(None)
