"""Reads the versions of a resource whose id is known. It says what exists, and never who made it."""

from itertools import pairwise

from msgspec.structs import replace

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_number, version_of
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, ConcurrentWrite, Doubt, FindConcurrent, Steps
from readback_rules.verdicts.reading import Absent, Age, Refused, Seen, Unanswered, last_updated
from readback_rules.verdicts.timeline import HIDDEN, LAGGING, Shown, Timeline, Version, is_same_version

MAX_VERSIONS = 24
MAX_USUAL_VERSION = 100  # A higher number is taken for that of a server which numbers all its versions through.
_SINCE_EVER = "?_since=1970-01-02T00:00:00Z"
_ONLY_IN_A_CACHE = "the server shows the write, but its history and a search do not; it may exist only in a cache"


def named_version(case: Case, resource_id: str) -> Steps[Seen | None]:
    """Read the version that the server's answer names, if it names one and the server shows it."""
    answer = case.answer
    if not (answer.accepted and answer.version and answer.resource_id in (None, resource_id)):
        return None
    try:
        return (yield from _vread(case, resource_id, answer.version))
    except Refused:
        return None


def timeline(case: Case, resource_id: str, named: Seen | None, before: Resource | None) -> Steps[Timeline]:
    """Read the resource as it is now and, if it has changed since `before`, its history."""
    key = f"{case.write.resource_type}/{resource_id}"
    current = yield from reading.read(case, case.write.resource_type, resource_id)
    listed, plainly_read = list[Seen](), current
    if case.write.action != "delete" and (yield from _may_have_changed(key, before, named, current)):
        listed = yield from history(case, resource_id)
        if isinstance(current, Seen):
            current = yield from _without_a_phantom(case, current, listed)

    versions = [Version.of(seen) for seen in listed]
    if before and not (_is_accounted_for(before, listed) or (yield from _may_be_a_phantom(case, before, current))):
        versions.insert(0, Version(Shown.CONTENT, before))
    for seen in (named, current):
        if isinstance(seen, Seen) and not any(is_same_version(one.resource or {}, seen.resource) for one in versions):
            versions.insert(_place_for(seen.resource, versions), Version.of(seen))
    if isinstance(current, Absent):
        versions.append(Version(Shown.DELETION, is_certain=current.deleted or before is not None))
    elif before == current.resource and not (version_of(before) or last_updated(before)):
        # With neither a version nor a date, a change and its reversal would look like no change.
        versions.append(Version(Shown.CONTENT, before, is_certain=False))
    has_a_phantom = isinstance(plainly_read, Seen) and not any(
        is_same_version(version.resource or {}, plainly_read.resource) for version in versions
    )
    return Timeline(key, _with_gaps(_around_the_write(case, versions, before), listed), bool(listed), has_a_phantom)


def history(case: Case, resource_id: str) -> Steps[list[Seen]]:
    """Return a resource's versions, oldest first, or none if the server does not list them."""
    listed = yield from _listed(case, resource_id, "")
    if listed and 1 < (version_number(version_of(listed[0].resource)) or 0) <= MAX_USUAL_VERSION:
        # HAPI lists only as many versions as it counted up to a minute ago, unless it is asked for a span of time.
        return max(listed, (yield from _listed(case, resource_id, _SINCE_EVER)), key=len)
    return listed


def _listed(case: Case, resource_id: str, query: str) -> Steps[list[Seen]]:
    try:
        listed = yield from reading.history(case, case.write.resource_type, resource_id, query)
    except Unanswered:
        raise
    except Doubt:
        return []
    listed = [seen for seen in listed if str(seen.resource["id"]) == resource_id]
    if all(version_number(version_of(seen.resource)) is not None for seen in listed):
        listed.sort(key=lambda seen: version_number(version_of(seen.resource)) or 0)
    return listed


def confirmed(case: Case, current: Seen) -> Steps[Seen | Absent]:
    """Return what the server really holds of a resource that a plain read has just shown."""
    listed = (yield from history(case, str(current.resource["id"]))) if version_of(current.resource) else []
    return (yield from _without_a_phantom(case, current, listed))


def _without_a_phantom(case: Case, current: Seen, listed: list[Seen]) -> Steps[Seen | Absent]:
    """A cache can go on serving a write that was rolled back.

    A plain read counts if the history, a read of its version or a search bears it out.
    """
    resource_id, version = str(current.resource["id"]), version_of(current.resource)
    if version is None or any(is_same_version(seen.resource, current.resource) for seen in listed):
        return current
    try:
        versioned, has_vread = (yield from _vread(case, resource_id, version)), True
    except Refused:
        versioned, has_vread = None, False
    if versioned:
        return versioned
    try:
        hits = yield from reading.search(case, case.write.resource_type, reading.query(("_id", resource_id)))
    except Refused:
        if has_vread and case.profile.has_vread is not False:
            raise Doubt(
                "the server shows the write, but its history does not, and a search to confirm it was refused"
            ) from None
        return current
    hit = next((hit for hit in hits if key_of(hit.resource) == key_of(current.resource)), None)
    if hit and version_of(hit.resource) is None:
        return current
    if hit and not is_older(hit.resource, current.resource):
        return current if is_same_version(hit.resource, current.resource) else hit
    # A search alone is not enough to call a write lost, since its index may lag for long, or lack the resource.
    if not (listed or (has_vread and case.profile.has_vread)):
        raise Doubt(_ONLY_IN_A_CACHE)
    return listed[-1] if listed else hit or Absent(deleted=False)


