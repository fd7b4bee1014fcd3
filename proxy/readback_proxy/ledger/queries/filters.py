"""The filters with which a person may list writes, orders, findings and runs. The API and the commands share them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, get_args

from readback_proxy.ledger.queries import order_views, run_views, views
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_rules import servers
from readback_rules.events import Kind, OrderOutcome, OrderSource, Severity, State, Verdict


class Listing(NamedTuple):
    choices: dict[str, tuple[str, ...]]  # each filter's allowed values; empty if any is allowed
    find: Callable[..., list[tuple[int, str]]]
    view: Callable[[Reader, Sequence[str]], list[views.Item]]

    def filter(self, asked: Mapping[str, str | None]) -> Filter:
        """Raise ValueError for an unknown filter or value, since ignoring it would match everything."""
        given = {name: value for name, value in asked.items() if value}
        run, patient = given.pop("run", None), given.pop("patient", None)
        for name, value in given.items():
            if name not in self.choices:
                raise ValueError(f"there is no filter {name!r}; use {', '.join(['run', 'patient', *self.choices])}")
            if self.choices[name] and value not in self.choices[name]:
                raise ValueError(f"{name} must be one of {', '.join(self.choices[name])}")
        return Filter(run, patient and servers.as_typed(patient), tuple(given.items()))


WRITES = Listing({"verdict": (*get_args(Verdict), "pending")}, Reader.writes, views.writes)
FINDINGS = Listing(
    {"kind": get_args(Kind), "severity": get_args(Severity), "state": get_args(State), "cause": ()},
    Reader.findings,
    views.findings,
)
ORDERS = Listing({"outcome": get_args(OrderOutcome), "source": get_args(OrderSource)}, Reader.orders, order_views.items)
RUNS = Listing({}, Reader.runs, run_views.runs)
