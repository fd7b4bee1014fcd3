"""Renders each report as one HTML file, with no script and nothing to fetch."""

from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING

import jinja2

from readback_exporters.pages import figures, kinds, outcomes, scores
from readback_rules.replay import measures, probes
from readback_rules.replay.gates import Gate
from readback_rules.stats import scorecards

if TYPE_CHECKING:
    from readback_rules.stats import calibration

MAX_TASKS = 200


def environment(*packages: str) -> jinja2.Environment:
    """Templates come from these packages, and then from this one. All text is escaped."""

    def load(name: str) -> str | None:
        found = (files(package) / name for package in (*packages, "readback_exporters.pages"))
        return next((path.read_text("utf-8") for path in found if path.is_file()), None)

    pages = jinja2.Environment(
        loader=jinja2.FunctionLoader(load),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals |= {"say": figures, "KINDS": kinds.KINDS, "MEASURES": measures.MEASURES, "MAX_TASKS": MAX_TASKS}
    pages.globals |= {"meaning_of": kinds.meaning_of, "order_words": outcomes}
    return pages


def of_divergence(report: measures.Report, gate: Gate | None = None, notes: Sequence[str] = ()) -> str:
    differing = [task for task in report.by_task if task.differs_in]
    template = environment().get_template("divergence.html")
    return template.render(report=report, differing=differing, gate=gate, notes=notes)


def of_probes(report: probes.Report, notes: Sequence[str] = ()) -> str:
    return environment().get_template("probes.html").render(report=report, notes=notes)


def of_calibration(report: "calibration.Report") -> str:
    return environment().get_template("calibration.html").render(report=report, words=scores)


def of_scorecards(report: scorecards.Report, ledger_begins: str | None) -> str:
    return environment().get_template("safety.html").render(report=report, begins=ledger_begins)
