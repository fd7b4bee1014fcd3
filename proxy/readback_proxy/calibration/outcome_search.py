"""Looks in the record for the outcomes of the cases that have none. It only reads, and only from the upstream."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from readback_proxy.checks.reads import MAX_IN_FLIGHT, Reads
from readback_proxy.credentials.caller import Credential
from readback_proxy.ledger.queries.risks import Risks
from readback_rules.events import OutcomeDetail
from readback_rules.fhir.addresses import Base
from readback_rules.risks import looking
from readback_rules.risks.looking import Definition, Question
from readback_rules.risks.predictions import DEATH, STAY
from readback_rules.verdicts.case import Doubt


class Search(NamedTuple):
    found: list[OutcomeDetail]
    not_known: int
    unreadable: Counter[str]  # by reason


def questions(risks: Risks, own: Definition | None, only: str, again: bool) -> tuple[list[Question], int]:
    """One for each case and outcome, as of its first prediction. Also count the predictions that nothing defines."""
    asked, undefined = dict[tuple[str, str, str], Question](), 0
    for one in sorted(risks.predictions, key=lambda one: one.made):
        known = risks.outcomes.of(one)
        if one.is_withdrawn or (known and (known.is_imported or not again)):
            continue
        name = "".join(one.names[:1])
        if own and not {own.name, *own.predicted_as}.isdisjoint(one.names):
            name = own.name
        elif name != DEATH and not STAY.fullmatch(name):
            undefined += not only
            continue
        if only in ("", name):
            asked.setdefault((one.patient, one.encounter, name), Question(one.patient, one.encounter, name, one.made))
    return list(asked.values()), undefined


async def find(
    asked: list[Question],
    own: Definition | None,
    base: Base,
    reads: Reads,
    caller: Credential,
    advance: Callable[[int], None],
) -> Search:
    found, unreadable, waiting = list[OutcomeDetail](), Counter[str](), iter(asked)

    async def work() -> None:
        for question in waiting:
            try:
                result, _ = await reads.follow(looking.look(base, question, own, time.time()), caller, time.time())
            except Doubt as doubt:
                unreadable[str(doubt)] += 1
                result = None
            if result:
                detail = OutcomeDetail(
                    patients=(question.patient,),
                    encounter=question.encounter,
                    name=question.name,
                    predicted_as=own.predicted_as if own else (),
                    happened=result.happened,
                    known=result.known,
                )
                found.append(detail)
            advance(1)

    await asyncio.gather(*(work() for _ in range(MAX_IN_FLIGHT // 2)))
    return Search(found, len(asked) - len(found) - unreadable.total(), unreadable)
