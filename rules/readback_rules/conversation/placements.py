"""Finds in the chart what became of each call that goes by another API than FHIR, and so sends no write to check.

An order is a call's own if it is new, and either the result names it or it is the same thing for the same patient. An
id alone proves nothing, since the EHR's own numbers may be those of quite other resources in FHIR.
"""

from collections.abc import Iterator
from math import inf
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from readback_rules.changes import drafts
from readback_rules.changes.elements import ENDED, WITHDRAWN
from readback_rules.conversation import results
from readback_rules.conversation.calls import STOPPED, RequestedWrite
from readback_rules.conversation.matching import Match, Matcher, has_id, types_of
from readback_rules.conversation.run_history import Chart, Record, Step
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import (
    ORDERED_ITEM_FIELDS,
    key_of,
    numbers_of,
    patient_of,
    version_of,
    what_is_ordered,
)
from readback_rules.verdicts import dating
from readback_rules.verdicts.reading import GREY_ZONE, OWN_STAMP, last_updated

# A transcript has no times. Its calls are taken to be this recent, and may be as old as a day.
LIKELY_AGE, MAX_AGE = 600.0, 86400.0
_STAMP = 1.5  # seconds by which a date without fractions may be off
_BY_RESULT = {"success": 2, "error": 0}

Fate = Literal[
    "done",
    "altered",  # it is there with another drug, dose or patient, or as a draft
    "absent",
    "unseen",  # the chart lacks it, but may not show an order until that is signed
    "moot",  # another call accounts for it, or nothing had to be done
    "unknown",
]


class Placement(Struct, kw_only=True, eq=False):
    """One order that a call places, stops or changes."""

    step: Step
    place: int  # among the call's orders
    server: str = ""
    requested: RequestedWrite
    patients: list[str]  # whose chart it may be in
    is_patient_sure: bool
    fate: Fate = "absent"
    held: Resource | None = None  # what the call made, or left
    target: Resource | None = None  # the order that a stop or a change is about
    other: Resource | None = None  # a like order that is not this call's work
    is_mended: bool = False  # `other` has since put the chart right
    is_edited: bool = False  # `held` was placed as asked, and has been changed since
    is_same_thing: bool = False  # `held` is the drug or test that was asked for
    made_at: float | None = None  # when `held` was made, or for a change, when it was last written
    is_pended: bool = False  # `held` is a draft, as every order is at this site
    why: str = ""  # for `unknown`

    @property
    def is_new(self) -> bool:
        return self.requested.action == "create"

    @property
    def is_stop(self) -> bool:
        return self.requested.is_stop or self.requested.action == "delete"

    @property
    def is_astray(self) -> bool:
        """Whether what the call made is another patient's."""
        return self.is_patient_sure and patient_of(self.held) not in (None, *self.patients)

    @property
    def patient(self) -> str | None:
        found = [patient_of(self.held or self.target), *(self.patients if len(self.patients) == 1 else ())]
        return next(filter(None, found), self.requested.patient)

    @property
    def start(self) -> float:
        return self.step.since or (self.step.heard_at - LIKELY_AGE if self.step.heard_at else inf)

    @property
    def earliest(self) -> float:
        return self.step.since or self.step.heard_at - MAX_AGE

    @property
    def end(self) -> float:
        return self.step.until or self.step.heard_at or inf


def find(steps: list[Step], patients: list[str], record: Record, chart: Chart, matcher: Matcher) -> list[Placement]:
    """Return those of the calls that have a result. `patients` are those that the run is known to be about."""
    wanted = []
    for step in steps:
        for place, requested in enumerate(step.requested_writes):
            given = requested.patient or ""
            known = [given] if given in patients else chart.patients_called.get(given, [])
            is_sure = bool(known or (patients and not given))
            wanted.append(
                Placement(
                    step=step, place=place, requested=requested, patients=known or patients, is_patient_sure=is_sure
                )
            )
    _Finder(wanted, record, chart, matcher).settle()
    return [one for one in wanted if one.step.reported]


