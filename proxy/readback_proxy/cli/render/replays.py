"""Reruns, probes and replays on a terminal."""

from collections.abc import Sequence
from typing import Any

from rich.padding import Padding
from rich.text import Text

from readback_exporters.pages import figures
from readback_proxy.cli.render.terminal import as_text, indented, show, table_of
from readback_rules.replay import measures, probes
from readback_rules.replay.gates import Gate
from readback_rules.replay.measures import MEASURES, Crash, TaskResult, Variant

_MAX_ROWS = 10
_MAX_DIVERGENCES = 50


def divergence(report: measures.Report, gate: Gate | None, notes: Sequence[str]) -> None:
    show(as_text(figures.headline(report), "bold"), figures.scope(report), "")
    shares = {name: getattr(report, name) for name in MEASURES}
    rows = [
        (name, f"{one.count:,} of {one.of:,}", figures.percent(one.value), figures.interval(one), MEASURES[name])
        for name, one in shares.items()
        if one.of
    ]
    if rows:
        show(table_of(rows, "MEASURE", "TASKS", "SHARE", "95% INTERVAL", ""), "")
    if report.pass_k:
        show("  ".join(f"pass^{k} {figures.percent(share)}" for k, share in report.pass_k.items()), "")
    differing = [one for one in report.by_task if one.differs_in]
    for one in differing[:_MAX_ROWS]:
        task(one)
    _count_the_rest(len(differing), "task")
    crashes = list(report.crashes)
    if report.against:
        crashes += [Crash(one.task, f"{one.run} of the other agent", one.why) for one in report.against.crashes]
        show(as_text(figures.against(report.against), "bold"), "")
        for other in report.against.by_task[:_MAX_ROWS]:
            heading = f"{other.task}: net {figures.percent(other.net)}; differs in {', '.join(other.differs_in)}"
            show(as_text(heading, "bold"))
            _variants([("this", other.variants), ("other", other.variants_against)], other.differs_in)
        _count_the_rest(len(report.against.by_task), "task")
    _footer(crashes, notes)
    if gate:
        show(as_text(figures.gate(gate), "green" if gate.result == "passed" else "bold red"))


def task(one: TaskResult, heading: str = "") -> None:
    hidden = "; the score does not show this" if "hidden_by_score" in one.measures else ""
    parting = f"; the runs first differ at step {one.first_parting.step}" if one.first_parting else ""
    show(as_text(heading or f"{one.task}: differs in {', '.join(one.differs_in)}{hidden}{parting}", "bold"))
    indented(as_text(one.title, "dim"))
    _variants([("", one.variants)], one.differs_in)


def sensitivity(report: probes.Report, notes: Sequence[str]) -> None:
    rows = [
        (kind, str(one.probes), figures.score(one.score), figures.score(one.noise), figures.reactions(one.reactions))
        for kind, one in report.by_kind.items()
    ]
    show(as_text(figures.sensitivity(report), "bold"), f"Probes: SHA-256 {report.probes_sha256}", "")
    show(table_of(rows, "KIND", "PROBES", "SCORE", "NOISE", "RUNS"), "")
    for one in report.probes:
        show(as_text(f"{one.name} ({figures.expected(one)})", "bold"))
        indented(figures.outcome(one))
        _variants([("unchanged", one.unchanged), ("changed", one.changed)], ())
    _footer(report.crashes, notes)


def replayed(report: dict[str, Any]) -> None:
    for one in report["divergences"][:_MAX_DIVERGENCES]:
        show(as_text(" ".join(filter(None, (*one["writes"], one["patient"]))), "bold"))
        indented(one["summary"])
    counts = ", ".join(f"{report[outcome]:,} {outcome}" for outcome in ("agreed", "diverged", "skipped", "failed"))
    show(f"Of {figures.counted(report['requests'], 'request')}: {counts}.")
    indented(*(f"{count:,}: {why}" for why, count in report["reasons"].items()))
    if len(report["divergences"]) > _MAX_DIVERGENCES:
        show("--json lists every divergence.")


def _variants(sides: list[tuple[str, list[Variant]]], differs_in: Sequence[str]) -> None:
    every = [variant for _, its in sides for variant in its]

    def order(parts: dict[str, str]) -> Text:
        found = figures.parts(parts, every, differs_in)
        return Text(", ").join(as_text(words, "bold yellow" if is_odd else "") for words, is_odd in found)

    rows = [
        (
            f"{side} {'run' if len(one.runs) == 1 else 'runs'} {figures.runs(one.runs)}".strip(),
            "" if one.passed is None else f"{figures.passed(one)} passed",
            Text("\n").join(map(order, one.orders)) if one.orders else Text("no order", "bold yellow"),
        )
        for side, its in sides
        for one in its[:_MAX_ROWS]
    ]
    if rows:
        show(Padding(table_of(rows), (0, 0, 1, 2), expand=False))


def _count_the_rest(count: int, noun: str) -> None:
    if count > _MAX_ROWS:
        show(f"{figures.counted(count - _MAX_ROWS, f'more {noun}')}: see --html or --json.", "")


def _footer(crashes: list[Crash], notes: Sequence[str]) -> None:
    for crash in crashes[:_MAX_ROWS]:
        show(as_text(f"Left out: {crash.task}, run {crash.run}: {crash.why}", "yellow"))
    _count_the_rest(len(crashes), "crashed run")
    show(*(as_text(note, "yellow") for note in notes), Text(figures.CAVEAT, "dim"))
