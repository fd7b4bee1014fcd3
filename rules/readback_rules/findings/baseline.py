"""Finds what a server does to many writes alike, and says which of those habits are safe to suppress."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from readback_rules.changes.elements import path_is_clinical, without_indexes
from readback_rules.events import Difference, Kind
from readback_rules.findings import causes
from readback_rules.findings.suppressions import UNSETTLED

# An order means the same without these values, so a server may drop them.
_HARMLESS_TO_DROP = {"priority": "routine"}
# No credential or setting makes these writes checkable. Users' suppressions quote these words, so they must not change.
_ALWAYS_UNVERIFIABLE = ("an operation does not say what it will write", "the server put the write off until later")


class Sample(NamedTuple):
    """One write with a finding."""

    kind: Kind
    resource_type: str
    reason: str
    differences: list[Difference]


class Habit(NamedTuple):
    kind: Kind
    resource_type: str
    what: str
    match: tuple[tuple[str, str], ...] | None  # the fields of a suppression; None if it is not safe to propose


def habits(samples: Iterable[Sample], least: int) -> list[tuple[Habit, int]]:
    """Return the habits seen in `least` writes or more, each with its count, the commonest first."""
    seen = Counter[Habit]()
    for sample in samples:
        if sample.kind == "altered":
            seen.update({_of_difference(sample, difference) for difference in sample.differences})
        else:
            because = next((words for words in _ALWAYS_UNVERIFIABLE if words in sample.reason), None)
            match = (("because", because),) if because and sample.kind == "unverifiable" else None
            seen[Habit(sample.kind, sample.resource_type, sample.reason or sample.kind, match)] += 1
    return sorted(((habit, n) for habit, n in seen.items() if n >= least), key=lambda found: (-found[1], found[0][:3]))


def _of_difference(sample: Sample, difference: Difference) -> Habit:
    path, sent = causes.plain_path(difference), str(difference.sent).lower()
    what = f"the server {causes.change(difference)}"
    match: tuple[tuple[str, str], ...] | None = None
    if path != without_indexes(difference.path) or path.startswith("note"):  # a note may say when to hold a dose
        pass
    elif difference.stored is None and _HARMLESS_TO_DROP.get(path) == sent:
        what, match = f"the server drops {path} when it is {sent}", (("path", path), ("value", sent))
    elif not difference.clinical and (path_is_clinical(path) or path_is_clinical(path, sample.resource_type)):
        what, match = f"{what}, in a way that Readback cannot compare", (("path", path), ("value", UNSETTLED))
    elif not difference.clinical:
        match = (("path", path), ("stored", "nothing"))[: 2 if difference.stored is None else 1]
    return Habit(sample.kind, sample.resource_type, what, match)
