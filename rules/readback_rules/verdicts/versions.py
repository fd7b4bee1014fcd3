"""What a resource's versions show: which are new, which are real, and whose they are."""

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.verdicts import matching, reading
from readback_rules.verdicts.case import Attribute, Case, ConcurrentWrite, Doubt, Steps
from readback_rules.verdicts.reading import Age, Refused, Seen, Unanswered

OVERTAKEN = "the resource was changed again before it could be read back"


def version_key(key: str, version: str) -> str:
    return f"{key}/_history/{version}"


def deletion_key(key: str) -> str:
    """Return the key that stands for a deletion, so that it can be attributed to a write as a version is."""
    return version_key(key, "deleted")


def claim(stored: Resource, keep: bool = True) -> Steps[bool]:
    """Attribute the stored version to this write. Return False if it is another write's. `keep=False` only asks."""
    version = version_of(stored) or str(reading.last_updated(stored))
    return bool((yield Attribute(version_key(key_of(stored), version), keep)))


def read_version(case: Case, resource_id: str, version: str) -> Steps[tuple[Seen | None, bool]]:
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


def confirm(case: Case, stored: Resource) -> Steps[None]:
    """Raise `Doubt` if the history and a search show that `stored` may exist only in a cache.

    A cache can still serve a write that the server rolled back.
    """
    if version := version_of(stored):
        seen, has_vread = yield from read_version(case, str(stored["id"]), version)
        if seen is None:
            yield from confirm_by_search(case, stored, has_vread)
        elif _lacks(case, seen.resource) != _lacks(case, stored):
            raise Doubt(
                "the server shows the write, but its history holds something else; it may exist only in a cache"
            )
        rule_out_a_phantom(stored, seen)


def _lacks(case: Case, stored: Resource) -> set[str]:
    return {difference.path for difference in matching.local_differences(case, stored)}


def confirm_by_search(case: Case, stored: Resource, has_vread: bool) -> Steps[None]:
    try:
        hits = yield from reading.search(case, stored["resourceType"], reading.query(("_id", str(stored["id"]))))
    except Refused:
        if has_vread:
            raise Doubt(
                "the server shows the write, but its history does not, and a search to confirm it was refused"
            ) from None
        return
    for hit in hits:
        if key_of(hit.resource) == key_of(stored):
            if version_of(hit.resource) in (version_of(stored), None):
                return
            if (reading.last_updated(hit.resource) or 0) > (reading.last_updated(stored) or 0):
                raise Doubt(OVERTAKEN)  # a newer version does not show whether this one was ever stored
    raise Doubt("the server shows the write, but its history and a search do not; it may exist only in a cache")


def is_unchanged(case: Case, seen: Seen) -> bool:
    if case.write.action == "create":
        return False
    if case.prior_state is None:
        return seen.age is Age.OLDER
    return case.before == seen.resource or (case.before is not None and _same_stamp(case.before, seen.resource))


def _same_stamp(one: Resource, other: Resource) -> bool:
    """Whether both have the same version and sub-second `lastUpdated`.

    Comparing content is not enough: a search hit and a read of one version may differ in what the server derives.
    """
    updated = reading.last_updated(one)
    stamped = updated is not None and not updated.is_integer() and updated == reading.last_updated(other)
    return stamped and version_of(one) is not None and version_of(one) == version_of(other)


def versions_since(case: Case, stored: Resource) -> Steps[list[Seen]]:
    versions = yield from reading.history(case, case.write.resource_type, str(stored["id"]))
    if not versions:
        raise Doubt(OVERTAKEN)
    if case.write.action == "create":
        return versions
    if case.before is None:  # an earlier version that happens to hold what was sent shows nothing
        named = case.answer.version or ""
        return [seen for seen in versions if not seen.is_dated_before or version_of(seen.resource) == named]
    labels = [version_of(seen.resource) for seen in versions]
    if version_of(case.before) not in labels:
        raise Doubt(OVERTAKEN)
    place = labels.index(version_of(case.before))
    rule_out_a_phantom(case.before, versions[place])
    return versions[place + 1 :]


def rule_out_a_phantom(plainly_read: Resource | None, version: Seen | None) -> None:
    """Raise `Doubt` if a plain read and the history give one version different times.

    A cache can still serve a write that was rolled back, while the server gives its version number to the next write.
    """
    stamps = {reading.last_updated(plainly_read), version and reading.last_updated(version.resource)}
    if len(stamps) > 1 and all(stamp and not stamp.is_integer() for stamp in stamps):
        raise Doubt(
            "the server showed something other than what its history holds; that may have existed only in a cache"
        )


def followers(case: Case, concurrent: list[ConcurrentWrite]) -> list[ConcurrentWrite]:
    """Return the writes that may have followed this one.

    If it ran as an asynchronous job, any of them may have, since the agent can learn the result before Readback does.
    """
    return [other for other in concurrent if other.came_after or case.answer.is_of_job]
