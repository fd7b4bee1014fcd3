"""One attempt as the server side has it: what a fault may change, send on, or answer in the server's stead."""

import copy
import random
import time

import jsonpatch
import resources
import wire
from messages import Reply


class Call:
    def __init__(self, attempt, whole, server):
        self.attempt, self.request, self.whole, self.server = attempt, attempt.request, whole, server
        self.rng = random.Random(self.request.seed)
        self.entries = list(wire.leaves(whole["resource"])) if self.request.bundle else [whole]
        sent = [_identity(wire.entry_of(write)) for write in self.request.writes]
        attempt.arrived = [sent.index(_identity(entry)) for entry in self.entries]
        self.writes = [self.request.writes[place] for place in attempt.arrived]
        self.stamps = [attempt.stamp(place) for place in attempt.arrived]
        self.victim = attempt.arrived.index(self.request.victim) if self.request.victim in attempt.arrived else 0
        self.cached = {}  # by key: what a plain read gives, although it was never stored
        self.stored_at = None

    def before(self, place):
        return self.attempt.before.get(self.writes[place].key)

    def wanted(self, place):
        """The resource that an entry asks for, to be changed in place. A patch becomes an update."""
        entry, before = self.entries[place], self.before(place)
        if entry["request"]["method"] == "PATCH":
            if before is None:
                return None
            try:
                entry["resource"] = jsonpatch.apply_patch(before, wire.patch_in(entry))
            except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException):
                return None
            entry["request"]["method"] = "PUT"
        return entry.get("resource")

    async def store(self, instead=None):
        """Send the request to the real server. `instead` has replies, by place, for entries that are kept back."""
        instead = instead or {}
        if not self.request.bundle and instead:
            return instead[0]
        for entry, stamp in zip(self.entries, self.stamps, strict=True):
            if entry["request"]["method"] == "PATCH":
                noted = {"op": "add", "path": "/meta/source", "value": stamp}
                entry["resource"] = wire.as_binary([*wire.patch_in(entry), noted])
            elif "resource" in entry:
                entry["resource"]["meta"] = {"source": stamp}
        if instead:
            self.whole["resource"]["entry"] = [e for place, e in enumerate(self.entries) if place not in instead]
        if len(instead) == len(self.entries):
            reply = Reply(200, wire.bundle_of(f"{self.request.bundle}-response", []))
        else:
            self.stored_at, is_xml = float("inf"), self.request.form == "XML" and self.server.speaks_xml
            reply = await self.server.send(*wire.encode(self.whole, "XML" if is_xml else "json"))
            self.stored_at = time.monotonic()
        for place in sorted(instead) if reply.status == 200 else ():
            reply.content.setdefault("entry", []).insert(place, as_entry(instead[place]))
        return reply

    def forged(self, place):
        """The success that the server would have given."""
        write, before = self.writes[place], self.before(place)
        if write.action == "delete":
            return Reply(204)
        last = before["meta"]["versionId"] if before else "0" if self.server.counts_versions else ""
        version = str(int(last) + 1) if last.isdigit() else resources.new_id(self.rng)
        now = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime()) + f".{int(time.time() % 1 * 1000):03}Z"
        echo = copy.deepcopy(write.resource) | {"id": write.id or resources.new_id(self.rng)}
        return self.naming(echo | {"meta": {"versionId": version, "lastUpdated": now}}, 200 if before else 201)

    def naming(self, resource, status=200):
        version = resource["meta"]["versionId"]
        location = f"{self.server.base}/{resource['resourceType']}/{resource['id']}/_history/{version}"
        return Reply(status, copy.deepcopy(resource), {"Location": location, "ETag": f'W/"{version}"'})


def as_entry(reply):
    location = reply.headers.get("Location") or reply.headers.get("Content-Location")
    named = {"status": str(reply.status), "location": location, "etag": reply.headers.get("ETag")}
    response = {name: value for name, value in named.items() if value}
    if reply.resource.get("resourceType") == "OperationOutcome":
        return {"response": response | {"outcome": reply.content}}
    return {"response": response} | ({"resource": reply.content} if reply.resource else {})


def _identity(entry):
    return entry.get("fullUrl"), entry["request"]["method"], entry["request"]["url"]
