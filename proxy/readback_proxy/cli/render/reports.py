"""Prints a measuring command's report as text, JSON or HTML, and applies its gate: the limit of --fail-above."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from readback_proxy.base.errors import Problem
from readback_proxy.cli.common import FAILED, UNDECIDED, print_json
from readback_proxy.config.settings import Settings

if TYPE_CHECKING:
    from readback_proxy.replay.journal import Rerun, TrialRecord
    from readback_rules.replay.comparison import VocabularyLoader
    from readback_rules.replay.gates import Gate
    from readback_rules.replay.measures import Report
    from readback_rules.replay.runs import Run

html_flag = click.option("--html", "page", type=Path, metavar="FILE", help="Also write the report as one HTML file.")
gate_flag = click.option(
    "--fail-above",
    metavar="[MEASURE=]SHARE",
    help="Exit with 1 if a measure exceeds SHARE, as in 0.1. MEASURE defaults to `clinical`, or `net` with --against.",
)


def gate_of(given: str | None, is_against: bool) -> "Gate | None":
    from readback_rules.replay.gates import FIGURES, Gate

    if given is None:
        return None
    measure, _, share = given.replace(" ", "").rpartition("=")
    measure = measure.lower().replace("-", "_") or ("net" if is_against else "clinical")
    if measure not in (offered := [name for name in FIGURES if is_against or name != "net"]):
        raise Problem(f"--fail-above: there is no measure {measure!r} here; use one of {', '.join(offered)}")
    try:
        limit = float(share.removesuffix("%")) / (100 if share.endswith("%") else 1)
    except ValueError:
        limit = -1
    if not 0 <= limit <= 1:
        raise Problem(f"--fail-above: {share!r} is not a share from 0 to 1; write it as in 0.1 or 10%")
    return Gate(measure, limit)


def vocabulary_of(settings: Settings) -> "VocabularyLoader":
    from readback_proxy.config.synonyms import read_synonyms
    from readback_proxy.config.vocabulary import vocabulary

    return functools.partial(vocabulary, read_synonyms(settings.synonyms_file))


def check_writable(page: Path | None) -> None:
    if page and (page.is_dir() or not os.access(page if page.exists() else page.parent, os.W_OK)):
        raise Problem(f"--html: cannot write {page}; name a file in a folder that exists")
    if page and page.is_file() and page.stat().st_size and page.suffix.lower() not in (".html", ".htm"):
        raise Problem(f"--html: this would overwrite {page}; give a name that ends in .html")


def write_page(page: Path, content: str, mode: int = 0o600) -> None:
    """Most pages hold patient data, so by default only their owner may read them."""
    try:
        page.touch(mode)
        page.write_text(content, "utf-8", "replace")
    except OSError as error:
        raise Problem(f"--html: cannot write {page} ({error.strerror}); choose another file") from error


def sides_of(done: Sequence["Rerun"]) -> tuple[list["Run"], list["Run"]]:
    """Split a trial's runs into those of the agent, and those of the agent that it is compared with."""
    from readback_proxy.replay.trial import AGAINST

    return [one.run for one in done if not one.detail.side], [one.run for one in done if one.detail.side == AGAINST]


def present(
    report: "Report", gate: "Gate | None", page: Path | None, as_json: bool, trial: "TrialRecord | None"
) -> int:
    """Print a divergence report, and return the exit code."""
    from readback_proxy.replay import journal
    from readback_rules.replay import gates

    about_trial, notes = journal.about(trial) if trial else ({}, [])
    gate = gate and gates.decided(gate, report, is_finished=about_trial.get("finished", True))
    if page:
        from readback_exporters.pages import reports

        write_page(page, reports.of_divergence(report, gate, notes))
    if as_json:
        print_json(msgspec.structs.asdict(report) | {"gate": gate} | about_trial)
    else:
        from readback_proxy.cli.render import replays

        replays.divergence(report, gate, notes)
    if gate:
        return {"failed": FAILED, "undecided": UNDECIDED}.get(gate.result, 0)
    other_only_crashed = report.against and report.against.crashes and not report.against.tasks
    return UNDECIDED if not report.runs or other_only_crashed else 0
