"""The state before an update, patch or delete: without it, a lost change looks like a changed one."""

from readback_rules.fhir.writes import Write
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, PriorState, Steps
from readback_rules.verdicts.reading import Absent


def is_needed(write: Write) -> bool:
    addressed = bool(write.resource_type and (write.resource_id or write.condition))
    return write.action in ("update", "patch", "delete") and addressed


def read_earlier(case: Case) -> Steps[PriorState | None]:
    write = case.write
    try:
        if write.resource_id:
            seen = yield from reading.read(case, write.resource_type, write.resource_id)
            return PriorState([], seen.deleted) if isinstance(seen, Absent) else PriorState([seen.resource])
        hits = yield from reading.search(case, write.resource_type, reading.as_sent(write.condition or ""))
    except Doubt:
        return None
    return PriorState([hit.resource for hit in hits])
