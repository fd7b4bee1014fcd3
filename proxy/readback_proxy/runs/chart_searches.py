"""Searches the FHIR server for what a run's evaluation, a rule or an erasure needs to know."""

import asyncio
import time
from collections.abc import Collection
from typing import NamedTuple

from multidict import CIMultiDict

from readback_proxy.checks.reads import Reads
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.credential import Credential
from readback_proxy.following.from_calls import OrdersOfCalls
from readback_rules.conversation import charts
from readback_rules.conversation.run_history import Chart, Sent, Step
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.patient_matching import PatientQuery
from readback_rules.fhir.patient_refs import PatientRef
from readback_rules.verdicts import identifying
from readback_rules.verdicts.case import of_no_write
from readback_rules.workflows import references

RETRIES = (1.0, 4.0)  # the pauses, in seconds, after a search fails in a way that may pass
_ANONYMOUS = Credential.of_caller(CIMultiDict())


class ChartSearches:
    def __init__(self, base: Base, reads: Reads) -> None:
        self._base, self._reads = base, reads

    async def look_up(self, credential: Credential | None, wanted: list[str]) -> dict[str, bool | None]:
        case = of_no_write(self._base, time.time())
        return (await self._reads.follow(case, references.look_up(case, wanted), credential or _ANONYMOUS))[0]

    async def identify(self, credential: Credential | None, wanted: PatientQuery) -> list[PatientRef] | None:
        case = of_no_write(self._base, time.time())
        return (await self._reads.follow(case, identifying.read(case, wanted), credential or _ANONYMOUS))[0]

    async def chart(
        self,
        credential: Credential | None,
        patients: list[str],
        types: Collection[str],
        steps: list[Step],
        writes: list[Sent],
        since: float,
    ) -> Chart:
        """Read the patients' charts. It tries even with no credential, since the server may need none."""
        by_api = [step for step in steps if step.is_by_api]
        requested = (write for step in steps if not (step.is_by_api and since) for write in step.requested_writes)
        keys = {f"{write.resource_type}/{write.resource_id}" for write in requested if write.resource_id}
        if not (patients or keys or by_api):
            return Chart(is_out_of_reach=True)
        has_credential = credential is not None or self._reads.own is not None
        for pause in (*RETRIES, None):
            case = of_no_write(self._base, since)
            reading = charts.read(case, patients, types, keys, writes, by_api)
            chart, is_transient = await self._reads.follow(case, reading, credential or _ANONYMOUS)
            if pause is None or not is_transient or not has_credential:
                break
            await asyncio.sleep(pause)
        chart.is_out_of_reach = bool(chart.unread) and not (has_credential or chart.was_searched)
        return chart


class Server(NamedTuple):
    """What a run's evaluation needs of one FHIR upstream."""

    config: RuntimeConfig
    searches: ChartSearches
    orders: OrdersOfCalls
