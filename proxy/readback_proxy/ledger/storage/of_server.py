"""The ledger as one FHIR server's checks see it: they write and read `Patient/ID`, and meet no other server's."""

from collections.abc import Container, Sequence
from typing import Any

from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules import events, servers
from readback_rules.events import Entry, Event

OF_ONE_SERVER = (events.Requested, events.Intended, events.Judged, events.ReadRelayed, events.Ordered)


def ledger_of(whole: Ledger, server: str) -> Ledger:
    return _ServerLedger(whole, server) if server else whole


class _ServerLedger(Ledger):
    """All but `append` is the whole ledger's own."""

    def __init__(self, whole: Ledger, server: str) -> None:
        self._whole, self._server = whole, server

    def __getattribute__(self, name: str) -> Any:
        is_own = name in ("append", "_whole", "_server")
        return object.__getattribute__(self, name) if is_own else getattr(self._whole, name)

    def append(self, event: Event) -> None:
        self._whole.append(servers.stamped(self._server, event))


class ServerReader(Reader):
    """It shares the connection of `whole`. `but` has the sidecars whose server of that name is another."""

    def __init__(self, whole: Reader, server: str, but: Container[str] = ()) -> None:
        self.whole, self.server, self._but = whole, server, but

    def __getattr__(self, name: str) -> Any:
        return getattr(self.whole, name)

    def subjects_of(self, patient: str) -> list[str]:
        return super().subjects_of(servers.on(self.server, patient))

    def _page(
        self, table: str, clauses: dict[str, str], where: Filter, after: int, limit: int, newest: bool
    ) -> list[tuple[int, str]]:
        patient = where.patient and servers.on(self.server, where.patient)
        return super()._page(table, clauses, where._replace(patient=patient), after, limit, newest)

    def _entries(self, where: str, values: Sequence[Any], blobs: Sequence[str]) -> list[Entry]:
        found = list(filter(self._is_own, super()._entries(where, values, blobs)))
        for entry in found:
            servers.make_local(self.server, entry.event.detail)
        return found

    def _is_own(self, entry: Entry) -> bool:
        if not (isinstance(event := entry.event, OF_ONE_SERVER) and event.detail):
            return True
        return servers.of_detail(event.detail) == self.server and entry.origin not in self._but
