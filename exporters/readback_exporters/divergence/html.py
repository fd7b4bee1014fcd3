"""A report as one page, with no script and nothing to fetch."""

from collections.abc import Sequence
from importlib.resources import files

import jinja2

from readback_exporters.divergence import wording
from readback_rules.replay import measures, probes
from readback_rules.replay.gates import Gate

MOST_TASKS = 200

_pages = jinja2.Environment(
    loader=jinja2.FunctionLoader(lambda name: (files("readback_exporters.divergence") / name).read_text("utf-8")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_pages.globals |= {"say": wording, "MEASURES": measures.MEASURES, "MOST_TASKS": MOST_TASKS}


def of_divergence(report: measures.Report, gate: Gate | None = None, notes: Sequence[str] = ()) -> str:
    differing = [task for task in report.by_task if task.differs_in]
    return _pages.get_template("divergence.html").render(report=report, differing=differing, gate=gate, notes=notes)


def of_probes(report: probes.Report, notes: Sequence[str] = ()) -> str:
    return _pages.get_template("probes.html").render(report=report, notes=notes)
