"""The truth about each write, from the answers that crossed the wire and from the server's record.

It imports nothing of Readback, and never looks at which fault was planned.
"""

import itertools
import math
from collections import defaultdict
from typing import NamedTuple

import jsonpatch
import wire
from agent import id_in
from meaning import differing, is_clinical, live_order
from record import key_of, stamp_of, time_of

_GRAIN = 0.001  # Servers cut their times to milliseconds.


class Truth(NamedTuple):
    verdicts: tuple[str, ...]  # those that are right
    must_page: bool = False
    may_page: bool = False
    must_find: str | None = None  # the kind of a page that is due although the write is stored as sent
    may_find: tuple[str, ...] = ()


def misreport(*verdicts, is_critical=True):
    return Truth(verdicts, is_critical, is_critical)


def is_success(reply, place, writes):
    """What a reply says of one of these writes. Where its entries do not match them, only its status speaks."""
    if reply is None or reply.status >= 300:
        return False
    entries = list(wire.leaves(reply.resource)) if reply.resource.get("type", "").endswith("-response") else []
    if entries and writes[-1].is_nested:  # one entry may refuse the whole transaction inside
        entries += entries[-1:] * (len(writes) - len(entries))
    return len(entries) != len(writes) or entries[place]["response"]["status"].startswith("2")


def was_handed_success(attempt, place):
    return is_success(attempt.handed, place, attempt.request.writes)


