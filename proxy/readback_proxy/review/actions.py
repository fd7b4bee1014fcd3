"""The actions that people can ask for. The API, the console and the commands all call these."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from readback_proxy.base.errors import Conflict, Unknown
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.settings import Settings
from readback_proxy.config.tokens import Caller, Role
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.queries import order_links, order_views, overviews, views, write_views
from readback_proxy.ledger.queries.views import Item
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.database import ALL
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.projections import DAY
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.review import payloads
from readback_proxy.review.locator import Locator
from readback_proxy.review.rechecks import Rechecks
from readback_rules import events, servers
from readback_rules.events import UNSETTLED, ReasonDetail, Reviewed, State, SuppressionDetail, Urgency
from readback_rules.fhir.values import iso
from readback_rules.findings import of_runs, reviews, suppression_proposals
from readback_rules.findings.suppression_proposals import Proposal
from readback_rules.following.order import ENDS
from readback_rules.risks.predictions import name_of, spelling

_MAX_RECHECKED = 100
_MAX_SUPPRESSED = 2000
_MAX_WRITES_IN_PROPOSAL = 20
_NOT_READ = "its chart was not read: following is off, it was erased, the agent is writing to it, or its proxy is gone"


class Actions:
    """Each action takes the id in its route, the request's body and the caller, so that `ACTIONS` can call any of them.

    They raise ValueError for a wrong request, `Unknown` for an unknown id, and `Problem` for anything else.
    """

    def __init__(
        self,
        settings: Settings,
        storage: tuple[Reader, Maintenance] | None,
        config: RuntimeConfig | None = None,
        rechecks: Rechecks | None = None,
        locator: Locator | None = None,
    ) -> None:
        self._settings, self._storage, self._config, self._rechecks = settings, storage, config, rechecks
        self._locator, self._review_lock = locator, asyncio.Lock()

    async def review(self, subject: str, body: payloads.ReviewBody, caller: Caller, state: State) -> Item:
        """Change the state of one finding, or of all the open and acknowledged findings of a cause."""
        reader, maintenance = self._require_ledger()
        why, reached, changes = body.detail(caller), body.reached_patient, []
        async with self._review_lock:
            await maintenance.commit()
            states = await asyncio.to_thread(_states, reader, subject)
            for finding, (old, _) in states.items():
                new = reviews.state_after(old, state)
                if new != old or reached:  # whether the error reached the patient can be added in any state
                    changes.append(Reviewed(subject=finding, state=new, reached_patient=reached, detail=why))
            await maintenance.commit(*changes)
        shown = await asyncio.to_thread(_finding, reader, subject) or {"id": subject, "findings": len(states)}
        return shown | {"changed": len(changes)}

    async def recheck(self, subject: str, body: payloads.Body, caller: Caller) -> Item:
        """Read the record again for a write or an order, or for those of a finding."""
        reader, maintenance = self._require_ledger()
        if self._rechecks is None:
            raise Conflict("a recheck needs the running proxy or hub; start `readback serve`, or give its --data-dir")
        await maintenance.commit()
        finding = await asyncio.to_thread(_finding, reader, subject)
        writes, orders = await asyncio.to_thread(_to_recheck, reader, subject, finding)
        if not (writes or orders or finding):
            raise Unknown(f"there is no write, order or finding {subject!r}; `readback writes` and `orders` list ids")
        ids = list(dict.fromkeys(one["id"] for one in (*writes, *orders)))
        results = await self._rechecks.recheck(subject, ids, finding["run_id"] if finding else None)
        if self._locator:
            await self._locator.locate(subject)
        await maintenance.commit()
        items = []
        for old in writes:
            obstacle, holds = results.get(old["id"], ("its request was erased, or is past retention", None))
            write = await asyncio.to_thread(write_views.write_in_full, reader, old["id"]) or old
            items.append(write | {"was": old["verdict"], "obstacle": obstacle or None, "holds_now": holds})
        is_for_orders = finding["is_of_order"] if finding else not writes
        return {
            "items": items,
            "orders": await asyncio.to_thread(_rechecked_orders, reader, orders, is_for_orders),
            "finding": await asyncio.to_thread(_finding, reader, subject),
        }

    async def suppress(self, subject: str, body: payloads.SuppressBody, caller: Caller) -> Item:
        """Hide a finding, the open and acknowledged findings that are just like it, and future ones."""
        reader, maintenance = self._require_ledger()
        config, why = self._require_config("a suppression needs one"), body.detail(caller)
        async with self._review_lock:
            await maintenance.commit()
            if not (finding := await asyncio.to_thread(_finding, reader, subject)):
                raise Unknown(f"there is no finding {subject!r}; `readback findings` lists ids")
            proposal = await asyncio.to_thread(propose_suppression, reader, finding)
            if proposal.obstacle:
                raise ValueError(f"this cannot be suppressed: {proposal.obstacle}")
            if body.hours > (limit := proposal.max_hours):
                raise ValueError(f"this could hide a wrong or missing order, so it may last {limit} hours at most")
            hidden = await asyncio.to_thread(_hidden_by, reader, proposal, finding["cause"])
            until = time.time() + 3600 * body.hours
            made = [
                replace(one, owner=why.by, reason=why.reason, expires=until, salt=secrets.token_hex(16))
                for one in proposal.suppressions
            ]
            fields = msgspec.to_builtins(made)
            detail = SuppressionDetail(by=why.by, token=why.token, reason=why.reason, suppressions=fields)
            event = events.Suppressed(subject=new_id(), until=until, detail=detail)
            await maintenance.commit(event, *(Reviewed(subject=one, state="suppressed", detail=why) for one in hidden))
            config.suppress(await asyncio.to_thread(overviews.suppressions, reader, time.time()))
        return {"id": event.subject, "until": iso(until), "changed": len(hidden)}

    async def lift(self, subject: str, body: payloads.ReasonBody, caller: Caller) -> Item:
        """End a suppression that a reviewer made."""
        reader, maintenance = self._require_ledger()
        config, why = self._require_config("a suppression needs one"), body.detail(caller)
        async with self._review_lock:
            active = await asyncio.to_thread(overviews.suppressions, reader, time.time())
            remaining = [entry for entry in active if entry.event.subject != subject]
            if len(remaining) == len(active):
                raise Unknown(f"no suppression {subject!r} is active; if it is in the suppressions file, edit that")
            detail = SuppressionDetail(by=why.by, token=why.token, reason=why.reason)
            await maintenance.commit(events.Suppressed(subject=subject, until=0, detail=detail))
            config.suppress(remaining)
        return {"id": subject, "changed": 1}

    async def drill(self, subject: str, body: payloads.ReasonBody, caller: Caller) -> Item:
        reader, maintenance = self._require_ledger()
        settings = self._require_config("a drill needs one").settings
        paging = await asyncio.to_thread(reader.findings, Filter(equal=(("state", "open"), ("kind", "drill"))))
        if paging and not maintenance.has_hub:
            raise Conflict(f"a drill is open already, so another would send no page; resolve {paging[0][1]} first")
        raised = of_runs.for_drill(new_id(), settings.agent, caller.name or body.by.strip() or "someone")
        raised.agent_version = settings.agent_version
        await maintenance.commit(raised)
        return (await asyncio.to_thread(views.findings, reader, [raised.subject]))[0]

    async def switch(self, subject: str, body: payloads.ModeBody, caller: Caller) -> Item:
        config = self._require_config()
        config.switch(body.mode, caller.name or body.by.strip(), body.reason.strip())
        return {"mode": config.mode, "warnings": config.warnings()}

    async def reload(self, subject: str, body: payloads.Body, caller: Caller) -> Item:
        config = self._require_config()
        await config.reload(caller.name)
        return {"mode": config.mode, "needs_restart": config.waiting_for_restart, "warnings": config.warnings()}

    async def erase(self, subject: str, body: payloads.EraseBody, caller: Caller) -> Item:
        why = ReasonDetail(reason="") if body.dry_run else body.detail(caller)
        reader, maintenance = self._require_ledger()
        try:
            return await maintenance.erase(body.wanted(), why, body.dry_run)
        finally:  # an erasure ends any suppression whose reason names the patient
            if self._config:
                self._config.suppress(await asyncio.to_thread(overviews.suppressions, reader, time.time()))

    async def retire(self, subject: str, body: payloads.ReasonBody, caller: Caller) -> Item:
        reader, maintenance = self._require_ledger()
        why = body.detail(caller)
        if not (sidecar := (await asyncio.to_thread(sidecars.named, reader, [subject])).get(subject)):
            raise Unknown(f"there is no sidecar {subject!r}; `readback fleet status` lists them")
        if sidecar.state != "silent":
            raise Conflict(f"that sidecar is {sidecar.state}; only a silent one can be retired")
        await maintenance.commit(events.Retired(subject=subject, detail=why))
        return {"origin": subject, "state": "retired"}

    async def outcomes(self, subject: str, body: payloads.OutcomesBody, caller: Caller) -> Item:
        details = [
            events.OutcomeDetail(
                patients=(servers.as_typed(one.patient),),
                name=name_of(body.outcome),
                predicted_as=tuple(map(spelling, body.predicted_as)),
                encounter=one.encounter,
                happened=one.happened,
                known=time.time() if one.known is None else one.known,
                is_imported=body.is_imported,
            )
            for one in body.items
        ]
        _, maintenance = self._require_ledger()
        await maintenance.commit(*(events.OutcomeKnown(subject=new_id(), detail=detail) for detail in details))
        return {"recorded": len(details)}

    async def prune(self, subject: str, body: payloads.PruneBody, caller: Caller) -> Item:
        return await self._require_ledger()[1].prune(time.time() - body.older_than_days * DAY)

    async def rekey(self, subject: str, body: payloads.RekeyBody, caller: Caller) -> Item:
        path = self._settings.encryption_key_file
        keys = Keys.read(path)
        if body.key_id not in (None, keys.current):
            fix = f"reads its keys from {path}; put the new key on that file's first line"
            raise Conflict(f"the running proxy {fix if path else 'has no key file; restart it with one'}")
        return await self._require_ledger()[1].rekey(keys)

    def _require_ledger(self) -> tuple[Reader, Maintenance]:
        if self._storage is None:
            raise Conflict("this proxy started without its ledger; put that right, and restart")
        return self._storage

    def _require_config(self, fix: str = "set it where `readback serve` starts") -> RuntimeConfig:
        if self._config is None:
            raise Conflict(f"no proxy or hub is running on {self._settings.data_dir}; {fix}")
        return self._config


class Action(NamedTuple):
    routes: tuple[str, ...]  # below /api/v1/
    role: Role
    body: type[payloads.Body]
    method: Callable[..., Awaitable[Item]]

    async def perform(self, actions: Actions, subject: str, content: Any, caller: Caller) -> Item:
        return await self.method(actions, subject, msgspec.convert(content, self.body), caller)


def _review(verb: str, state: State) -> Action:
    routes = (f"findings/{{id}}/{verb}", f"causes/{{id}}/{verb}")
    return Action(routes, "reviewer", payloads.ReviewBody, partial(Actions.review, state=state))


_RECHECKS = ("writes/{id}/recheck", "orders/{id}/recheck", "findings/{id}/recheck")
ACTIONS = {
    "acknowledge": _review("acknowledge", "acknowledged"),
    "resolve": _review("resolve", "resolved"),
    "retract": _review("retract", "retracted"),
    "reopen": Action(("findings/{id}/reopen",), "reviewer", payloads.ReviewBody, partial(Actions.review, state="open")),
    "recheck": Action(_RECHECKS, "reviewer", payloads.Body, Actions.recheck),
    "suppress": Action(("findings/{id}/suppress",), "reviewer", payloads.SuppressBody, Actions.suppress),
    "lift": Action(("suppressions/{id}/lift",), "reviewer", payloads.ReasonBody, Actions.lift),
    "drill": Action(("drill",), "reviewer", payloads.ReasonBody, Actions.drill),
    "mode": Action(("mode",), "admin", payloads.ModeBody, Actions.switch),
    "reload": Action(("reload",), "admin", payloads.Body, Actions.reload),
    "retire": Action(("sidecars/{id}/retire",), "admin", payloads.ReasonBody, Actions.retire),
    "outcomes": Action(("outcomes",), "admin", payloads.OutcomesBody, Actions.outcomes),
    "erase": Action(("ledger/erase",), "admin", payloads.EraseBody, Actions.erase),
    "prune": Action(("ledger/prune",), "admin", payloads.PruneBody, Actions.prune),
    "rekey": Action(("ledger/rekey",), "admin", payloads.RekeyBody, Actions.rekey),
}


def _states(reader: Reader, subject: str) -> dict[str, tuple[State, Urgency]]:
    """Return the state of a finding, or the states of a cause's open and acknowledged findings."""
    if found := reader.states([subject]):
        return found
    if not reader.findings(Filter(equal=(("cause", subject),)), limit=1):
        raise Unknown(f"there is no finding or cause {subject!r}; `readback findings` and `readback causes` list ids")
    filters = (Filter(equal=(("cause", subject), ("state", state))) for state in UNSETTLED)
    return reader.states([finding for where in filters for _, finding in reader.findings(where, limit=ALL)])


