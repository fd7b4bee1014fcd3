"""Checks logged conversations against a ledger, a FHIR server, both, or the log alone. It writes nothing.

It reads only the configured upstream. Of a log's content, only the ids of patients and resources go into a request.
"""

import asyncio
import time
from collections import Counter
from typing import Any

from readback_proxy.config.settings import Settings
from readback_proxy.config.synonyms import read_synonyms
from readback_proxy.config.vocabulary import vocabulary
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.storage.of_server import ServerReader
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.runs.chart_searches import ChartSearches
from readback_proxy.runs.claim_extractor import ClaimExtractor
from readback_rules.conversation import evaluation, notes, offline
from readback_rules.conversation.evaluation import Evaluation
from readback_rules.conversation.logs import Logged
from readback_rules.conversation.run_history import Chart, Record, Saying, Step, Violation
from readback_rules.conversation.unread import Unread
from readback_rules.fhir.bodies import TOO_DEEP, TooLarge
from readback_rules.findings import of_runs
from readback_rules.findings.finding import Policy

Item = dict[str, Any]


class Auditor:
    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        reader: Reader | None,
        searches: ChartSearches | None,
        credential: Credential,
    ) -> None:
        self.weights = Counter[tuple[str, str]]()
        self.has_unread = False  # some part of a log was not checked, because of a limit
        self._policy, self._reader, self._searches, self._credential = policy, reader, searches, credential
        self._tools, self._vocabulary = settings.tools(), vocabulary(read_synonyms(settings.synonyms_file))
        self._extractor = ClaimExtractor(settings, lambda: None)

    async def findings(self, logged: Logged) -> list[Item]:
        try:
            items, unread = await self._evaluate(logged)
        except (TooLarge, RecursionError):
            items, unread = [], [Unread("a run", f"a call or a result {TOO_DEEP}")]
        self.has_unread |= bool(unread)
        return items + [self._item(part.violation())[1] for part in dict.fromkeys(unread)]

    async def _evaluate(self, logged: Logged) -> tuple[list[Item], list[Unread]]:
        steps, left_out = offline.steps(logged.messages, self._tools)
        sayings, unread = await self._sayings(logged)
        unread += left_out
        named = [requested.patient for step in steps for requested in step.requested_writes if requested.patient]
        patients = list(dict.fromkeys(named or offline.patients(logged.messages)))
        record = await self._record(logged, steps, patients)
        # The first pass shows which resource types must be searched for the second.
        first_pass = evaluation.evaluate(steps, sayings, patients, record, self._vocabulary)
        types = {name for outcome in first_pass.outcomes.values() for name in outcome.needs}
        if self._searches and not self._reader:
            types |= {str(requested.resource["resourceType"]) for step in steps for requested in step.requested_writes}
        record.chart = Chart(is_out_of_reach=True)
        if self._searches and types:
            record.chart = await self._searches.chart(self._credential, patients, types, steps, record.writes, 0)
            if not self._reader:
                record.writes += offline.writes_in(record.chart, steps, self._vocabulary)
        if record.is_crowded:
            unread.append(Unread("a run", f"only the latest {run_history.MAX_WRITES} writes are read"))
        return self._items(evaluation.evaluate(steps, sayings, patients, record, self._vocabulary)), unread

    async def _sayings(self, logged: Logged) -> tuple[list[Saying], list[Unread]]:
        elsewhere = {act for message in logged.messages for call in message.calls for act in notes.done_elsewhere(call)}
        found, unread = {}, list[Unread]()
        for place, text in enumerate(notes.in_transcript(logged.messages, self._tools)):
            claims, left_out = await self._extractor.claims(text, self._vocabulary)
            unread += left_out
            claims = [claim for claim in claims if claim.act not in elsewhere]
            claims = [offline.of_its_time(claim) for claim in claims] if self._searches else claims
            found[text.source or place] = Saying(
                subject=f"text.{place}", claims=claims, is_note=text.is_note, at=time.time()
            )
        return [saying for saying in found.values() if saying.claims], unread

    async def _record(self, logged: Logged, steps: list[Step], patients: list[str]) -> Record:
        if reader := self._reader:
            return await asyncio.to_thread(_in_ledger, reader, logged.name, patients)
        if self._searches:
            return Record(writes=[sent for sent in logged.writes if sent.verdict == "rejected"], is_watched=False)
        return Record(writes=list(logged.writes) or offline.as_reported(steps), is_watched=False)

    def _items(self, evaluated: Evaluation) -> list[Item]:
        items: dict[tuple[str, str | None], Item] = {}
        for subject, outcome in evaluated.outcomes.items():
            self.weights["result" if subject in evaluated.results else "claim", outcome.weight or "in_doubt"] += 1
            if (violation := outcome.violation) and not violation.mended:
                finding, item = self._item(violation)
                if (first := items.setdefault((finding, violation.patient), item)) is not item:
                    first["summary"] += f" {item['summary']}"
        return list(items.values())

    def _item(self, violation: Violation) -> tuple[str, Item]:
        """Return the id of a violation's finding, and the finding as the report shows it."""
        finding = of_runs.for_violation(violation, "", time.time(), self._policy)
        return finding.id, {
            "kind": finding.kind,
            "severity": finding.severity,
            "layer": finding.layer,
            "patient": violation.patient,
            "urgency": finding.urgency,
            "summary": finding.summary,
        }


def _in_ledger(reader: Reader, name: str, patients: list[str]) -> Record:
    """Return the writes of the run with that name. If it has none, return the patients' writes."""
    limit = run_history.MAX_WRITES + 1
    whole = reader.whole if isinstance(reader, ServerReader) else reader  # A run's own writes count on any server.
    own = reader.writes(Filter(run=name), 0, limit, newest=True) if name else []
    pages = [own] if own else [reader.writes(Filter(patient=one), 0, limit, newest=True) for one in patients]
    found = run_history.writes(whole, {write for page in pages for _, write in page})
    for sent in found:
        sent.is_ours = sent.has_run_name = bool(own)
        sent.verdict, sent.server = sent.verdict or "unverifiable", ""
    return Record(writes=found, is_crowded=any(len(page) > run_history.MAX_WRITES for page in pages))
