"""Sums up how the calls of each tool were read. It shows the names of tools and arguments, and never a value."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from readback_proxy.ledger.queries.run_history import step_of
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Reader
from readback_rules import events
from readback_rules.conversation.messages import parsed
from readback_rules.conversation.run_history import Step
from readback_rules.conversation.tools import Tools
from readback_rules.events import Entry
from readback_rules.fhir.resources import what_is_ordered

TYPES = (events.Called.TYPE, events.Returned.TYPE, events.Joined.TYPE)
_MAX_NAMES = 20


@dataclass
class _Call:
    tool: str
    promises_write: bool
    unread_arguments: list[str] | None  # their names, if they do not say what is written
    reported: str = "none"


@dataclass
class ToolReading:
    """This shape is what `readback tools --json` prints."""

    tool: str
    calls: int = 0
    writes_joined: int = 0
    calls_without_writes: int = 0  # of those that reported success
    results: dict[str, int] = field(default_factory=lambda: dict.fromkeys(("success", "error", "unknown", "none"), 0))
    arguments_not_understood: int = 0
    argument_names: list[str] = field(default_factory=list)  # in the calls that were not understood
    promises_write: bool = False
    via: str = "fhir"  # or `api`, if the settings say that it writes by another API
    advice: list[str] = field(default_factory=list)


def read(reader: Reader, pages: Iterable[list[Entry]], tools: Tools) -> list[ToolReading]:
    """`pages` has the events of `TYPES`. This blocks."""
    calls: dict[str, _Call] = {}
    call_of_write: dict[str, str] = {}
    for page in pages:
        called = [entry.position for entry in page if isinstance(entry.event, events.Called)]
        with_bodies = {entry.position: entry.event for entry in reader.at(called, WITH_BLOBS)} if called else {}
        for event in (with_bodies.get(entry.position, entry.event) for entry in page):
            if isinstance(event, events.Called) and event.detail:
                names = _unread_arguments(step_of(event, event.detail, tools), event.body or b"")
                calls[event.subject] = _Call(event.detail.tool, event.detail.promises_write, names)
            elif isinstance(event, events.Returned) and event.subject in calls:
                calls[event.subject].reported = event.reported
            elif isinstance(event, events.Joined):
                call_of_write[event.subject] = event.call
    writes, readings = Counter(call_of_write.values()), dict[str, ToolReading]()
    for subject, call in calls.items():
        _add(readings.setdefault(call.tool, ToolReading(call.tool)), call, writes[subject])
    for reading in readings.values():
        setting = tools.described(reading.tool)
        reading.via = "api" if setting and setting.is_by_api else "fhir"
        reading.advice = _advice(reading, is_listed=setting is not None)
    return sorted(readings.values(), key=lambda reading: (-reading.calls, reading.tool))


def _unread_arguments(step: Step, body: bytes) -> list[str] | None:
    if any(not one.is_flat or one.resource_id or what_is_ordered(one.resource) for one in step.requested_writes):
        return None
    arguments = parsed(body.decode())
    return list(arguments) if isinstance(arguments, dict) else []


def _add(reading: ToolReading, call: _Call, writes: int) -> None:
    reading.calls += 1
    reading.writes_joined += writes
    reading.calls_without_writes += call.reported == "success" and not writes
    reading.results[call.reported] += 1
    reading.promises_write |= call.promises_write
    if call.unread_arguments is not None:
        reading.arguments_not_understood += 1
        reading.argument_names = list(dict.fromkeys(reading.argument_names + call.unread_arguments))[:_MAX_NAMES]


def _advice(reading: ToolReading, is_listed: bool) -> list[str]:
    tool, advice = reading.tool, []
    if reading.results["unknown"]:
        advice.append(
            "Some results said neither success nor failure. If that is not what they mean, add to write_tools: "
            f"{tool};success=WORDS;failure=WORDS"
        )
    if reading.arguments_not_understood:
        advice.append(
            f"Its arguments ({', '.join(reading.argument_names) or 'none'}) name no order, so no dose was compared. "
            f"If they do name one, add to write_tools: {tool}:MedicationRequest;what=ARGUMENT;dose=ARGUMENT"
        )
    if not (reading.promises_write or is_listed):
        advice.append(f"A call that sends nothing goes unnoticed. If every call must write, add to write_tools: {tool}")
    if reading.promises_write and reading.calls_without_writes and not reading.writes_joined and reading.via == "fhir":
        advice.append(
            f"No write was joined to it. If it places orders by another API, add to write_tools: {tool};via=api. "
            f"If it does not write to this chart, add to ignored_tools: {tool}"
        )
    return advice
