"""A look for a create, update or patch whose resource is known by id."""

from msgspec.structs import replace

from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.compare import compare
from readback_rules.fhir.resources import key_of, version_number, version_of
from readback_rules.verdicts import matching, patched, reading
from readback_rules.verdicts.case import Case, Credit, Doubt, Holds, Overlap, Overlaps, Sight, Steps
from readback_rules.verdicts.reading import Absent, Age, Refused, Seen, Unanswered

_WRONG_ZONE = 26 * 3600  # the most by which a server that mistakes its zone misdates a write
_UNKNOWN_BEFORE = "the record holds what was sent, but it is not known whether it did before"
_OVERTAKEN = "the resource was changed again before it could be read back"


def look(case: Case, resource_id: str) -> Steps[Sight]:
    sight = yield from _look(case, resource_id)
    is_changed = sight.stored is not None and sight.holds is not Holds.NOTHING_NEW and case.write.action != "create"
    if case.answer.was_denied and is_changed and not (yield from _claim(sight.stored or {}, keep=False)):
        return Sight.nothing(sight.stored)  # the agent was told to try again, and did
    is_patched = case.write.action == "patch" and case.answer.accepted and sight.holds is Holds.WHAT_WAS_SENT
    return (yield from patched.look_at_the_rest(case, sight)) if is_patched else sight


def _look(case: Case, resource_id: str) -> Steps[Sight]:
    answer, resource_type = case.answer, case.write.resource_type
    version = answer.version if answer.accepted and answer.resource_id in (None, resource_id) else None
    has_vread = True
    if version:
        written, has_vread = yield from _read_version(case, resource_id, version)
        if written:
            if sight := (yield from _written_version(case, written)):
                return sight
            version = None

    current = yield from reading.read(case, resource_type, resource_id)
    if isinstance(current, Absent):
        return (yield from _absent(case, current))
    if not answer.accepted:
        return (yield from _not_accepted(case, current))
    differences = yield from matching.differences(case, current.resource)
    if differences:
        return (yield from _mismatch(case, current, differences))
    if version:
        yield from _confirm_by_search(case, current.resource, has_vread)
    elif not _is_unchanged(case, current):
        yield from _confirm(case, current.resource)
    sight = _as_sent(case, current)
    # An update that changes nothing is borne out by the earlier state, which a slow replica shows in any case.
    sight.may_lag |= _is_unchanged(case, current) and version_of(current.resource) != answer.version
    return sight


def version_key(key: str, version: str) -> str:
    return f"{key}/_history/{version}"


def _read_version(case: Case, resource_id: str, version: str) -> Steps[tuple[Seen | None, bool]]:
    """The version, if it can be read, and whether the server offers such reads."""
    try:
        seen = yield from reading.read(case, case.write.resource_type, resource_id, version)
    except Refused:
        return None, False
    except Unanswered:
        raise
    except Doubt:
        return None, True
    return seen if isinstance(seen, Seen) and version_of(seen.resource) == version else None, True


def _written_version(case: Case, written: Seen) -> Steps[Sight | None]:
    """The version that the answer names is this write's, whatever came after."""
    differences = yield from matching.differences(case, written.resource)
    if not differences:
        return _as_sent(case, written)
    if _is_unchanged(case, written) or _seems_unchanged(case, written, differences):
        return None  # the server skipped the write as a no-op, unless the current version says otherwise
    overlaps: list[Overlap] = yield Overlaps(key_of(written.resource))
    if rivals := [other for other in overlaps if other.answer.version == case.answer.version]:
        if all(other.came_after for other in rivals) and matching.is_next_version(case.before, written.resource):
            return Sight.nothing(written.resource, differences)  # the version was still free, so it was never stored
        raise Doubt("an overlapping write was given the same version")
    if case.write.action == "create" and not (yield from _claim(written.resource, keep=False)):
        raise Doubt("another write was given the same version")
    return Sight.of(written.resource, differences)


