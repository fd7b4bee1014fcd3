"""Searches the record for the outcomes of cases that have none yet. It only reads, and only from the upstream."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from readback_proxy.checks.reads import MAX_IN_FLIGHT, Reads
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.queries.risks import Risks
from readback_rules import servers
from readback_rules.events import OutcomeDetail
from readback_rules.fhir.addresses import Base
from readback_rules.risks.outcome_reads import CustomOutcome, OutcomeQuery, find_outcome
from readback_rules.risks.predictions import DEATH, STAY
from readback_rules.verdicts.case import Doubt, of_no_write


class Search(NamedTuple):
    found: list[OutcomeDetail]
    not_known: int
    unreadable: Counter[str]  # by reason


def questions(risks: Risks, custom: CustomOutcome | None, only: str, again: bool) -> tuple[list[OutcomeQuery], int]:
    """Return a query for each case and outcome, as of its first prediction, and how many had no definition."""
    asked, undefined = dict[tuple[str, str, str], OutcomeQuery](), 0
    for one in sorted(risks.predictions, key=lambda one: one.made):
        known = risks.outcomes.of(one)
        if one.is_withdrawn or (known and (known.is_imported or not again)):
            continue
        name = "".join(one.names[:1])
        if custom and not {custom.name, *custom.predicted_as}.isdisjoint(one.names):
            name = custom.name
        elif name != DEATH and not STAY.fullmatch(name):
            undefined += not only
            continue
        if only in ("", name):
            case = one.patient, one.encounter, name
            asked.setdefault(case, OutcomeQuery(*case, since=one.made))
    return list(asked.values()), undefined


async def find(
    asked: list[OutcomeQuery],
    custom: CustomOutcome | None,
    base: Base,
    reads: Reads,
    caller: Credential,
    advance: Callable[[int], None],
) -> Search:
    found, unreadable, waiting = list[OutcomeDetail](), Counter[str](), iter(asked)

    async def work() -> None:
        for query in waiting:
            case, local = of_no_write(base, time.time()), query._replace(patient=servers.split(query.patient)[1])
            try:
                result, _ = await reads.follow(case, find_outcome(case, local, custom), caller)
            except Doubt as doubt:
                unreadable[str(doubt)] += 1
                result = None
            if result:
                detail = OutcomeDetail(
                    patients=(query.patient,),
                    encounter=query.encounter,
                    name=query.name,
                    predicted_as=custom.predicted_as if custom else (),
                    happened=result.happened,
                    known=result.known,
                )
                found.append(detail)
            advance(1)

    await asyncio.gather(*(work() for _ in range(MAX_IN_FLIGHT // 2)))
    return Search(found, len(asked) - len(found) - unreadable.total(), unreadable)
