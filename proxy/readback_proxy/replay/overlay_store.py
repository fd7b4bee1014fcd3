"""The sandbox's in-memory store, layered over a frozen chart."""

from collections import Counter
from collections.abc import Mapping

from readback_proxy.replay.chart import FrozenChart
from readback_proxy.sandbox.rest import RestError
from readback_proxy.sandbox.store import MemoryStore, Version
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import version_number, version_of

ID_PREFIX = "readback-"  # new ids count up from 1, so that two runs that act alike get the same ids

Changes = Mapping[str, Resource | None]  # by `Type/id`; None means deleted


class OverlayStore(MemoryStore):
    def __init__(self, chart: FrozenChart, seeds: Changes) -> None:
        """`seeds` are a probe's changes. They replace what the chart has."""
        super().__init__()
        self.chart, self.seeds, self.created = chart, seeds, Counter[str]()

    @property
    def changes(self) -> Changes:
        changes = dict(self.seeds)
        for kind, by_id in self._types.items():
            changes |= {f"{kind}/{name}": versions[-1].resource for name, versions in by_id.items() if versions}
        return changes

    def new_id(self, kind: str) -> str:
        while self._types[kind].get(name := f"{ID_PREFIX}{self.created[kind] + 1}"):
            self.created[kind] += 1
        self.created[kind] += 1
        return name

    def versions(self, kind: str, name: str) -> list[Version]:
        held = self.seeds[key] if (key := f"{kind}/{name}") in self.seeds else self.in_chart(key)
        return [*([Version(version_of(held) or "1", held, 0)] if held else []), *super().versions(kind, name)]

    def in_chart(self, key: str) -> Resource | None:
        if f"/{ID_PREFIX}" in key:
            return None
        page = self.chart.resource(key)
        if page.status not in (200, 404, 410):
            raise RestError(page.status, "The server refused to show this resource.")
        return page.content if page.status == 200 else None

    def _next_version(self, kind: str, name: str) -> str:
        versions = self.versions(kind, name)
        return str((version_number(versions[-1].name) or len(versions)) + 1) if versions else "1"