def _as_sent(case: Case, seen: Seen) -> Sight:
    if case.answer.told == "nothing" and _is_unchanged(case, seen):
        return Sight.nothing(seen.resource)  # the agent missed the answer to an update that changed nothing
    sent = case.write.resource
    if seen.age is Age.OLDER and sent is not None:
        if case.write.action == "create":
            is_ancient = case.sent_at - (reading.last_updated(seen.resource) or 0) > _WRONG_ZONE
            if is_ancient or sent.get("id") == seen.resource["id"]:
                raise Doubt("the answer names a like resource that was in the record before this write")
        elif case.earlier is None:  # what is older than the write is the earlier state
            left = [d for d in compare(sent, seen.resource, case.references, seen.resource) if d.clinical]
            if left:
                return Sight.nothing(seen.resource, left)
    return Sight.of(seen.resource, [])


def _confirm(case: Case, stored: Resource) -> Steps[None]:
    """A cache can serve a plain read of what was rolled back. The versions and the search index then lack it."""
    if version := version_of(stored):
        seen, has_vread = yield from _read_version(case, str(stored["id"]), version)
        if seen is None:
            yield from _confirm_by_search(case, stored, has_vread)
        elif _lacks(case, seen.resource) != _lacks(case, stored):
            raise Doubt("a plain read finds the write, and its version holds another; it may exist only in a cache")


def _lacks(case: Case, stored: Resource) -> set[str]:
    return {difference.path for difference in matching.local_differences(case, stored)}


def _confirm_by_search(case: Case, stored: Resource, has_vread: bool) -> Steps[None]:
    try:
        hits = yield from reading.search(case, stored["resourceType"], reading.query(("_id", str(stored["id"]))))
    except Refused:
        if has_vread:
            raise Doubt("a plain read finds the write, its version cannot be read, and search is refused") from None
        return
    for hit in hits:
        if key_of(hit.resource) == key_of(stored):
            if version_of(hit.resource) in (version_of(stored), None):
                return
            if (reading.last_updated(hit.resource) or 0) > (reading.last_updated(stored) or 0):
                raise Doubt(_OVERTAKEN)  # which shows nothing of the version before
    raise Doubt("only a plain read finds the write, not its version or a search; it may exist only in a cache")


def _absent(case: Case, absent: Absent) -> Steps[Sight]:
    overlaps: list[Overlap] = yield Overlaps(case.key or "")
    if case.answer.refused and not (case.before and any(o.action == "delete" for o in _next(case, overlaps))):
        return Sight.nothing()
    was_deleted = case.earlier is not None and case.earlier.deleted
    if (absent.deleted and not was_deleted) or any(other.action == "delete" for other in overlaps):
        raise Doubt("the resource was deleted before it could be read back")
    if case.before is not None:
        raise Doubt("the resource could be read before the write, and no longer can; some servers hide what has ended")
    return Sight.nothing()


def _next(case: Case, overlaps: list[Overlap]) -> list[Overlap]:
    """The writes that may have followed this one. An agent can learn a job's result before Readback does."""
    return [other for other in overlaps if other.came_after or case.answer.is_of_job]


def _is_unchanged(case: Case, seen: Seen) -> bool:
    if case.write.action == "create":
        return False
    if case.earlier is None:
        return seen.age is Age.OLDER
    return case.before == seen.resource or (case.before is not None and _same_stamp(case.before, seen.resource))


def _seems_unchanged(case: Case, seen: Seen, differences: list[Difference]) -> bool:
    """With no earlier state, a date is weak evidence. It only chooses which of two critical verdicts to give."""
    is_unknown = case.write.action != "create" and case.earlier is None
    return is_unknown and seen.is_dated_before and any(difference.clinical for difference in differences)


def _same_stamp(one: Resource, other: Resource) -> bool:
    """A search hit and a read of one version may differ in what the server derives."""
    updated = reading.last_updated(one)
    stamped = updated is not None and not updated.is_integer() and updated == reading.last_updated(other)
    return stamped and version_of(one) is not None and version_of(one) == version_of(other)


