"""Reads a run, and the writes that may be its own, back from the ledger. Everything here blocks."""

import contextlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from readback_proxy.ledger.queries import recorded_writes
from readback_proxy.ledger.queries.recorded_writes import RecordedExchange, RecordedWrite
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Filter, Reader
from readback_rules import events
from readback_rules.conversation import calls
from readback_rules.conversation.messages import Call, parsed
from readback_rules.conversation.run_history import Record, Saying, Sent, Step
from readback_rules.conversation.tools import Tools
from readback_rules.events import Weight, exchange_of
from readback_rules.fhir import bodies, formats
from readback_rules.fhir.bodies import dicts, text
from readback_rules.fhir.resources import entries_of, patient_of
from readback_rules.fhir.writes import Intent

MAX_WRITES = 500
_MISREPORTS = ("not_stored", "altered", "no_effect", "stored_despite_error", "unexecuted_bundle")


@dataclass
class RunHistory:
    opened: events.Opened | None = None
    patients: list[str] = field(default_factory=list)
    steps: dict[str, Step] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)  # of calls, by subject
    unique_keys: set[str] = field(default_factory=set)
    corrections: dict[str, str] = field(default_factory=dict)  # those that the model tap made
    sayings: list[Saying] = field(default_factory=list)
    latest: dict[str, Saying] = field(default_factory=dict)  # by source, also those with no claim
    weights: dict[str, Weight] = field(default_factory=dict)  # those that stand
    referred: dict[str, Weight] = field(default_factory=dict)  # as a sidecar of a fleet saw them
    ever_weighed: set[str] = field(default_factory=set)
    count: int = 0  # of its calls and texts
    unread: int = 0  # texts that waited when it ended, and whose claims have not followed
    ended_by: str = ""  # empty while it goes on
    origin: str = ""
    has_transcript: bool = False  # which may tell of any time
    is_closed: bool = False


def story(reader: Reader, run: str, tools: Tools) -> RunHistory:
    found = RunHistory()
    for entry in reader.exchange(run):
        event, found.origin = entry.event, found.origin or entry.origin
        subject, step = event.subject, found.steps.get(event.subject)
        found.count = max(found.count, int([*subject.split("."), "0"][1]))
        if isinstance(event, events.Opened):
            found.opened, found.ended_by, found.is_closed = event, "", False
            found.unique_keys.update(event.detail.keys if event.detail else ())
        elif isinstance(event, events.Named) and event.detail and found.opened and found.opened.detail:
            found.opened.detail.run, found.opened.is_named = event.detail.run, True
        elif isinstance(event, events.Ended):
            found.ended_by, found.patients = event.by, list(event.detail.patients if event.detail else ())
            found.unread = event.unread
            found.has_transcript |= event.by == "transcript"
        elif isinstance(event, events.Closed):
            found.is_closed = True
        elif isinstance(event, events.Called) and event.detail:
            requested_writes = calls.requested_writes(
                Call("", event.detail.tool, parsed((event.body or b"").decode())), tools
            )
            is_witnessed = event.since is not None or event.through == "transcript"
            found.steps[subject] = Step(
                subject=subject,
                tool=event.detail.tool,
                requested_writes=requested_writes,
                since=event.since,
                is_witnessed=is_witnessed,
            )
            found.keys[subject] = event.detail.key
            found.unique_keys |= {event.detail.key} if event.detail.is_unique else set()
        elif isinstance(event, events.Returned) and step:
            step.reported, step.until, step.is_corrected = event.reported, event.until, False
            step.result = (event.body or b"").decode(errors="replace")
            found.weights.pop(subject, None)
            found.referred.pop(subject, None)
        elif isinstance(event, events.Referred):
            found.referred |= event.weights
        elif isinstance(event, events.Corrected) and step:
            step.is_corrected = True
            found.corrections |= {subject: (event.body or b"").decode()} if event.through == "model" else {}
        elif isinstance(event, events.Claimed) and event.detail:
            saying = Saying(subject=subject, claims=event.detail.claims, is_note=event.is_note, at=event.at)
            found.latest[event.detail.source or subject] = saying
            found.unread -= 1
        elif isinstance(event, events.Weighed):
            found.weights[subject] = event.weight
            found.ever_weighed.add(subject)
    found.sayings = [saying for saying in found.latest.values() if saying.claims]
    return found


def corrected_marks(reader: Reader) -> set[bytes]:
    """As `reader.index` gives them. Of a sidecar's ledger."""
    return {row[0] for row in reader.rows("SELECT key FROM calls")}


def correction(reader: Reader, mark: str) -> events.Corrected | None:
    latest = reader.rows(
        "SELECT position FROM calls WHERE key = ? ORDER BY position DESC LIMIT 1", (reader.index(mark),)
    )
    found = (entry.event for entry in reader.at([row[0] for row in latest], WITH_BLOBS))
    return next((event for event in found if isinstance(event, events.Corrected)), None)


