"""What people can ask Readback to do. The API and the commands both come here."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any, NamedTuple
from urllib.parse import unquote

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from readback_proxy.base.errors import Conflict, Unknown
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.settings import Settings
from readback_proxy.config.tokens import Caller, Role
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.queries import overviews, views
from readback_proxy.ledger.queries.views import Item
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.database import ALL
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.projections import DAY
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.review import suppression_proposals
from readback_proxy.review.locator import Locator
from readback_proxy.review.rechecks import Rechecks
from readback_rules.events import (
    UNSETTLED,
    Mode,
    OutcomeDetail,
    OutcomeKnown,
    Reached,
    ReasonDetail,
    Retired,
    Reviewed,
    State,
    Suppressed,
    SuppressionDetail,
    Urgency,
)
from readback_rules.fhir.namings import Number
from readback_rules.fhir.person import Wanted
from readback_rules.fhir.values import iso
from readback_rules.findings import building
from readback_rules.risks.predictions import name_of, spelling

_MAX_RECHECKED = 100
_MAX_SUPPRESSED = 2000


class Nothing(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Why(Nothing, kw_only=True):
    by: Annotated[str, Meta(max_length=200)] = ""
    reason: Annotated[str, Meta(max_length=4000)] = ""

    def detail(self, caller: Caller) -> ReasonDetail:
        by, reason = self.by.strip() or caller.name, self.reason.strip()
        if not by or not reason:
            raise ValueError("say why in `reason`" if by else "say who in `by`, or use a named token")
        return ReasonDetail(by=by, reason=reason, token=caller.name)


class Review(Why, kw_only=True):
    reached_patient: Reached | None = None


class Suppressing(Why, kw_only=True):
    hours: Annotated[float, Meta(gt=0, le=suppression_proposals.LONGEST)]


class Switch(Why, kw_only=True):
    mode: Mode


class Erasure(Why, kw_only=True):
    patient: Annotated[str, Meta(pattern=r"^((Patient/)?[^/\s]{1,200}|Patient\?identifier=.+|\S+\|.+|)$")] = ""
    identifiers: tuple[Annotated[str, Meta(pattern=r"[^|\s]", max_length=500)], ...] = ()
    also: tuple[str, ...] = ()
    dry_run: bool = False

    def wanted(self) -> Wanted:
        """`patient` may be an identifier too."""
        token = self.patient.removeprefix("Patient?identifier=")
        is_number = token != self.patient or "|" in token
        numbers = [Number.of_token(one) for one in (*self.identifiers, *[unquote(token)] * is_number)]
        patient = f"Patient/{token.removeprefix('Patient/')}" if token and not is_number else None
        if not (patient or any(number.value for number in numbers)):
            raise ValueError("name the patient as Patient/ID, or by an identifier as 'SYSTEM|VALUE'")
        if any(sum(map(str.isalnum, text)) < 2 for text in self.also):
            raise ValueError("`also` needs two letters or digits at least, or it would match other patients")
        return Wanted(patient, numbers, self.also)


class Pruning(Nothing, kw_only=True):
    older_than_days: Annotated[float, Meta(ge=1, le=36500)]


class Rekeying(Nothing, kw_only=True):
    key_id: str | None = None  # of the key that the caller takes to be the new one


class Outcome(Nothing, kw_only=True):
    patient: Annotated[str, Meta(pattern=r"^(Patient/)?[^/\s]{1,200}$")]
    encounter: Annotated[str, Meta(pattern=r"^[^/\s]{0,200}$")] = ""
    happened: bool
    known: Annotated[float, Meta(ge=-1e11, le=1e11)] | None = None


class Outcomes(Nothing, kw_only=True):
    outcome: Annotated[str, Meta(pattern=r"\w", max_length=64)]
    predicted_as: tuple[str, ...] = ()
    is_imported: bool = True
    items: list[Outcome]


class Actions:
    """Methods raise ValueError for a wrong request, `Unknown` for an unknown id, and `Problem` otherwise."""

    def __init__(
        self,
        settings: Settings,
        kept: tuple[Reader, Maintenance] | None,
        config: RuntimeConfig | None = None,
        rechecks: Rechecks | None = None,
        locator: Locator | None = None,
    ) -> None:
        self._settings, self._kept, self._config, self._rechecks = settings, kept, config, rechecks
        self._locator, self._reviewing = locator, asyncio.Lock()

    async def review(self, subject: str, given: Review, caller: Caller, state: State) -> Item:
        """Of one finding, or of all the unsettled ones of a cause."""
        (reader, maintenance), why = self._ledger(), given.detail(caller)
        async with self._reviewing:
            await maintenance.commit()
            states = await asyncio.to_thread(_states, reader, subject)
            # A second acknowledgement changes nothing, but whether the error reached the patient can always be added.
            events = [
                Reviewed(subject=finding, state=new, reached_patient=given.reached_patient, detail=why)
                for finding, (old, _) in states.items()
                if (new := old if state == "acknowledged" and old != "open" else state) != old or given.reached_patient
            ]
            await maintenance.commit(*events)
        found = await asyncio.to_thread(views.findings, reader, [subject])
        return next(iter(found), {"id": subject, "findings": len(states)}) | {"changed": len(events)}

    async def recheck(self, subject: str, given: Nothing, caller: Caller) -> Item:
        (reader, maintenance), rechecks = self._ledger(), self._rechecks
        if rechecks is None:
            raise Conflict("a recheck needs the running proxy or hub; start `readback serve`, or give its --data-dir")
        await maintenance.commit()
        found = await asyncio.to_thread(views.findings, reader, [subject])
        writes = found[0]["writes"][:_MAX_RECHECKED] if found else [subject]
        run = found[0]["run_id"] if found else None
        if not (before := await asyncio.to_thread(views.writes, reader, writes)) and not found:
            raise Unknown(f"there is no write or finding {subject!r}; `readback writes` lists ids")
        looked = await rechecks.recheck(subject, writes, run)
        if self._locator:
            await self._locator.locate(subject)
        await maintenance.commit()
        items = []
        for old in before:
            obstacle, holds = looked.get(old["id"], ("its request was erased, or is past retention", None))
            story = await asyncio.to_thread(views.story, reader, old["id"]) or old
            items.append(story | {"was": old["verdict"], "obstacle": obstacle or None, "holds_now": holds})
        return {"items": items, "finding": next(iter(await asyncio.to_thread(views.findings, reader, [subject])), None)}

    async def suppress(self, subject: str, given: Suppressing, caller: Caller) -> Item:
        """Hide a finding, the unsettled ones that are just like it, and those to come."""
        (reader, maintenance), live, why = (
            self._ledger(),
            self._running("a suppression needs one"),
            given.detail(caller),
        )
        async with self._reviewing:
            await maintenance.commit()
            proposal, alike = await asyncio.to_thread(_alike, reader, subject)
            if proposal.obstacle:
                raise ValueError(f"this cannot be suppressed: {proposal.obstacle}")
            if given.hours > proposal.longest:
                raise ValueError(
                    f"this could hide a wrong or missing order, so it may last {proposal.longest} hours at most"
                )
            until = time.time() + 3600 * given.hours
            made = [
                msgspec.to_builtins(
                    replace(one, owner=why.by, reason=why.reason, expires=until, salt=secrets.token_hex(16))
                )
                for one in proposal.suppressions
            ]
            detail = SuppressionDetail(by=why.by, token=why.token, reason=why.reason, suppressions=made)
            event = Suppressed(subject=new_id(), until=until, detail=detail)
            await maintenance.commit(event, *(Reviewed(subject=one, state="suppressed", detail=why) for one in alike))
            live.suppress(await asyncio.to_thread(overviews.suppressions, reader, time.time()))
        return {"id": event.subject, "until": iso(until), "changed": len(alike)}

    async def lift(self, subject: str, given: Why, caller: Caller) -> Item:
        (reader, maintenance), live, why = (
            self._ledger(),
            self._running("a suppression needs one"),
            given.detail(caller),
        )
        async with self._reviewing:
            in_force = await asyncio.to_thread(overviews.suppressions, reader, time.time())
            if len(left := [entry for entry in in_force if entry.event.subject != subject]) == len(in_force):
                raise Unknown(f"no suppression {subject!r} is in force; one from the file is lifted there")
            await maintenance.commit(
                Suppressed(
                    subject=subject, until=0, detail=SuppressionDetail(by=why.by, token=why.token, reason=why.reason)
                )
            )
            live.suppress(left)
        return {"id": subject, "changed": 1}

    async def drill(self, subject: str, given: Why, caller: Caller) -> Item:
        (reader, maintenance), settings = self._ledger(), self._running("a drill needs one").settings
        paging = await asyncio.to_thread(reader.findings, Filter(equal=(("state", "open"), ("kind", "drill"))))
        if paging and not maintenance.has_hub:
            raise Conflict(f"a drill is open already, so another would send no page; resolve {paging[0][1]} first")
        raised = building.for_drill(new_id(), settings.agent, caller.name or given.by.strip() or "someone")
        raised.agent_version = settings.agent_version
        await maintenance.commit(raised)
        return (await asyncio.to_thread(views.findings, reader, [raised.subject]))[0]

    async def switch(self, subject: str, given: Switch, caller: Caller) -> Item:
        config = self._running()
        config.switch(given.mode, caller.name or given.by.strip(), given.reason.strip())
        return {"mode": config.mode, "warnings": config.warnings()}

    async def reload(self, subject: str, given: Nothing, caller: Caller) -> Item:
        config = self._running()
        await config.reload(caller.name)
        return {"mode": config.mode, "needs_restart": config.waiting_for_restart, "warnings": config.warnings()}

    async def erase(self, subject: str, given: Erasure, caller: Caller) -> Item:
        why = ReasonDetail(reason="") if given.dry_run else given.detail(caller)
        reader, maintenance = self._ledger()
        try:
            return await maintenance.erase(given.wanted(), why, given.dry_run)
        finally:
            if self._config:
                self._config.suppress(await asyncio.to_thread(overviews.suppressions, reader, time.time()))

    async def retire(self, subject: str, given: Why, caller: Caller) -> Item:
        (reader, maintenance), why = self._ledger(), given.detail(caller)
        if not (sidecar := (await asyncio.to_thread(sidecars.named, reader, [subject])).get(subject)):
            raise Unknown(f"there is no sidecar {subject!r}; `readback fleet status` lists them")
        if sidecar.state != "silent":
            raise Conflict(f"that sidecar is {sidecar.state}; only a silent one can be retired")
        await maintenance.commit(Retired(subject=subject, detail=why))
        return {"origin": subject, "state": "retired"}

    async def outcomes(self, subject: str, given: Outcomes, caller: Caller) -> Item:
        details = [
            OutcomeDetail(
                patients=(f"Patient/{one.patient.removeprefix('Patient/')}",),
                name=name_of(given.outcome),
                predicted_as=tuple(map(spelling, given.predicted_as)),
                encounter=one.encounter,
                happened=one.happened,
                known=time.time() if one.known is None else one.known,
                is_imported=given.is_imported,
            )
            for one in given.items
        ]
        await self._ledger()[1].commit(*(OutcomeKnown(subject=new_id(), detail=detail) for detail in details))
        return {"recorded": len(details)}

    async def prune(self, subject: str, given: Pruning, caller: Caller) -> Item:
        return await self._ledger()[1].prune(time.time() - given.older_than_days * DAY)

    async def rekey(self, subject: str, given: Rekeying, caller: Caller) -> Item:
        path = self._settings.encryption_key_file
        keys = Keys.read(path)
        if given.key_id not in (None, keys.current):
            its_own = f"reads its keys from {path}; put the new key on that file's first line"
            raise Conflict(f"the running proxy {its_own if path else 'has no key file; restart it with one'}")
        return await self._ledger()[1].rekey(keys)

    def _ledger(self) -> tuple[Reader, Maintenance]:
        if self._kept is None:
            raise Conflict("this proxy started without its ledger; put that right, and restart")
        return self._kept

    def _running(self, fix: str = "set it where `readback serve` starts") -> RuntimeConfig:
        if self._config is None:
            raise Conflict(f"no proxy or hub is running on {self._settings.data_dir}; {fix}")
        return self._config


class Action(NamedTuple):
    routes: tuple[str, ...]  # below /api/v1/
    role: Role
    body: type[Nothing]
    method: Callable[..., Awaitable[Item]]

    async def perform(self, actions: Actions, subject: str, content: Any, caller: Caller) -> Item:
        return await self.method(actions, subject, msgspec.convert(content, self.body), caller)


def _review(verb: str, state: State) -> Action:
    routes = (f"findings/{{id}}/{verb}", f"causes/{{id}}/{verb}")
    return Action(routes, "reviewer", Review, partial(Actions.review, state=state))


ACTIONS = {
    "acknowledge": _review("acknowledge", "acknowledged"),
    "resolve": _review("resolve", "resolved"),
    "retract": _review("retract", "retracted"),
    "reopen": Action(("findings/{id}/reopen",), "reviewer", Review, partial(Actions.review, state="open")),
    "recheck": Action(("writes/{id}/recheck", "findings/{id}/recheck"), "reviewer", Nothing, Actions.recheck),
    "suppress": Action(("findings/{id}/suppress",), "reviewer", Suppressing, Actions.suppress),
    "lift": Action(("suppressions/{id}/lift",), "reviewer", Why, Actions.lift),
    "drill": Action(("drill",), "reviewer", Why, Actions.drill),
    "mode": Action(("mode",), "admin", Switch, Actions.switch),
    "reload": Action(("reload",), "admin", Nothing, Actions.reload),
    "retire": Action(("sidecars/{id}/retire",), "admin", Why, Actions.retire),
    "outcomes": Action(("outcomes",), "admin", Outcomes, Actions.outcomes),
    "erase": Action(("ledger/erase",), "admin", Erasure, Actions.erase),
    "prune": Action(("ledger/prune",), "admin", Pruning, Actions.prune),
    "rekey": Action(("ledger/rekey",), "admin", Rekeying, Actions.rekey),
}


def _states(reader: Reader, subject: str) -> dict[str, tuple[State, Urgency]]:
    if found := reader.states([subject]):
        return found
    if not reader.findings(Filter(equal=(("cause", subject),)), limit=1):
        raise Unknown(f"there is no finding or cause {subject!r}; `readback findings` and `readback causes` list ids")
    filters = (Filter(equal=(("cause", subject), ("state", state))) for state in UNSETTLED)
    return reader.states([finding for where in filters for _, finding in reader.findings(where, limit=ALL)])


def _alike(reader: Reader, subject: str) -> tuple[suppression_proposals.Proposal, list[str]]:
    if not (found := views.findings(reader, [subject])):
        raise Unknown(f"there is no finding {subject!r}; `readback findings` lists ids")
    proposal = suppression_proposals.proposal(reader, found[0])
    others = views.findings(
        reader, overviews.findings(reader, UNSETTLED, [("cause", found[0]["cause"])], _MAX_SUPPRESSED)
    )
    its = ((one["id"], suppression_proposals.proposal(reader, one)) for one in others)
    return proposal, [
        name for name, one in its if not one.obstacle and set(one.suppressions) <= set(proposal.suppressions)
    ]