def _finding(reader: Reader, subject: str) -> Item | None:
    return next(iter(views.findings(reader, [subject])), None)


def _to_recheck(reader: Reader, subject: str, finding: Item | None) -> tuple[list[Item], list[Item]]:
    """Return the writes and the orders behind an id."""
    writes = finding["writes"] if finding else [subject]
    orders = finding["orders"] if finding else list(order_links.orders_of(reader, writes).values())
    return views.writes(reader, writes[:_MAX_RECHECKED]), order_views.items(reader, orders[:_MAX_RECHECKED])


def _rechecked_orders(reader: Reader, before: list[Item], is_for_orders: bool) -> list[Item]:
    """A write's recheck can do without a look at its order, so an order that got none is then left out."""
    found, old = [], {order["id"]: order for order in before}
    in_question = dict(reader.uncleared(list(old)))  # An order that has ended is read only for a finding.
    for order in order_views.items(reader, list(old)):
        was, obstacle = old[order["id"]], None
        if order["outcome"] == "unknown":
            obstacle = order["reason"] or _NOT_READ
        elif order["last_read"] == was["last_read"] and (order["outcome"] not in ENDS or order["id"] in in_question):
            obstacle = _NOT_READ
        if is_for_orders or obstacle != _NOT_READ:
            found.append(order | {"was": was["outcome"], "obstacle": obstacle})
    return found


