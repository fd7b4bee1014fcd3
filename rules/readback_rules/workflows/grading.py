"""What packs make of a write or a finished run: the rules that it broke, and how far it got in each workflow."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from readback_rules.workflows.judging import Result, judge, standing
from readback_rules.workflows.packs import Pack, Rule, Standing
from readback_rules.workflows.steps import Step


class Ruling(NamedTuple):
    pack: Pack
    rule: Rule
    result: Result
    patient: str | None = None
    first: str = ""  # in a workflow, the id of the patient's first step

    @property
    def name(self) -> str:
        return f"{self.pack.pack}/{self.rule.id}"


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


def of_write(packs: Iterable[Pack], *steps: Step) -> list[Ruling]:
    """By the rules that need no more than one write, and are no workflow's steps. Earlier ones may be mended by it."""
    rules = ((pack, rule) for pack in packs if not pack.when for rule in pack.rules if rule.of_a_write)
    return [_ruling(pack, rule, result) for pack, rule in rules for result in judge(rule, steps)]


def of_run(packs: Iterable[Pack], steps: Sequence[Step], others: Sequence[Step] = ()) -> list[Ruling]:
    """By the other rules that are no workflow's steps."""
    rules = ((pack, rule) for pack in packs if not pack.when for rule in pack.rules if not rule.of_a_write)
    return [_ruling(pack, rule, result) for pack, rule in rules for result in judge(rule, steps, others)]


def workflows(packs: Iterable[Pack], steps: Sequence[Step], task: str | None) -> Iterator[Grade]:
    for pack in packs:
        if (when := pack.when) is None:
            continue
        starts = [step for step in steps if when.names and _starts(step, pack)]
        is_named = bool(when.task and task and fnmatchcase(task, when.task))
        if is_named and not starts:
            starts = [step for step in steps if step.fate != "read" and step.patients]
        for patient in dict.fromkeys(next(iter(step.patients), None) for step in starts) or [None] * is_named:
            yield grade(pack, steps, patient)


def as_a_grader(pack: Pack, steps: Sequence[Step]) -> list[Grade]:
    """The run is of this workflow, whether or not it began it."""
    return list(workflows([pack], steps, None)) or [grade(pack, steps)]


def grade(pack: Pack, steps: Sequence[Step], patient: str | None = None) -> Grade:
    own = [step for step in steps if patient is None or not step.patients or patient in step.patients]
    results = [(rule, judge(rule, own)) for rule in pack.rules]
    first = next((step.id for step in own if patient in step.patients), "")
    rulings = [_ruling(pack, rule, result, patient)._replace(first=first) for rule, its in results for result in its]
    return Grade(pack, patient, {rule.id: standing(its) for rule, its in results}, rulings)


def _starts(step: Step, pack: Pack) -> bool:
    """An order that was tried begins a workflow, even if it is not stored."""
    assert pack.when is not None
    return step.is_of(pack.when) and (not pack.when.where or bool(step.selected(pack.when)))


def _ruling(pack: Pack, rule: Rule, result: Result, patient: str | None = None) -> Ruling:
    return Ruling(pack, rule, result, patient or next(iter(result.step.patients if result.step else ()), None))
