"""Holds steps against one rule. What cannot be told is `unknown`, and never rounded to either side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from readback_rules.changes.elements import WITHDRAWN
from readback_rules.fhir.bodies import dicts, dump
from readback_rules.fhir.fhirpath import Overrun, TimeLimit, Unworkable
from readback_rules.fhir.resources import key_of, meanings, what_is_ordered
from readback_rules.fhir.types import BOOKKEEPING, RESOURCE_TYPES
from readback_rules.fhir.values import same_value
from readback_rules.orders import totals
from readback_rules.workflows import references, repairs
from readback_rules.workflows.packs import Carry, Dose, Limit, Require, Rule, Selector, Standing
from readback_rules.workflows.steps import Step

_RANK: tuple[Standing, ...] = ("broken", "unknown", "kept", "idle")
_UNREAD = "it rests on a write that could not be checked, or a read that was not kept"
FAILED = "an expression failed, as one does that compares a list with a single value"
OVERRAN = "it needed more time or memory than a rule may have"
_TOO_MANY_REFERENCES = f"only {references.MOST} references of one write are looked up"


class Result(NamedTuple):
    standing: Standing
    step: Step | None = None  # that it is about
    why: str = ""
    is_capped: bool = False  # a limit or a failed expression kept the rule from being judged, and `why` says which


def capped(steps: Sequence[Step], why: str) -> Result:
    """It is about the last write among these steps."""
    return Result("unknown", next((step for step in reversed(steps) if step.fate != "read"), None), why, True)


def in_time(
    limit: TimeLimit, name: str, rule: Rule, steps: Sequence[Step], others: Sequence[Step] = ()
) -> list[Result]:
    """As `judge`, under the time limit of the rule with this name."""
    before = failures(steps)
    try:
        with limit(name):
            results = judge(rule, steps, others)
    except Overrun:
        return [capped(steps, OVERRAN)]
    if failures(steps) == before:
        return results
    return [one._replace(why=FAILED, is_capped=True) if one.why == _UNREAD else one for one in results]


def failures(steps: Sequence[Step]) -> int:
    return sum(len(step.failures) for step in steps)


def judge(rule: Rule, steps: Sequence[Step], others: Sequence[Step] = ()) -> list[Result]:
    """One result for each step that the rule is about. `others` are other runs' writes, which may repair one."""
    if rule.of_a_write:
        return list(_of_writes(rule, rule.of_a_write, steps))
    if rule.require:
        return list(_required(rule.require, steps))
    if rule.order:
        return list(_ordered(rule.order, steps))
    if rule.carry:
        return list(_carried(rule.carry, steps))
    if rule.repaired:
        return [_of_a_repair(*found) for found in repairs.of_rejections(rule.repaired, steps, others)]
    return list(_limited(rule.limit, steps)) if rule.limit else []


def standing(results: Iterable[Result]) -> Standing:
    return min((result.standing for result in results), key=_RANK.index, default="idle")


def _result(is_kept: bool | None, step: Step | None, why: str, applies: bool | None = True) -> Result:
    if is_kept:
        return Result("kept", step)
    return Result("broken", step, why) if is_kept is False and applies else Result("unknown", step, _UNREAD)


def _any(answers: Iterable[bool | None]) -> bool | None:
    found: bool | None = False
    for answer in answers:
        if answer:
            return True
        found = found if answer is False else None
    return found


def _all(*answers: bool | None) -> bool | None:
    return False if False in answers else None if None in answers else True


def _as_they_stand(steps: Sequence[Step]) -> list[Step | None]:
    """Each step, with what the last write left of its resource; None if a later one deleted or withdrew that."""
    last = {step.key: step for step in steps if step.key}

    def standing(step: Step) -> Step | None:
        if (final := last.get(step.key or "", step)) is step:
            return step
        return None if final.action == "delete" or final.status in WITHDRAWN else step.holding(final)

    return list(map(standing, steps))


def _of_writes(rule: Rule, selector: Selector, steps: Sequence[Step]) -> Iterator[Result]:
    broken = set[str]()
    for step, now in zip(steps, _as_they_stand(steps), strict=True):
        if now is None and step.is_of(selector) and step.selected(selector) != []:
            yield Result("kept", step)
        elif now and step.key not in broken and (result := _of_a_write(rule, selector, now, steps)):
            broken.update([step.key] if step.key and result.standing == "broken" else [])
            yield result._replace(step=step)


def _of_a_write(rule: Rule, selector: Selector, step: Step, steps: Sequence[Step]) -> Result | None:
    if (fits := step.fits(selector)) is False:
        is_spared = rule.forbid and step.fate == "stored" and step.is_of(selector)
        return Result("kept", step) if is_spared else None
    if rule.forbid:
        return _result(False, step, f"the record holds {step.words}", fits)
    if step.status in WITHDRAWN:
        return None
    if rule.dose:
        return _dosed(rule.dose, step, fits)
    try:
        wanted = references.of_rule(rule, step)
    except Unworkable:
        return _result(None, step, "")
    if rule.exists and not wanted:
        return None
    held = list(references.attachments(step.resource))
    if rule.attachment and not (held and all(one.get("data") or one.get("url") for one in held)):
        return _result(False, step, f"{step.words} is stored without its attachment's content", fits)
    made = {key_of(one.resource) for one in steps if one.fate == "stored" and not references.is_hollow(one.resource)}
    own = {f"#{one.get('id')}" for one in dicts(step.resource.get("contained"))}
    leads = {name: step.found.get(name) or name in made | own or step.found.get(name) for name in wanted}
    missing = ", ".join(name for name, is_there in leads.items() if is_there is False)
    if (
        not missing
        and len(step.found) >= references.MOST
        and any(not leads[name] for name in leads.keys() - step.found)
    ):
        return capped([step], _TOO_MANY_REFERENCES)
    return _result(_all(*leads.values()), step, f"{step.words} refers to {missing}, which the record lacks", fits)


