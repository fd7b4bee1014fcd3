"""Evaluates those results and claims of a run for which the record is ready."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules import servers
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
    """`patients` are named as the ledger names them, and so say which servers the run used."""
    matcher = Matcher(vocabulary)
    steps = clocks.aligned(steps, record.writes, matcher)
    by_api = [step for step in steps if step.is_by_api and record.is_watched]
    joins = joining.join([step for step in steps if step not in by_api], servers.bare(patients), record, matcher)
    placed = _placed(by_api, patients, record, matcher) if by_api else []
    joined = [(sent.id, join.step.subject) for join in joins if join.is_certain for sent in join.writes]
    ours = dict(joined)
    for sent in record.writes:
        sent.is_ours |= sent.id in ours
    by_call = {step: list[Outcome]() for step in steps if step.reported}
    for join in joins:
        by_call[join.step].append(_of_join(join, patients, record, matcher))
    for one in placed:
        by_call[one.step].append(_found_on(one.server, told.evaluate_placement(one)))
    for step in (step for step in by_api if step.reported and record.chart is None):
        by_call[step] += [Outcome(None, needs=types_of(requested)) for requested in step.requested_writes]
    results = {step.subject: _of_all(step, outcomes) for step, outcomes in by_call.items()}
    claims = _of_claims(sayings, joins, placed, results, patients, record, vocabulary) if sayings else {}
    if unread := frozenset().union(*(results[step.subject].needs for step in by_api if step.reported)):
        claims = {subject: Outcome(None, needs=unread | one.needs) for subject, one in claims.items()}
    for outcome in (*results.values(), *claims.values()):
        _name_its_server(outcome.violation, patients)
    return Evaluation(results, claims, joined, _in_question(joins, results), placed)


def _servers_for(patient: str | None, patients: list[str]) -> list[str]:
    return [server for server in servers.of_patients(patients) or [""] if servers.may_be_on(server, patient, patients)]


def _of_join(join: Join, patients: list[str], record: Record, matcher: Matcher) -> Outcome:
    """A call is held against the server that it wrote to. If it wrote to none, any of the run's may bear it out."""
    if join.writes:
        server = max(reversed(join.writes), key=lambda sent: sent.is_stored).server
        return _found_on(server, told.evaluate(join, record.on(server), matcher))
    records = {server: record.on(server) for server in _servers_for(join.requested.patient, patients)}
    # That a chart never had an order does not bear out its deletion from another.
    likely = [server for server, its in records.items() if records.keys() - {server} and _may_hold(its, join, matcher)]
    outcomes = {server: told.evaluate(join, records[server], matcher) for server in likely or records}
    server = max(outcomes, key=lambda server: _rank(outcomes[server]))
    return _found_on(server if len(outcomes) == 1 else None, outcomes[server])


def _may_hold(record: Record, join: Join, matcher: Matcher) -> bool:
    chart = record.chart
    return bool(
        chart and (chart.is_out_of_reach or any(matcher.is_about(join.requested, one) for one in chart.resources))
    )


def _placed(steps: list[Step], patients: list[str], record: Record, matcher: Matcher) -> list[Placement]:
    """Look for each order on every server that it may be on, and keep the one that shows most of it."""
    found: dict[tuple[Step, int], list[Placement]] = {}
    for server in _servers_for(None, patients):
        if (its := record.on(server)).chart:
            for one in placements.find(steps, servers.only(server, patients), its, its.chart, matcher):
                if servers.may_be_on(server, one.requested.patient, patients):
                    one.server = server
                    found.setdefault((one.step, one.place), []).append(one)
    return [max(alike, key=_shown) if alike[1:] else alike[0] for alike in found.values()]


def _shown(one: Placement) -> tuple[bool, tuple[int, bool, bool, bool]]:
    return bool(one.held or one.target or one.fate == "unknown"), _rank(told.evaluate_placement(one))


def _found_on(server: str | None, outcome: Outcome) -> Outcome:
    if outcome.violation:
        outcome.violation.server = server
    return outcome


def _name_its_server(violation: Violation | None, patients: list[str]) -> None:
    """If the run had a patient of that id on several servers, and nothing says which is meant, name none of them."""
    if violation and violation.patient:
        [server, *more] = _servers_for(violation.patient, patients) if violation.server is None else [violation.server]
        violation.patient = None if more else servers.on(server, violation.patient)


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
    written_for = [servers.on(sent.server, sent.patient) for sent in record.writes if sent.is_ours and sent.patient]
    placed_for = [servers.on(one.server, name) for one in placed for name in one.patients]
    patients = list(dict.fromkeys([*patients, *written_for, *placed_for]))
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
