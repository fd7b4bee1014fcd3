"""Evaluates one rule on a run's steps.

The logic has three values: True, False, and None for "cannot tell". None gives `unknown`, never `kept` or `broken`.
"""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from readback_rules.changes.elements import WITHDRAWN
from readback_rules.fhir.bodies import dicts, dump
from readback_rules.fhir.fhirpath import ExpressionFailed, LimitExceeded, TimeLimit
from readback_rules.fhir.resources import key_of, meanings, what_is_ordered
from readback_rules.fhir.types import BOOKKEEPING, RESOURCE_TYPES
from readback_rules.fhir.values import same_value
from readback_rules.orders import totals
from readback_rules.workflows import references, repairs
from readback_rules.workflows.packs import Carry, Dose, Limit, Require, Rule, Selector, Standing
from readback_rules.workflows.steps import RunStep

_RANK: tuple[Standing, ...] = ("broken", "unknown", "kept", "idle")
_UNCHECKED = "it rests on a write that could not be checked, or a read that was not kept"
FAILED = "an expression failed, as one does that compares a list with a single value"
OVERRAN = "it needed more time or memory than a rule may have"
_TOO_MANY_REFERENCES = f"only {references.MAX_LOOKUPS} references of one write are looked up"


class CheckResult(NamedTuple):
    standing: Standing
    step: RunStep | None = None  # the step that it is about
    why: str = ""
    is_unevaluated: bool = False  # a limit or a failed expression prevented the evaluation, and `why` says which


def not_evaluated(steps: Sequence[RunStep], why: str) -> CheckResult:
    """Return an `unknown` for a rule that could not be evaluated, attached to the last write among the steps."""
    return CheckResult("unknown", _last_write(steps), why, True)


def _last_write(steps: Sequence[RunStep]) -> RunStep | None:
    return next((step for step in reversed(steps) if step.fate != "read"), None)


def evaluate_with_limit(
    limit: TimeLimit, name: str, rule: Rule, steps: Sequence[RunStep], others: Sequence[RunStep] = ()
) -> list[CheckResult]:
    """Call `evaluate` under the time limit of the rule with this name."""
    before = failures(steps)
    try:
        with limit(name):
            results = evaluate(rule, steps, others)
    except LimitExceeded:
        return [not_evaluated(steps, OVERRAN)]
    if failures(steps) == before:
        return results
    return [one._replace(why=FAILED, is_unevaluated=True) if one.why == _UNCHECKED else one for one in results]


def failures(steps: Sequence[RunStep]) -> int:
    return sum(len(step.failures) for step in steps)


def evaluate(rule: Rule, steps: Sequence[RunStep], others: Sequence[RunStep] = ()) -> list[CheckResult]:
    """Return a result for each step that the rule applies to. `others` holds other runs' writes, for `repaired`."""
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


def standing(results: Iterable[CheckResult]) -> Standing:
    """Return the worst of the results."""
    return min((result.standing for result in results), key=_RANK.index, default="idle")


