"""Learns a server's profile from what its replies showed. `lag.py` has the rules for the lag.

One reply proves little, and one credential may see less than another. So there are two rules.

- The profile gains an ability when the server has shown it twice. It gains a limit when the server has shown that for
  three resources or patients in a row, and has shown the ability to nobody for ten minutes.
- A check is told of a limit only if its own caller has met that limit, for that type, in the last ten minutes.
  Otherwise it tries the read again. So a profile that is wrong costs a read, and changes no verdict.
"""

import re
from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from readback_rules.bounded_map import BoundedMap
from readback_rules.events import Profile, Search
from readback_rules.fhir.types import RESOURCE_TYPES

Ability = Literal["has_vread", "has_history", "has_last_updated"]
ABILITIES: tuple[Ability, ...] = get_args(Ability)

IN_A_ROW = 3
TRUSTED_FOR = 600.0
REWRITES_REMEMBERED = 30 * 86400.0
MAX_REWRITES = 64
_MAX_CALLERS_LIMITS = 4096
_VERSION = re.compile(r"\d\.\d\d?(\.\d\d?)?", re.ASCII)
_KIND_OF_REWRITE = re.compile(r"[A-Za-z][\w .:-]{0,59}", re.ASCII)


class Lesson(NamedTuple):
    """What a reply showed of the server. Outages and refused credentials teach nothing, so they make no lesson."""

    topic: Ability | Literal["search", "fhir_version"]
    resource_type: str
    about: str  # the id of the resource or patient, which never reaches the profile
    shown: bool | Search | str  # `True` if the server did as FHIR describes


class _Streak(Struct):
    worked_at: float | None = None
    limit: bool | Search | str | None = None
    about: frozenset[int] = frozenset()  # a hash of each resource or patient that has shown the limit in a row


class _Met(NamedTuple):
    """A limit that one caller has met."""

    limit: bool | Search | str
    times: int
    at: float


class Evidence:
    """The recent lessons, which are kept in memory only. A `caller` stands for a credential."""

    def __init__(self) -> None:
        self._streaks: dict[tuple[str, str], _Streak] = {}
        self._types_with_vread: set[str] = set()
        self._met = BoundedMap[tuple[Hashable, str, str], _Met](_MAX_CALLERS_LIMITS)

    def learn(self, profile: Profile, lessons: list[Lesson], caller: Hashable, now: float) -> Profile:
        """Return the profile after the lessons of one round of reads."""
        for lesson in _conclusive(lessons):
            if lesson.topic == "fhir_version":
                version = _VERSION.match(str(lesson.shown))
                profile = replace(profile, fhir_version=version[0]) if version else profile
            elif lesson.resource_type in RESOURCE_TYPES and self._is_established(lesson, caller, now):
                profile = _with(profile, lesson)
        return profile

    def for_caller(self, profile: Profile, caller: Hashable, resource_type: str, now: float) -> Profile:
        """Return the profile as a check of this type is to see it."""
        for ability in ABILITIES:
            known, met = getattr(profile, ability), self._recent(caller, ability, resource_type, now)
            # A missing version can be the very fault that a check looks for. A missing `lastUpdated` cannot.
            if (known is False and not met) or (known and met and ability == "has_last_updated"):
                profile = replace(profile, **{ability: None})
        if profile.has_vread and resource_type not in self._types_with_vread:
            profile = replace(profile, has_vread=None)  # A check trusts a missing version only where vread has worked.
        own = {name: self._recent(caller, topic, name, now) for topic, name in self._streaks if topic == "search"}
        searches = {
            name: replace(met.limit, is_confirmed=met.times >= IN_A_ROW or met.limit == profile.searches.get(name))
            for name, met in own.items()
            if met and isinstance(met.limit, Search)
        }
        return replace(profile, searches=profile.searches | searches) if searches else profile

    def _recent(self, caller: Hashable, topic: str, resource_type: str, now: float) -> _Met | None:
        met = self._met.get((caller, topic, resource_type))
        return met if met and now - met.at < TRUSTED_FOR else None

    def _is_established(self, lesson: Lesson, caller: Hashable, now: float) -> bool:
        topic, resource_type, about, shown = lesson
        key = topic, resource_type if topic == "search" else ""
        streak = self._streaks.get(key) or self._streaks.setdefault(key, _Streak())
        if shown is True:
            self._met.pop((caller, topic, resource_type), None)
            self._types_with_vread.update([resource_type] if topic == "has_vread" else [])
            has_worked = streak.worked_at is not None
            streak.worked_at, streak.limit = now, None
            return has_worked
        met = self._recent(caller, topic, resource_type, now)
        self._met[caller, topic, resource_type] = _Met(shown, met.times + 1 if met and met.limit == shown else 1, now)
        if shown != streak.limit:
            streak.limit, streak.about = shown, frozenset()
        if len(streak.about) < IN_A_ROW:
            # A refusal may be of one odd patient. It is not, if another form has then worked for that patient.
            is_of_the_form = isinstance(shown, Search) and not shown.refusal
            streak.about |= {len(streak.about) if is_of_the_form else hash(about)}
        if len(streak.about) < IN_A_ROW or (streak.worked_at is not None and now - streak.worked_at < TRUSTED_FOR):
            return False
        streak.worked_at = None
        return True


def after_rewrites(profile: Profile, kinds: Iterable[str], now: float) -> Profile:
    """Return the profile after a verdict. A rewrite's time moves once a day at most, since each change is recorded."""
    seen = {kind: at for kind, at in profile.rewrites.items() if now - at < REWRITES_REMEMBERED}
    for kind in filter(_KIND_OF_REWRITE.fullmatch, kinds):
        if now - seen[kind] > 86400 if kind in seen else len(seen) < MAX_REWRITES:
            seen[kind] = round(now)
    return profile if seen == profile.rewrites else replace(profile, rewrites=seen)


def _conclusive(lessons: list[Lesson]) -> Iterable[Lesson]:
    """Keep one lesson of a round for each topic and subject, and prefer a success.

    A version or a history that is not found may be that of a lost write. It counts only if the resource was read.
    """
    was_read = {(one.resource_type, one.about) for one in lessons if one.topic == "has_last_updated"}
    kept: dict[tuple[str, str, str], Lesson] = {}
    for lesson in lessons:
        is_failed_read = lesson.shown is False and lesson.topic != "has_last_updated"
        if lesson.shown is True:
            kept[lesson[:3]] = lesson
        elif not is_failed_read or (lesson.resource_type, lesson.about) in was_read:
            kept.setdefault(lesson[:3], lesson)
    return kept.values()


def _with(profile: Profile, lesson: Lesson) -> Profile:
    topic, resource_type, _, shown = lesson
    if topic != "search":
        return profile if getattr(profile, topic) is shown else replace(profile, **{topic: shown})
    others = {name: search for name, search in profile.searches.items() if name != resource_type}
    return replace(profile, searches=others | {resource_type: shown} if isinstance(shown, Search) else others)
