"""A calibration report, for a terminal."""

from readback_exporters.pages import scores as words
from readback_proxy.cli.render.terminal import show, table_of
from readback_rules.stats.calibration import Report
from readback_rules.stats.scoring import Bin

_WIDTH = 40


def calibration(report: Report) -> None:
    show(words.scope(report))
    if report.used:
        figures = [
            (label, words.value(getattr(report, measure)), words.interval(getattr(report, measure)), meaning)
            for measure, (label, meaning) in words.MEASURES.items()
        ]
        show("", table_of(figures, "", "VALUE", "95% INTERVAL", ""))
        bins = [
            (
                f"{one.low:.1f} to {one.high:.1f}",
                f"{one.count:,}",
                f"{one.predicted:.1%}",
                f"{one.observed:.1%}",
                _bar(one),
            )
            for one in report.bins
            if one.count
        ]
        show("", table_of(bins, "PROBABILITY", "COUNT", "PREDICTED", "OBSERVED", "# OBSERVED, | PREDICTED"))
    for title, groups in words.breakdowns(report).items():
        rows = [
            (name, f"{one.used:,}", *(words.value(getattr(one, measure)) for measure in words.MEASURES))
            for name, one in groups
        ]
        show("", table_of(rows, title.upper(), "COUNT", *(label.upper() for label, _ in words.MEASURES.values())))
    if report.notes:
        show("", *report.notes)


def _bar(one: Bin) -> str:
    bar, mark = (
        ("#" * round(_WIDTH * (one.observed or 0))).ljust(_WIDTH, "."),
        round((_WIDTH - 1) * (one.predicted or 0)),
    )
    return f"{bar[:mark]}|{bar[mark + 1 :]}"