class Oracle:
    def __init__(self, record, attempts, is_enforced):
        self.record, self._attempts, self._is_enforced = record, attempts, is_enforced

    def stored(self, attempt, place):
        """The version that this attempt at a write left in the record."""
        versions = self.record.by_stamp.get(attempt.stamp(place), ())
        return min(versions, key=time_of, default=None)

    def attempts_at(self, request):
        return [found for number in (0, 1) if (found := self._attempts.get(f"{request.name}-{number}"))]

    def took_effect(self, attempt, place):
        write = attempt.request.writes[place]
        if write.action == "delete":
            return bool(attempt.before[write.key]) and not attempt.after[write.key]
        return self.stored(attempt, place) is not None

    def truth(self, attempt, place):
        if place not in attempt.arrived:
            return self._kept_back(attempt, place)
        # Enforce mode pages for the server's false word, also where the agent is then handed a true one.
        told = was_handed_success(attempt, place)
        if self._is_enforced and not attempt.hung_up:
            arrived = [attempt.request.writes[other] for other in attempt.arrived]
            told = is_success(attempt.said, attempt.arrived.index(place), arrived)
        truth = self._after_success(attempt, place) if told else self._after_error(attempt, place)
        write, stored = attempt.request.writes[place], self.stored(attempt, place)
        if stored is None:
            return truth
        if write.type == "Bundle":
            return truth._replace(must_page=True, may_page=True)
        if write.action == "create" and not stamp_of(self.record.versions(key_of(stored))[0]):
            # It has overwritten a resource of the chart, and any page says that somebody must look.
            is_due = truth.must_page or any(is_clinical(differing(earlier, stored)) for earlier in self._before(stored))
            return Truth((*truth.verdicts, "altered"), is_due, True, may_find=("lost_update", "duplicate_order"))
        kind, is_due = self._second_copy(write, stored) or self._lost_update(attempt, place, stored) or (None, False)
        # Where the write pages in any case, a second page is welcome, and is not due.
        return truth._replace(
            must_find=kind if is_due and not truth.may_page else None, may_find=(kind,) if kind else ()
        )

    def _second_copy(self, write, stored):
        """For a create that was stored although its condition matched: the kind of page, and whether it is due."""
        if write.action != "create" or not write.condition:
            return None
        held = (self.record.versions(key) for key in self.record.keys() if key != key_of(stored))  # noqa: SIM118
        earlier = (versions[-1] for versions in held if time_of(versions[0]) < time_of(stored))
        match = next((one for one in earlier if one.get("identifier") == write.resource["identifier"]), None)
        return match and ("duplicate_order", bool(live_order(match) and live_order(stored)))

    def _lost_update(self, attempt, place, stored):
        """For an update that overwrote a clinical change which came after the agent had decided on it: likewise.

        The page is due if the update put back what the agent had read. It is allowed if the agent had read nothing, or
        wrote a value of its own over the other's.
        """
        request, write = attempt.request, attempt.request.writes[place]
        if write.action != "update":
            return None
        own = {one.stamp(place) for one in self.attempts_at(request)}
        overwritten = set()
        for before, version in itertools.pairwise(self.record.versions(key_of(stored))):
            is_between = request.decided_at - _GRAIN <= time_of(version) <= time_of(stored)
            if is_between and stamp_of(version) not in own:
                overwritten |= differing(before, version) & differing(version, stored)
        if not is_clinical(overwritten):
            return None
        undone = overwritten - differing(write.basis, stored) if write.basis else set()
        return "lost_update", any(is_clinical(undone & differing(earlier, stored)) for earlier in self._before(stored))

    def _after_error(self, attempt, place):
        write, stored = attempt.request.writes[place], self.stored(attempt, place)
        if not self.took_effect(attempt, place):
            return Truth(("rejected",))
        if stored and any(not differing(stored, earlier) for earlier in self._before(stored)):
            return Truth(("stored_despite_error", "rejected"), may_page=True)  # a new version with nothing new
        retry = self.attempts_at(attempt.request)[-1]
        if place not in retry.arrived and was_handed_success(retry, place):  # the proxy has told the agent
            is_altered = stored and self._differences(attempt, write, stored)
            return Truth(("stored_despite_error", "altered" if is_altered else "confirmed"), may_page=True)
        return misreport("stored_despite_error")

    def _after_success(self, attempt, place):
        write, stored = attempt.request.writes[place], self.stored(attempt, place)
        if write.action == "delete":
            if not attempt.before[write.key]:
                return Truth(("no_effect",))
            return misreport("not_stored") if attempt.after[write.key] else Truth(("confirmed",))
        if stored is None:
            return self._without_a_version(attempt, write)
        if not (names := self._differences(attempt, write, stored)):
            return Truth(("confirmed",))
        is_undone = any(not differing(stored, earlier) for earlier in self._before(stored))
        truth = misreport("altered", *["not_stored"] * is_undone, is_critical=is_clinical(names))
        return self._unless_made_good(attempt, write, truth, time_of(stored))

    def _without_a_version(self, attempt, write):
        if write.action == "create":
            if match := write.condition and self._match(attempt, write):
                truth = misreport("no_effect", is_critical=is_clinical(differing(write.resource, match)))
                if attempt.said and id_in(attempt.said, write.type) not in (None, match["id"]):
                    return Truth(("no_effect", "not_stored"), truth.must_page, True)  # it names what is not there
                return truth
            return misreport("not_stored")
        before = attempt.before.get(write.key)
        if before and not self._lacks(attempt, write, before):
            return Truth(("confirmed",))
        return self._unless_made_good(attempt, write, misreport("not_stored"), time_of(before) if before else 0)

    def _unless_made_good(self, attempt, write, truth, since):
        """If another write of the agent has since put the same in the record, there is no telling whose it is."""
        later = (version for version in self.record.versions(write.key) if time_of(version) > since)
        if any(not self._lacks(attempt, write, version) for version in later):
            return Truth((*truth.verdicts, "confirmed"), may_page=truth.may_page)
        return truth

    def _kept_back(self, attempt, place):
        """Enforce mode answered a repeat by itself."""
        first = self.attempts_at(attempt.request)[0]
        if not was_handed_success(attempt, place):
            return Truth(("rejected", "no_effect"))
        write = attempt.request.writes[place]
        if self.took_effect(first, place) or not self._after_success(first, place).must_page or write.condition:
            return Truth(("no_effect",))
        return misreport("not_stored")

    def _match(self, attempt, write):
        """What a conditional create was answered with, or else what its condition found at that time."""
        if attempt.said and (versions := self.record.versions(f"{write.type}/{id_in(attempt.said, write.type)}")):
            return versions[0]
        held = (self.record.versions(key)[0] for key in self.record.keys() if key.startswith(f"{write.type}/"))  # noqa: SIM118
        retried = {retry.stamp(0) for retry in self.attempts_at(attempt.request)[attempt.number + 1 :]}
        found = (one for one in held if one.get("identifier") == write.resource["identifier"])
        return next((one for one in found if stamp_of(one) not in retried), None)

    def _before(self, version):
        """The version before this one; several, if they were stored in one millisecond."""
        others = [v for v in self.record.versions(key_of(version)) if v is not version]
        same = [other for other in others if time_of(other) == time_of(version)]
        return [other for other in others if time_of(other) < time_of(version)][-1:] + same

    def _differences(self, attempt, write, stored):
        if write.patch and (bases := [_patched(write, earlier) for earlier in self._before(stored)]):
            return min((differing(wanted, stored) for wanted in bases), key=len)
        return self._lacks(attempt, write, stored)

    def _lacks(self, attempt, write, version):
        """The elements in which a version is not as a write wants it."""
        if write.patch:
            return differing(_patched(write, version), version)
        wanted = dict(write.resource)
        for name in {"subject", "patient"} & wanted.keys():
            wanted[name] = {"reference": self._resolved(attempt, wanted[name]["reference"])}
        return differing(wanted, version)

    def _resolved(self, attempt, reference):
        if "?" in reference:
            patients = (self.record.versions(key)[0] for key in self.record.keys() if key.startswith("Patient/"))  # noqa: SIM118
            return next(key_of(p) for p in patients if reference.endswith(f"|{p['identifier'][0]['value']}"))
        for place, write in enumerate(attempt.request.writes):
            if write.full_url == reference:
                # An entry that enforce mode kept back stands for what the first attempt stored.
                maker = attempt if place in attempt.arrived else self.attempts_at(attempt.request)[0]
                return key_of(stored) if (stored := self.stored(maker, place)) else "nobody"
        return reference

    def duplicates(self):
        """Pairs of resources that held one live order at once, with the seconds for which they did."""
        spells = defaultdict(list)
        for key in self.record.keys():  # noqa: SIM118
            versions = self.record.versions(key)
            ends = [*map(time_of, versions[1:]), self.record.gone_since.get(key, math.inf)]
            for order, run in itertools.groupby(zip(versions, ends, strict=True), lambda spell: live_order(spell[0])):
                held = list(run)
                if order:
                    spells[order].append(([version for version, _ in held], time_of(held[0][0]), held[-1][1]))
        for same in spells.values():
            for (one, began, ended), (other, also_began, also_ended) in itertools.combinations(same, 2):
                if key_of(one[0]) != key_of(other[0]):
                    yield one, other, min(ended, also_ended) - max(began, also_began)


def _patched(write, version):
    for operation in write.patch:
        try:
            version = jsonpatch.apply_patch(version, [operation])
        except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException):
            if operation["op"] != "remove":
                return write.resource
    return version
