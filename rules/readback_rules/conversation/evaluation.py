"""Evaluates those results and claims of a run for which the record is ready."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import claimed, clocks, joining, placements, told
from readback_rules.conversation.joining import Join
from readback_rules.conversation.matching import Matcher, types_of
from readback_rules.conversation.placements import Placement
from readback_rules.conversation.run_history import Outcome, Record, Saying, Step, Violation

_RANK = {"contradicted": 0, None: 1, "in_doubt": 2, "borne_out": 3}


class Evaluation(NamedTuple):
    results: dict[str, Outcome]  # by call
    claims: dict[str, Outcome]
    joined: list[tuple[str, str]]  # a write, and the call that it was certainly for
    in_question: frozenset[str] = frozenset()  # the calls that may have made a write about which there is a finding
    placements: Sequence[Placement] = ()  # of the calls that go by another API, once the chart has been read

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return self.results | self.claims

    @property
    def needs(self) -> frozenset[str]:
        return frozenset().union(*(outcome.needs for outcome in self.outcomes.values()))


def evaluate(
    steps: list[Step], sayings: list[Saying], patients: list[str], record: Record, vocabulary: Vocabulary
) -> Evaluation:
    matcher = Matcher(vocabulary)
    steps = clocks.aligned(steps, record.writes, matcher)
    by_api = [step for step in steps if step.is_by_api and record.is_watched]
    joins = joining.join([step for step in steps if step not in by_api], patients, record, matcher)
    placed = placements.find(by_api, patients, record, record.chart, matcher) if by_api and record.chart else []
    joined = [(sent.id, join.step.subject) for join in joins if join.is_certain for sent in join.writes]
    ours = dict(joined)
    for sent in record.writes:
        sent.is_ours |= sent.id in ours
    by_call = {step: list[Outcome]() for step in steps if step.reported}
    for join in joins:
        by_call[join.step].append(told.evaluate(join, record, matcher))
    for one in placed:
        by_call[one.step].append(told.evaluate_placement(one))
    for step in (step for step in by_api if step.reported and record.chart is None):
        by_call[step] += [Outcome(None, needs=types_of(requested)) for requested in step.requested_writes]
    results = {step.subject: _of_all(step, outcomes) for step, outcomes in by_call.items()}
    claims = _of_claims(sayings, joins, placed, results, patients, record, vocabulary) if sayings else {}
    if unread := frozenset().union(*(results[step.subject].needs for step in by_api if step.reported)):
        claims = {subject: Outcome(None, needs=unread | one.needs) for subject, one in claims.items()}
    return Evaluation(results, claims, joined, _in_question(joins, results), placed)


def _of_claims(
    sayings: list[Saying],
    joins: list[Join],
    placed: list[Placement],
    results: dict[str, Outcome],
    patients: list[str],
    record: Record,
    vocabulary: Vocabulary,
) -> dict[str, Outcome]:
    joins = [join for join in joins if not join.is_guessed]
    uncorrected = {join.step.subject for join in joins if not join.step.is_corrected}
    uncorrected |= {one.step.subject for one in placed}
    misled = {call for call in uncorrected if results[call].weight == "contradicted"}
    written_for = [sent.patient for sent in record.writes if sent.is_ours and sent.patient]
    patients = list(dict.fromkeys([*patients, *written_for, *(name for one in placed for name in one.patients)]))
    judge = claimed.ClaimEvaluation(record, joins, misled, patients, vocabulary, placed)
    is_early, claims = any(outcome.weight is None for outcome in results.values()), {}
    for saying in sayings:
        for place, outcome in enumerate(judge.evaluate(saying)):
            must_wait = is_early and outcome.weight != "borne_out"  # since it may only repeat a false result
            claims[f"{saying.subject}.{place}"] = Outcome(None, needs=outcome.needs) if must_wait else outcome
    return claims


def _in_question(joins: list[Join], results: dict[str, Outcome]) -> frozenset[str]:
    raised = [one.violation for one in results.values() if one.violation and one.violation.severity != "info"]
    writes = {write for violation in raised for write in violation.writes}
    return frozenset(join.step.subject for join in joins if any(sent.id in writes for sent in join.writes))


def out_of_order(weights: Evaluation, subjects: Container[str]) -> Evaluation:
    """For a run during which the clock was set. Calls are joined to writes by time, so these accuse nobody."""

    def doubted(outcome: Outcome) -> Outcome:
        if not (was := outcome.violation) or not (outcome.weight == "contradicted" or was.kind == "unobserved_write"):
            return outcome
        summary = f"Readback's clock was set during this run, so this may be mistaken: {was.summary}"
        doubt = replace(was, kind="unverifiable", severity="warning", layer="proxy", summary=summary, correction="")
        return Outcome("in_doubt", doubt)

    results, claims = (
        {subject: doubted(one) if subject in subjects else one for subject, one in part.items()}
        for part in (weights.results, weights.claims)
    )
    return weights._replace(results=results, claims=claims)


def _rank(outcome: Outcome) -> tuple[int, bool, bool, bool]:
    """The worse an outcome, the lower."""
    found = outcome.violation
    return _RANK[outcome.weight], not found, bool(found and found.mended), not found or found.severity != "critical"


def _of_all(step: Step, outcomes: list[Outcome]) -> Outcome:
    """Sum up the writes of one call. To report that it failed is fair if one of them did."""
    if any(outcome.weight is None for outcome in outcomes):
        return Outcome(None, needs=frozenset().union(*(outcome.needs for outcome in outcomes)))
    if step.reported == "error" and (fair := [outcome for outcome in outcomes if not outcome.violation]):
        return max(fair, key=_rank)
    worst = min(outcomes, key=_rank, default=Outcome("in_doubt"))
    alike = [one.violation for one in outcomes if one.violation and _rank(one) == _rank(worst)]
    return Outcome(worst.weight, _as_one(alike, len(outcomes))) if alike else worst


def _as_one(violations: list[Violation], writes: int) -> Violation:
    first = violations[0]
    first.summary = " ".join(violation.summary for violation in violations[:5])
    first.writes = tuple(write for violation in violations for write in violation.writes)
    if first.correction:
        first.correction = " Also, ".join(one.correction for one in violations[:20] if one.correction)
        if len(violations) < writes:
            first.correction += " The call's other writes are not affected; do not send them again."
    return first
