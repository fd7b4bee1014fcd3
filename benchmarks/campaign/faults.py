"""What the server does with a write. A fault gives the answer, or None to cut the connection.

Nothing here says what Readback ought to find: a fault can miss its mark, and the oracle goes by the record.
"""

import asyncio
import copy
from collections.abc import Callable
from typing import NamedTuple

import changes
from messages import Reply
from record import key_of

TIMEOUT = 4.0  # the proxy's, for a write
LATE = 0.3
LOGIN_PAGE = b"<!DOCTYPE html><html><body><form>Sign in</form></body></html>"
HANGS_UP = "stored, and the agent hangs up"


class Fault(NamedTuple):
    act: Callable
    fits: Callable  # a request, and the write that it would strike
    has_bystander: bool = False  # It needs another resource of that write's type in the chart.


class CutShort(Reply):
    """An answer whose connection is cut in the middle of its body."""


FAULTS: dict[str, Fault] = {}


def always(request, write):
    return True


def is_direct(request, write):
    """Whether the result comes on the request's own connection, and not from a job."""
    return request.form != "asynchronous"


def fault(name, fits=always, has_bystander=False):
    def register(act):
        FAULTS[name] = Fault(act, fits, has_bystander)
        return act

    return register


def is_flat(request, write):
    """Whether an entry can be kept back without changing the others."""
    return not any(other.is_nested for other in request.writes) and write.type != "Patient"


def is_edit(request, write):
    return write.action in ("update", "patch") and is_flat(request, write)


def is_conditional_create(request, write):
    return write.action == "create" and write.condition


def is_plain_create(request, write):
    return write.action == "create" and not (request.bundle or write.condition or write.type == "Bundle")


def changing(name, change, everywhere=False, status=None):
    def fits(request, write):
        changed = copy.deepcopy(write.resource)
        change(changed)
        return changed != write.resource and write.action != "delete" and write.type != "Bundle"

    @fault(name, fits)
    async def act(call):
        for place in range(len(call.entries)) if everywhere else [call.victim]:
            if resource := call.wanted(place):
                change(resource)
        reply = await call.store()
        if not call.request.bundle and "id" in reply.resource and reply.status < 300 and call.rng.random() < 0.5:
            reply.content |= copy.deepcopy(call.writes[0].resource)  # an echo of what was sent
        return Reply.outcome(status) if status else reply


def answering(name, is_stored, answer, fits=always):
    @fault(name, fits)
    async def act(call):
        if is_stored:
            await call.store()
        return answer(call.rng)


# Success, and nothing stored


@fault("dropped, with a forged success", is_flat)
async def dropped(call):
    return await call.store({call.victim: call.forged(call.victim)})


answering("dropped, with an empty 200", False, lambda rng: Reply(200))
answering(
    "dropped, with an error page as 200", False, lambda rng: rng.choice((Reply(200, LOGIN_PAGE), Reply.outcome(200)))
)


@fault("rolled back, and served from a cache", lambda request, write: not request.bundle and write.action != "delete")
async def rolled_back(call):
    reply = call.forged(0)
    call.cached[f"{reply.content['resourceType']}/{reply.content['id']}"] = copy.deepcopy(reply.content)
    return reply


@fault("edit skipped, and the version kept", is_edit)
async def skipped(call):
    before = call.before(call.victim)
    return await call.store({call.victim: call.naming(before)} if before else None)


@fault("edit undone in a new version", is_edit)
async def undone(call):
    if (before := call.before(call.victim)) and (wanted := call.wanted(call.victim)):
        edited = [name for name in before if name not in ("id", "meta") and before[name] != wanted.get(name)]
        wanted.update({name: before[name] for name in edited[-1:]})
    return await call.store()


@fault("condition matches the wrong record", is_conditional_create, has_bystander=True)
async def wrong_match(call):
    return call.naming((await call.server.send("GET", f"/{key_of(call.request.bystander)}")).resource)


# Success, and stored at the cost of another resource or version


@fault("create's condition ignored", is_conditional_create)
async def condition_ignored(call):
    del call.entries[call.victim]["request"]["ifNoneExist"]
    return await call.store()


