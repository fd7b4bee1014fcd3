"""Loads recorded write requests from the ledger, so that they can be sent again. Everything here blocks."""

import contextlib

from readback_proxy.ledger.queries.recorded_writes import RecordedWrite, rebuild
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.fhir import bodies, formats, links, urls
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.answers import Answer, read_answers
from readback_rules.fhir.resources import key_of, patient_of
from readback_rules.replay.mirroring import MirroredWrite, RecordedRequest

_MAX_EVENTS_READ = 500_000
_MAX_UNFINISHED = 2000
_MIRROR_EVENTS = (events.Configured.TYPE, events.Requested.TYPE, events.Mirrored.TYPE)
_COPIED_HEADERS = ("content-type", "if-none-exist", "prefer")


def load(reader: Reader, exchange: str) -> RecordedRequest | None:
    """Return an exchange in the form in which it is sent again, or None if its request was erased."""
    if (recorded := rebuild(reader.exchange(exchange))) is None:
        return None
    request, detail, intent = recorded.request, recorded.detail, recorded.intent
    base = Base(detail.upstream)
    path, _, query = detail.target.partition("?")
    body, content = request.body or b"", None
    with contextlib.suppress(bodies.Unreadable):
        body = bodies.decompress(body, detail.headers.get("content-encoding", ""))
        # A reference through the proxy holds the proxy's port and the run's name, but means a resource on the server.
        body = body.replace(f'"{detail.proxy}{base.path}/'.encode(), f'"{base.url}/'.encode())
        content = formats.parse(links.redact(body), detail.headers.get("content-type", ""))
    answers = read_answers(intent, recorded.answered, recorded.finished)
    writes = [_written(write, answer) for write, answer in zip(recorded.writes.values(), answers, strict=True)]
    headers = {name: value for name, value in detail.headers.items() if name in _COPIED_HEADERS}
    if formats.is_xml(body):  # the shadow is always sent JSON
        headers["content-type"] = formats.JSON
    if intent.expects_a_job:  # the shadow should answer at once, not with an asynchronous job
        del headers["prefer"]
    route = base.route(path) or []
    return RecordedRequest(
        request.method, route, urls.standard_parameters(query), headers, content, intent, writes, base.url, detail.run
    )


def _written(recorded: RecordedWrite, answer: Answer) -> MirroredWrite:
    write = recorded.write
    judged = recorded.verdicts[-1] if recorded.verdicts else None
    stored = bodies.load(judged.body) if judged and judged.body else None
    resource_id = (judged and judged.detail and judged.detail.resource_id) or answer.resource_id or write.resource_id
    key = f"{write.resource_type}/{resource_id}" if resource_id else ""
    patients = (one for event in (judged, recorded.intended) if event and event.detail for one in event.detail.patients)
    return MirroredWrite(
        id=recorded.id,
        write=write,
        answer=Answer(told=answer.told, failure="withheld") if recorded.is_withheld else answer,
        verdict=judged.verdict if judged else None,
        stored=stored,
        key=key_of(stored) if stored else key,
        patient=patient_of(stored) or next(patients, None),
    )


def mirror_backlog(
    reader: Reader, shadow: str, end: int
) -> tuple[list[events.MirrorDetail], list[tuple[str, RecordedRequest]]]:
    """Return what mirroring to a shadow recorded before a restart, and the latest writes that it never sent."""
    found, unfinished = list[events.MirrorDetail](), dict[str, None]()
    position, has_begun = max(end - _MAX_EVENTS_READ, reader.first_position() - 1), False
    while position < end:
        entries, position = reader.after(position, _MIRROR_EVENTS, ("detail",))
        for event in (entry.event for entry in entries if entry.position <= end):
            if isinstance(event, events.Configured):
                has_begun |= bool(event.detail and event.detail.settings.get("shadow_upstream") == shadow)
            elif isinstance(event, events.Mirrored):
                unfinished.pop(event.exchange or "", None)
                found += [event.detail] if event.detail and event.detail.shadow == shadow else []
            elif has_begun or found:  # earlier writes are already in the copy that the shadow starts from
                unfinished[event.subject] = None
    loaded = ((one, load(reader, one)) for one in list(unfinished)[-_MAX_UNFINISHED:])
    return found, [(one, original) for one, original in loaded if original]
