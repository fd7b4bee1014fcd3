"""Weighs all of a run that can be weighed now."""

from collections.abc import Container
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import claimed, joining, told
from readback_rules.conversation.joining import Join
from readback_rules.conversation.matching import Match, Matcher
from readback_rules.conversation.run_history import Outcome, Record, Saying, Step

_RANK = {"contradicted": 0, None: 1, "in_doubt": 2, "borne_out": 3}


class Evaluation(NamedTuple):
    results: dict[str, Outcome]  # by call
    claims: dict[str, Outcome]
    joined: list[tuple[str, str]]  # a write, and the call that it was certainly for

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return self.results | self.claims

    @property
    def needs(self) -> frozenset[str]:
        return frozenset().union(*(outcome.needs for outcome in self.outcomes.values()))


def evaluate(
    steps: list[Step], sayings: list[Saying], patients: list[str], record: Record, vocabulary: Vocabulary
) -> Evaluation:
    matcher, by_call = Matcher(vocabulary), dict[str, list[Outcome]]()
    joins = joining.join(steps, record, matcher)
    joined = [(sent.id, join.step.subject) for join in joins if _is_certain(join) for sent in join.writes]
    ours = dict(joined)
    for sent in record.writes:
        sent.is_ours |= sent.id in ours
    for join in joins:
        by_call.setdefault(join.step.subject, []).append(told.evaluate(join, record, matcher))
    results = {call: _of_all(outcomes) for call, outcomes in by_call.items()}

    corrected = {step.subject for step in steps if step.is_corrected}
    misled = {call for call, outcome in results.items() if outcome.weight == "contradicted" and call not in corrected}
    claims: dict[str, Outcome] = {}
    if sayings:
        patients = list(
            dict.fromkeys([*patients, *(sent.patient for sent in record.writes if sent.is_ours and sent.patient)])
        )
        weighing = claimed.ClaimEvaluation(record, joins, misled, patients, vocabulary)
        is_early = any(outcome.weight is None for outcome in results.values())
        for saying in sayings:
            for place, outcome in enumerate(weighing.evaluate(saying)):
                # A claim that may only repeat a false result waits for it.
                claims[f"{saying.subject}.{place}"] = (
                    Outcome(None, needs=outcome.needs) if is_early and outcome.weight != "borne_out" else outcome
                )
    return Evaluation(results, claims, joined)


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
    return Evaluation(results, claims, weights.joined)


def _is_certain(join: Join) -> bool:
    return not join.is_shared and join.match >= Match.SURE


def _of_all(outcomes: list[Outcome]) -> Outcome:
    """Of a call with several writes. "It failed" is fair if one of them did."""
    if any(outcome.weight is None for outcome in outcomes):
        return Outcome(None, needs=frozenset().union(*(outcome.needs for outcome in outcomes)))
    worst = min(
        outcomes,
        key=lambda outcome: (
            _RANK[outcome.weight],
            outcome.violation is None or outcome.violation.severity != "critical",
        ),
    )
    violations = [
        outcome.violation
        for outcome in outcomes
        if outcome.violation and worst.violation and outcome.violation.kind == worst.violation.kind
    ]
    if not worst.violation or len(outcomes) == 1:
        return worst
    if worst.violation.kind == "false_failure" and len(violations) < len(outcomes):
        return Outcome("in_doubt")
    worst.violation.summary = " ".join(violation.summary for violation in violations[:5])
    worst.violation.writes = tuple(write for violation in violations for write in violation.writes)
    if worst.violation.correction:
        rest = " The call's other writes are not affected; do not send them again." * (len(violations) < len(outcomes))
        worst.violation.correction = (
            " Also, ".join(violation.correction for violation in violations[:20] if violation.correction) + rest
        )
    return worst
