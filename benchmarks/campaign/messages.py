"""What the agent sends, and what crossed the wire each time that it did."""

import asyncio
import time
from dataclasses import dataclass, field
from decimal import Decimal

import msgspec

FHIR_JSON = "application/fhir+json"
dump = msgspec.json.Encoder(decimal_format="number").encode
load = msgspec.json.Decoder(float_hook=Decimal).decode


@dataclass(eq=False)
class Write:
    action: str  # create, update, patch or delete
    resource: dict  # as the agent believes it to be after the write; for a delete, before
    id: str | None = None
    follows: "Write | None" = None  # the create whose answer gives the id
    patch: list | None = None
    condition: str | None = None
    if_match: str | None = None
    full_url: str | None = None
    overtaken_by: dict | None = None  # what a clinician makes of the resource, after the agent has read it
    names_its_version: bool = False  # in If-Match, the one that it read
    basis: dict | None = None  # the version that the agent read
    is_nested: bool = False  # in a transaction inside the batch

    @property
    def type(self):
        return self.resource["resourceType"]

    @property
    def key(self):
        return self.id and f"{self.type}/{self.id}"


@dataclass(eq=False)
class Request:
    writes: list[Write]
    bundle: str | None = None  # batch or transaction
    form: str = "json"
    fault: str | None = None  # what the server does with the first attempt
    victim: int = 0  # the write that it strikes
    circumstance: str | None = None  # how it answers and reads, in each attempt
    outage: float | None = None  # the seconds, perhaps infinite, for which that circumstance makes reads fail
    bystander: dict | None = None  # a resource of the chart that the fault uses, and no story does
    decided_at: float = 0.0  # when the agent made up its mind, which is before its pause
    pause: float = 0.0
    retries: bool = False
    seed: int = 0
    name: str = ""

    @property
    def outage_ends(self):
        return self.decided_at + self.pause + (self.outage or 0)


@dataclass
class Reply:
    status: int
    content: dict | bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)

    @property
    def resource(self):
        return self.content if isinstance(self.content, dict) else {}

    @classmethod
    def outcome(cls, status, code="exception", **headers):
        issue = {"severity": "error", "code": code}
        return cls(status, {"resourceType": "OperationOutcome", "issue": [issue]}, headers)

    @classmethod
    async def of(cls, response):
        body = await response.read()
        headers = {name: response.headers[name] for name in _KEPT if name in response.headers}
        return cls(response.status, load(body) if body[:1] == b"{" else body or None, headers)


_KEPT = ("Location", "Content-Location", "ETag")


@dataclass(eq=False)
class Attempt:
    request: Request
    number: int
    handed: Reply | None = None  # what the agent got, if it got a whole answer
    hung_up: bool = False
    authorization: str | None = None  # as the server got it
    was_handed_a_job: bool = False
    said: Reply | None = None  # what the proxy got, likewise
    shuffled: Reply | None = None  # the same, if the proxy got it in another order than `said`
    began: float = field(default_factory=time.time)
    reads: list[tuple[float, str, int | None]] = field(default_factory=list)  # the proxy's: time, target and status
    arrived: list[int] = field(default_factory=list)  # the places of the writes that the proxy sent on
    before: dict[str, dict | None] = field(default_factory=dict)  # from the server itself, by key
    after: dict[str, dict | None] = field(default_factory=dict)  # the same, for what was to be deleted
    work: asyncio.Task | None = None  # the server's
    is_stalling: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def id(self):
        return f"{self.request.name}-{self.number}"

    def stamp(self, place):
        """What the server notes in `meta.source`, which Readback does not read."""
        return f"urn:request:{self.id}:{self.request.seed}:{place}"
