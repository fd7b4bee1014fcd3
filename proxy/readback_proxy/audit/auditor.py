"""Weighs logged conversations against a ledger, a FHIR server, both, or the log alone. It writes nothing anywhere.

Only the configured upstream is read. Of a log, only the ids of patients and resources go into a request.
"""

import asyncio
import time
from collections import Counter
from typing import Any

from readback_proxy.credentials.caller import Credential
from readback_proxy.ledger import stories
from readback_proxy.ledger.reader import Filter, Reader
from readback_proxy.runs.extractor import Extractor
from readback_proxy.runs.searches import Searches
from readback_proxy.runs.vocabulary import vocabulary
from readback_proxy.settings import Settings
from readback_proxy.synonyms_file import read_synonyms
from readback_rules.conversation import charts, notes, offline, weighing
from readback_rules.conversation.logs import Logged
from readback_rules.conversation.story import Chart, Record, Saying, Sent, Step
from readback_rules.conversation.weighing import Weights
from readback_rules.findings import raising
from readback_rules.findings.raising import Policy

Item = dict[str, Any]


class Auditor:
    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        reader: Reader | None,
        searches: Searches | None,
        credential: Credential,
    ) -> None:
        self.weights = Counter[tuple[str, str]]()
        self._policy, self._reader, self._searches, self._credential = policy, reader, searches, credential
        self._tools, self._vocabulary = settings.tools(), vocabulary(read_synonyms(settings.synonyms_file))
        self._extractor = Extractor(settings, lambda: None)

    async def findings(self, logged: Logged) -> list[Item]:
        steps, sayings = offline.steps(logged.messages, self._tools), await self._sayings(logged)
        named = [wish.patient for step in steps for wish in step.wishes if wish.patient]
        patients = list(dict.fromkeys(named or offline.patients(logged.messages)))[: charts.MOST_PATIENTS + 1]
        record = Record(writes=await self._writes(logged, steps, patients), is_watched=self._reader is not None)
        weights = weighing.weigh(steps, sayings, patients, record, self._vocabulary)
        types = {name for outcome in weights.outcomes.values() for name in outcome.needs}
        if self._searches and not self._reader:
            types |= {str(wish.resource["resourceType"]) for step in steps for wish in step.wishes}
        record.chart = Chart(is_out_of_reach=True)
        if self._searches and types:
            record.chart = await self._searches.chart(self._credential, patients, types, steps, record.writes, 0)
            if not self._reader:
                record.writes += offline.writes_in(record.chart, steps, self._vocabulary)
        return self._items(weighing.weigh(steps, sayings, patients, record, self._vocabulary))

    async def _sayings(self, logged: Logged) -> list[Saying]:
        elsewhere = {act for message in logged.messages for call in message.calls for act in notes.done_elsewhere(call)}
        found = {}
        for place, text in enumerate(notes.in_transcript(logged.messages, self._tools)):
            claims = [
                claim for claim in await self._extractor.claims(text, self._vocabulary) if claim.act not in elsewhere
            ]
            claims = [offline.of_its_time(claim) for claim in claims] if self._searches else claims
            found[text.source or place] = Saying(
                subject=f"text.{place}", claims=claims, is_note=text.is_note, at=time.time()
            )
        return [saying for saying in found.values() if saying.claims]

    async def _writes(self, logged: Logged, steps: list[Step], patients: list[str]) -> list[Sent]:
        if reader := self._reader:
            return await asyncio.to_thread(_in_ledger, reader, logged.name, patients)
        if self._searches:
            return [sent for sent in logged.writes if sent.verdict == "rejected"]
        return list(logged.writes) or offline.as_reported(steps)

    def _items(self, weights: Weights) -> list[Item]:
        items: dict[tuple[str, str | None], Item] = {}
        for subject, outcome in weights.outcomes.items():
            self.weights["result" if subject in weights.results else "claim", outcome.weight or "in_doubt"] += 1
            if (charge := outcome.charge) and not charge.mended:
                finding = raising.for_charge(charge, "", time.time(), self._policy)
                first = {
                    "kind": finding.kind,
                    "severity": finding.severity,
                    "layer": finding.layer,
                    "patient": charge.patient,
                }
                item = items.setdefault(
                    (finding.id, charge.patient), first | {"urgency": finding.urgency, "summary": ""}
                )
                item["summary"] = f"{item['summary']} {finding.summary}".strip()
        return list(items.values())


def _in_ledger(reader: Reader, name: str, patients: list[str]) -> list[Sent]:
    """The writes of the run of that name, or failing any, those of the patients."""
    own = reader.writes(Filter(run=name), 0, stories.MOST_WRITES, newest=True) if name else []
    near = [
        row
        for patient in patients
        for row in reader.writes(Filter(patient=patient), 0, stories.MOST_WRITES, newest=True)
    ]
    found = stories.writes(reader, {write for _, write in own or near})
    for sent in found:
        sent.is_ours, sent.verdict = bool(own), sent.verdict or "unverifiable"
    return found