def record(
    reader: Reader,
    runs: Collection[str],
    name: str,
    is_named: bool,
    patients: Collection[str] | None,
    since: float,
    is_timed: bool,
) -> Record:
    """The run's writes, and those of its time that are no other run's. With no `patients`, those are anyone's.

    A run has several ids if several sidecars saw it.
    Names are used again, so where it is known when the run began, an earlier write of its name is not its own.
    """
    start, near, is_crowded = reader.position_before(since, reader.last_position()), list[str](), False
    own = {write for _, write in reader.writes(Filter(run=name), start if is_timed else 0, MAX_WRITES, newest=True)}
    for patient in (None,) if patients is None else patients:
        found = [write for _, write in reader.writes(Filter(patient=patient), start, MAX_WRITES + 1, newest=True)]
        near, is_crowded = near + found, is_crowded or len(found) > MAX_WRITES
    result = Record(is_crowded=is_crowded)
    for sent in writes(reader, {*own, *near}):
        is_anothers = bool(sent.call and exchange_of(sent.call) not in runs)
        is_by_name = sent.id in own or sent.run == name  # `own` has only the latest
        sent.is_ours = (is_by_name or bool(sent.call and not is_anothers)) and not (is_timed and is_anothers)
        is_possible = sent.is_ours or not (is_anothers or (is_named and sent.run))
        (result.writes if is_possible else result.others).append(sent)
        if sent.is_stored:
            result.passed.add(f"{sent.resource_type}/{sent.resource_id}")
    return result


def writes(reader: Reader, ids: Collection[str]) -> list[Sent]:
    """Return these writes in the order in which they were sent. One whose request was erased is left out."""
    exchanges = {exchange_of(write) for write in ids}
    by_exchange = defaultdict(list)
    for entry in reader.about({*ids, *exchanges}, WITH_BLOBS):
        by_exchange[exchange_of(entry.event.subject)].append(entry)
    misreports = {
        write: (finding, kind)
        for write, finding, kind, severity, _ in reader.findings_in(exchanges)
        if kind in _MISREPORTS and severity != "info"
    }
    found = []
    for exchange in filter(None, (recorded_writes.rebuild(entries, _intent) for entries in by_exchange.values())):
        for recorded in exchange.writes.values():
            if recorded.id not in ids:
                continue
            sent, kind = _sent(exchange, recorded), ""
            if not (exchange.handed and sent.id in exchange.handed.corrected):  # or else the harness was told the truth
                sent.misreport, kind = misreports.get(sent.id, (None, ""))
            found += _unexecuted_entries(sent) if kind == "unexecuted_bundle" else [sent]
    return sorted(found, key=lambda sent: (sent.at, len(sent.id), sent.id))


def _intent(request: events.Requested) -> Intent:
    try:
        return recorded_writes.intent_of(request)
    except Exception:  # the request's own check has logged this
        return Intent([])


def _sent(exchange: RecordedExchange, recorded: RecordedWrite) -> Sent:
    write, run = recorded.write, exchange.detail.run
    is_trace_id = run and len(run) == 32 and run in exchange.detail.headers.get("traceparent", "")
    sent = Sent(
        id=recorded.id,
        at=exchange.time,
        action=write.action,
        resource_type=write.resource_type,
        resource_id=write.resource_id,
        resource=write.resource,
        patch=write.patch,
        patient=recorded.patient,
        run=None if is_trace_id else run,
        call=recorded.call,
    )
    if write.entry is None and (answer := exchange.finished or exchange.answered):
        sent.refusal = _refusal(answer)
    if recorded.prior_state and recorded.prior_state.body:
        sent.before = next(iter(dicts(bodies.load(recorded.prior_state.body))), None)
    for judged in recorded.verdicts:
        if judged.detail:
            sent.verdict, sent.reason = judged.verdict, judged.detail.reason
            sent.resource_id = judged.detail.resource_id or sent.resource_id
            sent.stored = bodies.load(judged.body) if judged.body else None
    return sent


def _unexecuted_entries(bundle: Sent) -> list[Sent]:
    """Return a lost create for each entry of a Bundle that the server stored instead of executing it."""
    return [
        Sent(id=bundle.id, at=bundle.at, action="create", resource_type=str(entry.get("resourceType")), resource=entry,
             patient=patient_of(entry), run=bundle.run, verdict="not_stored", misreport=bundle.misreport)
        for entry in entries_of(bundle.resource or {})
    ]  # fmt: skip


def _refusal(answered: events.Answered | events.Finished) -> str:
    if not answered.status or answered.status < 300:
        return ""
    outcome = None
    with contextlib.suppress(bodies.Unreadable):
        outcome = formats.parse((answered.body or b"")[:65536])
    said = text(outcome, "issue", "diagnostics") or text(outcome, "issue", "details", "text") or ""
    return f"HTTP {answered.status}: {' '.join(said.split())[:120]}".rstrip(": ")