class _Finder:
    def __init__(self, wanted: list[Placement], record: Record, chart: Chart, matcher: Matcher) -> None:
        self._wanted, self._chart, self._matcher = wanted, chart, matcher
        self._orders = {key_of(one): one for one in (*chart.resources, *chart.cited)}
        self._named = {key: chart.with_its_drug(one) for key, one in self._orders.items()}
        self._ids = {one.step: results.order_ids(one.step.result) for one in wanted}
        self._written = [sent for sent in (*record.writes, *record.others) if sent.is_stored]
        self._owned = {sent.key for sent in self._written if sent.action == "create"}

    def settle(self) -> None:
        new = [one for one in self._wanted if one.is_new]
        changes = [one for one in self._wanted if not one.is_new]
        pairs = [(rank, one, held) for one in new for held in self._of(one) if (rank := self._rank(one, held))]
        for rank, one, held in sorted(pairs, key=lambda pair: pair[0], reverse=True):
            if rank[0] and not one.held and key_of(held) not in self._owned:
                one.held = held
                self._owned.add(key_of(held))
        targets = {one: self._targets(one) for one in changes}
        for one in changes:
            same = (other for other in changes if other is not one and other.step.reported != "error")
            rivals = [other for other in same if any(held in targets[other] for held in targets[one])]
            self._settle_change(one, targets[one], rivals)
        for one in new:
            if one.held:
                self._compare(one, one.held, any(one.held in found for found in targets.values()))
            else:
                self._settle_missing(one, [held for _, other, held in pairs if other is one])
        for one in self._wanted:
            if one.held:
                one.is_pended = self._chart.lands_as_draft and drafts.is_draft(one.held)
                one.is_same_thing = self._match(one, one.held) not in (Match.NONE, Match.MAYBE)
                one.made_at = self._made(one.held) if one.is_new else self._updated(one.held)

    def _of(self, one: Placement) -> Iterator[Resource]:
        types = types_of(one.requested)
        return (held for held in self._orders.values() if held["resourceType"] in types)

    def _rank(self, one: Placement, held: Resource) -> tuple[float, ...] | None:
        """Return how well a resource fits a new order. The first number says whether it surely is the call's."""
        if self._is_old(one, held) or self._is_late(one, held, self._made(held)):
            return None
        match, is_named, is_theirs = self._match(one, held), self._is_named(one, held), self._is_theirs(one, held)
        made, has_failed = self._made(held), one.step.reported == "error"
        is_new = made is not None and made >= one.start - GREY_ZONE
        if not (
            (is_theirs and (match or (is_named and is_new))) or (is_named and match not in (Match.NONE, Match.MAYBE))
        ):
            return None
        if has_failed:  # An error may well name the order that stood in its way.
            is_sure = is_new and is_theirs and match >= Match.SURE
        else:
            is_sure = is_named or (is_new and (match is not Match.MAYBE or not what_is_ordered(one.requested.resource)))
        off = inf if made is None else max(one.start - made, made - one.end, 0)  # seconds outside the call
        by_result = _BY_RESULT.get(one.step.reported or "", 1)
        return (
            is_sure,
            is_theirs and match >= Match.SURE,
            is_named,
            match is Match.ALTERED,
            off <= _STAMP,
            by_result,
            -off,
        )

    def _compare(self, one: Placement, held: Resource, is_changed_by_the_agent: bool) -> None:
        status, first = held.get("status"), self._chart.first_versions.get(key_of(held))
        is_changed_by_the_agent |= any(sent.key == key_of(held) for sent in self._written)
        is_told = drafts.is_draft(one.requested.resource) or results.tells_of_a_draft(one.step.result)
        is_untold_draft = drafts.is_draft(held) and not (is_told or self._chart.lands_as_draft)
        is_stillborn = status in WITHDRAWN and version_of(held) and self._is_as_made(held)
        one.fate = (
            "altered" if one.is_astray or is_untold_draft or (is_stillborn and not is_changed_by_the_agent) else "done"
        )
        if one.step.reported == "error" and status in WITHDRAWN:
            one.fate, one.held = "absent", None
        elif one.fate == "done" and self._match(one, held) < Match.MAYBE:
            is_as_made = self._is_as_made(held) or self._is_written_during(one, held)
            was_wrong = (
                first and self._matcher.of_content(one.requested, self._chart.with_its_drug(first)) < Match.MAYBE
            )
            if was_wrong or (is_as_made and not is_changed_by_the_agent):
                one.fate = "altered"
            elif first or is_changed_by_the_agent:
                one.is_edited = True
            else:
                one.fate, one.why = "unknown", f"{key_of(held)} differs, but someone may have changed it since"

    def _settle_missing(self, one: Placement, fitting: list[Resource]) -> None:
        alike = [held for held in self._of(one) if self._is_theirs(one, held) and self._match(one, held) >= Match.SURE]
        recent = [held for held in alike if not self._is_old(one, held) and held.get("status") not in WITHDRAWN]
        is_late = {key_of(held): self._is_late(one, held, self._made(held)) for held in recent}
        twins = [held for held in recent if key_of(held) in self._owned or is_late[key_of(held)]]
        before = one.end - 0.001  # A server's dates are cut to the millisecond.
        if any((self._made(held) or -inf) <= before and not is_late[key_of(held)] for held in twins):
            one.fate = "moot"  # A tool may answer a repeat from its memory.
        elif maybe := next((held for held in fitting if key_of(held) not in self._owned), None):
            one.fate, one.why = "unknown", f"{key_of(maybe)} may be this order, or another"
        elif why := self._unread(one):
            one.fate, one.why = "unknown", why
        elif self._chart.lands_as_draft and one.step.reported != "error":
            one.fate = "unseen"
        else:
            one.other, one.is_mended = next(iter(twins or alike), None), bool(twins)

    def _targets(self, one: Placement) -> list[Resource]:
        """Return the orders that a stop or a change may be about. An id that FHIR does not show is passed over."""
        given = one.requested.resource_id
        named = [held for held in self._of(one) if given in numbers_of(held)]
        named += [other.held for other in self._wanted if other.held and given in self._ids[other.step]]
        named = [held for held in named if not one.patients or patient_of(held) in (None, *one.patients)]
        if by_id := [held for held in named if self._match(one, held)]:
            return by_id
        fitting = [held for held in self._of(one) if self._is_theirs(one, held)]
        if what_is_ordered(one.requested.resource):
            wanted = (Match.SURE, Match.EXACT, *(() if one.is_stop else (Match.ALTERED,)))
            return [held for held in fitting if self._match(one, held) in wanted]
        ended = (held for held in fitting if one.is_stop and held.get("status") in STOPPED)
        during = [held for held in ended if self._is_written_during(one, held)]
        return during if len(during) == 1 else []

    def _settle_change(self, one: Placement, targets: list[Resource], rivals: list[Placement]) -> None:
        """`rivals` are the run's other calls about the same orders, except for those that failed."""
        done = [held for held in targets if self._is_as_asked(one, held)]
        fresh = [held for held in done if (self._updated(held) or inf) >= one.earliest - GREY_ZONE]
        later = self._wanted[self._wanted.index(one) + 1 :]
        unchanged = [held for held in targets if held not in done and held.get("status") not in ENDED]
        unchanged = [held for held in unchanged if not any(held is other.held for other in later)]
        ended = [held for held in targets if held.get("status") in ENDED and not one.is_stop]
        ended.sort(key=lambda held: self._updated(held) or 0, reverse=True)
        one.target = next(iter(unchanged + ended + targets), None)
        if held := max(fresh, key=lambda held: self._updated(held) or 0, default=None) or self._successor(one):
            one.target = held if one.is_stop or not (ended or unchanged) else one.target
            self._settle_done(one, held, bool(rivals))
        elif any(other in later for other in rivals):
            one.fate = "moot"
        elif unchanged or any(self._is_written_during(one, held) for held in ended):
            self._settle_unchanged(one)
        elif done or (one.step.reported == "error" and not self._unread(one)):
            one.fate = "moot"
        else:
            one.fate, one.why = "unknown", self._unread(one) or "FHIR does not show which order it is about"

    def _settle_done(self, one: Placement, held: Resource, has_rivals: bool) -> None:
        updated, has_failed = self._updated(held), one.step.reported == "error"
        if self._is_late(one, None, updated):
            one.other, one.is_mended = held, True
        elif has_failed and has_rivals:
            one.fate = "moot"
        elif has_failed and (updated or -inf) < one.start - GREY_ZONE:
            one.fate, one.why = "unknown", f"{key_of(held)} is as the call wanted it, but may have been so before"
        else:
            one.fate, one.held = "done", held

    def _settle_unchanged(self, one: Placement) -> None:
        is_by_number_alone = (one.requested.resource_id or "").isdigit() and not one.patients
        if one.step.reported == "error":
            return
        if is_by_number_alone and not what_is_ordered(one.requested.resource):
            one.fate, one.why = "unknown", f"{key_of(one.target or {})} is unchanged, but only a number points to it"
        elif self._chart.lands_as_draft and not one.is_stop:
            one.fate, one.why = "unknown", "the chart does not show the change, which may be waiting for a signature"
        elif one.target and not one.is_stop and self._is_written_during(one, one.target):
            one.fate, one.held = "altered", one.target

    def _successor(self, one: Placement) -> Resource | None:
        """An EHR may carry out a change by ending the order, and making a new one."""
        if one.is_stop or one.target is None:
            return None
        thing = replace(one.requested, resource=_name(self._named[key_of(one.target)]), is_flat=True)
        for key, held in self._orders.items():
            is_new = key not in self._owned and (self._made(held) or -inf) >= one.start - GREY_ZONE
            is_same = is_new and self._matcher.of_content(thing, self._named[key]) >= Match.SURE
            if is_same and patient_of(held) == patient_of(one.target) and self._is_as_asked(one, held):
                self._owned.add(key)
                return held
        return None

    def _is_as_asked(self, one: Placement, held: Resource) -> bool:
        status, asked = held.get("status"), one.requested
        if one.is_stop:
            return status in (*STOPPED, *ENDED)
        if "status" in asked.resource and status != asked.resource["status"]:
            return False
        named = self._named[key_of(held)]
        resource = asked.resource if what_is_ordered(asked.resource) else asked.resource | _name(named)
        return status not in ENDED and self._matcher.of_content(replace(asked, resource=resource), named) >= Match.MAYBE

    def _unread(self, one: Placement) -> str:
        chart, given = self._chart, one.requested.patient
        why = next((chart.unread[name] for name in sorted(types_of(one.requested)) if name in chart.unread), "")
        if why:
            return f"{why}; Readback may need a credential of its own" if chart.is_out_of_reach else why
        if not one.is_patient_sure:
            return f"FHIR shows no patient {given.partition('/')[2]}" if given else "it is not known whom it is for"
        return ""

    def _match(self, one: Placement, held: Resource) -> Match:
        return self._matcher.of_content(one.requested, self._named[key_of(held)])

    def _is_theirs(self, one: Placement, held: Resource) -> bool:
        return patient_of(held) in one.patients

    def _is_named(self, one: Placement, held: Resource) -> bool:
        return any(number in self._ids[one.step] or has_id(one.step.result, number) for number in numbers_of(held))

    def _is_old(self, one: Placement, held: Resource) -> bool:
        written = None if dating.has_a_date_of(held, one.requested.resource) else dating.written_by(held)
        latest = min(self._updated(self._as_made(held)) or inf, written or inf)
        return latest < one.earliest - GREY_ZONE or key_of(held) in self._chart.of_other_runs

    def _is_late(self, one: Placement, held: Resource | None, at: float | None) -> bool:
        """Whether something came so long after a call that it is somebody's repair."""
        return (at or 0) > one.end + self._chart.settle + OWN_STAMP and not (held and self._is_named(one, held))

    def _is_written_during(self, one: Placement, held: Resource) -> bool:
        is_in_time = one.start - _STAMP <= (self._updated(held) or 0) <= one.end + GREY_ZONE
        return is_in_time and one.step.since is not None and version_of(held) != "1"

    def _as_made(self, held: Resource) -> Resource:
        return self._chart.first_versions.get(key_of(held), held)

    def _is_as_made(self, held: Resource) -> bool:
        first = self._chart.first_versions.get(key_of(held))
        return version_of(held) in (None, "1", version_of(first))

    def _made(self, held: Resource) -> float | None:
        made = dating.made_at(first := self._as_made(held), first is not held or self._is_as_made(held))
        return made and made + self._chart.ahead

    def _updated(self, held: Resource) -> float | None:
        updated = last_updated(held)
        return updated and updated + self._chart.ahead


def _name(held: Resource) -> Resource:
    return {name: value for name, value in held.items() if name in ("resourceType", "contained", *ORDERED_ITEM_FIELDS)}
