"""The verdict on one write.

A verdict has two inputs: what the agent was told, and what the record holds. `fhir/answers.py` reads the first from
the server's answer. The second is an `Observation`, made from follow-up reads by a generator that yields each read
that it needs and is sent the reply. So a check does no I/O, and is tested with no server. `VERDICTS` joins the two.

One observation is not always enough. A slow replica can make a stored order look missing, so such a result is final
only if its reads began after the settle time. Until then `check` returns a judgement that is not final, and
`schedule.py` says when to read again. Reads that prove nothing raise `Doubt`, and the verdict is `unverifiable`.
"""

import contextlib

from readback_rules.changes.compare import TooComplex
from readback_rules.events import Layer
from readback_rules.fhir.answers import Answer
from readback_rules.verdicts import charts, creates, decide, deletes, lost_updates, reading
from readback_rules.verdicts.case import Case, Doubt, Holds, Judgement, Observation, Steps, Suspicion
from readback_rules.verdicts.decide import VERDICTS
from readback_rules.verdicts.reading import ELSEWHERE

_FAILURES = {
    "too_large": "the request was above the size limit, and was not sent",
    "incomplete": "the agent did not finish the request, and it was not sent",
    "unrecorded": "the ledger could not be written, so enforce mode did not send the request",
    "withheld": "the request repeats an earlier one, and was not sent",
    "unreachable": "the server could not be reached, and the request was not sent",
    "dropped": "the connection to the server was lost",
    "timeout": "the server did not answer in time",
}


def without_a_read(case: Case) -> Judgement | None:
    """The verdict, where the exchange alone decides it."""
    write, answer = case.write, case.answer
    if answer.never_left:
        return Judgement("rejected", handed(answer))
    if answer.refused and answer.told != "success" and (write.flaw or write.action == "operation"):
        return Judgement("rejected", "; ".join(filter(None, (handed(answer), write.flaw))))
    if write.action == "operation":
        flaw = write.flaw if write.operation in ("transaction", "batch") else None
        return Judgement("unverifiable", flaw or "an operation does not say what it will write", layer="proxy")
    if not write.resource_type or (write.action != "create" and not (write.resource_id or write.condition)):
        layer: Layer = "proxy" if write.is_too_large else "agent"
        return Judgement("unverifiable", f"{write.flaw}, so there is nothing to read", layer=layer)
    return None


def read_back(case: Case, settled: bool) -> Steps[Judgement]:
    """Observe the record once, and judge. `settled` says that the reads begin after the settle time."""
    try:
        observation = yield from _observe(case, settled)
    except Doubt as doubt:
        final = doubt.final or (settled and not doubt.passing)
        judgement = Judgement("unverifiable", str(doubt), layer=doubt.layer, final=final, passing=doubt.passing)
        judgement.is_locked_out, judgement.is_hopeless = doubt.is_locked_out, doubt.final
        judgement.is_suspect = isinstance(doubt, Suspicion)
        if case.write.is_too_large:  # the reads could only have shown that it is absent
            judgement.reason, judgement.layer = f"{case.write.flaw}, so Readback cannot compare it", "proxy"
        return judgement
    except TooComplex:
        return Judgement("unverifiable", "the resource is too complex to compare", layer="proxy", is_hopeless=True)
    judgement = judge(case, observation, settled)
    is_new_version = observation.holds in (Holds.WHAT_WAS_SENT, Holds.SOMETHING_ELSE) and observation.is_proved
    if judgement.final and is_new_version and (stored := observation.stored):
        with contextlib.suppress(TooComplex):
            judgement.lost_update = yield from lost_updates.caused_by(case, stored)
        if case.write.action == "create":
            judgement.ignored_matches = yield from creates.ignored_matches(case, stored)
    return judgement


def likely_reads(case: Case) -> list[str]:
    """The targets that a check reads for a write that is missing, so that they can be asked for at once."""
    resource_type, resource_id, version, targets = case.write.resource_type, case.resource_id, case.answer.version, []
    with contextlib.suppress(Doubt):
        if resource_id:
            targets += [reading.target(case, resource_type, resource_id, named) for named in {version, None}]
        if case.write.action == "create" and case.write.resource:
            targets += charts.first_targets(case, case.write.resource)
    return targets


def judge(case: Case, observation: Observation, settled: bool = True) -> Judgement:
    answer = case.answer
    if observation.holds is Holds.NOTHING_NEW and case.may_be_elsewhere:
        return Judgement("unverifiable", ELSEWHERE, layer="proxy", final=settled)
    final = settled or answer.refused or not observation.may_lag
    if answer.is_asynchronous and (observation.may_lag or observation.holds is Holds.NOTHING_NEW):
        why = answer.why_no_result or ("its job gave no result" if answer.job else "it named no job")
        reason = f"the server put the write off until later (202), and it has not appeared in the record; {why}"
        return Judgement("unverifiable", reason, final=final)
    verdict = VERDICTS[answer.told][observation.holds]
    reason = "; ".join(filter(None, (handed(answer), observation.note)))
    if verdict == "unverifiable":
        reason += "; the record holds nothing new"
    layer: Layer = "proxy" if answer.told == "unknown" and verdict == "unverifiable" else "server"
    if answer.hung_up:
        layer = "harness"
    elif answer.was_denied:
        layer = "proxy"
    elif verdict == "no_effect" and case.write.action == "delete":
        layer = "agent"
    judgement = Judgement(verdict, reason, observation.stored, observation.differences, layer, final)
    judgement.observation, judgement.rewrites = observation, observation.rewrites
    return judgement


def handed(answer: Answer) -> str:
    """What the agent got, unless it was a success."""
    if answer.told == "unknown":
        return "what the agent was told is not known"
    if answer.was_denied:
        return "Readback answered 424, since the write had not appeared in the record within the settle time"
    if answer.failure and answer.told != "success":
        return _FAILURES[answer.failure]
    if answer.hung_up:
        return "the agent hung up before the answer came"
    if answer.is_of_job and not answer.accepted:
        return f"the server put the write off until later (202), and its job ended with {answer.status}"
    return "" if answer.told == "success" else f"the server answered {answer.status}"


def _observe(case: Case, settled: bool) -> Steps[Observation]:
    action, resource_id = case.write.action, case.resource_id
    if action == "delete":
        return (yield from deletes.observe(case, settled))
    if action == "create":
        return (yield from creates.observe(case, settled))
    if resource_id:
        return (yield from decide.by_id(case, resource_id, settled))
    if (
        case.prior_state is not None and not case.prior_state.resources
    ):  # a conditional update that matches nothing creates
        return Observation.nothing() if action == "patch" else (yield from charts.observe_by_search(case, settled))
    return (yield from charts.observe_by_condition(case, settled))
