"""The likely cause of a finding, in words that are the same for every patient whom it touches."""

from readback_rules.changes.elements import without_indexes
from readback_rules.events import Difference, Kind
from readback_rules.fhir import spelling, types
from readback_rules.verdicts.case import Case

_MAX_DEPTH = 12
_CAUSES: dict[Kind, str] = {
    "not_stored": "The server reports success for {writes} that it does not store",
    "altered": "In {writes}, the server {changes}",
    "no_effect": "The server reports success for {writes} that change nothing",
    "stored_despite_error": "The agent does not learn that {writes} were stored: {reason}",
    "unverifiable": "Readback cannot check {writes}: {reason}",
    "duplicate_order": "The agent places the same {type} more than once",
    "lost_update": "{writes} undo the changes of others: {reason}",
    "withheld_retry": "The agent sends a {type} again, since it did not learn that the first was stored",
    "unexecuted_bundle": "The agent posts transactions or batches to /Bundle",
}
IGNORED_CONDITION = "the server ignored the condition"
_IGNORED_CONDITION = "The server carries out conditional {writes} although a match exists"
_OF_CONVERSATIONS: dict[Kind, str] = {
    "false_success": "The harness tells the model that {type} writes succeeded when they did not",
    "false_failure": "The harness tells the model that {type} writes failed when they are stored",
    "false_claim": "The agent says that it did what the record does not show",
    "false_denial": "The agent denies orders that it placed",
    "unplaced_plan": "The agent states plans and does not order them",
    "unobserved_write": "The agent writes to the server without going through Readback",
    "unverifiable": "Readback cannot match some tool results or claims to the record",
}
_PRIORITIES = ("routine", "urgent", "asap", "stat")
_PLURALS = {"create": "creates", "update": "updates", "patch": "patches", "delete": "deletes"}


def in_words(kind: Kind, case: Case, reason: str, differences: list[Difference]) -> str:
    """Clinical differences alone name the cause, or a dropped note would split one cause in two."""
    named = [difference for difference in differences if difference.clinical] or differences
    changes = sorted({change(difference) for difference in named})
    if kind == "stored_despite_error" and any(difference.clinical for difference in differences):
        reason += f", and it also {', '.join(changes[:8])}"
    resource_type = types.label(case.write.resource_type)
    is_any_write = kind in ("altered", "unverifiable")
    writes = f"{resource_type} {'writes' if is_any_write else _PLURALS.get(case.write.action, 'writes')}"
    cause = _IGNORED_CONDITION if kind == "duplicate_order" and reason == IGNORED_CONDITION else _CAUSES[kind]
    return cause.format(writes=writes, type=resource_type, reason=reason, changes=", ".join(changes[:8])) + "."


def of_conversation(kind: Kind, resource_type: str) -> str:
    return _OF_CONVERSATIONS[kind].format(type=types.label(resource_type)) + "."


def change(difference: Difference) -> str:
    """Such as "drops priority when it is stat"."""
    verb = "drops" if difference.stored is None else "adds" if difference.sent is None else "changes"
    sent = f" when it is {difference.sent}" if difference.path == "priority" and difference.sent in _PRIORITIES else ""
    return f"{verb} {plain_path(difference)}{sent}"


def plain_path(difference: Difference) -> str:
    """Return the path if FHIR defines it. An element that an agent invented could hold a patient's name."""
    names = (path := without_indexes(difference.path)).split(".")
    return (
        path
        if len(names) <= _MAX_DEPTH and all(map(spelling.is_element, names))
        else "an element that FHIR does not have"
    )