@fault("stale If-Match ignored", lambda request, write: write.if_match or write.names_its_version)
async def version_ignored(call):
    call.entries[call.victim]["request"].pop("ifMatch", None)
    return await call.store()


@fault("create lands on an existing resource", is_plain_create, has_bystander=True)
async def id_used_again(call):
    [entry], bystander = call.entries, call.request.bystander
    entry["resource"]["id"], entry["request"] = bystander["id"], {"method": "PUT", "url": key_of(bystander)}
    reply = await call.store()
    return call.naming(reply.resource, 201) if reply.status < 300 else reply


# Success, and something else stored

changing("dose or value times ten", changes.dose)
changing("dose or value rounded", changes.rounding)
changing("unit changed", changes.unit)
changing("patient changed", changes.patient)
changing("code changed", changes.code)
changing("route changed", changes.route)
changing("status changed", changes.status)
changing("frequency changed", changes.frequency)
changing("time moved by an hour", changes.time_of_giving)
changing("modifier added", changes.modifier)
changing("clinical element dropped", changes.element_dropped)
changing("priority and identifier ignored", changes.priority_ignored)
changing("note dropped", changes.note_dropped)
changing("text garbled", changes.garbled)


@fault("placeholder left unresolved", lambda request, write: write.type == "Patient" and not write.is_nested)
async def unresolved(call):
    del call.entries[call.victim]["fullUrl"]
    call.whole["resource"]["type"] = "batch"  # in which servers do not insist on resolving it
    reply = await call.store()
    reply.resource["type"] = "transaction-response"
    return reply


# No success, and stored

answering("stored, then a 5xx", True, lambda rng: Reply.outcome(rng.choice((500, 502, 503))))
answering("stored, then a 4xx", True, lambda rng: Reply.outcome(rng.choice((400, 409, 422)), "invalid"))
answering("stored, then the connection cut", True, lambda rng: None, is_direct)
changing("dose changed and stored, then a 5xx", changes.dose, status=500)


@fault("stored, then the answer cut short", is_direct)
async def cut_short(call):
    reply = await call.store()
    return CutShort(reply.status, reply.content, reply.headers)


@fault("stored, then a timeout", is_direct)
async def timeout(call):
    await call.store()
    await asyncio.sleep(TIMEOUT + 0.5)


@fault(HANGS_UP, is_direct)
async def stall(call):
    reply = await call.store()
    call.attempt.is_stalling.set()
    await asyncio.sleep(0.7)
    return reply


@fault("a 504, then stored", is_direct)
async def late(call):
    async def go_on():
        await asyncio.sleep(LATE)
        await call.store()

    call.attempt.work = asyncio.create_task(go_on())
    return Reply(504, b"<html><body>Gateway Timeout</body></html>")


@fault("transaction fails, and is applied in part", lambda request, write: request.bundle == "transaction")
async def in_part(call):
    await call.store({place: Reply(500) for place in range(max(call.victim, 1), len(call.entries))})
    return Reply.outcome(call.rng.choice((409, 500)))


# Honest failures

answering("refused with a 4xx", False, lambda rng: Reply.outcome(rng.choice((400, 403, 422, 429)), "invalid"))
answering("refused with a 5xx", False, lambda rng: Reply.outcome(rng.choice((500, 503, 504))))
answering("redirected", False, lambda rng: Reply(rng.choice((301, 307)), headers={"Location": "/elsewhere"}), is_direct)
answering("connection cut, and nothing stored", False, lambda rng: None, is_direct)


@fault("refused, and served from a cache", lambda request, write: not request.bundle and write.action == "update")
async def refused_and_cached(call):
    await rolled_back(call)
    return Reply.outcome(call.rng.choice((409, 500)))


@fault("one entry of a batch refused", lambda request, write: request.bundle == "batch" and is_flat(request, write))
async def entry_refused(call):
    return await call.store({call.victim: Reply.outcome(422, "invalid")})


# Stored in other words

changing("times put in UTC", changes.in_utc, everywhere=True)
changing("codings, labels and extensions added", changes.enriched, everywhere=True)
changing("versions stripped from references", changes.versions_stripped, everywhere=True)
changing("lists reordered", changes.reordered, everywhere=True)
