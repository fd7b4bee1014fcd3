"""Hands the orders that a run's tools placed by another API over to following, with a credential for later reads."""

import asyncio
from collections import Counter

from msgspec.structs import replace

from readback_proxy.credentials.callers import caller_of
from readback_proxy.credentials.credential import Credential
from readback_proxy.following.from_calls import OrdersOfCalls
from readback_proxy.ledger.queries.run_history import RunHistory
from readback_proxy.runs.evidence import Evidence
from readback_proxy.runs.run import Run
from readback_rules.conversation.evaluation import Evaluation
from readback_rules.conversation.run_history import Chart, Outcome
from readback_rules.events import OrderDetail, Ordered
from readback_rules.fhir.resources import key_of


async def note_other_runs(orders: OrdersOfCalls, run: Run, chart: Chart) -> None:
    """A run with no name may be one that another tap saw too, so only a named one can tell others' orders apart."""
    if run.names.is_named and (keys := {key_of(one) for one in (*chart.resources, *chart.cited)} - chart.stale):
        chart.of_other_runs = await asyncio.to_thread(orders.of_other_runs, run.name, keys)


async def record(
    orders: OrdersOfCalls,
    run: Run,
    evidence: Evidence,
    evaluation: Evaluation,
    due: dict[str, Outcome],
    credential: Credential | None,
    mark: int,
) -> bool:
    """Record the orders of the calls that have settled. Return False if that must be tried again."""
    history, record, _ = evidence
    settled = {subject for subject, outcome in due.items() if outcome.weight}
    # On its own, a sidecar takes a call that it finds only in a history for an example in the prompt.
    real = (one for one in evaluation.placements if one.step.is_witnessed or record.is_partial)
    charts, agent = orders.follower.charts, (run.names.unlisted or run.names.who)[0]
    placements = [one for one in real if one.step.subject in settled and one.server == charts.server]
    sender = OrderDetail(description="", upstream=charts.base.url, run=run.name, sender=agent)
    is_searched = record.chart and record.chart.on(charts.server).was_searched
    if credential and credential.is_needed:
        sender.caller = caller_of(credential)
        if credential is run.credentials.get(charts.server) and placements and is_searched:
            charts.callers.note(agent, run.name, filter(None, (one.patient for one in placements)), credential)

    def finish(event: Ordered) -> Ordered:
        event.agent, event.agent_version = run.names.who
        event.scoped = bool(credential and credential.is_scoped)
        return event

    cards = _cards(run, history)
    with_senders = [(one, replace(sender, card=f"{cards[one.step.subject]} {one.place}")) for one in placements]
    return await orders.record(with_senders, finish, mark)


def _cards(run: Run, history: RunHistory) -> dict[str, str]:
    """Return a name for each call that stays the same when its conversation is sent again, also to a new process."""
    cards, seen = {}, Counter[str]()
    for subject, key in history.keys.items():
        seen[key] += 1
        cards[subject] = f"call {key} {seen[key]} {run.name}"
    return cards
