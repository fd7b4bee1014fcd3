"""Finds the clinical changes of others that a stored write has wiped out.

An update replaces the whole resource. So one that was made from an old copy undoes what others have changed since,
and a create that lands on an existing resource replaces all of it.
"""

import contextlib
from itertools import pairwise
from typing import Literal

from readback_rules.bounded_map import BoundedMap
from readback_rules.changes.compare import compare
from readback_rules.changes.elements import is_within, without_indexes
from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_number, version_of
from readback_rules.verdicts import matching, observe
from readback_rules.verdicts.case import Case, ConcurrentWrite, Doubt, FindConcurrent, FindOwner, LostUpdate, Steps
from readback_rules.verdicts.recent import CAPACITY, WINDOW
from readback_rules.verdicts.timeline import is_same_version, key_of_version


class ServedVersions:
    """Remembers which version of a resource each run last read by id.

    The bodies of other reads are not parsed, so any of them that could show a newer version makes this forget.
    """

    def __init__(self) -> None:
        self._served = BoundedMap[tuple[str | None, str], tuple[str, float]](CAPACITY)
        self._last_other_read = BoundedMap[str | None, float](CAPACITY)

    def note_read(self, run: str | None, route: list[str], version: str | None, at: float) -> None:
        if len(route) == 2 and route[1][0] not in "_$" and version:
            self._served[run, "/".join(route)] = version, at
        else:
            self._last_other_read[run] = at

    def last(self, run: str | None, key: str, at: float) -> str | None:
        version, read_at = self._served.get((run, key), (None, 0.0))
        return version if read_at > max(at - WINDOW, self._last_other_read.get(run, 0.0)) else None


def caused_by(case: Case, stored: Resource) -> Steps[LostUpdate | None]:
    """`stored` is the version that the write made."""
    if case.write.action == "create":
        return (yield from _by_a_create(case, stored))
    write, before = case.write, case.before
    of_copy = (version_of(write.resource) or case.version_read) if write.action == "update" else None
    base = write.if_match or of_copy
    if base is None or base == version_of(stored) or _directly_follows(base, stored, before):
        return None
    since = yield from _versions_since(case, base, stored)
    if not since:
        return (yield from _without_a_history(case, base, stored))
    theirs: list[Difference] = []  # the changes of others that still stand
    for earlier, later in pairwise(since):
        changes = _clinical_changes(case, earlier, later)
        theirs = [change for change in theirs if not _overlaps(change, changes)]
        if write.if_match or (yield from _is_anothers(case, later)):
            theirs += changes
    undone = [change for change in _clinical_changes(case, since[-1], stored) if _overlaps(change, theirs)]
    return LostUpdate(_cause(case), since[-1], undone) if undone else None


def _overlaps(change: Difference, others: list[Difference]) -> bool:
    path, paths = without_indexes(change.path), (without_indexes(other.path) for other in others)
    return any(is_within(path, other) or is_within(other, path) for other in paths)


def _directly_follows(base: str, stored: Resource, before: Resource | None) -> bool:
    numbers = version_number(base), version_number(version_of(stored))
    if numbers[0] is not None and numbers[1] is not None:
        return numbers[1] == numbers[0] + 1
    return base == version_of(before)


def _earlier_versions(case: Case, stored: Resource) -> Steps[list[Resource] | None]:
    """Return the versions before the write's own, or None if the history does not show that."""
    try:
        listed = [seen.resource for seen in (yield from observe.history(case, str(stored["id"])))]
    except Doubt:
        return None
    return next((listed[:place] for place, version in enumerate(listed) if is_same_version(version, stored)), None)


def _versions_since(case: Case, base: str, stored: Resource) -> Steps[list[Resource]]:
    earlier = (yield from _earlier_versions(case, stored)) or []
    return next((earlier[place:] for place, version in enumerate(earlier) if version_of(version) == base), [])


def _without_a_history(case: Case, base: str, stored: Resource) -> Steps[LostUpdate | None]:
    """All that shows is that the write was made from a version that was out of date, and what it changed."""
    before, named, held = case.before, version_number(base), version_number(version_of(case.before))
    if named is not None and held is not None:
        is_out_of_date = named < held
    else:  # An ETag need not be a version. The answer's shows whether this server's are.
        is_out_of_date = base != version_of(before) and case.answer.version == version_of(stored) is not None
    if before is None or not is_out_of_date:
        return None
    changes = _clinical_changes(case, before, stored)
    if changes and (case.write.if_match or (yield from _is_anothers(case, before))):
        return LostUpdate(_cause(case), before, changes, is_certain=False)
    return None


def _cause(case: Case) -> Literal["ignored_condition", "old_copy"]:
    return "ignored_condition" if case.write.if_match else "old_copy"


def _is_anothers(case: Case, version: Resource) -> Steps[bool]:
    """An agent that puts back its own old copy may well mean to undo its own change."""
    if owner := (yield FindOwner(key_of_version(version) or "")):
        return bool(owner.run != case.run)
    others: list[ConcurrentWrite] = yield FindConcurrent(key_of(version))
    for other in (other for other in others if other.case.run == case.run and other.began < case.lasted):
        with contextlib.suppress(Doubt):
            if not (yield from matching.comparison(other.case, version, None)).differences:
                return False
    return True


def _by_a_create(case: Case, stored: Resource) -> Steps[LostUpdate | None]:
    number = version_number(version_of(stored))
    is_counted = number is not None and number <= observe.MAX_USUAL_VERSION
    if is_counted:
        may_have_existed = (number or 0) > 1
    else:  # Only the history can show it, and that read would undo what reading a Bundle in bulk has saved.
        is_suspect = case.answer.status == 200 or (case.write.resource or {}).get("id") == stored.get("id")
        may_have_existed = version_of(stored) is not None and (is_suspect or not case.is_read_in_bulk)
    if not may_have_existed:
        return None
    earlier = yield from _earlier_versions(case, stored)
    if earlier:
        changes = _clinical_changes(case, earlier[-1], stored)
        return LostUpdate("create", earlier[-1], changes, is_certain=bool(changes))
    if earlier is None and is_counted and case.answer.version == version_of(stored):
        return LostUpdate("create", None, [], is_certain=False)
    return None


def _clinical_changes(case: Case, earlier: Resource, later: Resource) -> list[Difference]:
    """The comparison lets a server add much, so what was added is found by comparing the other way round."""
    changed = [one for one in compare(earlier, later, case.references) if one.clinical]
    dropped = (one for one in compare(later, earlier, case.references) if one.clinical and one.stored is None)
    added = [Difference(one.path, None, one.sent, True) for one in dropped]
    return changed + [one for one in added if all(one.path != other.path for other in changed)]
