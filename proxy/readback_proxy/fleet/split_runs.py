"""Finds the parts of a run that different sidecars saw: they share its name, or a call. Everything here blocks."""

from readback_proxy.base import overload
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.queries.run_history import RunHistory
from readback_proxy.ledger.storage.chain import time_of_id
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.runs.recent_traffic import LIFETIME
from readback_rules.conversation.split_runs import Part, continues
from readback_rules.conversation.tools import Tools
from readback_rules.events import exchange_of

_MAX_PARTS = 50


def parts_of(reader: Reader, tools: Tools, run: str) -> dict[str, RunHistory]:
    """Return the parts, oldest first. A sidecar has at most one, since it joins what it sees of one run itself."""
    parts: dict[str, RunHistory] = {}
    seen, queue = {run}, [run]
    while queue and len(parts) < _MAX_PARTS:
        history = run_history.read_history(reader, name := queue.pop(0), tools)
        if not (history.opened and history.opened.detail) or history.origin in {one.origin for one in parts.values()}:
            continue
        parts[name] = history
        linked = {exchange_of(call) for call in sidecars.calls_with(reader, history.unique_keys, _MAX_PARTS)}
        linked |= _earlier_parts(reader, tools, history)
        if history.opened.is_named:
            linked |= {one for _, one in reader.runs(Filter(run=history.opened.detail.run), 0, _MAX_PARTS, True)}
        recent = (one for one in linked - seen if abs(time_of_id(one) - time_of_id(run)) <= LIFETIME)
        queue += sorted(recent, reverse=True)
        seen |= linked
    overload.count("fleet_comparisons", bool(queue))
    return {name: parts[name] for name in sorted(parts)}


def merged(parts: dict[str, RunHistory]) -> RunHistory:
    whole = RunHistory()
    for part in parts.values():
        whole.steps |= part.steps
        whole.keys |= part.keys
        whole.traces |= part.traces
        whole.weights |= part.weights
        for source, saying in part.latest.items():
            whole.latest[source] = max(saying, whole.latest.get(source, saying), key=lambda one: one.at)
        whole.patients = list(dict.fromkeys([*whole.patients, *part.patients]))
        whole.ever_evaluated |= part.ever_evaluated
        whole.has_transcript |= part.has_transcript
    whole.sayings = [saying for saying in whole.latest.values() if saying.claims]
    return whole


def _earlier_parts(reader: Reader, tools: Tools, history: RunHistory) -> set[str]:
    """For each call without a unique id, find the latest run that saw it made but never saw its result."""
    found = set()
    for subject, step in history.steps.items():
        if step.is_witnessed or (key := history.keys[subject]) in history.unique_keys:
            continue
        for call in sidecars.calls_with(reader, [key], _MAX_PARTS):
            other = run_history.read_history(reader, exchange_of(call), tools)
            made = other.steps.get(call)
            if made and continues(as_part(history), as_part(other), made):
                found.add(exchange_of(call))
                break
    return found


def as_part(history: RunHistory) -> Part:
    name = history.opened.detail.run if history.opened and history.opened.is_named and history.opened.detail else None
    return Part(history.origin, name, history.ended_by)
