"""A sidecar of a fleet sees only some of the writes, so it refers each evaluation to a hub, which has the last word."""

from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.runs.violations import EvaluatedRun, Recorded
from readback_rules.conversation.split_runs import SearchedChart
from readback_rules.events import Detail, Referred
from readback_rules.fhir.bodies import dump


def refer(ledger: Ledger, evaluated: EvaluatedRun, searched_types: frozenset[str]) -> Recorded:
    """Record a referral, with what was read of the chart. Return what the hub will likely find, to plan rechecks."""
    run, (history, record, patients), _, due, _ = evaluated
    weights = {subject: outcome.weight for subject, outcome in due.items() if outcome.weight}
    if weights:
        body = dump(SearchedChart(sorted(searched_types), patients, record.chart)) if record.chart else None
        detail, is_review = Detail(patients=tuple(patients)), weights.keys() <= history.referred.keys()
        ledger.append(Referred(subject=run.id, weights=weights, is_review=is_review, detail=detail, body=body))
    violated = {subject for subject, one in due.items() if one.violation and one.violation.severity != "info"}
    return Recorded(
        has_new_finding=not violated <= history.referred.keys(),
        has_open_finding=bool(violated) or "contradicted" in (history.referred | weights).values(),
    )
