"""Reads a run, and the writes that may be its own, back from the ledger. Everything here blocks."""

import contextlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from readback_proxy.ledger.queries import recorded_writes
from readback_proxy.ledger.queries.recorded_writes import RecordedExchange, RecordedWrite
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Filter, Reader
from readback_rules import events, servers
from readback_rules.bounded_map import BoundedMap
from readback_rules.changes import drafts
from readback_rules.conversation.calls import Purpose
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
    keys: dict[str, str] = field(default_factory=dict)  # each call's key, by the call's subject
    unique_keys: set[str] = field(default_factory=set)
    traces: set[str] = field(default_factory=set)  # the ids of those in which its calls and texts were made
    spans_of_texts: set[str] = field(default_factory=set)  # each as a `traceparent`
    corrections: dict[str, str] = field(default_factory=dict)  # what the model tap gave in place of a result
    sayings: list[Saying] = field(default_factory=list)
    latest: dict[str, Saying] = field(default_factory=dict)  # each source's latest text, even if it has no claim
    weights: dict[str, Weight] = field(default_factory=dict)  # the current result for each call and claim
    referred: dict[str, Weight] = field(default_factory=dict)  # a sidecar's results, which its hub has the last word on
    ever_evaluated: set[str] = field(default_factory=set)
    count: int = 0  # the highest number among its calls and texts
    unread: int = 0  # texts that were waiting to be read when the run ended, and still are
    left_unread: set[str] = field(default_factory=set)  # the words of each part
    ended_by: str = ""  # empty until the run ends
    origin: str = ""
    has_transcript: bool = False  # a transcript may describe events of any time
    is_closed: bool = False


def read_history(reader: Reader, run: str, tools: Tools) -> RunHistory:
    history = RunHistory()
    for entry in reader.exchange(run):
        event = entry.event
        history.origin = history.origin or entry.origin
        if "." in event.subject:  # a call's or a text's subject is the run's id, a dot and its number
            history.count = max(history.count, int(event.subject.split(".")[1]))
        _add_run_event(history, event)
        _add_call_event(history, event, entry.time, tools)
        _add_claim_event(history, event)
        history.traces.update(filter(None, [_trace_of(event)]))
    history.sayings = [saying for saying in history.latest.values() if saying.claims]
    return history


def runs_by_trace(reader: Reader, since: float, limit: int) -> dict[str, str]:
    """Return the runs of the latest calls and texts since a time, by their trace ids and by the calls' unique keys."""
    types, end = (events.Called.TYPE, events.Claimed.TYPE), reader.last_position()
    position, found = reader.position_before(since, end), BoundedMap[str, str](limit)
    while position < end:
        entries, position = reader.after(position, types, ("detail",))
        for event in (entry.event for entry in entries):
            key = (
                event.detail.key if isinstance(event, events.Called) and event.detail and event.detail.is_unique else ""
            )
            for link in filter(None, (key, _trace_of(event))):
                found[link] = exchange_of(event.subject)
    return found


def _trace_of(event: events.Event) -> str | None:
    detail = event.detail if isinstance(event, events.Called | events.Claimed) else None
    return trace_id(detail.traceparent) if detail else None


def trace_id(traceparent: str | None) -> str | None:
    return (traceparent or "")[3:35] or None


def _add_run_event(history: RunHistory, event: events.Event) -> None:
    if isinstance(event, events.Opened):
        history.opened, history.ended_by, history.is_closed = event, "", False
        history.unique_keys.update(event.detail.keys if event.detail else ())
    elif isinstance(event, events.Named) and event.detail and history.opened and history.opened.detail:
        history.opened.detail.run, history.opened.is_named = event.detail.run, True
    elif isinstance(event, events.Ended):
        history.ended_by, history.unread = event.by, event.unread
        history.patients = list(event.detail.patients if event.detail else ())
        history.has_transcript |= event.by == "transcript"
    elif isinstance(event, events.LeftUnread) and event.detail:
        history.left_unread.add(event.detail.words)
    elif isinstance(event, events.Closed):
        history.is_closed = True


def _add_call_event(history: RunHistory, event: events.Event, at: float, tools: Tools) -> None:
    subject, body, step = event.subject, event.body or b"", history.steps.get(event.subject)
    if isinstance(event, events.Called) and event.detail:
        history.steps[subject] = step_of(event, event.detail, tools)
        history.keys[subject] = event.detail.key
        if event.detail.is_unique:
            history.unique_keys.add(event.detail.key)
    elif isinstance(event, events.Returned) and step:
        step.reported, step.until, step.is_corrected = event.reported, event.until, False
        step.result, step.heard_at = body.decode(errors="replace"), at
        history.weights.pop(subject, None)
        history.referred.pop(subject, None)
    elif isinstance(event, events.Corrected) and step:
        step.is_corrected = True
        if event.through == "model":
            history.corrections[subject] = body.decode()