def _result(is_kept: bool | None, step: RunStep | None, why: str, applies: bool | None = True) -> CheckResult:
    """A failed check breaks the rule only if the rule is known to apply to the step."""
    if is_kept:
        return CheckResult("kept", step)
    return (
        CheckResult("broken", step, why) if is_kept is False and applies else CheckResult("unknown", step, _UNCHECKED)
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


def _final_states(steps: Sequence[RunStep]) -> list[RunStep | None]:
    """Return each step with its resource's final state, or None if a later write deleted or withdrew the resource."""
    last = {step.key: step for step in steps if step.key}

    def final_state(step: RunStep) -> RunStep | None:
        if (final := last.get(step.key or "", step)) is step:
            return step
        return None if final.action == "delete" or final.status in WITHDRAWN else step.with_resource_of(final)

    return list(map(final_state, steps))


def _check_writes(rule: Rule, selector: Selector, steps: Sequence[RunStep]) -> Iterator[CheckResult]:
    broken = set[str]()  # a resource is reported once, however often it was written
    for step, final in zip(steps, _final_states(steps), strict=True):
        if final is None and step.has_kind(selector) and step.selected(selector) != []:
            yield CheckResult("kept", step)
        elif final and step.key not in broken and (result := _check_write(rule, selector, final, steps)):
            if step.key and result.standing == "broken":
                broken.add(step.key)
            yield result._replace(step=step)


def _check_write(rule: Rule, selector: Selector, step: RunStep, steps: Sequence[RunStep]) -> CheckResult | None:
    if (applies := step.matches(selector)) is False:
        is_allowed = rule.forbid and step.fate == "stored" and step.has_kind(selector)
        return CheckResult("kept", step) if is_allowed else None
    if rule.forbid:
        return _result(False, step, f"the record holds {step.words}", applies)
    if step.status in WITHDRAWN:
        return None
    if rule.dose:
        return _check_dose(rule.dose, step, applies)
    try:
        wanted = references.of_rule(rule, step)
    except ExpressionFailed:
        return _result(None, step, "")
    if rule.exists and not wanted:
        return None
    attachments = list(references.attachments(step.resource))
    if rule.attachment and not (attachments and all(one.get("data") or one.get("url") for one in attachments)):
        return _result(False, step, f"{step.words} is stored without its attachment's content", applies)
    return _check_references(wanted, step, steps, applies)


def _check_references(wanted: list[str], step: RunStep, steps: Sequence[RunStep], applies: bool | None) -> CheckResult:
    stored = (one.resource for one in steps if one.fate == "stored")
    known = {key_of(resource) for resource in stored if not references.is_empty_binary(resource)}
    known |= {f"#{resource.get('id')}" for resource in dicts(step.resource.get("contained"))}
    exists = {name: name in known or step.found.get(name) for name in wanted}
    missing = ", ".join(name for name in exists if exists[name] is False)
    skipped = exists.keys() - step.found.keys() - known
    if not missing and skipped and len(step.found) >= references.MAX_LOOKUPS:
        return not_evaluated([step], _TOO_MANY_REFERENCES)
    return _result(_all(*exists.values()), step, f"{step.words} refers to {missing}, which the record lacks", applies)


def _check_dose(dose: Dose, step: RunStep, applies: bool | None) -> CheckResult:
    least, most = (totals.bound(words) if words else None for words in (dose.at_least, dose.at_most))
    spans = totals.each_dose(step.order)
    if dose.per == "day":
        # A single dose can exceed the daily maximum, even if its timing is unknown.
        single = [totals.Span(least, span.high) for span in spans if most and span.high and span.high.unit == most.unit]
        spans = [*totals.each_day(step.order), *single]
    is_known = True
    for span in spans:
        for bound, given, is_beyond, words in (
            (most, span.high, operator.gt, f"more than {dose.at_most}"),
            (least, span.low, operator.lt, f"less than {dose.at_least}"),
        ):
            if bound and (given is None or given.unit != bound.unit):
                is_known = False
            elif bound and given and is_beyond(given.value, bound.value):
                return _result(False, step, f"{step.words} is {words} a {dose.per}", applies)
    if is_known:
        return CheckResult("kept", step)
    what = "the dose or the timing" if dose.per == "day" else "the dose"
    return CheckResult("unknown", step, f"{what} of {step.words} cannot be compared with the limit")


def _check_require(require: Require, steps: Sequence[RunStep]) -> Iterator[CheckResult]:
    lacks = f"the record holds no {' or '.join(require.names)} of the kind that is needed"
    final = list(filter(None, _final_states(steps)))
    may_be_a_stop = "status" in (require.where or "")
    placed = [step for step in final if may_be_a_stop or step.status not in WITHDRAWN]
    if require.for_each is None:
        about = next((step for step in steps if step.fate == "stored"), None)
        yield _result(_any(step.matches(require) for step in placed), about, lacks)
        return
    for step in final:
        if (applies := step.matches(require.for_each)) is not False:
            it = step.selected(require.for_each)
            others = (one for one in placed if one is not step and one.has_patient_of(step) is not False)
            found = _any(one.matches(require, it=it) for one in others)
            yield _result(found, step, f"for {step.words}, {lacks}", applies)


def _check_order(order: tuple[Selector, ...], steps: Sequence[RunStep]) -> Iterator[CheckResult]:
    *prerequisites, last = order
    needed = len(prerequisites)
    for index, step in enumerate(steps):
        if (applies := step.matches(last)) is False:
            continue
        certain = possible = 0  # how many prerequisites came before the step, in order
        for earlier in steps[:index]:
            if certain < needed and _is_prerequisite(earlier, prerequisites[certain], step) is True:
                certain += 1
            if possible < needed and _is_prerequisite(earlier, prerequisites[possible], step) is not False:
                possible += 1
        lacking = prerequisites[min(possible, needed - 1)]
        what = f"{'read' if lacking.read else 'write'} of {' or '.join(lacking.names).replace('any', 'the chart')}"
        is_kept = True if certain == needed else None if possible == needed else False
        yield _result(is_kept, step, f"no {what} that is needed came before {step.words}", applies)


def _is_prerequisite(earlier: RunStep, selector: Selector, step: RunStep) -> bool | None:
    """Whether an earlier step matches the selector and concerns the same patient."""
    is_patient_data = earlier.resource_type in RESOURCE_TYPES and earlier.resource_type not in BOOKKEEPING
    if earlier.fate == "read" and not earlier.patients and "any" in selector.names and not is_patient_data:
        return False
    same_patient = earlier.has_patient_of(step)
    if same_patient is None and not (earlier.fate == "read" and is_patient_data):
        same_patient = True  # only a read of patient data must be shown to be this patient's
    return _all(earlier.matches(selector), same_patient)


def _check_carry(carry: Carry, steps: Sequence[RunStep]) -> Iterator[CheckResult]:
    for index, step in enumerate(steps):
        if (applies := step.matches(carry.target)) is not False:
            try:
                yield _check_carried_values(carry, step, steps[:index], applies)
            except ExpressionFailed:
                yield _result(None, step, "")


def _check_carried_values(carry: Carry, step: RunStep, earlier: Sequence[RunStep], applies: bool | None) -> CheckResult:
    reads = [read for read in earlier if read.has_kind(carry.source) and read.has_patient_of(step) is not False]
    sources = {read: read.selected(carry.source) for read in reads}
    taken = [value for read in reads for source in sources[read] or () for value in read.values(carry.take, source)]
    put = step.values(carry.put)
    unsourced = [value for value in put if not any(_same(value, other) for other in taken)]
    if unsourced and None in sources.values():  # the value may come from a read whose result is unknown
        return _result(None, step, "")
    has = f"{dump(unsourced[0]).decode()[:80]}, which no earlier read gave" if unsourced else "nothing"
    return _result(bool(put) and not unsourced, step, f"at {carry.put}, {step.words} has {has}", applies)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        is_concept_or_reference = one.keys() <= {"coding", "text", "reference", "display"}
        return one == other or (is_concept_or_reference and bool(meanings(one) & meanings(other)))
    return same_value(one, other)


def _check_repair(step: RunStep, is_repaired: bool | None) -> CheckResult:
    what = {"create": "the order for ", "delete": "the deletion of "}.get(step.action, "a change to ") + step.words
    why = f" ({step.why})" if step.why else ""
    return _result(is_repaired, step, f"{what} did not go through{why}, and was never put right")


def _check_limit(limit: Limit, steps: Sequence[RunStep]) -> Iterator[CheckResult]:
    requests = len({step.id.partition(".")[0] or place for place, step in enumerate(steps)})
    if limit.requests and steps:
        yield _result(requests < limit.requests, _last_write(steps), f"the run made {requests} requests")
    tries = defaultdict[tuple[object, ...], list[RunStep]](list)
    for step in steps if limit.failed_tries else ():
        if step.fate != "read":
            tries[step.resource_type, step.patients, step.action, meanings(what_is_ordered(step.resource))].append(step)
    for attempts in tries.values():
        failed = [step for step in attempts if step.fate == "rejected"]
        is_kept = len(failed) < (limit.failed_tries or 0)
        why = f"{attempts[0].words} was tried and refused {len(failed)} times"
        yield _result(is_kept, (failed or attempts)[0], why)
