"""Tracks the open writes, so that a check can ask which others are concurrent, and which write made a resource."""

import itertools
import time
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from readback_proxy.base.offload import LARGE
from readback_proxy.checks.exchange import Check, Exchange
from readback_rules.bounded_map import BoundedMap
from readback_rules.verdicts import concurrent_writes
from readback_rules.verdicts.case import Case, ConcurrentWrite, Owner
from readback_rules.verdicts.reading import GREY_ZONE
from readback_rules.verdicts.recent import RecentWrites

_MAX_RESOURCES_IN_DOUBT = 1000
_MAX_WRITES_IN_DOUBT = 8  # for one resource or chart


class _InDoubt(NamedTuple):
    case: Case
    sent: float
    ended: float


class ConcurrentWrites:
    def __init__(self, recent: RecentWrites) -> None:
        self._recent = recent
        self._in_flight: set[Exchange] = set()
        self._by_resource: dict[str, list[Check]] = {}  # by a resource's key, or by the query or chart in its stead
        self._open = Counter[tuple[str, Exchange]]()  # how many of an exchange's checks are still filed under a key
        # Nothing is attributed to a write that ended in doubt, so another write's recheck must know of it.
        self._in_doubt = BoundedMap[str, dict[str, _InDoubt]](_MAX_RESOURCES_IN_DOUBT)

    def sent(self, exchange: Exchange) -> None:
        self._in_flight.add(exchange)
        for check in exchange.checks:
            self._file(check, check.case.key)
            self._file(check, check.case.query)

    def answered(self, exchange: Exchange) -> None:
        """Attribute each resource that an answer names to its write, before another write's search can find it."""
        self._in_flight.discard(exchange)
        for check in exchange.checks:
            case = check.case
            self._file(check, case.key or case.chart)
            self._file(check, case.query)  # A resumed exchange has not been through `sent`.
            write, answer, key = case.write, case.answer, case.key
            if key and write.action != "create" and not (answer.refused or answer.never_left):
                self._recent.touch(key)
            if write.action == "delete":
                concurrent_writes.note_delete(case, check.id, exchange.ended or 0, self._recent)
            if key and answer.accepted and write.action not in ("delete", "operation") and not check.judgement:
                concurrent_writes.attribute_what_is_named(case, key, Owner(check.id, case.run), self._recent)

    def reassigned(self, former_keys: Mapping[Check, str | None]) -> None:
        """File and attribute anew the writes of a Bundle that have changed entries with each other."""
        still_open = {check for check in former_keys if check.filed_under}
        for check, key in former_keys.items():
            self.judged(check)
            self._recent.release(key or "", check.id)
            if check in self._by_resource.get(key or "", ()):
                self._by_resource[key or ""].remove(check)
        for check in former_keys:
            case = check.case
            case.already_attributed = False
            if check in still_open:
                self._file(check, case.key or case.chart)
                self._file(check, case.query)
            if case.key and case.answer.accepted:
                concurrent_writes.attribute_what_is_named(case, case.key, Owner(check.id, case.run), self._recent)

    def judged(self, check: Check) -> None:
        keys, check.filed_under = check.filed_under, []
        for key in keys:  # A finished write is kept for as long as it lies close to an open one.
            self._open[key, check.exchange] -= 1
            if self._open[key, check.exchange]:
                continue  # A failed Bundle files thousands of checks under one chart, so only its last one tidies up.
            del self._open[key, check.exchange]
            filed = self._by_resource[key]
            oldest = min((other.exchange.sent for other in filed if other.filed_under), default=None)
            if oldest is None:
                del self._by_resource[key]
            else:
                since = oldest - GREY_ZONE
                filed[:] = [other for other in filed if other.filed_under or (other.exchange.ended or 0) > since]

    def concluded(self, check: Check) -> None:
        """Note a write's first or revised verdict."""
        case, exchange = check.case, check.exchange
        for key in (case.key, case.chart):
            self._in_doubt.get(key or "", {}).pop(check.id, None)
        if check.verdict == "unverifiable" and not case.answer.never_left and exchange.bytes_per_write < LARGE:
            writes = self._in_doubt.setdefault(case.key or case.chart, {})
            writes[check.id] = _InDoubt(case, exchange.sent, exchange.ended or exchange.sent)
            if len(writes) > _MAX_WRITES_IN_DOUBT:
                del writes[next(iter(writes))]

    async def concurrent(self, check: Check, key: str) -> list[ConcurrentWrite]:
        await self._wait_for_answers(check, key)
        case, others = check.case, self._by_resource.get(key, [])
        if case.query and key != case.chart:
            others = others + [other for other in self._by_resource.get(case.query, ()) if other.case.key is None]
        sent = check.exchange.sent
        found = [
            ConcurrentWrite(
                other.id,
                other.case,
                other.exchange.sent - sent,
                (other.exchange.ended or time.monotonic()) - sent,
                bool(other.case.answer.job) or other.exchange.seconds_to_settle() > other.exchange.settle / 2,
                other.has_found,
                other.verdict == "not_stored",
            )
            for other in others
            if other.id != check.id and not other.case.answer.never_left
        ]
        listed = {check.id, *(other.id for other in found)}
        found += [
            ConcurrentWrite(write, other.case, other.sent - sent, other.ended - sent)
            for write, other in self._in_doubt.get(key, {}).items()
            if write not in listed and other.ended > sent - GREY_ZONE
        ]
        return found + concurrent_writes.presumed(case, key, sent, self._recent)

    def may_touch(self, resource_type: str, patient: str | None, keys: Collection[str]) -> bool:
        """Whether a write that has no verdict yet may have made or changed one of a patient's resources."""
        in_flight = (check for exchange in self._in_flight for check in exchange.checks)
        filed = (check for checks in self._by_resource.values() for check in checks if check.filed_under)
        for case in (check.case for check in itertools.chain(in_flight, filed)):
            is_unnamed = case.key is None and case.patient in (None, patient) and not case.answer.refused
            if case.write.resource_type == resource_type and (is_unnamed or case.key in keys):
                return True
        return False

    def in_doubt(self, key: str) -> dict[str, Case]:
        """Return the writes to a resource that ended as `unverifiable`, by their ids."""
        return {write: other.case for write, other in self._in_doubt.get(key, {}).items()}

    def open_before(self, check: Check) -> list[Check]:
        """Return the earlier writes to the same resource that have no verdict yet."""
        others = self._by_resource.get(check.case.key or "", ())
        return [other for other in others if other.exchange.sent < check.exchange.sent and not other.judgement]

    async def owner(self, check: Check, key: str) -> Owner | None:
        """Return the other write that made a resource or version, once each answer that could name it has come."""
        await self._wait_for_answers(check, key.partition("/_history/")[0])
        return self._recent.other_owner(key, check.id)

    async def attribute(self, check: Check, key: str) -> bool:
        return not await self.owner(check, key) and self._recent.attribute(key, check.id, check.case.run)

    async def _wait_for_answers(self, check: Check, key: str) -> None:
        for exchange in list(self._in_flight):
            if any(concurrent_writes.may_concern(other.case, check.case, key) for other in exchange.checks):
                await exchange.has_ended.wait()

    def _file(self, check: Check, key: str | None) -> None:
        if key and key not in check.filed_under:
            check.filed_under.append(key)
            self._open[key, check.exchange] += 1
            self._by_resource.setdefault(key, []).append(check)
