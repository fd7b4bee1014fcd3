"""Records a verdict and the findings that it calls for."""

import asyncio
from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

from readback_proxy.base import overload
from readback_proxy.checks import check_events
from readback_proxy.checks.concurrent_writes import ConcurrentWrites
from readback_proxy.checks.exchange import Check
from readback_proxy.checks.executor import Executor
from readback_proxy.checks.profile import ProfileLearner
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Cleared, ReasonDetail, WatchEnded
from readback_rules.findings import of_writes, resolving
from readback_rules.findings.finding import Finding
from readback_rules.verdicts import concurrent_writes, consequences, duplicates
from readback_rules.verdicts.case import Judgement
from readback_rules.verdicts.recent import RecentOrder, RecentWrites

TOLD_THE_AGENT = "Readback told the agent that it is in the record"


class Hub(Protocol):
    """What a sidecar's checks ask of its fleet's hub."""

    def is_heard(self) -> bool:
        """Whether the hub is answering. If it is, it looks for duplicates, among the writes of all sidecars."""

    async def owner_of(self, check: Check, key: str) -> str | None:
        """Return the write of another sidecar that made this resource, if the hub knows of one."""


class Observers(NamedTuple):
    on_conclusion: Callable[[Check, list[Finding]], None]  # This is called for each verdict, and each later finding.
    on_verdict: Callable[[Check, bool], None]  # It is told whether the verdict revises another.


class Conclusions:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        recent: RecentWrites,
        other_writes: ConcurrentWrites,
        executor: Executor,
        profile: ProfileLearner,
        hub: Hub | None,
        observers: Observers,
    ) -> None:
        self._hub, self._observers, self._other_writes = hub, observers, other_writes
        self._config, self._ledger, self._recent, self._executor, self._profile = (
            config,
            ledger,
            recent,
            executor,
            profile,
        )

    def is_hub_heard(self) -> bool:
        return self._hub is not None and self._hub.is_heard()

    def conclude(self, check: Check, judgement: Judgement) -> list[RecentOrder]:
        """Record a verdict with its findings, and return the equivalent orders, which the caller passes to `watch`.

        Nothing is awaited here, so that one commit of the ledger holds all the events.
        """
        case = check.case
        revises = check.judgement.verdict if check.judgement else None
        equivalents = self.note_order(check, judgement)
        if consequences.proves_a_false_loss(case, revises, judgement):
            self._profile.turned_up(check)
        judgement = consequences.to_report(judgement, equivalents, is_in_a_fleet=bool(self._config.settings.redis))
        findings = self._findings(check, judgement)
        self._ledger.append(check_events.judged(check, judgement, bool(equivalents), revises))
        check.judgement = judgement
        self._other_writes.concluded(check)
        for finding in findings:
            self._raise(check, finding)
        is_mended = case.corrected and resolving.is_mended_by_telling(judgement)
        if is_mended and findings and findings[0].kind == judgement.verdict:
            self.clear(findings.pop(0).id, check.id, "resolved", TOLD_THE_AGENT)
        self._observers.on_conclusion(check, findings)
        self._observers.on_verdict(check, revises is not None)
        return equivalents

    def note_order(self, check: Check, judgement: Judgement) -> list[RecentOrder]:
        """Note what a write did to the live orders, and return the orders that are equivalent to the one it stored."""
        case = check.case
        concurrent_writes.release_what_was_not_found(case, judgement.verdict, check.id, self._recent)
        before = self._recent.forgotten
        equivalents = duplicates.place(
            self._recent,
            case.write.action,
            case.key,
            judgement,
            check.id,
            check.exchange.sent,
            case.patient if "patient" in judgement.rewrites else None,
        )
        overload.count("recent_orders", self._recent.forgotten - before)
        return equivalents

    async def watch(self, check: Check, equivalents: list[RecentOrder]) -> None:
        """Wait for the settle time, and raise a finding if the order and an equivalent one are then both live."""
        exchange, judgement = check.exchange, check.judgement
        assert judgement is not None
        await asyncio.sleep(exchange.seconds_to_settle())
        check.reads = 0
        steps = duplicates.live_duplicates(check.case, judgement.stored or {}, equivalents, self._recent)
        live, seen = ([], False) if self.is_hub_heard() else await self._executor.run(check, steps)
        if live:
            self.add(check, of_writes.for_duplicate(check.case, judgement, live, seen, self._config.policy))
        self._ledger.append(WatchEnded(subject=check.id, reads=check.reads))

    def add(self, check: Check, finding: Finding) -> None:
        """Raise a finding about a write that already has its verdict."""
        self._raise(check, finding)
        self._observers.on_conclusion(check, [finding])

    def clear(self, finding: str, write: str, state: Literal["resolved", "retracted"], reason: str) -> None:
        self._ledger.append(Cleared(subject=finding, write=write, state=state, detail=ReasonDetail(reason=reason)))

    def _findings(self, check: Check, judgement: Judgement) -> list[Finding]:
        if not consequences.may_need_findings(check.case, judgement, is_withheld=bool(check.repeats)):
            return []
        about = check.case, judgement, check.exchange.subject_for(check), self._config.policy
        return [of_writes.for_withheld(*about)] if check.repeats else of_writes.for_verdict(*about)

    def _raise(self, check: Check, finding: Finding) -> None:
        assert check.judgement is not None
        is_first = self._recent.attribute(finding.id, check.id)
        self._ledger.append(check_events.raised(check, finding, check.judgement, extends=not is_first))
