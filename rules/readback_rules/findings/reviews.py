"""How a person's review changes a finding, and for which of its writes a finding still stands."""

from collections.abc import Iterable

from readback_rules.events import Cleared, Event, Raised, Reviewed, State


def state_after(current: State, requested: State) -> State:
    """Acknowledging changes only an open finding, so a reviewer can add to a closed one without reopening it."""
    return current if requested == "acknowledged" and current != "open" else requested


def cleared_writes(history: Iterable[Event]) -> set[tuple[str, str]]:
    """Return each pair of a finding and a write for which the record has since been put right."""
    cleared = set[tuple[str, str]]()
    for event in history:
        if isinstance(event, Cleared):
            cleared.add((event.subject, event.write))
        elif isinstance(event, Raised):
            cleared.discard((event.subject, event.write))
        elif isinstance(event, Reviewed) and event.state == "open":
            cleared = {(finding, write) for finding, write in cleared if finding != event.subject}
    return cleared
