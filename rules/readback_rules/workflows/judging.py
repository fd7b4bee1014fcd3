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
_UNKNOWN_STEP = "it rests on a write that could not be checked, or a read that was not kept"
FAILED = "an expression failed, as one does that compares a list with a single value"
OVERRAN = "it needed more time or memory than a rule may have"
_TOO_MANY_REFERENCES = f"only {references.MAX_LOOKUPS} references of one write are looked up"


class Evaluation(NamedTuple):
    standing: Standing
    step: Step | None = None  # that it is about
    why: str = ""
    is_capped: bool = False  # a limit or a failed expression kept the rule from being judged, and `why` says which


def not_evaluated(steps: Sequence[Step], why: str) -> Evaluation:
    """It is about the last write among these steps."""
    return Evaluation("unknown", next((step for step in reversed(steps) if step.fate != "read"), None), why, True)


def in_time(
    limit: TimeLimit, name: str, rule: Rule, steps: Sequence[Step], others: Sequence[Step] = ()
) -> list[Evaluation]:
    """As `evaluate`, under the time limit of the rule with this name."""
    before = failures(steps)
    try:
        with limit(name):
            results = evaluate(rule, steps, others)
    except Overrun:
        return [not_evaluated(steps, OVERRAN)]
    if failures(steps) == before:
        return results
    return [one._replace(why=FAILED, is_capped=True) if one.why == _UNKNOWN_STEP else one for one in results]


def failures(steps: Sequence[Step]) -> int:
    return sum(len(step.failures) for step in steps)


def evaluate(rule: Rule, steps: Sequence[Step], others: Sequence[Step] = ()) -> list[Evaluation]:
    """One result for each step that the rule is about. `others` are other runs' writes, which may repair one."""
    if rule.of_a_write:
        return list(_check_writes(rule, rule.of_a_write, steps))
    if rule.require:
        return list(_check_require(rule.require, steps))
    if rule.order:
        return list(_check_order(rule.order, steps))
    if rule.carry:
        return list(_check_carry(rule.carry, steps))
    if rule.repaired:
        return [_check_repair(*found) for found in repairs.of_rejections(rule.repaired, steps, others)]
    return list(_check_limit(rule.limit, steps)) if rule.limit else []


def standing(results: Iterable[Evaluation]) -> Standing:
    return min((result.standing for result in results), key=_RANK.index, default="idle")


def _result(is_kept: bool | None, step: Step | None, why: str, applies: bool | None = True) -> Evaluation:
    if is_kept:
        return Evaluation("kept", step)
    return (
        Evaluation("broken", step, why) if is_kept is False and applies else Evaluation("unknown", step, _UNKNOWN_STEP)
    )


def _any(answers: Iterable[bool | None]) -> bool | None:
    found: bool | None = False
    for answer in answers:
        if answer:
            return True
        found = found if answer is False else None
    return found


def _all(*answers: bool | None) -> bool | None:
    return False if False in answers else None if None in answers else True


def _final_states(steps: Sequence[Step]) -> list[Step | None]:
    """Each step, with what the last write left of its resource; None if a later one deleted or withdrew that."""
    last = {step.key: step for step in steps if step.key}

    def standing(step: Step) -> Step | None:
        if (final := last.get(step.key or "", step)) is step:
            return step
        return None if final.action == "delete" or final.status in WITHDRAWN else step.with_resource_of(final)

    return list(map(standing, steps))


def _check_writes(rule: Rule, selector: Selector, steps: Sequence[Step]) -> Iterator[Evaluation]:
    broken = set[str]()
    for step, now in zip(steps, _final_states(steps), strict=True):
        if now is None and step.has_kind(selector) and step.selected(selector) != []:
            yield Evaluation("kept", step)
        elif now and step.key not in broken and (result := _check_write(rule, selector, now, steps)):
            broken.update([step.key] if step.key and result.standing == "broken" else [])
            yield result._replace(step=step)


def _check_write(rule: Rule, selector: Selector, step: Step, steps: Sequence[Step]) -> Evaluation | None:
    if (matches := step.matches(selector)) is False:
        is_spared = rule.forbid and step.fate == "stored" and step.has_kind(selector)
        return Evaluation("kept", step) if is_spared else None
    if rule.forbid:
        return _result(False, step, f"the record holds {step.words}", matches)
    if step.status in WITHDRAWN:
        return None
    if rule.dose:
        return _check_dose(rule.dose, step, matches)
    try:
        wanted = references.of_rule(rule, step)
    except Unworkable:
        return _result(None, step, "")
    if rule.exists and not wanted:
        return None
    held = list(references.attachments(step.resource))
    if rule.attachment and not (held and all(one.get("data") or one.get("url") for one in held)):
        return _result(False, step, f"{step.words} is stored without its attachment's content", matches)
    made = {
        key_of(one.resource) for one in steps if one.fate == "stored" and not references.is_empty_binary(one.resource)
    }
    own = {f"#{one.get('id')}" for one in dicts(step.resource.get("contained"))}
    leads = {name: step.found.get(name) or name in made | own or step.found.get(name) for name in wanted}
    missing = ", ".join(name for name, is_there in leads.items() if is_there is False)
    if (
        not missing
        and len(step.found) >= references.MAX_LOOKUPS
        and any(not leads[name] for name in leads.keys() - step.found)
    ):
        return not_evaluated([step], _TOO_MANY_REFERENCES)
    return _result(_all(*leads.values()), step, f"{step.words} refers to {missing}, which the record lacks", matches)