def step_of(event: events.Called, detail: events.CallDetail, tools: Tools) -> Step:
    step = Step.of(event.subject, Call("", detail.tool, parsed((event.body or b"").decode())), tools, event.since)
    step.patients = tuple(servers.bare(detail.patients))
    step.is_witnessed = event.since is not None or event.through == "transcript"
    step.is_traced = event.through == "trace"
    if detail.promises_write and step.purpose is not Purpose.IGNORED:  # also if the settings have changed since
        step.purpose = Purpose.WRITES
    return step


def _add_claim_event(history: RunHistory, event: events.Event) -> None:
    """Add a text's claims, or the result of evaluating a claim or a call."""
    if isinstance(event, events.Claimed) and event.detail:
        saying = Saying(subject=event.subject, claims=event.detail.claims, is_note=event.is_note, at=event.at)
        history.latest[event.detail.source or event.subject] = saying
        history.unread -= 1
        history.spans_of_texts.update(filter(None, [event.detail.traceparent]))
    elif isinstance(event, events.Referred):
        history.referred |= event.weights
    elif isinstance(event, events.Weighed):
        history.weights[event.subject] = event.weight
        history.ever_evaluated.add(event.subject)


def corrected_marks(reader: Reader) -> set[bytes]:
    """Return the marks of the corrected calls in a sidecar's ledger, hashed by `reader.index`."""
    return set(reader.column("SELECT key FROM calls"))


def correction(reader: Reader, mark: str) -> events.Corrected | None:
    latest = "SELECT position FROM calls WHERE key = ? ORDER BY position DESC LIMIT 1"
    found = (entry.event for entry in reader.at(reader.column(latest, (reader.index(mark),)), WITH_BLOBS))
    return next((event for event in found if isinstance(event, events.Corrected)), None)


def read_record(
    reader: Reader,
    runs: Collection[str],
    name: str,
    is_named: bool,
    patients: Collection[str] | None,
    since: float,
    is_timed: bool,
    traces: Collection[str | None] = (),
) -> Record:
    """Return the writes since a time, sorted into those that may be this run's and those of other runs.

    Only the run's own writes and those for `patients` are read, or everyone's if that is None. `runs` has several ids
    if several sidecars saw the run. Names are reused, so if the run's start is known (`is_timed`), an earlier write
    under the same name is not its own. A write in one of `traces` is, unless it names another run.
    """
    start = reader.position_before(since, reader.last_position())
    result, near = Record(), list[str]()
    own = {write for _, write in reader.writes(Filter(run=name), start if is_timed else 0, MAX_WRITES, newest=True)}
    for patient in (None,) if patients is None else patients:
        found = [write for _, write in reader.writes(Filter(patient=patient), start, MAX_WRITES + 1, newest=True)]
        near += found
        result.is_crowded |= len(found) > MAX_WRITES
    for sent in writes(reader, {*own, *near}):
        is_of_other_run = bool(sent.call and exchange_of(sent.call) not in runs)
        is_by_name = sent.id in own or sent.run == name  # `own` has only the latest
        is_in_trace = sent.trace is not None and sent.trace in traces and not (is_named and sent.run)
        is_by_name |= is_in_trace
        sent.is_ours = (is_by_name or bool(sent.call and not is_of_other_run)) and not (is_timed and is_of_other_run)
        sent.has_run_name = sent.is_ours and (sent.run == name or is_in_trace or not sent.call)
        is_possible = sent.is_ours or not (is_of_other_run or (is_named and sent.run))
        (result.writes if is_possible else result.others).append(sent)
        if sent.is_stored:
            result.passed.add(servers.on(sent.server, f"{sent.resource_type}/{sent.resource_id}"))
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
        server=exchange.detail.server,
        patient=recorded.patient and servers.split(recorded.patient)[1],
        run=None if is_trace_id else run,
        trace=trace_id(exchange.detail.headers.get("traceparent")),
        call=recorded.call,
    )
    if write.entry is None and (answer := exchange.finished or exchange.answered):
        sent.refusal = _refusal(answer)
    if recorded.prior_state and recorded.prior_state.body:
        sent.before = next(iter(dicts(bodies.load(recorded.prior_state.body))), None)
    for judged in recorded.verdicts:
        if judged.detail:
            sent.verdict, sent.reason = judged.verdict, judged.detail.reason
            sent.is_pended = drafts.REWRITE in judged.rewrites
            sent.resource_id = judged.detail.resource_id or sent.resource_id
            sent.stored = bodies.load(judged.body) if judged.body else None
    return sent


def _unexecuted_entries(bundle: Sent) -> list[Sent]:
    """Return a lost create for each entry of a Bundle that the server stored instead of executing it."""
    return [
        Sent(id=bundle.id, at=bundle.at, action="create", resource_type=str(entry.get("resourceType")), resource=entry,
             patient=patient_of(entry), server=bundle.server, run=bundle.run, verdict="not_stored",
             misreport=bundle.misreport)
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
