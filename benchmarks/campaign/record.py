"""What a real server holds, read from it directly: past the proxy and past the injector."""

import time
from collections import defaultdict
from datetime import datetime
from urllib.parse import urlsplit

from messages import FHIR_JSON, Reply, dump
from yarl import URL

TYPES = ("MedicationRequest", "ServiceRequest", "Observation", "AllergyIntolerance", "Patient", "Bundle")


class Server:
    def __init__(self, http, base, name):
        self.http, self.base, self.path = http, base, urlsplit(base).path
        self.counts_versions = self.speaks_xml = name == "sekmet"

    async def send(self, method, path, headers=None, body=None):
        async with self.http.request(method, URL(self.base + path, encoded=True), headers=headers, data=body) as answer:
            return await Reply.of(answer)

    async def put(self, resource):
        reply = await self.send("PUT", f"/{key_of(resource)}", {"Content-Type": FHIR_JSON}, dump(resource))
        assert reply.status < 300, reply

    async def listing(self, path):
        while path:
            reply = await self.send("GET", path)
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


class Record:
    """Every version that the server stored. Medplum forgets a deleted resource's, so those are read beforehand."""

    def __init__(self, server):
        self._server, self._versions = server, defaultdict(dict)
        self.gone_since, self.by_stamp = {}, defaultdict(list)

    def versions(self, key):
        return sorted(self._versions.get(key, {}).values(), key=time_of)

    def keys(self):
        return list(self._versions)

    async def now(self, key, with_history=False):
        reply = await self._server.send("GET", f"/{key}")
        assert reply.status in (200, 404, 410), reply
        if reply.status != 200:
            self.gone_since.setdefault(key, time.time())
            return None
        if with_history:
            await self._history(key)
        return reply.content

    async def read_all(self):
        for kind in TYPES:
            for key in [key_of(resource) async for resource in self._server.listing(f"/{kind}?_count=1000")]:
                self.gone_since.pop(key, None)
                await self._history(key)

    async def _history(self, key):
        async for version in self._server.listing(f"/{key}/_history"):
            if version["meta"]["versionId"] not in self._versions[key]:
                self._versions[key][version["meta"]["versionId"]] = version
                self.by_stamp[version["meta"].get("source")].append(version)
