"""What a hub's ledger knows of its sidecars. Everything here blocks.

Times that are whole numbers are milliseconds by Redis's clock, which all sidecars and hubs share.
"""

from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from readback_proxy.ledger.storage.chain import Row
from readback_proxy.ledger.storage.dialect import json_list
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Reader
from readback_rules.events import Asked, Head, Skipped
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.values import iso
from readback_rules.following.times import FollowTimes

LEADER = "leader"  # the name of the cursor up to which the leader has judged all events
COLUMNS = ("origin", "sequence", "hash", "state", "heard", "passed", "heartbeat")

SidecarState = Literal["live", "stopped", "silent", "retired"]
_Count = Annotated[int, Meta(ge=0, le=2**62)]
_Name = Annotated[str, Meta(max_length=300)]

_MAX_DELAY = 60.0  # seconds by which a sidecar's events may lag before an erasure must wait
_PATIENTS_PER_STATEMENT = 16
_MAX_QUESTIONS = 20  # for one sidecar at a time


class Heartbeat(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A sidecar's report that, at the time `after` or later, its ledger ended with the sequence `committed`."""

    committed: _Count = 0
    number: _Count = 0  # orders the heartbeats of one process
    after: _Count = 0
    cut: Head | None = None  # the end of the events that retention removed before the hub had them
    is_forked: bool = False  # the hub holds different events under this origin
    is_last: bool = False
    pending: _Count = 0
    settle: Annotated[float, Meta(ge=0, le=3600)] = 0
    times: FollowTimes | None = None  # by which it follows orders; None if it reads no charts at all
    mode: _Name = ""
    host: _Name = ""
    agent: _Name = ""
    version: _Name = ""
    servers: dict[str, tuple[str, ...]] = {}  # every URL of each of its FHIR upstreams, by name

    def differs(self, server: str, urls: Collection[str]) -> bool:
        """Whether this sidecar gives that name to another server than the one with these URLs."""
        return bool(urls and (own := self.servers.get(server)) and set(own).isdisjoint(urls))


_heartbeats = msgspec.json.Decoder(Heartbeat)


@dataclass
class SidecarRecord:
    origin: str
    sequence: int = 0
    hash: str = ""
    state: SidecarState = "live"
    heard: int = 0
    passed: int = 0  # the hub has stored all that the sidecar had recorded by this time
    heartbeat: Heartbeat = field(default_factory=Heartbeat)

    def hear(self, beat: Heartbeat | None, at: int) -> None:
        """Apply a heartbeat. Heartbeats may arrive in any order, and before the events that they cover."""
        if beat and (beat.committed, beat.number) > (self.heartbeat.committed, self.heartbeat.number):
            self._advance()
            self.heartbeat, self.heard, self.state = beat, at, "live"
        self._advance()

    def row(self) -> Row:
        return self.origin, self.sequence, self.hash, self.state, self.heard, self.passed, dump(self.heartbeat).decode()

    def _advance(self) -> None:
        if self.sequence >= self.heartbeat.committed:
            self.passed = self.heartbeat.after
            self.state = "stopped" if self.heartbeat.is_last else self.state


class MissingEvents(NamedTuple):
    """Events of a sidecar that have not arrived, although later ones have and are parked."""

    head: Head  # of the last missing event
    since: float
    parked: int  # the last sequence number that is parked


def of_row(row: Row) -> SidecarRecord:
    origin, sequence, digest, state, heard, passed, heartbeat = row
    return SidecarRecord(origin, sequence, digest, state, heard, passed, _heartbeats.decode(heartbeat))


def active(reader: Reader, since: int = 0) -> dict[str, SidecarRecord]:
    """Return the sidecars that are live, and the silent ones that were last heard since a time."""
    return _where(reader, "state = 'live'") | _where(reader, "state = 'silent' AND heard >= ?", since)


def heard(reader: Reader, latest: int) -> int:
    """Return when any sidecar was last heard. Times after `latest` date from before the clock was set back."""
    return reader.number("SELECT coalesce(max(heard), 0) FROM sidecars WHERE heard <= ?", (latest,))


def named(reader: Reader, origins: Collection[str]) -> dict[str, SidecarRecord]:
    return _where(reader, f"origin {reader.sql.in_list}", json_list(origins))


class WithAnotherServer(Container[str]):
    """The sidecars that mean another server by a name than the one with these URLs. Each is looked up once."""

    def __init__(self, reader: Reader, server: str, urls: Collection[str]) -> None:
        self._reader, self._server, self._urls = reader, server, urls
        self._known: dict[str, bool] = {}

    @classmethod
    def than(cls, origin: str, reader: Reader, server: str) -> "WithAnotherServer":
        return cls(reader, server, urls_of(reader, origin, server))

    def __contains__(self, origin: object) -> bool:
        if (name := str(origin)) not in self._known:
            found = named(self._reader, [name]).values()
            self._known[name] = any(one.heartbeat.differs(self._server, self._urls) for one in found)
        return self._known[name]


def urls_of(reader: Reader, origin: str, server: str) -> list[str]:
    return [url for one in named(reader, [origin]).values() for url in one.heartbeat.servers.get(server, ())]


def gaps(reader: Reader) -> dict[str, MissingEvents]:
    found: dict[str, MissingEvents] = {}
    for origin, first, last, arrived, previous in reader.rows(
        "SELECT origin, first, last, arrived, previous FROM parked ORDER BY origin, first"
    ):
        gap = found.setdefault(origin, MissingEvents(Head(first - 1, previous), arrived, last))
        found[origin] = gap._replace(parked=max(gap.parked, last))
    return found


def listed(reader: Reader, max_gone: int) -> list[dict[str, Any]]:
    """Return the sidecars as the API and the commands show them. This JSON shape is a public interface."""
    gone = _where(reader, "state IN ('stopped', 'retired') ORDER BY heard DESC LIMIT ?", max_gone)
    parked = gaps(reader)
    asked = dict(reader.rows("SELECT sidecar, count(*) FROM questions GROUP BY sidecar"))
    return [
        {"origin": origin, "state": one.state, "heard": iso(one.heard / 1000)}
        | {name: getattr(one.heartbeat, name) or None for name in ("host", "agent", "version")}
        | {"stored": one.sequence, "behind": max(one.heartbeat.committed - one.sequence, 0)}
        | {"gap": parked[origin].head.sequence - one.sequence if origin in parked else 0}
        | {"pending": one.heartbeat.pending, "unanswered": asked.get(origin, 0)}
        for origin, one in (dict(sorted(active(reader).items())) | gone).items()
    ]


def origins_of(reader: Reader, subjects: Collection[str]) -> dict[str, list[str]]:
    """Return, for each sidecar, which of these subjects it has sent an event about."""
    found: dict[str, list[str]] = {}
    sent = f"""SELECT DISTINCT origin, subject FROM events JOIN sidecars USING (origin)
        WHERE subject {reader.sql.in_list}"""
    for origin, subject in reader.rows(sent, (json_list(subjects),)):
        found.setdefault(origin, []).append(subject)
    return found


def questions(reader: Reader, origins: Collection[str]) -> dict[str, list[Asked]]:
    """Return each sidecar's oldest unanswered requests from the hub."""
    oldest = f"""SELECT position, row_number() OVER (PARTITION BY sidecar ORDER BY position) AS place
        FROM questions WHERE sidecar {reader.sql.in_list}"""
    first = f"SELECT position FROM ({oldest}) AS q WHERE place <= {_MAX_QUESTIONS}"
    positions = reader.column(first, (json_list(origins),))
    found: dict[str, list[Asked]] = {}
    for entry in reader.at(positions, WITH_BLOBS) if positions else ():
        if isinstance(entry.event, Asked):
            found.setdefault(entry.event.sidecar, []).append(entry.event)
    return found


def left_open(reader: Reader, table: Literal["writes", "runs"], limit: int) -> list[str]:
    """Return the writes or runs that were left open by sidecars which are no longer live."""
    left = f"""SELECT id FROM {table} JOIN events USING (position) JOIN sidecars USING (origin)
        WHERE open = 1 AND {reader.sql.skip_index}state != 'live' LIMIT ?"""
    return reader.column(left, (limit,))


def orders_left(reader: Reader, now: float, limit: int) -> list[str]:
    """Return the orders that are due, and whose sidecar is not live. Stat ones come first."""
    left = f"""SELECT id FROM orders WHERE is_hubs = 0 AND is_stat = ? AND due IS NOT NULL AND due <= ?
        AND (SELECT state FROM events JOIN sidecars USING (origin) WHERE position = orders.position) != 'live'
        ORDER BY due LIMIT {limit}"""
    return [order for is_stat in (1, 0) for order in reader.column(left, (is_stat, int(now * 1000)))]


def followers_of(reader: Reader, orders: Collection[str]) -> dict[str, SidecarRecord]:
    """Return the sidecar of each of these orders that the hub has not taken over."""
    began = f"""SELECT id, origin FROM orders JOIN events USING (position)
        WHERE id {reader.sql.in_list} AND is_hubs + 0 = 0"""
    origins = dict(reader.rows(began, (json_list(orders),))) if orders else {}
    known = named(reader, set(origins.values())) if origins else {}
    return {order: known[origin] for order, origin in origins.items() if origin in known}


def that_began(reader: Reader, order: str) -> SidecarRecord | None:
    """Return the sidecar that sent the first event about an order, or about its write."""
    first = "SELECT origin FROM events WHERE subject = ? ORDER BY position + 0 LIMIT 1"
    return next(iter(named(reader, reader.column(first, (order,))).values()), None)


def superseded_presumptions(reader: Reader) -> list[str]:
    """Return the writes with a presumed verdict whose sidecar has since sent its own."""
    return reader.column("SELECT write FROM presumed WHERE is_replaced = 1 LIMIT 1000")


def calls_with(reader: Reader, keys: Collection[str], limit: int) -> list[str]:
    latest = "SELECT id FROM calls WHERE key = ? ORDER BY position DESC LIMIT ?"
    return [row[0] for key in keys for row in reader.rows(latest, (reader.index(key), limit))]


def writes_between(reader: Reader, spans: Mapping[str, tuple[float, float]], limit: int) -> dict[str, list[str]]:
    """Return each patient's latest judged writes that were sent between two times."""
    one = """SELECT * FROM (SELECT {} AS place, subject FROM patients JOIN writes ON id = subject
        WHERE patient = ? AND subject >= ? AND subject < ? AND verdict IS NOT NULL
        ORDER BY subject DESC LIMIT ?) AS w"""
    found: dict[str, list[str]] = {patient: [] for patient in spans}
    for start in range(0, len(names := list(spans)), _PATIENTS_PER_STATEMENT):
        some = names[start : start + _PATIENTS_PER_STATEMENT]
        ids = ((name, *(f"{max(int(moment), 0):08x}" for moment in spans[name])) for name in some)
        values = [value for name, first, last in ids for value in (reader.index(name), first, last, limit)]
        for place, write in reader.rows(" UNION ALL ".join(map(one.format, range(len(some)))), values):
            found[some[place]].append(write)
    return found


def slowest(reader: Reader, cursors: Collection[str]) -> int:
    """Return the position of the cursor that is furthest behind."""
    lowest = f"SELECT coalesce(min(position), 0) FROM cursors WHERE name {reader.sql.in_list}"
    return reader.number(lowest, (json_list(cursors),))


def unjudged(reader: Reader) -> int:
    """Count the open checks, and up to a thousand of the verdicts and runs that the leader has yet to go through."""
    waiting = f"SELECT count(*) FROM ({_unjudged_subjects(reader)} LIMIT 1000) AS later"
    return reader.number(f"SELECT ({waiting}) + (SELECT count(*) FROM writes WHERE open = 1)")


def _unjudged_subjects(reader: Reader) -> str:
    return f"""SELECT subject FROM events WHERE position > (SELECT position FROM cursors WHERE name = '{LEADER}')
        AND {reader.sql.skip_index}type IN ('judged', 'referred', 'passed_on')"""


def obstacle_to_erasure(reader: Reader, subjects: Collection[str], now: float) -> str:
    """Return why an erasure must wait, if it must: it cannot reach events in transit or being judged."""
    late = "state = 'silent' OR (state = 'live' AND passed < ?) LIMIT 1"
    if _where(reader, late, int((now - _MAX_DELAY) * 1000)) or any(
        gap.since < now - _MAX_DELAY for gap in gaps(reader).values()
    ):
        return "a sidecar's events have not all arrived; see `readback fleet status`, and retire it if it is gone"
    if any(subject in subjects for subject in reader.column(_unjudged_subjects(reader))):
        return "the hub is still judging a write or a run of this patient; try again after the settle time"
    looks = """SELECT id FROM questions JOIN blobs USING (position) JOIN sidecars ON origin = sidecar
        WHERE name = 'body' AND state = 'live'"""
    if any(question in subjects for question in reader.column(looks)):
        return "a sidecar is reading this patient's chart for the hub; try again in a moment"
    return ""


def wholly_cut(reader: Reader, heads: Mapping[str, Head]) -> set[str]:
    """Return the origins of stopped or retired sidecars that have no event after these heads."""
    gone = (one for one in named(reader, heads).values() if one.state in ("stopped", "retired"))
    return {one.origin for one in gone if one.sequence == heads[one.origin].sequence}


def skips(reader: Reader, end: int) -> list[tuple[str, int, Head]]:
    """Return the origin, the sequence before and the head after, for each span that a hub gave up, up to a position."""
    positions = f"SELECT position FROM events WHERE position <= ? AND {reader.sql.skip_index}type = ?"
    found = (entry.event for entry in reader.at(reader.column(positions, (end, Skipped.TYPE))))
    return [(event.subject, event.after, event.head) for event in found if isinstance(event, Skipped)]


def _where(reader: Reader, condition: str, *values: Any) -> dict[str, SidecarRecord]:
    rows = reader.rows(f"SELECT {', '.join(COLUMNS)} FROM sidecars WHERE {condition}", values)
    return {row[0]: of_row(row) for row in rows}
