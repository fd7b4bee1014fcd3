"""Exchanges of writes, as the ledger holds them, for sending again. Everything here blocks."""

import contextlib

from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.fhir import bodies, formats, links, urls
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.answers import Answer, read_answers
from readback_rules.fhir.resources import key_of, patient_of
from readback_rules.fhir.writes import read_intent
from readback_rules.replay.mirroring import Original, Written

_REMEMBERED = 500_000  # events
_MAX_UNFINISHED = 2000
_OF_MIRRORS = (events.Configured.TYPE, events.Requested.TYPE, events.Mirrored.TYPE)
_SENT_AGAIN = ("content-type", "if-none-exist", "prefer")


def load(reader: Reader, exchange: str) -> Original | None:
    """None if its request was erased."""
    found = [entry.event for entry in reader.exchange(exchange)]
    if not found or not isinstance(request := found[0], events.Requested) or not (detail := request.detail):
        return None
    base, (path, _, query) = Base(detail.upstream), detail.target.partition("?")
    route, body, content = base.route(path) or [], request.body or b"", None
    intent = read_intent(request.method, route, query, detail.headers, body, base)
    with contextlib.suppress(bodies.Unreadable):
        body = bodies.decompress(body, detail.headers.get("content-encoding", ""))
        # A reference that leads through the proxy names its port and its run, and means the server.
        body = body.replace(f'"{detail.proxy}{base.path}/'.encode(), f'"{base.url}/'.encode())
        content = formats.parse(links.cut(body), detail.headers.get("content-type", ""))
    intended = {event.subject: event for event in found if isinstance(event, events.Intended)}
    judged = {event.subject: event for event in found if isinstance(event, events.Judged)}
    subjects = [exchange if write.entry is None else f"{exchange}.{write.entry}" for write in intent.writes]
    withheld = {subject for subject, event in intended.items() if event.repeats}
    intent.withheld = frozenset(
        write.entry or 0 for write, subject in zip(intent.writes, subjects, strict=True) if subject in withheld
    )
    answered = next((event for event in found if isinstance(event, events.Answered)), None)
    answers = read_answers(intent, answered, next((e for e in found if isinstance(e, events.Finished)), None))
    writes = []
    for subject, write, answer in zip(subjects, intent.writes, answers, strict=True):
        verdict = judged.get(subject)
        stored = bodies.load(verdict.body) if verdict and verdict.body else None
        name = (verdict and verdict.detail and verdict.detail.resource_id) or answer.resource_id or write.resource_id
        patients = (one.detail.patients for one in (verdict, intended.get(subject)) if one and one.detail)
        writes.append(
            Written(
                id=subject,
                write=write,
                answer=Answer(told=answer.told, failure="withheld") if subject in withheld else answer,
                verdict=verdict.verdict if verdict else None,
                stored=stored,
                key=key_of(stored) if stored else f"{write.resource_type}/{name}" if name else "",
                patient=patient_of(stored) or next((patient for its in patients for patient in its), None),
            )
        )
    headers = {name: value for name, value in detail.headers.items() if name in _SENT_AGAIN}
    if formats.is_xml(body):  # the shadow is sent JSON
        headers["content-type"] = formats.JSON
    if intent.expects_a_job:  # and is to answer at once
        del headers["prefer"]
    return Original(
        request.method, route, urls.only_fhirs(query), headers, content, intent, writes, base.url, detail.run
    )


def left_behind(reader: Reader, shadow: str, end: int) -> tuple[list[events.MirrorDetail], list[tuple[str, Original]]]:
    """What earlier mirrors learned, and the last writes that they did not get to."""
    found, unfinished = list[events.MirrorDetail](), dict[str, None]()
    position, has_begun = max(end - _REMEMBERED, reader.first_position() - 1), False
    while position < end:
        entries, position = reader.after(position, _OF_MIRRORS, ("detail",))
        for event in (entry.event for entry in entries if entry.position <= end):
            if isinstance(event, events.Configured):
                has_begun |= bool(event.detail and event.detail.settings.get("shadow_upstream") == shadow)
            elif isinstance(event, events.Mirrored):
                unfinished.pop(event.exchange or "", None)
                found += [event.detail] if event.detail and event.detail.shadow == shadow else []
            elif has_begun or found:  # what came earlier is in the copy that the shadow starts from
                unfinished[event.subject] = None
    loaded = ((one, load(reader, one)) for one in list(unfinished)[-_MAX_UNFINISHED:])
    return found, [(one, original) for one, original in loaded if original]