def _vread(case: Case, resource_id: str, version: str) -> Steps[Seen | None]:
    """Return a version, or None if the server does not have it. Raises `Refused` if it offers no such reads."""
    try:
        seen = yield from reading.read(case, case.write.resource_type, resource_id, version)
    except (Refused, Unanswered):
        raise
    except Doubt as doubt:
        raise Refused(str(doubt), 0) from doubt
    return seen if isinstance(seen, Seen) and version_of(seen.resource) == version else None


def _may_have_changed(key: str, before: Resource | None, named: Seen | None, current: Seen | Absent) -> Steps[bool]:
    shown = [seen for seen in (named, current) if isinstance(seen, Seen)]
    if any(not is_same_version(before, seen.resource) if before else seen.age is not Age.OLDER for seen in shown):
        return True
    return isinstance(current, Absent) and (current.deleted or before is not None or bool((yield FindConcurrent(key))))


def _is_accounted_for(before: Resource, listed: list[Seen]) -> bool:
    """Whether the history reaches back to the prior state. If it does and lacks it, only a cache ever held that."""
    if not listed:
        return False
    oldest = listed[0].resource
    return version_of(oldest) in (version_of(before), "1") or not is_older(before, oldest)


def _may_be_a_phantom(case: Case, before: Resource, current: Seen | Absent) -> Steps[bool]:
    """Whether a prior state that is gone by now may have been a cache's copy of a write that was never stored."""
    if case.write.action == "delete" or (isinstance(current, Seen) and is_same_version(before, current.resource)):
        return False
    others: list[ConcurrentWrite] = yield FindConcurrent(key_of(before))
    is_recent = case.sent_at - case.ahead - (last_updated(before) or 0) < reading.GREY_ZONE
    return is_recent and any(other.began < 0 and not other.has_found for other in others)


def is_older(one: Resource, other: Resource) -> bool:
    numbers = version_number(version_of(one)), version_number(version_of(other))
    if numbers[0] is not None and numbers[1] is not None and numbers[0] != numbers[1]:
        return numbers[0] < numbers[1]
    dates = last_updated(one), last_updated(other)
    return dates[0] is not None and dates[1] is not None and dates[0] < dates[1]


def _place_for(resource: Resource, versions: list[Version]) -> int:
    """A slow replica can show a version that is older than one which was read before it."""
    newer = (place for place, version in enumerate(versions) if is_older(resource, version.resource or {}))
    return next(newer, len(versions))


def _around_the_write(case: Case, versions: list[Version], before: Resource | None) -> list[Version]:
    """Leave out a long past, and all but the last of a long future."""
    versions = versions[max(_last_place_before(case, versions, before) - 1, 0) :]
    return versions if len(versions) <= MAX_VERSIONS + 1 else [*versions[:MAX_VERSIONS], HIDDEN, versions[-1]]


def _last_place_before(case: Case, versions: list[Version], before: Resource | None) -> int:
    """Return the place of a version that surely came before the write."""
    for place, version in enumerate(versions):
        if before and is_same_version(version.resource or {}, before):
            return place
    if case.write.action == "create":
        return 0
    old = [place for place, one in enumerate(versions) if (one.since or 0) < -reading.GREY_ZONE]
    if len(old) > 1:
        return old[-2]  # The last may be the write's own, if the server has misdated it.
    return 0 if old or versions[0].since is not None else len(versions) - MAX_VERSIONS


def _with_gaps(versions: list[Version], listed: list[Seen]) -> tuple[Version, ...]:
    """Mark each place at which a version could lie that was not seen."""
    first = version_of(versions[0].resource)
    spaced = [versions[0]]
    if first not in ("0", "1"):
        number = version_number(first)
        is_whole = bool(listed) and number is None
        spaced.insert(0, LAGGING if is_whole else replace(HIDDEN, is_certain=0 < (number or 0) <= MAX_USUAL_VERSION))
    for earlier, later in pairwise(versions):
        numbers = version_number(version_of(earlier.resource)), version_number(version_of(later.resource))
        step = numbers[1] - numbers[0] if numbers[0] is not None and numbers[1] is not None else None
        if step != 1 and not (earlier.is_a_gap or later.is_a_gap):
            # Some servers number all their versions through, so the history outranks a gap in the numbers.
            is_listed = any(earlier.resource is seen.resource for seen in listed)
            spaced.append(LAGGING if is_listed else replace(HIDDEN, is_certain=(step or 0) > 1))
        spaced.append(later)
    return (*spaced, LAGGING)
