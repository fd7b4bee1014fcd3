"""The versions that a write may have made, as one round of reads showed them."""

from enum import Enum, auto

from msgspec import Struct

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.verdicts.case import PriorState
from readback_rules.verdicts.reading import Seen, last_updated


class Shown(Enum):
    CONTENT = auto()
    DELETION = auto()
    HIDDEN = auto()  # Any number of versions may lie here, and the server will never show them.
    LAGGING = auto()  # Any number of versions may lie here, which a slow replica does not show yet.


class Version(Struct, frozen=True):
    shown: Shown
    resource: Resource | None = None
    since: float | None = None  # seconds from this write's request to the version's date, by the server's clock
    is_certain: bool = True  # False if there may be no such version at all
    read_at: float = 0.0  # seconds after that request

    @classmethod
    def of(cls, seen: Seen) -> "Version":
        return cls(Shown.CONTENT, seen.resource, seen.since, read_at=seen.read_after)

    @property
    def is_a_gap(self) -> bool:
        return self.shown in (Shown.HIDDEN, Shown.LAGGING)

    @property
    def is_dated_finely(self) -> bool:
        return last_updated(self.resource) is not None and not self.date_grain

    @property
    def date_grain(self) -> float:
        """The seconds by which the true time may be later than the date, which some servers cut to whole seconds."""
        return 1.0 if (last_updated(self.resource) or 0.5).is_integer() else 0.0


HIDDEN = Version(Shown.HIDDEN, is_certain=False)
LAGGING = Version(Shown.LAGGING, is_certain=False)


class Timeline(Struct, frozen=True):
    """The versions of the resource `key`, oldest first. With no key, the first versions of several, in no order."""

    key: str | None
    versions: tuple[Version, ...]
    has_history: bool = False  # the server listed the resource's versions
    has_a_phantom: bool = False  # a plain read showed a further version, which no other read bears out

    @property
    def ends_in_absence(self) -> bool:
        return any(version.shown is Shown.DELETION for version in self.versions)

    def place_of(self, prior: PriorState | None) -> int | None:
        """Return the place of a write's prior state, -1 if that precedes all versions, or None if it is not known."""
        if prior is None or self.key is None:
            return None
        if not prior.resources:
            deletions = (n for n, one in enumerate(self.versions) if one.shown is Shown.DELETION and one.is_certain)
            return next(deletions, -1) if prior.deleted else -1
        held = ((place, version.resource) for place, version in enumerate(self.versions) if version.resource)
        return next((place for place, one in held if any(is_same_version(one, it) for it in prior.resources)), None)

    def before(self, place: int) -> tuple[Resource | None, int | None]:
        """Return the last content that was seen before a place, and the place of any gap that lies between."""
        if self.key is None or place == 0:
            return None, None
        if self.versions[place - 1].is_a_gap:
            return self.versions[place - 2].resource if place > 1 else None, place - 1
        return self.versions[place - 1].resource, None

    def is_first(self, place: int) -> bool:
        """Whether no version that was seen precedes this place."""
        return self.key is None or all(version.is_a_gap for version in self.versions[:place])

    def is_surely_first(self, place: int) -> bool:
        earlier = self.versions[:place]
        return self.versions[place].shown is Shown.CONTENT and all(one.shown is Shown.LAGGING for one in earlier)

    def attribution_key(self, place: int) -> str | None:
        """Return the key under which `RecentWrites` notes who made the version at a place."""
        version = self.versions[place]
        if version.resource:
            return key_of_version(version.resource) if self.key else key_of(version.resource)
        return deletion_key(self.key) if self.key and version.shown is Shown.DELETION else None


def version_key(key: str, version: str) -> str:
    return f"{key}/_history/{version}"


def key_of_version(resource: Resource) -> str | None:
    version = version_of(resource) or last_updated(resource)
    return version_key(key_of(resource), str(version)) if version else None


def deletion_key(key: str) -> str:
    """Return the key that stands for a deletion, so that it can be attributed to a write as a version is."""
    return version_key(key, "deleted")


def is_same_version(one: Resource, other: Resource) -> bool:
    """Whether two reads show one version.

    Content cannot decide, since a search hit and a read may differ in what the server derives. Nor can the version's
    name: a cache may serve a write that was rolled back, while the server gives that name to the next write.
    """
    updated = last_updated(one)
    is_dated_alike = updated is not None and not updated.is_integer() and updated == last_updated(other)
    return one == other or (is_dated_alike and version_of(one) is not None and version_of(one) == version_of(other))
