"""What the agent and a pharmacist do, and how each verdict compares with the truth."""

import asyncio
import random
from collections import Counter

import jsonpatch

from support.fhir import order
from support.simulation import clock
from support.simulation.server import FAULTS, Attempt, Server, Traits, applied, content
from support.simulation.sidecar import Sidecar

SERVERS = {
    "numbered versions": Traits(),
    "numbered versions, and no-ops skipped": Traits(skips_no_ops=True),
    "opaque versions": Traits("opaque"),
    "a clock 0.3 s behind": Traits(skew=-0.3),
    "a clock 0.3 s ahead": Traits("opaque", skew=0.3),
    "whole seconds": Traits(stamps="seconds"),
    "no history": Traits(has_history=False),
    "no versions and no dates": Traits("none", False, "none"),
}
CIRCUMSTANCES = ("no id", "no id", "all reads lag", "read lags", "search lags", "no history", "no prior state")
DOSE = "/dosageInstruction/0/doseAndRate/0/doseQuantity/value"


class Ward:
    def __init__(self, seed, traits):
        self.rng = rng = random.Random(seed)
        self.server, self._doses = Server(traits, rng), iter(rng.sample(range(11, 99), 30))
        self.sidecar = Sidecar(self.server, rng)

    def existing(self):
        return self.server.put("old", self.new(), age=9000).resource

    def new(self):
        return order(next(self._doses), priority="routine")

    def change(self, resource, actions=("update", "update", "patch", "patch", "delete")):
        edits = {
            DOSE: next(self._doses),
            "/status": "stopped",
            "/priority": self.rng.choice(("urgent", "stat")),
            "/dosageInstruction/0/timing/repeat/frequency": self.rng.randint(2, 6),
        }
        path, action = self.rng.choice(list(edits)), self.rng.choice(actions)
        patch = [{"op": "replace", "path": path, "value": edits[path]}]
        wanted = content(jsonpatch.apply_patch(resource, patch))
        return action, resource["id"], {"update": wanted, "patch": patch, "delete": None}[action], wanted

    async def send(self, action, name, body, *_):
        rng = self.rng
        await asyncio.sleep(pause := rng.choice((0, 0, 0.05, 0.2, 0.5)))
        fault = rng.choice(list(FAULTS)) if rng.random() < 0.5 else ""
        if "cached" in fault and self.server.traits.versions == "none":
            fault = ""  # Only versions can show that a read came from a cache.
        circumstance = rng.choice(CIRCUMSTANCES) if rng.random() < 0.4 else ""
        named = await self.sidecar.send(attempt := Attempt(action, name, body, fault, circumstance))
        if (attempt.status or 500) >= 500 and rng.random() < 0.6:
            await asyncio.sleep(pause)
            named = await self.sidecar.send(attempt := Attempt(action, name, body, "", circumstance))
        return named if (attempt.status or 500) < 300 else None

    async def place_and_change(self):
        resource = self.new()
        resource = resource | {"id": await self.send("create", None, resource)}
        for _ in range(self.rng.randint(0, 3)):
            write = resource["id"] and self.change(resource)
            if not (write and await self.send(*write) and write[0] != "delete"):
                return
            resource = write[-1]

    async def change_one(self):
        await self.send(*self.change(self.existing()))

    async def save_unchanged(self):
        await self.send("update", "old", content(self.existing()))

    async def race(self):
        held = self.existing()
        await asyncio.gather(*(self.send(*self.change(held, ("update", "patch"))) for _ in range(2)))

    async def place_several(self):
        self.existing()
        await asyncio.gather(*(self.send("create", None, self.new()) for _ in range(self.rng.randint(2, 3))))

    async def change_before_the_pharmacist(self):
        await self.change_one()
        await asyncio.sleep(self.rng.choice((1, 1.5)))
        if held := self.server.current("old"):
            self.server.put("old", held | {"dosageInstruction": order(next(self._doses))["dosageInstruction"]})

    async def play(self):
        stories = {
            self.place_and_change: 6,
            self.change_one: 4,
            self.save_unchanged: 1,
            self.race: 3,
            self.place_several: 2,
            self.change_before_the_pharmacist: 1,
        }
        await asyncio.sleep(self.rng.random())
        await self.rng.choices(list(stories), list(stories.values()))[0]()
        return {attempt: await check for attempt, check in self.sidecar.checks.items()}

    def deserves_a_page(self, attempt):
        """True or False, or None if the record is the same either way."""
        made, before = attempt.made, attempt.before
        if not 200 <= (attempt.status or 0) < 300:
            return bool(made) and (content(made.resource) != content(before) or None)
        if made and not attempt.was_altered:
            return False
        if attempt.action == "create":
            return True
        if not made and not attempt.was_altered and content(before) == applied(attempt, before):
            return False
        held = self.server.history[attempt.id]
        since = next((place + 1 for place, one in enumerate(held) if one.resource is before), 0)
        later = [one.resource for one in held[since:] if one.resource or attempt.action == "delete"]
        is_made_good = any(content(resource) == applied(attempt, resource) for resource in later)
        return None if is_made_good else True


def marks(ward, attempt, judgement):
    verdict, deserved = judgement.verdict, ward.deserves_a_page(attempt)
    is_clinical = any(difference.clinical for difference in judgement.differences)
    pages = verdict in ("not_stored", "stored_despite_error") or (verdict == "altered" and is_clinical)
    found = ["write", *["unverifiable"] * (verdict == "unverifiable")]
    if deserved:
        return [*found, "misreport", "paged" if pages else "in doubt" if verdict == "unverifiable" else "miss"]
    return [*found, "false page"] if pages and deserved is False else found


def play(traits, seeds):
    """Return the count of each mark, and the seeds that had a miss or a false page."""
    counts, failed = Counter(), []

    for seed in seeds:
        ward = Ward(seed, traits)
        found = [mark for judged in clock.run(ward.play()).items() for mark in marks(ward, *judged)]
        counts.update(found)
        counts["read"] += ward.sidecar.reads
        if {"miss", "false page"} & set(found):
            failed.append(seed)
    return counts, failed
