"""What a real server holds, read from it directly: past the proxy and past the injector."""

import asyncio
import time
from collections import defaultdict
from datetime import UTC, datetime
from urllib.parse import urlsplit

from messages import FHIR_JSON, Reply, dump
from yarl import URL

TYPES = ("MedicationRequest", "ServiceRequest", "Observation", "AllergyIntolerance", "Patient", "Bundle")


class Server:
    def __init__(self, http, base, name):
        self.http, self.base, self.path = http, base, urlsplit(base).path
        self.counts_versions = self.speaks_xml = name != "Medplum"

    async def send(self, method, path, headers=None, body=None):
        async with self.http.request(method, URL(self.base + path, encoded=True), headers=headers, data=body) as answer:
            return await Reply.of(answer)

    async def put(self, resource):
        for _ in range(3):  # Two rounds on one server may put the same bystander at once.
            reply = await self.send("PUT", f"/{key_of(resource)}", {"Content-Type": FHIR_JSON}, dump(resource))
            if reply.status != 409:
                break
        assert reply.status < 300, reply

    async def listing(self, path):
        while path:
            reply = await self.send("GET", path, {"Cache-Control": "no-cache"})
            assert reply.status == 200, reply
            for entry in reply.content.get("entry", ()):
                if "resource" in entry:
                    yield entry["resource"]
            links = (link["url"] for link in reply.content.get("link", ()) if link["relation"] == "next")
            path = next(links, "").removeprefix(self.base)


def key_of(resource):
    return f"{resource['resourceType']}/{resource['id']}"


def time_of(version):
    return datetime.fromisoformat(version["meta"]["lastUpdated"]).timestamp()


def stamp_of(version):
    """The attempt and the write that made a version, or nothing. HAPI appends its own name for the request."""
    return version.get("meta", {}).get("source", "").partition("#")[0]


class Record:
    """Every version that the server stored. Medplum forgets a deleted resource's, so those are read beforehand."""

    def __init__(self, server):
        self.server, self._versions = server, defaultdict(dict)
        self._began, self._chart = datetime.now(UTC), set()
        self.gone_since, self.by_stamp = {}, defaultdict(list)

    async def begin(self, chart):
        self._chart = set(map(key_of, chart))
        for resource in chart:
            await self.server.put(resource)

    def versions(self, key):
        return sorted(self._versions.get(key, {}).values(), key=time_of)

    def keys(self):
        return list(self._versions)

    async def now(self, key, with_history=False):
        reply = await self.server.send("GET", f"/{key}")
        assert reply.status in (200, 404, 410), reply
        if reply.status != 200:
            self.gone_since.setdefault(key, time.time())
            return None
        if with_history:
            await self._history(key)
        return reply.content

    async def read_all(self, attempts):
        """Read this round's resources. Those of other rounds on the same server are left out."""
        stamps = {attempt.stamp(place) for attempt in attempts for place in attempt.arrived}
        query = f"_count=1000&_lastUpdated=ge{self._began:%Y-%m-%dT%H:%M:%S}Z"

        async def read_type(kind):
            for resource in [resource async for resource in self.server.listing(f"/{kind}?{query}")]:
                if (key := key_of(resource)) in self._chart or stamp_of(resource) in stamps:
                    self.gone_since.pop(key, None)
                    self._keep(resource)
                    if resource["meta"]["versionId"] != "1":
                        await self._history(key)

        await asyncio.gather(*map(read_type, TYPES))

    async def _history(self, key):
        # Without `_since`, HAPI lists only as many versions as it counted up to a minute ago.
        async for version in self.server.listing(f"/{key}/_history?_since=2000-01-01T00:00:00Z"):
            self._keep(version)

    def _keep(self, version):
        versions = self._versions[key_of(version)]
        if versions.setdefault(version["meta"]["versionId"], version) is version:
            self.by_stamp[stamp_of(version)].append(version)