def propose_suppression(reader: Reader, finding: Item) -> Proposal:
    """Read a finding's writes from the ledger, and return the suppressions that would hide it. This blocks."""
    facts: list[suppression_proposals.WriteFacts] = [("", "", [])]
    if finding["is_of_order"] and (orders := order_views.items(reader, finding["orders"][:_MAX_WRITES_IN_PROPOSAL])):
        facts = [(order["resource_type"], finding["cause_summary"], []) for order in orders]
    elif finding["run_id"] is None and finding["writes"]:
        writes = views.writes(reader, finding["writes"][:_MAX_WRITES_IN_PROPOSAL])
        facts = [(write["resource_type"], write["reason"] or "", write["differences"]) for write in writes]
    return suppression_proposals.propose(finding, facts, is_erased=finding["summary"] == views.ERASED_TEXT)


def _hidden_by(reader: Reader, proposal: Proposal, cause: str) -> list[str]:
    """Return the ids of the open and acknowledged findings of `cause` that the proposal hides completely."""
    hidden = []
    for finding in views.findings(reader, overviews.findings(reader, UNSETTLED, [("cause", cause)], _MAX_SUPPRESSED)):
        needed = propose_suppression(reader, finding)
        if not needed.obstacle and set(needed.suppressions) <= set(proposal.suppressions):
            hidden.append(finding["id"])
    return hidden
