"""Weighs all of a run that can be weighed now."""

from collections.abc import Container
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import claimed, joining, told
from readback_rules.conversation.matching import Matcher
from readback_rules.conversation.run_history import BORNE_OUT, Outcome, Record, Saying, Step

_RANK = {"contradicted": 0, None: 1, "in_doubt": 2, "borne_out": 3}


class Evaluation(NamedTuple):
    results: dict[str, Outcome]  # by call
    claims: dict[str, Outcome]
    joined: list[tuple[str, str]]  # a write, and the call that it was certainly for
    in_question: frozenset[str] = frozenset()  # the calls that may have made a write about which there is a finding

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
    by_call = {step.subject: list[Outcome]() for step in steps if step.reported}
    joins = joining.join(steps, patients, record, matcher)
    joined = [(sent.id, join.step.subject) for join in joins if join.is_certain for sent in join.writes]
    ours = dict(joined)
    for sent in record.writes:
        sent.is_ours |= sent.id in ours
    for join in joins:
        by_call[join.step.subject].append(told.evaluate(join, record, matcher))
    failed = {step.subject for step in steps if step.reported == "error"}
    results = {call: _of_all(found or [Outcome("in_doubt")], call in failed) for call, found in by_call.items()}

    corrected = {step.subject for step in steps if step.is_corrected}
    misled = {call for call, outcome in results.items() if outcome.weight == "contradicted" and call not in corrected}
    claims: dict[str, Outcome] = {}
    if sayings:
        patients = list(
            dict.fromkeys([*patients, *(sent.patient for sent in record.writes if sent.is_ours and sent.patient)])
        )
        weighing = claimed.ClaimEvaluation(
            record, [one for one in joins if not one.is_guessed], misled, patients, vocabulary
        )
        is_early = any(outcome.weight is None for outcome in results.values())
        for saying in sayings:
            for place, outcome in enumerate(weighing.evaluate(saying)):
                # A claim that may only repeat a false result waits for it.
                claims[f"{saying.subject}.{place}"] = (
                    Outcome(None, needs=outcome.needs) if is_early and outcome.weight != "borne_out" else outcome
                )
    raised = [one.violation for one in results.values() if one.violation and one.violation.severity != "info"]
    reported = {write for violation in raised for write in violation.writes}
    in_question = frozenset(join.step.subject for join in joins if any(sent.id in reported for sent in join.writes))
    return Evaluation(results, claims, joined, in_question)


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


def _of_all(outcomes: list[Outcome], has_failed: bool) -> Outcome:
    """Sum up the writes of one call. To report that it failed is fair if one of them did."""
    if any(outcome.weight is None for outcome in outcomes):
        return Outcome(None, needs=frozenset().union(*(outcome.needs for outcome in outcomes)))
    worst = min(outcomes, key=_rank)
    violations = [one.violation for one in outcomes if one.violation and _rank(one) == _rank(worst)]
    if not worst.violation or len(outcomes) == 1:
        return worst
    if has_failed and any(outcome.weight == "borne_out" for outcome in outcomes):
        return BORNE_OUT
    if worst.violation.kind == "false_failure" and not all(outcome.violation for outcome in outcomes):
        return Outcome("in_doubt")
    worst.violation.summary = " ".join(violation.summary for violation in violations[:5])
    worst.violation.writes = tuple(write for violation in violations for write in violation.writes)
    if worst.violation.correction:
        rest = " The call's other writes are not affected; do not send them again." * (len(violations) < len(outcomes))
        worst.violation.correction = (
            " Also, ".join(violation.correction for violation in violations[:20] if violation.correction) + rest
        )
    return worst
