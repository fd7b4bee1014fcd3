"""Reports what packs would find in an existing ledger. It blocks, changes nothing, and contacts no server."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from readback_proxy.ledger.queries import run_steps
from readback_proxy.ledger.queries.run_steps import RunKey
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.workflows import rule_events
from readback_proxy.workflows.time_limit import time_limit
from readback_rules.events import Judged, ReadDetail, ReadRelayed
from readback_rules.stats import scorecards
from readback_rules.workflows import grading
from readback_rules.workflows.grading import RuleResult
from readback_rules.workflows.needs import RuleNeeds
from readback_rules.workflows.packs import Pack

_MAX_EXAMPLES = 5  # for each rule


def report(reader: Reader, packs: tuple[Pack, ...], start: int) -> dict[str, Any]:
    """Return the result of `readback rules dry-run`. Its JSON fields are a public interface."""
    rows: dict[str, dict[str, Any]] = {
        name: {"rule": name, "kept": 0, "broken": 0, "unknown": 0, "examples": [], "not_judged": {}}
        for name in (pack.name_of(rule) for pack in packs for rule in pack.rules)
    }
    tallies = defaultdict[str, Counter[str]](Counter)  # the workflow counts of each agent
    for key, ruling in _rulings(reader, RuleNeeds(packs), start, tallies):
        row, result = rows[ruling.name], ruling.result
        row[result.standing] += 1
        if result.is_unevaluated:
            row["not_judged"][result.why] = row["not_judged"].get(result.why, 0) + 1
        if result.standing == "broken" and len(row["examples"]) < _MAX_EXAMPLES:
            write = result.step.id if result.step and result.step.fate != "read" else None
            row["examples"].append({"run": key.run, "write": write, "why": result.why})
    return {
        "rules": list(rows.values()),
        "workflows": [
            {"agent": agent or None, "workflow": name, "steps": one.steps, "whole": one.whole, "unknown": one.unknown}
            for agent, tally in sorted(tallies.items())
            for name, one in scorecards.workflows(tally).items()
        ],
    }


def _rulings(
    reader: Reader, needs: RuleNeeds, start: int, tallies: dict[str, Counter[str]]
) -> Iterator[tuple[RunKey, RuleResult]]:
    position, end = max(start, reader.first_position() - 1), reader.last_position()
    runs = defaultdict[RunKey, list[float]](list)  # the times at which each run was active
    seen = set[str]()
    types = (Judged.TYPE, ReadRelayed.TYPE) if needs.follows_reads else (Judged.TYPE,)
    while position < end:
        entries, position = reader.after(position, types, ("detail",))
        judged = {entry.event.subject: entry.event for entry in entries if isinstance(entry.event, Judged)}
        wanted = {name for name, event in judged.items() if needs.wants_write(event) or needs.wants_run(event)} - seen
        seen |= wanted
        for write in run_steps.write_steps(reader, wanted):
            yield from ((write.key, ruling) for ruling in grading.of_write(needs.packs, [write.step], time_limit))
            runs[write.key] += [write.step.at] if needs.wants_run(judged[write.step.id]) else []
        for entry in entries:
            if isinstance(detail := entry.event.detail, ReadDetail) and detail.run:
                runs[RunKey(detail.run)].append(entry.time)
    for key, moments in runs.items():
        done_until = 0.0  # a name can be used by several runs, one after another
        for moment in sorted(moments):
            if moment > done_until and (run := run_steps.read_steps(reader, key, moment, needs.has_reads)):
                done_until = max(run.last, moment)
                rulings, grades = rule_events.evaluate_run(needs.packs, run)
                yield from ((key, ruling) for ruling in rulings)
                for grade in grades:
                    tallies[run.who[0]].update(dict(scorecards.of_workflow(grade.pack.pack, *grade.counts)))
