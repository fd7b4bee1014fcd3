"""Applies packs to a write or a finished run: which rules it broke, and how far it got in each workflow."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from readback_rules.events import UNSETTLED, State
from readback_rules.fhir.fhirpath import LimitExceeded, TimeLimit
from readback_rules.workflows.packs import Pack, Rule, Standing, When
from readback_rules.workflows.rule_checks import (
    FAILED,
    OVERRAN,
    CheckResult,
    evaluate_with_limit,
    failures,
    not_evaluated,
    standing,
)
from readback_rules.workflows.steps import RunStep


class RuleResult(NamedTuple):
    """The result of one rule on one step."""

    pack: Pack
    rule: Rule
    result: CheckResult
    patient: str | None = None
    first: str = ""  # in a workflow, the id of the patient's first step

    @property
    def name(self) -> str:
        return self.pack.name_of(self.rule)


class Grade(NamedTuple):
    """The result of one workflow, for one patient in a run."""

    pack: Pack
    patient: str | None
    standings: dict[str, Standing]
    rulings: list[RuleResult]

    @property
    def counts(self) -> tuple[int, int, int]:
        """The numbers of workflow steps that were kept, broken and unknown."""
        found = list(self.standings.values())
        return found.count("kept"), found.count("broken"), found.count("unknown")


def is_complete(kept: int, broken: int, unknown: int) -> bool | None:
    return False if broken else None if unknown else True


def of_write(packs: Iterable[Pack], steps: Sequence[RunStep], limit: TimeLimit) -> list[RuleResult]:
    """Apply the single-write rules. The last step is the new write, and the others are writes that it may correct."""
    rules = ((pack, rule) for pack in packs for rule in pack.rules if not pack.needs_whole_run(rule))
    return [one for pack, rule in rules for one in _rulings(pack, rule, steps, (), limit)]


def of_run(
    packs: Iterable[Pack], steps: Sequence[RunStep], others: Sequence[RunStep], limit: TimeLimit
) -> list[RuleResult]:
    """Apply the rules that need a whole run, except those in workflows."""
    rules = ((pack, rule) for pack in packs if not pack.when for rule in pack.rules if pack.needs_whole_run(rule))
    return [one for pack, rule in rules for one in _rulings(pack, rule, steps, others, limit)]


def of_part_of_run(
    packs: Iterable[Pack], steps: Sequence[RunStep], others: Sequence[RunStep], why: str, limit: TimeLimit
) -> list[RuleResult]:
    """Apply the rules to a run's latest steps. Rules that an unread step could satisfy are `unknown`, because `why`."""
    found = []
    rules = ((pack, rule) for pack in packs for rule in pack.rules if pack.needs_whole_run(rule))
    for pack, rule in rules:
        if not pack.when and (rule.limit or rule.repaired):
            found += _rulings(pack, rule, steps, others, limit)
        else:
            found.append(_ruling(pack, rule, not_evaluated(steps, why)))
    return found


def workflows(packs: Iterable[Pack], steps: Sequence[RunStep], task: str | None, limit: TimeLimit) -> Iterator[Grade]:
    """Grade each workflow that the run began, once for each patient."""
    for pack in packs:
        if (when := pack.when) is None:
            continue
        before = failures(steps)
        try:
            with limit(pack.pack):
                starts = [step for step in steps if when.names and _starts(step, when)]
        except LimitExceeded:
            yield _not_graded(pack, steps, OVERRAN)
            continue
        failed = [_not_graded(pack, steps, FAILED)] if failures(steps) > before else []
        grades = [_grade(pack, steps, patient, limit) for patient in _patients_to_grade(when, task, starts, steps)]
        if grades and failed:  # a separate grade for the failure would count the workflow twice
            grades[0].rulings.extend(failed[0].rulings)
        yield from grades or failed


def _patients_to_grade(
    when: When, task: str | None, starts: list[RunStep], steps: Sequence[RunStep]
) -> list[str | None]:
    """A run whose task names the workflow is graded even if no step began it. None stands for an unknown patient."""
    if not starts and when.task and task and fnmatchcase(task, when.task):
        starts = [step for step in steps if step.fate != "read" and step.patients]
        if not starts:
            return [None]
    return list(dict.fromkeys(next(iter(step.patients), None) for step in starts))


def rejections_before(rulings: Iterable[RuleResult], time: float) -> list[RuleResult]:
    """Return the results of `repaired` rules for the writes that were sent before a time."""
    return [one for one in rulings if one.rule.repaired and one.result.step and one.result.step.at < time]


def finding_change(result: CheckResult, state: State | None) -> Literal["not_evaluated", "broken", "resolved"] | None:
    """Return what a result does to its finding, whose `state` is None if it has never been raised."""
    if state is None and result.is_unevaluated:
        return "not_evaluated"
    if state is None and result.standing == "broken":
        return "broken"
    return "resolved" if result.standing == "kept" and state in UNSETTLED else None


def grade_rerun(pack: Pack, steps: Sequence[RunStep], limit: TimeLimit) -> list[Grade]:
    """Grade a rerun by this workflow, whether or not the agent began it."""
    return list(workflows([pack], steps, None, limit)) or [_grade(pack, steps, None, limit)]


def _not_graded(pack: Pack, steps: Sequence[RunStep], why: str) -> Grade:
    rulings = [_ruling(pack, rule, not_evaluated(steps, f"in the `when` of its pack, {why}")) for rule in pack.rules]
    return Grade(pack, None, {rule.id: "unknown" for rule in pack.rules}, rulings)


def _grade(pack: Pack, steps: Sequence[RunStep], patient: str | None, limit: TimeLimit) -> Grade:
    own = [step for step in steps if patient is None or not step.patients or patient in step.patients]
    first = next((step.id for step in own if patient in step.patients), "")
    grade = Grade(pack, patient, {}, [])
    for rule in pack.rules:
        results = evaluate_with_limit(limit, pack.name_of(rule), rule, own)
        grade.standings[rule.id] = standing(results)
        grade.rulings.extend(_ruling(pack, rule, result, patient)._replace(first=first) for result in results)
    return grade


def _rulings(
    pack: Pack, rule: Rule, steps: Sequence[RunStep], others: Sequence[RunStep], limit: TimeLimit
) -> list[RuleResult]:
    return [
        _ruling(pack, rule, result) for result in evaluate_with_limit(limit, pack.name_of(rule), rule, steps, others)
    ]


def _starts(step: RunStep, when: When) -> bool:
    """An attempted order begins a workflow, even if it was not stored."""
    return step.has_kind(when) and (not when.where or bool(step.selected(when)))


def _ruling(pack: Pack, rule: Rule, result: CheckResult, patient: str | None = None) -> RuleResult:
    return RuleResult(pack, rule, result, patient or next(iter(result.step.patients if result.step else ()), None))