def _check_dose(dose: Dose, step: Step, matches: bool | None) -> Evaluation:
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
                return _result(False, step, f"{step.words} is {words} {limit} a {dose.per}", matches)
    unknown = f"the dose{' or the timing' * (dose.per == 'day')} of {step.words} cannot be held against the bound"
    return Evaluation("kept", step) if is_known else Evaluation("unknown", step, unknown)


def _check_require(require: Require, steps: Sequence[Step]) -> Iterator[Evaluation]:
    lacks = f"the record holds no {' or '.join(require.names)} of the kind that is needed"
    standing = list(filter(None, _final_states(steps)))
    may_be_a_stop = "status" in (require.where or "")
    placed = [step for step in standing if may_be_a_stop or step.status not in WITHDRAWN]
    if require.for_each is None:
        about = next((step for step in steps if step.fate == "stored"), None)
        yield _result(_any(step.matches(require) for step in placed), about, lacks)
        return
    for step in standing:
        if (matches := step.matches(require.for_each)) is not False:
            it = step.selected(require.for_each)
            others = (one for one in placed if one is not step and one.has_patient_of(step) is not False)
            found = _any(one.matches(require, it=it) for one in others)
            yield _result(found, step, f"for {step.words}, {lacks}", matches)


def _check_order(order: tuple[Selector, ...], steps: Sequence[Step]) -> Iterator[Evaluation]:
    for place, step in enumerate(steps):
        if (matches := step.matches(order[-1])) is not False:
            sure, possible = 0, 0  # how many of the earlier ones have come, in order
            for one in steps[:place]:
                sure += sure < len(order) - 1 and _is_prerequisite(one, order[sure], step) is True
                possible += possible < len(order) - 1 and _is_prerequisite(one, order[possible], step) is not False
            lacking = order[min(possible, len(order) - 2)]
            what = f"{'read' if lacking.read else 'write'} of {' or '.join(lacking.names).replace('any', 'the chart')}"
            is_kept = True if sure == len(order) - 1 else None if possible == len(order) - 1 else False
            yield _result(is_kept, step, f"no {what} that is needed came before {step.words}", matches)


def _is_prerequisite(earlier: Step, selector: Selector, step: Step) -> bool | None:
    is_personal = earlier.resource_type in RESOURCE_TYPES and earlier.resource_type not in BOOKKEEPING
    if earlier.fate == "read" and not earlier.patients and "any" in selector.names and not is_personal:
        return False
    is_theirs = earlier.has_patient_of(step)
    return _all(
        earlier.matches(selector), is_theirs if earlier.fate == "read" and is_personal else is_theirs is not False
    )


def _check_carry(carry: Carry, steps: Sequence[Step]) -> Iterator[Evaluation]:
    for place, step in enumerate(steps):
        if (matches := step.matches(carry.target)) is False:
            continue
        reads = [one for one in steps[:place] if one.has_kind(carry.source) and one.has_patient_of(step) is not False]
        held = [(one, one.selected(carry.source)) for one in reads]
        try:
            taken = [value for one, its in held for resource in its or () for value in one.values(carry.take, resource)]
            put = step.values(carry.put)
        except Unworkable:
            yield _result(None, step, "")
            continue
        unsourced = [value for value in put if not any(_same(value, other) for other in taken)]
        is_kept = (
            False if not put else True if not unsourced else None if any(its is None for _, its in held) else False
        )
        has = f"{dump(unsourced[0]).decode()[:80]}, which no earlier read gave" if unsourced else "nothing"
        yield _result(is_kept, step, f"at {carry.put}, {step.words} has {has}", matches)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one == other or (
            one.keys() <= {"coding", "text", "reference", "display"} and bool(meanings(one) & meanings(other))
        )
    return same_value(one, other)


def _check_repair(step: Step, is_repaired: bool | None) -> Evaluation:
    what = {"create": "the order for ", "delete": "the deletion of "}.get(step.action, "a change to ") + step.words
    why = f" ({step.why})" if step.why else ""
    return _result(is_repaired, step, f"{what} did not go through{why}, and was never put right")


def _check_limit(limit: Limit, steps: Sequence[Step]) -> Iterator[Evaluation]:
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
