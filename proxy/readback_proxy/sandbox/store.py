"""Resources and their versions, in memory."""

import itertools
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from readback_rules.fhir.bodies import Resource


class Version(NamedTuple):
    name: str
    resource: Resource | None  # None marks a delete.
    visible_from: float


class MemoryStore:
    def __init__(self) -> None:
        self._types: defaultdict[str, dict[str, list[Version]]] = defaultdict(dict)
        self._journal: list[list[Version]] = []  # The history that each write was appended to, for `undo`.
        # Ids start at a random number, since a ledger may remember those of an earlier sandbox.
        self._ids = itertools.count(10**5 + secrets.randbelow(10**5 * 8))

    def new_id(self, kind: str) -> str:
        return next(name for name in map(str, self._ids) if name not in self._types[kind])

    def versions(self, kind: str, name: str) -> list[Version]:
        now = time.monotonic()
        return [version for version in self._types[kind].get(name, ()) if version.visible_from <= now]

    def current(self, kind: str, name: str) -> Resource | None:
        versions = self.versions(kind, name)
        return versions[-1].resource if versions else None

    def all(self, kind: str) -> Iterator[Resource]:
        return filter(None, (self.current(kind, name) for name in self._types[kind]))

    def put(self, kind: str, name: str, resource: Resource | None, lag: float = 0.0) -> Version:
        version = self._next_version(kind, name)
        if resource is not None:
            stamp = {"versionId": version, "lastUpdated": datetime.now(UTC).isoformat("T", "milliseconds")}
            meta = resource.get("meta")
            resource = resource | {"id": name, "meta": (meta if isinstance(meta, dict) else {}) | stamp}
        versions = self._types[kind].setdefault(name, [])
        versions.append(Version(version, resource, time.monotonic() + lag))
        self._journal.append(versions)
        return versions[-1]

    def mark(self) -> int:
        """Return a point to which `undo` can roll the store back."""
        return len(self._journal)

    def undo(self, mark: int) -> None:
        while len(self._journal) > mark:
            self._journal.pop().pop()

    def _next_version(self, kind: str, name: str) -> str:
        return str(len(self._types[kind].get(name, ())) + 1)
