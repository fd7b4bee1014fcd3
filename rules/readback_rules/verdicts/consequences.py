"""What follows from a verdict, besides its own entry in the ledger."""

from msgspec.structs import replace

from readback_rules.events import Verdict
from readback_rules.fhir.resources import key_of
from readback_rules.verdicts.case import Case, Judgement
from readback_rules.verdicts.duplicates import STORED
from readback_rules.verdicts.recent import RecentOrder
from readback_rules.verdicts.rechecks import is_surely_its_own


def to_report(judgement: Judgement, equivalents: list[RecentOrder], is_in_a_fleet: bool) -> Judgement:
    """Return a judgement with only the harm that this sidecar can vouch for, and that no later finding will report."""
    if (lost := judgement.lost_update) and lost.cause == "old_copy" and is_in_a_fleet:
        # The change that was undone may be the run's own, made through another sidecar.
        judgement = replace(judgement, lost_update=replace(lost, is_certain=False))
    if judgement.ignored_matches:
        watched = {order.key for order in equivalents}  # These are reported once they prove to be live twice.
        unwatched = [match for match in judgement.ignored_matches if key_of(match) not in watched]
        judgement = replace(judgement, ignored_matches=unwatched)
    return judgement


def may_need_findings(case: Case, judgement: Judgement, is_withheld: bool) -> bool:
    """Whether to build findings. Even a confirmed write may have undone or doubled an order, or be an unrun Bundle."""
    if is_withheld:
        return case.write.action == "create"
    did_harm = bool(judgement.lost_update or judgement.ignored_matches)
    return judgement.verdict != "confirmed" or did_harm or case.write.resource_type == "Bundle"


def proves_a_false_loss(case: Case, revised: Verdict | None, judgement: Judgement) -> bool:
    """Whether an accepted write was called lost although the server was only slow."""
    has_turned_up = revised == "not_stored" and judgement.verdict in STORED
    return has_turned_up and case.answer.accepted and is_surely_its_own(case, judgement.stored)
