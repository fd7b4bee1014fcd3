"""Puts the figures of orders' outcomes into words."""

from readback_rules.events import Milestone, OrderSource
from readback_rules.stats.outcomes import OF_DRAFTS, OF_LIVE, Outcomes, Rate, Wait

SOURCES: dict[OrderSource, str] = {
    "fhir": "Orders written through FHIR",
    "cds_hooks": "Suggestions through CDS Hooks",
    "tool": "Orders placed by a tool",
}
TITLES: dict[Milestone, str] = {
    "signed_unchanged": "Signed unchanged",
    "signed_edited": "Edited, then signed",
    "declined": "Declined",
    "unsigned": "Not signed in time",
    "edited": "Edited, at signing or later",
    "edited_dose": "Edited: dose",
    "edited_drug": "Edited: drug",
    "edited_route": "Edited: route",
    "edited_schedule": "Edited: schedule",
    "withdrawn_early": "Withdrawn within 2 hours",
    "reordered": "Retracted, and reordered for another patient",
}
QUANTILES = {"median": "Half were signed within", "p90": "Nine in ten were signed within"}


def tables(found: Outcomes) -> dict[str, dict[str, Rate]]:
    """Return the rates under the name of the orders that they are shares of."""
    groups = {"Of those that waited for a signature": OF_DRAFTS, "Of those that went live": OF_LIVE}
    return {
        name: {TITLES[figure]: found.rates[figure] for figure in figures}
        for name, figures in groups.items()
        if figures[0] in found.rates
    }


def bounds(rate: Rate) -> str:
    return f"{rate.low:.1%} to {rate.high:.1%}" if rate.of else ""


def span(seconds: int) -> str:
    if seconds < 90:
        return f"{seconds} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def within(wait: Wait) -> str:
    if wait.low is None or wait.high is None:
        return f"of {wait.of:,}, which is too few for a range"
    return f"of {wait.of:,}; {span(wait.low)} to {span(wait.high)}"
