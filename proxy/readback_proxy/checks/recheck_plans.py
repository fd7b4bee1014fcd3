"""Plans when to recheck a write: at set times after it, and whenever another write touches its order.

A plan keeps the caller's credential until the last of those times. Rechecks go on after that while a critical finding
stands, or the server is in trouble. A plan whose credential is gone or has expired waits for the caller's next one.

Overload policy: past `MAX_PLANNED` exchanges, the oldest plan is dropped.
"""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from readback_proxy.base import overload
from readback_proxy.checks.exchange import Check
from readback_proxy.checks.later_looks import LaterLooks
from readback_proxy.credentials.callers import Callers
from readback_proxy.credentials.credential import Credential
from readback_rules.events import exchange_of
from readback_rules.findings import resolving
from readback_rules.verdicts import rechecks
from readback_rules.verdicts.callers import Key
from readback_rules.verdicts.case import Judgement

MAX_PLANNED = 10_000
MAX_BLOCKED = 86400.0  # Rechecks go on for this many seconds while no read gets through.
_MAX_AFFECTED = 20  # For each key, one write sets off rechecks of at most this many earlier ones.


@dataclass
class _Plan:
    credential: Credential | None
    times: list[float]  # seconds after the exchange
    writes: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)
    is_timed: bool = False  # a look is planned for the first of `times`
    awaited: list[Key] = field(default_factory=list)  # the callers whose next credential sets off a recheck
    woken: float = -math.inf  # when a new credential last set one off


class RecheckPlans:
    def __init__(
        self, later: Sequence[float], callers: Callers, looks: LaterLooks, on_due: Callable[[set[str]], None]
    ) -> None:
        self._later, self._callers, self._looks, self._on_due = sorted(later), callers, looks, on_due
        self._plans: dict[str, _Plan] = {}
        self._watching: dict[str, dict[str, None]] = {}  # the writes to recheck, by a resource or a missing order

    def credential(self, exchange: str) -> Credential | None:
        return plan.credential if (plan := self._plans.get(exchange)) else None

    def affected_by(self, check: Check) -> list[str]:
        """Return the earlier writes whose findings this one may have mended."""
        keys = (check.case.key or "", *resolving.reorder_keys(check.case)) if self._watching else ()
        writes = (write for key in keys for write in list(self._watching.get(key, ()))[-_MAX_AFFECTED:])
        return [write for write in writes if exchange_of(write) != check.exchange.id]

    def update(self, check: Check, resources: Iterable[str], severities: Sequence[str], is_outage: bool) -> None:
        """Plan a write's next rechecks. `resources` and `severities` are those of its findings that still stand.

        `is_outage` says that the last read failed because the server was in trouble.
        """
        exchange, judgement = check.exchange, check.judgement
        assert judgement is not None
        may_change = not check.repeats and rechecks.may_change(check.case, judgement)
        may_resolve = bool(severities) and judgement.verdict != "unverifiable"
        if not (may_change or may_resolve) or not self._later:
            self._forget(exchange.id, check.id)
            return
        plan = self._plans.get(exchange.id) or self._new(check)
        age = time.monotonic() - exchange.sent
        self._add_write(plan, check, judgement, age)
        if may_resolve:
            self._watch(plan, check, judgement, resources)

        awaits_credential = exchange.needs_credential and bool(check.caller_keys)
        is_blocked = may_change and (is_outage or awaits_credential) and age < MAX_BLOCKED
        must_go_on = is_blocked or (may_resolve and "critical" in severities)
        if must_go_on and awaits_credential:
            self._await_credential(plan, check)
        self._set_timer(plan, exchange.id, age, must_go_on)

    def drop(self, exchange: str) -> None:
        plan = self._plans.pop(exchange, None)
        if plan is None:
            return
        self._looks.cancel(f"plan {exchange}")
        self._callers.cancel(plan.awaited, exchange)
        for key in plan.keys:
            self._watching[key] = {write: None for write in self._watching[key] if exchange_of(write) != exchange}
            if not self._watching[key]:
                del self._watching[key]

    def drop_all(self) -> None:
        self._later = []
        for exchange in list(self._plans):
            self.drop(exchange)

    def _new(self, check: Check) -> _Plan:
        if len(self._plans) >= MAX_PLANNED:
            overload.count("later_looks")
            self.drop(next(iter(self._plans)))
        caller = None if check.case.may_be_elsewhere else check.exchange.credential
        return self._plans.setdefault(check.exchange.id, _Plan(caller, []))

    def _await_credential(self, plan: _Plan, check: Check) -> None:
        """Recheck when the caller's next credential comes, but not too often: every request may bring a new one."""

        def recheck_now() -> None:
            plan.woken = time.monotonic()
            self._on_due(set(plan.writes))

        if time.monotonic() - plan.woken >= self._later[0]:
            plan.awaited = list({*plan.awaited, *check.caller_keys})
            self._callers.when_renewed(plan.awaited, check.exchange.id, check.exchange.credential, recheck_now)

    def _add_write(self, plan: _Plan, check: Check, judgement: Judgement, age: float) -> None:
        if check.id in plan.writes and rechecks.is_unconfirmed_refusal(check.case, judgement):
            return  # A refusal is rechecked only once.
        own = rechecks.times(check.case, judgement, age, check.exchange.settle, self._later, check.was_denied)
        times = sorted({*plan.times, *(moment for moment in own if moment > age)})
        plan.is_timed &= times[:1] == plan.times[:1]
        plan.times = times
        plan.writes.add(check.id)

    def _watch(self, plan: _Plan, check: Check, judgement: Judgement, resources: Iterable[str]) -> None:
        """Recheck this write when another one changes these resources, or may have placed its missing order."""
        keys = list(resources)
        if judgement.verdict in ("not_stored", "no_effect") and resolving.is_new(check.case):
            keys += resolving.reorder_keys(check.case)
        for key in keys:
            self._watching.setdefault(key, {})[check.id] = None
            plan.keys.add(key)

    def _set_timer(self, plan: _Plan, exchange: str, age: float, must_go_on: bool) -> None:
        if not plan.is_timed:
            plan.times = [moment for moment in plan.times if moment > age]
        if not plan.times:
            plan.credential = None
            plan.times = [age + self._later[-1]] if must_go_on else []
        if not plan.is_timed and plan.times:
            plan.is_timed = True
            self._looks.after(f"plan {exchange}", plan.times[0] - age, partial(self._due, plan))
        elif not plan.is_timed and not plan.keys:
            self.drop(exchange)

    def _forget(self, exchange: str, write: str) -> None:
        if plan := self._plans.get(exchange):
            plan.writes.discard(write)
            if not plan.writes:
                self.drop(exchange)

    async def _due(self, plan: _Plan) -> None:
        plan.is_timed, plan.times = False, plan.times[1:]
        self._on_due(set(plan.writes))
