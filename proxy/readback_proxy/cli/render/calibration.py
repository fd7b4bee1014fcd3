"""A calibration report, for a terminal."""

from readback_exporters.pages import scores
from readback_proxy.cli.render.terminal import show, table_of
from readback_rules.stats.calibration import Report
from readback_rules.stats.scoring import Bin

_BAR_WIDTH = 40


def show_calibration(report: Report) -> None:
    show(scores.scope(report))
    if report.used:
        figures = [
            (label, scores.value(getattr(report, measure)), scores.interval(getattr(report, measure)), meaning)
            for measure, (label, meaning) in scores.MEASURES.items()
        ]
        show("", table_of(figures, "", "VALUE", "95% INTERVAL", ""))
        bins = [_bin_row(one) for one in report.bins if one.count]
        show("", table_of(bins, "PROBABILITY", "COUNT", "PREDICTED", "OBSERVED", "# OBSERVED, | PREDICTED"))
    for title, groups in scores.breakdowns(report).items():
        rows = [
            (name, f"{one.used:,}", *(scores.value(getattr(one, measure)) for measure in scores.MEASURES))
            for name, one in groups
        ]
        show("", table_of(rows, title.upper(), "COUNT", *(label.upper() for label, _ in scores.MEASURES.values())))
    if report.notes:
        show("", *report.notes)


def _bin_row(one: Bin) -> tuple[str, ...]:
    bar = ("#" * round(_BAR_WIDTH * (one.observed or 0))).ljust(_BAR_WIDTH, ".")
    mark = round((_BAR_WIDTH - 1) * (one.predicted or 0))
    bar = f"{bar[:mark]}|{bar[mark + 1 :]}"
    return f"{one.low:.1f} to {one.high:.1f}", f"{one.count:,}", f"{one.predicted:.1%}", f"{one.observed:.1%}", bar