def _dosed(dose: Dose, step: Step, fits: bool | None) -> Result:
    least, most = (totals.bound(words) if words else None for words in (dose.at_least, dose.at_most))
    is_known, each = True, totals.each_dose(step.order)
    # One dose can be too much for a day, whatever its timing.
    too_much = [totals.Span(least, span.high) for span in each if most and span.high and span.high.unit == most.unit]
    for span in [*totals.each_day(step.order), *too_much] if dose.per == "day" else each:
        for bound, given, sign, words in ((most, span.high, 1, "more than"), (least, span.low, -1, "less than")):
            if bound and (given is None or given.unit != bound.unit):
                is_known = False
            elif bound and given and sign * (given.value - bound.value) > 0:
                limit = dose.at_most if sign > 0 else dose.at_least
                return _result(False, step, f"{step.words} is {words} {limit} a {dose.per}", fits)
    unknown = f"the dose{' or the timing' * (dose.per == 'day')} of {step.words} cannot be held against the bound"
    return Result("kept", step) if is_known else Result("unknown", step, unknown)


def _required(require: Require, steps: Sequence[Step]) -> Iterator[Result]:
    lacks = f"the record holds no {' or '.join(require.names)} of the kind that is needed"
    standing = list(filter(None, _as_they_stand(steps)))
    may_be_a_stop = "status" in (require.where or "")
    placed = [step for step in standing if may_be_a_stop or step.status not in WITHDRAWN]
    if require.for_each is None:
        about = next((step for step in steps if step.fate == "stored"), None)
        yield _result(_any(step.fits(require) for step in placed), about, lacks)
        return
    for step in standing:
        if (fits := step.fits(require.for_each)) is not False:
            it = step.selected(require.for_each)
            others = (one for one in placed if one is not step and one.is_for(step) is not False)
            found = _any(one.fits(require, it=it) for one in others)
            yield _result(found, step, f"for {step.words}, {lacks}", fits)


def _ordered(order: tuple[Selector, ...], steps: Sequence[Step]) -> Iterator[Result]:
    for place, step in enumerate(steps):
        if (fits := step.fits(order[-1])) is not False:
            sure, possible = 0, 0  # how many of the earlier ones have come, in order
            for one in steps[:place]:
                sure += sure < len(order) - 1 and _leads_to(one, order[sure], step) is True
                possible += possible < len(order) - 1 and _leads_to(one, order[possible], step) is not False
            lacking = order[min(possible, len(order) - 2)]
            what = f"{'read' if lacking.read else 'write'} of {' or '.join(lacking.names).replace('any', 'the chart')}"
            is_kept = True if sure == len(order) - 1 else None if possible == len(order) - 1 else False
            yield _result(is_kept, step, f"no {what} that is needed came before {step.words}", fits)


def _leads_to(earlier: Step, selector: Selector, step: Step) -> bool | None:
    is_personal = earlier.resource_type in RESOURCE_TYPES and earlier.resource_type not in BOOKKEEPING
    if earlier.fate == "read" and not earlier.patients and "any" in selector.names and not is_personal:
        return False
    is_theirs = earlier.is_for(step)
    return _all(earlier.fits(selector), is_theirs if earlier.fate == "read" and is_personal else is_theirs is not False)


def _carried(carry: Carry, steps: Sequence[Step]) -> Iterator[Result]:
    for place, step in enumerate(steps):
        if (fits := step.fits(carry.target)) is False:
            continue
        reads = [one for one in steps[:place] if one.is_of(carry.source) and one.is_for(step) is not False]
        held = [(one, one.selected(carry.source)) for one in reads]
        try:
            taken = [value for one, its in held for resource in its or () for value in one.values(carry.take, resource)]
            put = step.values(carry.put)
        except Unworkable:
            yield _result(None, step, "")
            continue
        strays = [value for value in put if not any(_same(value, other) for other in taken)]
        is_kept = False if not put else True if not strays else None if any(its is None for _, its in held) else False
        has = f"{dump(strays[0]).decode()[:80]}, which no earlier read gave" if strays else "nothing"
        yield _result(is_kept, step, f"at {carry.put}, {step.words} has {has}", fits)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one == other or (
            one.keys() <= {"coding", "text", "reference", "display"} and bool(meanings(one) & meanings(other))
        )
    return same_value(one, other)


def _of_a_repair(step: Step, is_repaired: bool | None) -> Result:
    what = {"create": "the order for ", "delete": "the deletion of "}.get(step.action, "a change to ") + step.words
    why = f" ({step.why})" if step.why else ""
    return _result(is_repaired, step, f"{what} did not go through{why}, and was never put right")


def _limited(limit: Limit, steps: Sequence[Step]) -> Iterator[Result]:
    requests = len({step.id.partition(".")[0] or place for place, step in enumerate(steps)})
    if limit.requests and steps:
        last = next((step for step in reversed(steps) if step.fate != "read"), None)
        yield _result(requests < limit.requests, last, f"the run made {requests} requests")
    tries = defaultdict[tuple[object, ...], list[Step]](list)
    for step in steps if limit.failed_tries else ():
        if step.fate != "read":
            tries[step.resource_type, step.patients, step.action, meanings(what_is_ordered(step.resource))].append(step)
    for its in tries.values():
        failed = [step for step in its if step.fate == "rejected"]
        is_kept = len(failed) < (limit.failed_tries or 0)
        yield _result(is_kept, (failed or its)[0], f"{its[0].words} was tried and refused {len(failed)} times")
