"""Puts a calibration report into words, for the terminal and for the HTML page."""

from typing import TYPE_CHECKING

from readback_rules.risks.joining import LeftOut

if TYPE_CHECKING:
    from readback_rules.stats.calibration import Report
    from readback_rules.stats.scoring import Figure, Scores

MEASURES = {
    "auroc": ("AUROC", "how well it ranks; 0.5 is chance"),
    "auprc": ("AUPRC", "average precision; the share that happened is chance"),
    "brier": ("Brier", "mean squared error; 0 is best"),
    "ece": ("ECE", "confidence against accuracy; 0 is best"),
    "ece_of_probability": ("ECE of p", "predicted against observed risk; 0 is best"),
}
_REASONS: dict[LeftOut, str] = {
    "outcome_unknown": "whose outcome is not known",
    "made_after_outcome": "made after the outcome was known",
    "superseded": "replaced by a later one",
    "withdrawn": "withdrawn",
    "no_probability": "with no probability",
    "out_of_range": "out of range",
    "unclear_scale": "of an unclear scale",
}


def scope(report: "Report") -> str:
    left_out = ", ".join(f"{count:,} {_REASONS[reason]}" for reason, count in report.left_out.items() if count)
    scored = f"Predictions scored: {report.used:,}. The outcome happened in {report.happened:,}."
    return f"{scored} Left out: {left_out}." if left_out else scored


def value(figure: "Figure") -> str:
    return "undefined" if figure.value is None else f"{figure.value:.3f}"


def interval(figure: "Figure") -> str:
    return "" if figure.value is None else f"{figure.low:.3f} to {figure.high:.3f}"


def breakdowns(report: "Report") -> dict[str, list[tuple[str, "Scores"]]]:
    groups = {"By outcome": report.by_outcome, "By agent": report.by_agent, "By data read": report.by_inputs}
    tables: dict[str, list[tuple[str, Scores]]] = {
        title: [(one.name, one) for one in found] for title, found in groups.items() if found
    }
    if both := report.ensemble:
        tables["On the same cases"] = [(one.name, one) for one in both.agents]
        tables["On the same cases"] += [("their average", both.average), ("their vote", both.vote)]
    return tables
