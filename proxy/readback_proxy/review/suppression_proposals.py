"""Which suppressions would hide a finding and its like, and whether they may be made. It blocks."""

from typing import NamedTuple

from msgspec.structs import replace

from readback_proxy.ledger.queries import views
from readback_proxy.ledger.queries.views import Item
from readback_proxy.ledger.storage.reader import Reader
from readback_rules.events import Difference
from readback_rules.findings import suppressions
from readback_rules.findings.suppressions import Suppression

LONGEST = 90 * 24  # hours
MAX_SWEEPING = 12  # for one that could hide a wrong or missing order

_MAX_WRITES = 20


class Proposal(NamedTuple):
    suppressions: list[Suppression]
    longest: int = LONGEST
    obstacle: str = ""


def proposal(reader: Reader, finding: Item) -> Proposal:
    kind = finding["kind"]
    if kind == "drill" or (finding["urgency"] == "failed_stop" and kind != "unverifiable"):
        return Proposal([], obstacle=f"{'a drill' if kind == 'drill' else 'a failed stop'} is never suppressed")
    if kind == "broken_rule":
        return Proposal([], obstacle="that would hide every rule; change this one, or take it out of `rules`")
    if finding["repeats"]:
        return Proposal([], obstacle="it only repeats an earlier finding, and pages nobody")
    if finding["summary"] == views.GONE:
        return Proposal([], obstacle="its details were erased")
    found: dict[Suppression, None] = {}
    is_of_writes = finding["run_id"] is None and finding["writes"]
    for write in views.writes(reader, finding["writes"][:_MAX_WRITES]) if is_of_writes else [None]:
        about = _facts(write) if write else ("", "", [])
        its = suppressions.for_finding(kind, *about)
        if flaw := next(filter(None, (one.flaw() for one in its)), None):
            return Proposal([], obstacle=flaw)
        if not suppressions.apply([replace(one, expires=1) for one in its], kind, *about, 0)[0]:
            return Proposal([], obstacle="no suppression is narrow enough for it")
        found |= dict.fromkeys(its)
    is_grave = any(one.is_sweeping or (finding["severity"] == "critical" and not one.is_of_a_detail) for one in found)
    return Proposal(list(found), MAX_SWEEPING if is_grave else LONGEST)


def _facts(write: Item) -> tuple[str, str, list[Difference]]:
    return write["resource_type"], write["reason"] or "", write["differences"]
