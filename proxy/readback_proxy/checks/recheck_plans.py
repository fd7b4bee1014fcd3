"""When a write is to be looked at again: at set times after it, and whenever another write touches its order.

A plan holds the caller's credential until the last of those times. Looks go on after it while a critical finding
stands, or the server is in trouble. A plan whose credential is gone or has expired waits for its caller's next one.

Overload policy: past `MAX_PLANNED` exchanges, the oldest plan is dropped.
"""

import asyncio
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from readback_proxy.base import overload
from readback_proxy.checks.exchange import Check
from readback_proxy.credentials.caller import Credential
from readback_proxy.credentials.callers import Callers, Key
from readback_rules.events import exchange_of
from readback_rules.findings import resolving
from readback_rules.verdicts import rechecks

MAX_PLANNED = 10_000
MAX_BLOCKED = 86400.0  # seconds for which a write is looked for again, while no look gets through
_AFTER_A_424 = (3, 6, 12, 30)  # seconds. If the write was only slow, further 424s must stop as soon as it shows
_MARGIN = 0.05  # so that a look at the settle time does not begin just before it
_MAX_AFFECTED = 20  # earlier writes that one write has looked at again


@dataclass
class _Plan:
    credential: Credential | None
    times: list[float]  # seconds after the exchange
    writes: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)
    timer: asyncio.TimerHandle | None = None
    awaited: list[Key] = field(default_factory=list)  # the callers whose next credential brings a look
    woken: float = -math.inf  # when one last did


class RecheckPlans:
    def __init__(self, later: Sequence[float], callers: Callers, on_due: Callable[[set[str]], None]) -> None:
        self._later, self._callers, self._on_due = sorted(later), callers, on_due
        self._plans: dict[str, _Plan] = {}
        self._watching: dict[str, dict[str, None]] = {}  # by a resource, or by a patient's chart

    def credential(self, exchange: str) -> Credential | None:
        return plan.credential if (plan := self._plans.get(exchange)) else None

    def affected_by(self, check: Check) -> list[str]:
        """The earlier writes whose findings this one may have mended."""
        keys = (check.case.key or "", *resolving.stirred_by(check.case)) if self._watching else ()
        writes = (write for key in keys for write in list(self._watching.get(key, ()))[-_MAX_AFFECTED:])
        return [write for write in writes if exchange_of(write) != check.exchange.id]

    def update(self, check: Check, resources: Iterable[str], severities: Sequence[str], is_outage: bool) -> None:
        """`severities` and `resources` are those of the write's findings that still stand.

        `is_outage` says that the last look failed because the server was in trouble.
        """
        case, exchange, judgement = check.case, check.exchange, check.judgement
        assert judgement is not None
        may_change = not check.repeats and rechecks.may_change(case, judgement)
        may_settle = bool(severities) and judgement.verdict != "unverifiable"
        if not (may_change or may_settle) or not self._later:
            self._forget(exchange.id, check.id)
            return
        plan = self._plans.get(exchange.id) or self._new(check)
        age = time.monotonic() - exchange.sent
        if check.id not in plan.writes or not rechecks.is_unconfirmed_refusal(case, judgement):
            times = sorted({*plan.times, *(moment for moment in self._moments(check, age) if moment > age)})
            if plan.timer and times[:1] != plan.times[:1]:
                plan.timer.cancel()
                plan.timer = None
            plan.times = times
        plan.writes.add(check.id)
        is_missing = judgement.verdict in ("not_stored", "no_effect") and resolving.is_new(case)
        for key in (*resources, *resolving.stirred_by(case) * is_missing) if may_settle else ():
            self._watching.setdefault(key, {})[check.id] = None
            plan.keys.add(key)

        if plan.timer is None:
            plan.times = [moment for moment in plan.times if moment > age]
        awaits_credential = exchange.needs_credential and bool(check.caller_keys)
        is_blocked = may_change and (is_outage or awaits_credential) and age < MAX_BLOCKED
        is_wanted = is_blocked or (may_settle and "critical" in severities)
        if is_wanted and awaits_credential:
            self._await_credential(plan, check)
        if not plan.times:
            plan.credential = None
            plan.times = [age + self._later[-1]] if is_wanted else []
        if plan.timer is None and plan.times:
            plan.timer = asyncio.get_running_loop().call_later(plan.times[0] - age, self._due, plan)
        elif plan.timer is None and not plan.keys:
            self.drop(exchange.id)

    def drop(self, exchange: str) -> None:
        plan = self._plans.pop(exchange, None)
        if plan and plan.timer:
            plan.timer.cancel()
        if plan:
            self._callers.cancel(plan.awaited, exchange)
        for key in plan.keys if plan else ():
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
        """A credential that serves only one request would bring a look each time, so there is a pause between them."""

        def recheck_now() -> None:
            plan.woken = time.monotonic()
            self._on_due(set(plan.writes))

        if time.monotonic() - plan.woken >= self._later[0]:
            plan.awaited = list({*plan.awaited, *check.caller_keys})
            self._callers.when_renewed(plan.awaited, check.exchange.id, check.exchange.credential, recheck_now)

    def _moments(self, check: Check, age: float) -> Sequence[float]:
        if check.judgement and rechecks.is_unconfirmed_refusal(check.case, check.judgement):
            return [math.ceil(max(age, check.case.lasted) + check.exchange.settle)] if check.exchange.settle else []
        # A check may have ended before the settle time, at a 424 or for want of a credential.
        at_settle = [check.exchange.settle + _MARGIN] if age < check.case.lasted + check.exchange.settle else []
        early = _AFTER_A_424 if check.was_denied else ()
        return [*self._later, *(check.case.lasted + pause for pause in (*early, *at_settle))]

    def _forget(self, exchange: str, write: str) -> None:
        if plan := self._plans.get(exchange):
            plan.writes.discard(write)
            if not plan.writes:
                self.drop(exchange)

    def _due(self, plan: _Plan) -> None:
        plan.timer, plan.times = None, plan.times[1:]
        self._on_due(set(plan.writes))
