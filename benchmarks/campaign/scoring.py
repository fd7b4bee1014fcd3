"""Readback's verdicts and findings, held against the truth."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from meaning import patient_of
from oracle import Truth, was_handed_success
from record import key_of, stamp_of

FAILURES = ("miss", "false page", "doubled")


@dataclass(eq=False)
class Score:
    """One attempt at one write."""

    attempt: object
    place: int
    truth: Truth
    seen: dict  # the write, as Readback's API gives it
    findings: list[dict]  # those that name it, in any state
    marks: set[str] = field(default_factory=set)

    @property
    def pages(self):
        return [finding for finding in self.findings if finding["severity"] == "critical"]

    @property
    def was_doubted(self):
        """Whether Readback said at any time that it could not check something about this write."""
        return self.is_unverifiable or any(finding["kind"] == "unverifiable" for finding in self.findings)

    @property
    def is_in_doubt(self):
        """The verdict may be sure, while a warning says that the write may have undone something."""
        return self.is_unverifiable or any(
            finding["kind"] == "lost_update" and "may have" in finding["summary"] for finding in self.findings
        )

    @property
    def is_unverifiable(self):
        return self.seen["verdict"] == "unverifiable"


def score(oracle, attempts, writes, findings, settle, is_enforced):
    exchanges, named = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for write in writes:
        exchanges[write["run"]][write["id"].partition(".")[0]].append(write)
    for finding in findings:
        for write in finding["writes"]:
            named[write].append(finding)

    scores = {}
    for attempt in attempts:
        seen = list(exchanges[attempt.request.name].values())[attempt.number]
        for place, (_, write) in enumerate(zip(attempt.request.writes, seen, strict=True)):
            scores[attempt.stamp(place)] = Score(
                attempt, place, oracle.truth(attempt, place), write, named[write["id"]]
            )
    if unknown := named.keys() - {write["id"] for write in writes}:
        raise AssertionError(f"findings about no write: {unknown}")
    for one in scores.values():
        _mark_verdict(one)
        if is_enforced:
            _mark_enforcement(one, oracle, scores)
    _mark_duplicates(scores, oracle, settle)
    return list(scores.values())


def _mark_verdict(one):
    truth, kinds = one.truth, {finding["kind"] for finding in one.pages}
    of_verdict = kinds - {"duplicate_order", "lost_update"}
    if one.is_unverifiable:
        one.marks.add("unverifiable")
    elif one.seen["verdict"] not in truth.verdicts:
        one.marks.add("wrong verdict")
    if truth.must_page:
        _mark_misreport(one, bool(of_verdict or kinds & set(truth.may_find)), one.is_in_doubt)
    elif truth.must_find:
        _mark_misreport(one, truth.must_find in kinds, one.is_in_doubt)
    elif truth.may_page or truth.may_find:
        one.marks.add("either way")
    if (of_verdict and not truth.may_page) or "lost_update" in kinds - set(truth.may_find):
        one.marks.add("false page")


def _mark_misreport(one, is_paged, is_in_doubt):
    one.marks |= {"misreport", "paged" if is_paged else "misreport unverifiable" if is_in_doubt else "miss"}
    if (outage := one.attempt.request.outage) is not None:
        ending = "recovers" if outage < math.inf else "never recovers"
        one.marks |= {ending, f"{ending}, {'paged' if is_paged else 'not paged'}"}


def _mark_duplicates(scores, oracle, settle):
    """An order that is live twice at the end must page. One that was so for a good part of the settle time may."""
    excused = {one for one in scores.values() if "duplicate_order" in one.truth.may_find}
    for *duplicates, seconds in oracle.duplicates():
        sides = [[s for version in duplicate if (s := scores.get(stamp_of(version)))] for duplicate in duplicates]
        involved = [one for side in sides for one in side]
        keys = {key_of(duplicate[0]) for duplicate in duplicates}
        involved += [one for one in scores.values() if one.attempt.request.writes[one.place].key in keys]
        if seconds > settle / 2:
            excused.update(involved)
        if seconds == math.inf and all(sides):  # a twin that was there before the proxy is beyond its sight
            last = max(involved, key=lambda one: one.seen["time"])
            if any(finding["kind"] == "duplicate_order" for one in involved for finding in one.pages):
                last.marks |= {"duplicate", "duplicate paged"}
            elif any(one.is_unverifiable for one in involved):
                last.marks |= {"duplicate", "duplicate unverifiable"}
            else:
                last.marks |= {"duplicate", "miss"}
    for one in scores.values():
        for finding in one.pages if one not in excused else ():
            if finding["kind"] == "duplicate_order":
                one.marks.add(
                    "unchecked retry, single" if "may be in the record" in finding["summary"] else "false page"
                )


def _mark_enforcement(one, oracle, scores):
    attempt, place = one.attempt, one.place
    if one.truth.must_page and one.truth.verdicts[0] in ("not_stored", "stored_despite_error") and attempt.handed:
        is_true = was_handed_success(attempt, place) == oracle.took_effect(attempt, place)
        one.marks |= {"correctable"} | ({"corrected"} if is_true else set())
    if attempt.number and attempt.request.writes[place].action == "create":
        first = scores[oracle.attempts_at(attempt.request)[0].stamp(place)]
        if original := oracle.stored(first.attempt, place):
            one.marks.add("repeat of a stored create")
            if (copy := oracle.stored(attempt, place)) and patient_of(copy) == patient_of(original):
                had_a_job = first.attempt.was_handed_a_job
                one.marks.add(
                    "doubled after a job" if had_a_job else "doubled blind" if first.was_doubted else "doubled"
                )
