"""What packs would make of a ledger. It adds nothing to it, reads no server, and blocks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from readback_proxy.ledger.queries import run_steps
from readback_proxy.ledger.queries.run_steps import Key
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.workflows import rule_events
from readback_proxy.workflows.time_limit import time_limit
from readback_rules.events import Judged, ReadDetail, ReadRelayed
from readback_rules.stats import scorecards
from readback_rules.workflows import grading
from readback_rules.workflows.grading import Ruling
from readback_rules.workflows.needs import Needs
from readback_rules.workflows.packs import Pack

_MAX_EXAMPLES = 5  # of each rule


def report(reader: Reader, packs: tuple[Pack, ...], start: int) -> dict[str, Any]:
    """This shape is public."""
    counts, shown = defaultdict[str, Counter[str]](Counter), defaultdict[str, list[dict[str, Any]]](list)
    tallies, unjudged = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for key, ruling in _rulings(reader, Needs(packs), start, tallies):
        counts[ruling.name][ruling.result.standing] += 1
        unjudged[ruling.name].update([ruling.result.why] * ruling.result.is_capped)
        if ruling.result.standing == "broken" and len(shown[ruling.name]) < _MAX_EXAMPLES:
            step = ruling.result.step
            write = step.id if step and step.fate != "read" else None
            shown[ruling.name].append({"run": key.run, "write": write, "why": ruling.result.why})
    names = [pack.name_of(rule) for pack in packs for rule in pack.rules]
    return {
        "rules": [
            {"rule": name, **{one: counts[name][one] for one in ("kept", "broken", "unknown")}, "examples": shown[name]}
            | {"not_judged": dict(unjudged[name])}
            for name in names
        ],
        "workflows": [
            {"agent": agent or None, "workflow": name, "steps": one.steps, "whole": one.whole, "unknown": one.unknown}
            for agent, its in sorted(tallies.items())
            for name, one in scorecards.workflows(its).items()
        ],
    }


def _rulings(
    reader: Reader, needs: Needs, start: int, tallies: dict[str, Counter[str]]
) -> Iterator[tuple[Key, Ruling]]:
    position, end = max(start, reader.first_position() - 1), reader.last_position()
    runs, seen = defaultdict[Key, list[float]](list), set[str]()
    types = (Judged.TYPE, *[ReadRelayed.TYPE] * needs.follows_reads)
    while position < end:
        entries, position = reader.after(position, types, ("detail",))
        judged = {one.event.subject: one.event for one in entries if isinstance(one.event, Judged)}
        wanted = {name for name, event in judged.items() if needs.judges_write(event) or needs.judges_run(event)} - seen
        seen |= wanted
        for one in run_steps.written(reader, wanted):
            yield from ((one.key, ruling) for ruling in grading.of_write(needs.packs, [one.step], time_limit))
            runs[one.key] += [one.step.at] * needs.judges_run(judged[one.step.id])
        for entry in entries:
            if isinstance(detail := entry.event.detail, ReadDetail) and detail.run:
                runs[Key(detail.run)].append(entry.time)
    for key, moments in runs.items():
        done = 0.0
        for moment in sorted(moments):
            if moment > done and (episode := run_steps.episode(reader, key, moment, needs.has_reads)):
                done, (ruled, grades) = max(episode.last, moment), rule_events.evaluate_run(needs.packs, episode)
                yield from ((key, ruling) for ruling in ruled)
                for grade in grades:
                    tallies[episode.who[0]].update(dict(scorecards.of_workflow(grade.pack.pack, *grade.counts)))
