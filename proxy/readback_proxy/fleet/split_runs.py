"""The parts of a run that several sidecars each saw. They have its name, or share a call. Everything here blocks."""

from readback_proxy.base import overload
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.queries.run_history import RunHistory
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.runs.recent_traffic import LIFETIME
from readback_rules.conversation.tools import Tools
from readback_rules.events import exchange_of

_MAX_PARTS = 50


def parts_of(reader: Reader, tools: Tools, run: str) -> dict[str, RunHistory]:
    """The oldest first. Two parts of one sidecar are two runs, since it would have joined them itself."""
    began, parts, seen, queue = int(run[:8], 16), dict[str, RunHistory](), {run}, [run]
    while queue and len(parts) < _MAX_PARTS:
        story = run_history.story(reader, name := queue.pop(0), tools)
        if not (story.opened and story.opened.detail) or story.origin in {one.origin for one in parts.values()}:
            continue
        parts[name] = story
        linked = {exchange_of(call) for call in sidecars.calls_with(reader, story.unique_keys, _MAX_PARTS)}
        linked |= _witnesses(reader, tools, story)
        if story.opened.is_named:
            linked |= {one for _, one in reader.runs(Filter(run=story.opened.detail.run), 0, _MAX_PARTS, True)}
        queue += sorted((one for one in linked - seen if abs(int(one[:8], 16) - began) <= LIFETIME), reverse=True)
        seen |= linked
    overload.count("fleet_comparisons", bool(queue))
    return dict(sorted(parts.items(), key=lambda part: part[0]))


def merged(parts: dict[str, RunHistory]) -> RunHistory:
    whole = RunHistory()
    for part in parts.values():
        whole.steps |= part.steps
        whole.keys |= part.keys
        whole.weights |= part.weights
        for source, saying in part.latest.items():
            whole.latest[source] = max(saying, whole.latest.get(source, saying), key=lambda one: one.at)
        whole.patients = list(dict.fromkeys([*whole.patients, *part.patients]))
        whole.ever_weighed |= part.ever_weighed
        whole.has_transcript |= part.has_transcript
    whole.sayings = [saying for saying in whole.latest.values() if saying.claims]
    return whole


def _witnesses(reader: Reader, tools: Tools, story: RunHistory) -> set[str]:
    """Where calls have no ids of their own: the latest run that saw such a call made, and never its result."""
    found = set()
    for subject, step in story.steps.items():
        if step.is_witnessed or (key := story.keys[subject]) in story.unique_keys:
            continue
        for call in sidecars.calls_with(reader, [key], _MAX_PARTS):
            other = run_history.story(reader, exchange_of(call), tools)
            made, names = other.steps.get(call), {_name(other), _name(story)} - {None}
            if made and made.since and not made.reported and other.origin != story.origin and len(names) < 2:
                found.add(exchange_of(call))
                break
    return found


def _name(story: RunHistory) -> str | None:
    return story.opened.detail.run if story.opened and story.opened.is_named and story.opened.detail else None