def _mismatch(case: Case, current: Seen, differences: list[Difference]) -> Steps[Sight]:
    """The server accepted the write, and the current version is not what was sent."""
    stored = current.resource
    overlaps: list[Overlap] = yield Overlaps(key_of(stored))
    overlapped = any(not other.answer.refused for other in overlaps)
    named, held = version_number(case.answer.version), version_number(version_of(stored))
    if _is_unchanged(case, current) and not (overlapped and reading.last_updated(stored) is None):
        return Sight.nothing(stored, differences)
    if _seems_unchanged(case, current, differences):
        return Sight.nothing(stored, differences)
    if named is not None and held is not None and held < named and case.write.action != "create":
        return Sight.nothing(stored, differences)
    if overlapped or _is_superseded(case, current):
        return (yield from _from_history(case, stored, overlapped))
    sight = Sight.of(stored, differences)
    sight.may_lag = case.write.action != "create" and version_of(stored) != case.answer.version
    return sight


def _is_superseded(case: Case, current: Seen) -> bool:
    version = version_of(current.resource)
    is_first = case.write.action == "create" or (case.earlier is not None and case.before is None)
    if version in ("0", "1") and is_first:
        return False
    if version and case.answer.version:
        return version != case.answer.version
    if version_number(version) is not None:
        return not matching.is_next_version(case.before, current.resource)
    return current.age is Age.LATER


def _from_history(case: Case, stored: Resource, overlapped: bool) -> Steps[Sight]:
    try:
        versions = yield from _versions_since(case, stored)
    except Doubt:
        raise Doubt(_OVERTAKEN) from None
    named = [seen for seen in versions if version_of(seen.resource) == case.answer.version]
    for seen in versions:
        if (yield from matching.differences(case, seen.resource)):
            continue
        # Another write's version stands for this one only if none is left that this one could have made.
        if seen in named or (yield from _may_be_its_own([seen])) or not (yield from _may_be_its_own(versions)):
            return Sight.of(seen.resource, [])
    if case.before is not None and not named and not (yield from _may_be_its_own(versions)):
        return Sight.nothing(stored, (yield from matching.differences(case, stored)))
    is_alone = len(versions) == 1 and not overlapped and case.answer.version is None and case.earlier is not None
    own = named or (versions[:1] if case.write.action == "create" or is_alone else [])
    if not own or (overlapped and case.write.action != "create"):
        raise Doubt(_OVERTAKEN)
    if (case.write.action == "create" or not named) and not (yield from _may_be_its_own(own)):
        raise Doubt(_OVERTAKEN)  # an update can make the resource that a lost create named
    return Sight.of(own[0].resource, (yield from matching.differences(case, own[0].resource)))


def _may_be_its_own(versions: list[Seen]) -> Steps[bool]:
    """Whether any of these versions is not known to be another write's."""
    for seen in versions:
        if (yield from _claim(seen.resource, keep=False)):
            return True
    return not versions


def _versions_since(case: Case, stored: Resource) -> Steps[list[Seen]]:
    versions = yield from reading.history(case, case.write.resource_type, str(stored["id"]))
    if not versions:
        raise Doubt(_OVERTAKEN)
    if case.write.action == "create":
        return versions
    if case.before is None:  # an earlier version that happens to hold what was sent shows nothing
        named = case.answer.version or ""
        return [seen for seen in versions if not seen.is_dated_before or version_of(seen.resource) == named]
    labels = [version_of(seen.resource) for seen in versions]
    if version_of(case.before) not in labels:
        raise Doubt(_OVERTAKEN)
    return versions[labels.index(version_of(case.before)) + 1 :]


