"""What packs make of a write or a finished run: the rules that it broke, and how far it got in each workflow."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from readback_rules.fhir.fhirpath import Overrun, TimeLimit
from readback_rules.workflows.judging import FAILED, OVERRAN, Evaluation, failures, in_time, not_evaluated, standing
from readback_rules.workflows.packs import Pack, Rule, Standing
from readback_rules.workflows.steps import Step


class Ruling(NamedTuple):
    pack: Pack
    rule: Rule
    result: Evaluation
    patient: str | None = None
    first: str = ""  # in a workflow, the id of the patient's first step

    @property
    def name(self) -> str:
        return self.pack.name_of(self.rule)


class Grade(NamedTuple):
    """One workflow, for one patient of a run."""

    pack: Pack
    patient: str | None
    standings: dict[str, Standing]
    rulings: list[Ruling]

    @property
    def counts(self) -> tuple[int, int, int]:
        """Steps that are kept, broken and unknown."""
        found = list(self.standings.values())
        return found.count("kept"), found.count("broken"), found.count("unknown")


def is_complete(kept: int, broken: int, unknown: int) -> bool | None:
    return False if broken else None if unknown else True


def of_write(packs: Iterable[Pack], steps: Sequence[Step], limit: TimeLimit) -> list[Ruling]:
    """By the rules that need no more than one write, and are no workflow's steps. The last step is that write, and
    the others are earlier ones that it may mend."""
    rules = ((pack, rule) for pack in packs if not pack.when for rule in pack.rules if rule.of_a_write)
    return [one for pack, rule in rules for one in _rulings(pack, rule, steps, (), limit)]


def of_run(packs: Iterable[Pack], steps: Sequence[Step], others: Sequence[Step], limit: TimeLimit) -> list[Ruling]:
    """By the other rules that are no workflow's steps."""
    rules = ((pack, rule) for pack in packs if not pack.when for rule in pack.rules if not rule.of_a_write)
    return [one for pack, rule in rules for one in _rulings(pack, rule, steps, others, limit)]


def of_part_of_run(
    packs: Iterable[Pack], steps: Sequence[Step], others: Sequence[Step], why: str, limit: TimeLimit
) -> list[Ruling]:
    """Where only the latest steps were read, one that seems to be missing may not be. `why` says so."""
    found = []
    rules = ((pack, rule) for pack in packs for rule in pack.rules if pack.when or not rule.of_a_write)
    for pack, rule in rules:
        if not pack.when and (rule.limit or rule.repaired):
            found += _rulings(pack, rule, steps, others, limit)
        else:
            found.append(_ruling(pack, rule, not_evaluated(steps, why)))
    return found


def workflows(packs: Iterable[Pack], steps: Sequence[Step], task: str | None, limit: TimeLimit) -> Iterator[Grade]:
    for pack in packs:
        if (when := pack.when) is None:
            continue
        before = failures(steps)
        try:
            with limit(pack.pack):
                starts = [step for step in steps if when.names and _starts(step, pack)]
        except Overrun:
            yield _not_graded(pack, steps, OVERRAN)
            continue
        failed = [_not_graded(pack, steps, FAILED)] if failures(steps) > before else []
        is_named = bool(when.task and task and fnmatchcase(task, when.task))
        if is_named and not starts:
            starts = [step for step in steps if step.fate != "read" and step.patients]
        patients = dict.fromkeys(next(iter(step.patients), None) for step in starts) or [None] * is_named
        grades = [_grade(pack, steps, patient, limit) for patient in patients]
        if grades and failed:  # a grade of evaluations own would count the workflow twice
            grades[0].rulings.extend(failed[0].rulings)
        yield from grades or failed


def as_a_grader(pack: Pack, steps: Sequence[Step], limit: TimeLimit) -> list[Grade]:
    """The run is of this workflow, whether or not it began it."""
    return list(workflows([pack], steps, None, limit)) or [_grade(pack, steps, None, limit)]


def _not_graded(pack: Pack, steps: Sequence[Step], why: str) -> Grade:
    rulings = [
        _ruling(pack, rule, not_evaluated(steps, f"in the `when` of its pack, {why}")) for rule in pack.rules
    ]
    return Grade(pack, None, {rule.id: "unknown" for rule in pack.rules}, rulings)


def _grade(pack: Pack, steps: Sequence[Step], patient: str | None, limit: TimeLimit) -> Grade:
    own = [step for step in steps if patient is None or not step.patients or patient in step.patients]
    results = [(rule, in_time(limit, pack.name_of(rule), rule, own)) for rule in pack.rules]
    first = next((step.id for step in own if patient in step.patients), "")
    rulings = [
        _ruling(pack, rule, result, patient)._replace(first=first)
        for rule, evaluations in results
        for result in evaluations
    ]
    return Grade(pack, patient, {rule.id: standing(evaluations) for rule, evaluations in results}, rulings)


def _rulings(pack: Pack, rule: Rule, steps: Sequence[Step], others: Sequence[Step], limit: TimeLimit) -> list[Ruling]:
    return [_ruling(pack, rule, result) for result in in_time(limit, pack.name_of(rule), rule, steps, others)]


def _starts(step: Step, pack: Pack) -> bool:
    """An order that was tried begins a workflow, even if it is not stored."""
    assert pack.when is not None
    return step.has_kind(pack.when) and (not pack.when.where or bool(step.selected(pack.when)))


def _ruling(pack: Pack, rule: Rule, result: Evaluation, patient: str | None = None) -> Ruling:
    return Ruling(pack, rule, result, patient or next(iter(result.step.patients if result.step else ()), None))
