"""Hands what a sidecar has weighed of a run to the fleet's hub, with what it read of the chart."""

from msgspec import Struct

from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.runs.evidence import Evidence
from readback_proxy.runs.run import Run
from readback_rules.conversation.run_history import Chart, Outcome
from readback_rules.events import Detail, Referred
from readback_rules.fhir.bodies import dump


class Searched(Struct):
    """The body of a `referred` event."""

    types: list[str]
    patients: list[str]
    chart: Chart


class Referring:
    def __init__(
        self,
        ledger: Ledger,
        run: Run,
        case: Evidence,
        due: dict[str, Outcome],
        searched: Searched | None,
    ) -> None:
        weights = {subject: outcome.weight for subject, outcome in due.items() if outcome.weight}
        if weights:
            detail, body = Detail(patients=tuple(case.patients)), dump(searched) if searched else None
            is_review = weights.keys() <= case.story.referred.keys()
            ledger.append(Referred(subject=run.id, weights=weights, is_review=is_review, detail=detail, body=body))
        charged = {subject for subject, one in due.items() if one.violation and one.violation.severity != "info"}
        # These two plan the later looks, as they do for findings that are raised here.
        self.has_raised = not charged <= case.story.referred.keys()
        self.has_standing = bool(charged) or "contradicted" in (case.story.referred | weights).values()
