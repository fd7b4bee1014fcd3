"""The sandbox's store, over a frozen chart."""

from collections import Counter
from collections.abc import Mapping

from readback_proxy.replay.chart import FrozenChart
from readback_proxy.sandbox.rest import Refusal
from readback_proxy.sandbox.store import Store, Version
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import version_number, version_of

OWN = "readback-"  # begins each new id; they count from 1, so that two runs that do the same write the same

Changes = Mapping[str, Resource | None]  # by `Type/id`; None for what is gone


class OverlayStore(Store):
    def __init__(self, chart: FrozenChart, seeds: Changes) -> None:
        """`seeds` take the place of what the chart has."""
        super().__init__()
        self.chart, self.seeds, self.made = chart, seeds, Counter[str]()

    @property
    def changes(self) -> Changes:
        own = {
            f"{kind}/{name}": its[-1].resource
            for kind, names in self._types.items()
            for name, its in names.items()
            if its
        }
        return {**self.seeds, **own}

    def new_id(self, kind: str) -> str:
        while self._types[kind].get(name := f"{OWN}{self.made[kind] + 1}"):
            self.made[kind] += 1
        self.made[kind] += 1
        return name

    def versions(self, kind: str, name: str) -> list[Version]:
        held = self.seeds[key] if (key := f"{kind}/{name}") in self.seeds else self.in_chart(key)
        return [*([Version(version_of(held) or "1", held, 0)] if held else []), *super().versions(kind, name)]

    def in_chart(self, key: str) -> Resource | None:
        if f"/{OWN}" in key:
            return None
        page = self.chart.resource(key)
        if page.status not in (200, 404, 410):
            raise Refusal(page.status, "The server refused to show this resource.")
        return page.content if page.status == 200 else None

    def _next_version(self, kind: str, name: str) -> str:
        versions = self.versions(kind, name)
        return str((version_number(versions[-1].name) or len(versions)) + 1) if versions else "1"
