"""A FHIR server for one patient's orders, with chosen traits, and a fault for each write."""

import asyncio
import copy
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import parse_qsl

import jsonpatch

from support.fhir import bundle, dosage, dose

TYPE = "MedicationRequest"
LAG = 0.6
NOT_FOUND = 404, {"resourceType": "OperationOutcome"}


class Traits(NamedTuple):
    versions: str = "numbered"  # or opaque, or none
    has_history: bool = True  # and vread
    stamps: str = "milliseconds"  # or seconds, or none
    skew: float = 0.0  # seconds by which its clock is ahead
    skips_no_ops: bool = False


@dataclass(eq=False)
class Attempt:
    action: str
    id: str | None
    body: object
    fault: str = ""
    circumstance: str = ""
    status: int | None = None
    made: "Version | None" = None
    was_altered: bool = False
    before: dict | None = None  # what the server held when it acted


@dataclass(eq=False)
class Version:
    resource: dict | None  # None for a delete
    maker: Attempt | None
    at: float


def content(resource):
    return resource and {name: value for name, value in resource.items() if name != "meta"}


def applied(attempt, resource):
    """What an update or patch makes of a resource."""
    if attempt.action == "patch":
        return content(jsonpatch.apply_patch(resource, attempt.body))
    return attempt.body and attempt.body | {"id": attempt.id}


DAMAGES = (
    lambda resource: dose(resource).update(value=dose(resource)["value"] * 10),
    lambda resource: dosage(resource).pop("route", None),
    lambda resource: resource.update(status="on-hold"),
)
# What each fault does with the write, and the status that it answers with in place of the true one.
FAULTS = {
    "": ("store", 0),
    "lost": ("forge", 0),
    "lost, and cached": ("cache", 0),
    "skipped": ("skip", 0),
    "altered": ("alter", 0),
    "undone": ("undo", 0),
    "stored, 500": ("store", 500),
    "stored, 409": ("store", 409),
    "stored, cut": ("store", None),
    "504, stored": ("late", 504),
    "altered, 500": ("alter", 500),
    "500": ("", 500),
    "504": ("", 504),
    "422": ("", 422),
    "cut": ("", None),
    "500, and cached": ("cache", 500),
}


class Server:
    def __init__(self, traits, rng):
        self.traits, self.rng = traits, rng
        self.history, self._cache, self._tasks = defaultdict(list), {}, []

    def current(self, name):
        return self.history[name][-1].resource if self.history[name] else None

    def put(self, name, resource, maker=None, age=0):
        stamped = resource and self._stamped(name, resource, age)
        self.history[name].append(version := Version(stamped, maker, time.monotonic() - age))
        return version

    def _stamped(self, name, resource, age=0):
        traits, meta = self.traits, {}
        if traits.versions != "none":
            is_numbered = traits.versions == "numbered"
            meta["versionId"] = str(len(self.history[name]) + 1) if is_numbered else f"v{self.rng.getrandbits(40)}"
        if traits.stamps != "none":
            now = datetime.fromtimestamp(time.time() + traits.skew - age, UTC)
            meta["lastUpdated"] = now.isoformat("T", traits.stamps)
        return content(resource) | {"id": name} | ({"meta": meta} if meta else {})

    def write(self, attempt):
        """Return the status, and the resource that the answer names."""
        how, status = FAULTS[attempt.fault]
        name = attempt.id or f"new{self.rng.getrandbits(40)}"
        self._cache.pop(name, None)
        if how == "late":
            asyncio.get_running_loop().call_later(0.3, self._carry_out, attempt, name, "store")
        true_status, named = self._carry_out(attempt, name, how)
        return (true_status, named) if status == 0 else (status, None)

    def _carry_out(self, attempt, name, how):
        before = attempt.before = self.current(name)
        if before is None and attempt.action == "patch":
            return NOT_FOUND[0], None
        wanted = attempt.body | {"id": name} if attempt.action == "create" else applied(attempt, before)
        status = 204 if wanted is None else 200 if before else 201
        if how in ("forge", "cache", "skip"):
            forged = before if how == "skip" and before else wanted and self._stamped(name, wanted)
            if how == "cache" and wanted:
                self._cache[name] = forged
            return status, wanted and forged
        if how not in ("store", "alter", "undo"):
            return status, None
        stored = copy.deepcopy(wanted)
        if stored and how == "alter":
            self.rng.choice(DAMAGES)(stored)
        elif stored and before and how == "undo":
            stored = content(before)
        attempt.was_altered = stored != wanted
        if stored == content(before) and (stored is None or self.traits.skips_no_ops):
            return status, before
        attempt.made = self.put(name, stored, attempt)
        return status, attempt.made.resource

    def read(self, target, has_history=True):
        path, _, query = target.partition("?")
        _, *route = path.partition("/fhir/")[2].split("/")
        if not route:
            only = dict(parse_qsl(query)).get("_id")
            shown = (self._shown(name, "search") for name in ([only] if only else list(self.history)))
            return 200, bundle("searchset", *({"resource": one[-1].resource} for one in shown if _is_there(one)))
        shown = self._shown(route[0], "history" if route[1:] else "read")
        if not route[1:]:
            if route[0] in self._cache:
                return 200, self._cache[route[0]]
            return (200, shown[-1].resource) if _is_there(shown) else (410, NOT_FOUND[1]) if shown else NOT_FOUND
        if not (has_history and self.traits.has_history and shown):
            return NOT_FOUND
        if route[2:]:
            named = (one.resource for one in shown if one.resource and one.resource["meta"]["versionId"] == route[2])
            return next(((200, resource) for resource in named), NOT_FOUND)
        deletion = {"request": {"method": "DELETE", "url": f"{TYPE}/{route[0]}"}}
        return 200, bundle(
            "history", *({"resource": one.resource} if one.resource else deletion for one in shown[::-1])
        )

    def _shown(self, name, kind):
        def lags(version):
            circumstance = version.maker.circumstance if version.maker else ""
            return time.monotonic() - version.at < LAG and circumstance in ("all reads lag", f"{kind} lags")

        return [version for version in self.history[name] if not lags(version)]


def _is_there(versions):
    return bool(versions and versions[-1].resource)