def _not_accepted(case: Case, current: Seen) -> Steps[Sight]:
    """The server gave an error or no answer. The write is in the record only if a new version is its own."""
    stored, answer = current.resource, case.answer
    if case.earlier and not case.earlier.resources and not (yield Credit(key_of(stored), keep=False)):
        case = replace(case, earlier=None)  # another write made the resource, so the earlier read may have lagged
    unchanged = _is_unchanged(case, current)
    if unchanged and answer.told != "unknown":
        return Sight.nothing(stored)
    differences = yield from matching.differences(case, stored)
    if answer.told == "unknown" and not differences:
        yield from _confirm(case, stored)
        return Sight.of(stored, [])
    if unchanged:
        return Sight.nothing(stored, differences)

    overlaps: list[Overlap] = yield Overlaps(key_of(stored))
    if _carries_the_change(case, differences):
        if case.earlier is None and current.age is Age.UNCLEAR:
            raise Doubt(_UNKNOWN_BEFORE)
        _rule_out_unnamed(overlaps)
        yield from _confirm(case, stored)
        if (yield from _claim(stored, keep=current.age is not Age.LATER)):
            if current.age is Age.LATER and answer.is_complete:
                raise Doubt("the record holds what was sent, but only since well after the server's error")
            return Sight.of(stored, differences)
        if any(other.answer.version == version_of(stored) and _may_have_found_it(other) for other in overlaps):
            raise Doubt("the record holds what was sent, in a version that an overlapping write was given")
    elif answer.refused and case.before is None and not _next(case, overlaps):
        return Sight.nothing(stored)

    if matching.is_next_version(case.before, stored) and not (yield from _claim(stored, keep=False)):
        return Sight.nothing(stored)  # the only new version is another write's
    try:
        versions = yield from _versions_since(case, stored)
    except Doubt:
        if answer.refused and not _next(case, overlaps):
            return Sight.nothing(stored)
        raise Doubt(_OVERTAKEN) from None
    return (yield from _among(case, versions, stored, overlaps))


def _may_have_found_it(other: Overlap) -> bool:
    """Whether the version that a write was given may have been there already. A server keeps it for a no-op."""
    before = other.earlier.only if other.earlier else None
    return not other.came_after or version_of(before) == other.answer.version


def _rule_out_unnamed(overlaps: list[Overlap]) -> None:
    """A write whose answer names no true version has claimed none."""
    if any(other.answer.accepted and other.answer.version in (None, "0") for other in overlaps):
        raise Doubt("the record holds what was sent, but an overlapping write may have put it there")


def _among(case: Case, versions: list[Seen], stored: Resource, overlaps: list[Overlap]) -> Steps[Sight]:
    unexplained, previous = False, case.before
    for seen in versions:
        if (yield from _claim(seen.resource, keep=False)):
            differences = yield from matching.differences(case, seen.resource)
            if not differences and not (seen.age is Age.LATER and case.answer.is_complete):
                if case.earlier is None and seen.age is Age.UNCLEAR:
                    raise Doubt(_UNKNOWN_BEFORE)
                _rule_out_unnamed(overlaps)
                if (yield from _claim(seen.resource)):
                    return Sight.of(seen.resource, [])
            unexplained |= previous is None or _has_moved(matching.local_differences(case, previous), differences)
        previous = seen.resource
    if unexplained and not case.answer.refused:
        raise Doubt("the resource changed, but not into what was sent; the change may be this write's or another's")
    return Sight.nothing(stored)


def _has_moved(before: list[Difference], after: list[Difference]) -> bool:
    """Whether a version changed anything clinical that the write sent, or removed what it left out."""
    is_mended = any(difference.clinical and difference not in after for difference in before)
    return is_mended or any(d.clinical and d.sent is not None and d not in before for d in after)


def _carries_the_change(case: Case, remaining: list[Difference]) -> bool:
    """Whether the resource has what the write set out to change, even if the server also dropped something."""
    if not remaining or case.earlier is None:
        return not remaining
    if case.before is None:
        return not case.answer.refused or not any(difference.clinical for difference in remaining)
    intended = matching.local_differences(case, case.before)
    clinical = {difference.path for difference in intended if difference.clinical}
    left = {difference.path for difference in remaining}
    return not clinical & left and bool({difference.path for difference in intended} - left)


def _claim(stored: Resource, keep: bool = True) -> Steps[bool]:
    version = version_of(stored) or str(reading.last_updated(stored))
    return bool((yield Credit(version_key(key_of(stored), version), keep)))
