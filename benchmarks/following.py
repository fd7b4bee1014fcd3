"""What following costs the agent, the server and the sidecar. The method is in docs/measurements/performance.md."""

import argparse
import contextlib
import itertools
import json
import sqlite3
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil
import uvloop

import load
import processes
from processes import cpu, fetch, free_port, until_idle

RATE, SECONDS, ROUNDS, A_PATIENT = 50, 9, 3, 3
SOON = ("--settle", "1", "--follow", "2s,3s,4s")  # From the fifth second, all four looks are under way.
LOOKS, WARM_UP = 4, 4.5
LATER = ("--settle", "1", "--follow", "1h,24h")
NEVER = ("--settle", "1", "--follow", "none")
# The sidecar as it is, on a clock that is two hours ahead, so that every order is overdue.
AHEAD = """import runpy, time
time.time = lambda now=time.time: now() + 7200
runpy.run_module("readback_proxy", run_name="__main__")"""


class Sidecar(NamedTuple):
    port: int
    admin: int
    process: psutil.Process
    folder: Path

    @property
    def mib(self) -> float:
        return self.process.memory_info().rss / 2**20

    def ask(self, query: str) -> int:
        with contextlib.closing(sqlite3.connect(f"file:{self.folder}/ledger.sqlite3?mode=ro", uri=True)) as db:
            return db.execute(query).fetchone()[0]

    def rest(self, until: float) -> float:
        """Wait until no look is due before a time, and return the most memory meanwhile."""
        until_idle(self.admin)
        peak, due = self.mib, f"due IS NOT NULL AND due < {until * 1000}"
        while self.ask(f"SELECT EXISTS (SELECT 1 FROM orders WHERE is_hubs = 0 AND is_stat = 0 AND {due})"):
            time.sleep(0.1)
            peak = max(peak, self.mib)
        return peak

    def check(self, orders: int, looks: int) -> None:
        active = self.ask("SELECT count(*) FROM orders WHERE outcome = 'active'")
        made = self.ask("SELECT count(*) FROM events WHERE type = 'order_read' AND envelope NOT LIKE '%was_read%'")
        if (active, made, findings := self.ask("SELECT count(*) FROM findings")) != (orders, orders * looks, 0):
            sys.exit(f"{active} of {orders} orders are active, with {made} looks and {findings} findings: no figures.")


@contextlib.contextmanager
def sidecar(server: int, folder: Path, *flags, **options) -> Iterator[Sidecar]:
    (token := folder.with_name("token")).write_text("a-credential-of-its-own-0123456789")
    port, admin, flags = free_port(), free_port(), (*flags, "--read-token-file", token)
    with processes.readback(server, port, admin, folder, *flags, **options) as process:
        yield Sidecar(port, admin, process, folder)


def orders(for_each_patient: int) -> Callable[[], bytes]:
    """Each of a patient's orders is of another drug, so that none is a duplicate."""
    numbers, first = itertools.count(), next(load.patients) * 10**6

    def body() -> bytes:
        patient, drug = divmod(next(numbers), for_each_patient)
        name = bytes(97 + int(digit) for digit in f"{drug:05d}")
        return (load.BODY % (first + patient)).replace(b"29046", b"9%05d" % drug).replace(b"lisinopril", name + b"pril")

    return body


def place(one: Sidecar, body: Callable[[], bytes], count: int) -> None:
    def bundle() -> bytes:
        listed = b",".join(load.ENTRY % (number, body()) for number in range(100))
        return load.post(b"/fhir", b'{"resourceType":"Bundle","type":"transaction","entry":[%b]}' % listed)

    for _ in range(count // 500):
        uvloop.run(load.run(one.port, bundle, 1, 3600, most=5))
        until_idle(one.admin)
    one.rest(time.time() + 60)


def searched(server: int) -> tuple[dict[int, int], int]:
    found = json.loads(fetch(server, "/searches"))
    return {int(times): patients for times, patients in sorted(found["times"].items())}, found["by_id"]


def beside_the_agent(server: int, folder: Path) -> None:
    with sidecar(server, folder / "off", *NEVER) as off, sidecar(server, folder / "on", *SOON) as on:
        body, writes = orders(A_PATIENT), RATE * SECONDS * ROUNDS
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        time.sleep(5)
        before, waits = {one: (cpu(one.process), one.ask(size)) for one in (off, on)}, {off: [], on: []}
        for one in (off, on) * ROUNDS:  # in turns, so that a noisy moment falls on both
            paced = load.at_rate(one.port, lambda: load.post(b"/fhir/MedicationRequest", body()), RATE, SECONDS)
            waits[one] += uvloop.run(paced)[int(RATE * WARM_UP) :]
            one.rest(time.time() + 60)
        print(
            "| Following | p50, ms | p90, ms | p99, ms | CPU a write, ms | Ledger bytes a write |\n|---|" + "---:|" * 5
        )
        for name, one, looks in (("Off", off, 0), ("On, with four looks", on, LOOKS)):
            used, stored = (cpu(one.process) - before[one][0]) / writes, (one.ask(size) - before[one][1]) / writes
            one.check(writes, looks)
            centiles = statistics.quantiles(waits[one], n=100, method="inclusive")
            shown = " | ".join(f"{figure * 1e3:.2f}" for figure in (centiles[49], centiles[89], centiles[98], used))
            print(f"| {name} | {shown} | {stored:,.0f} |")
    print("Patients by the number of searches for them: {}. Orders read by id: {}.".format(*searched(server)))


def overdue(server: int, folder: Path, count: int) -> None:
    """Restart a sidecar whose orders have all fallen due."""
    served = int(fetch(server, "/count"))
    with sidecar(server, folder, *LATER, command=(sys.executable, "-c", AHEAD)) as one:
        began, used = time.perf_counter(), cpu(one.process)
        peak = one.rest(time.time() + 7200)
        rate, each = count / (time.perf_counter() - began), (cpu(one.process) - used) / count * 1e3
        one.check(count, 2)
    requests = int(fetch(server, "/count")) - served
    print(f"All {count:,} due: {peak:.0f} MiB, {rate:,.0f} a second, {each:.2f} ms of CPU each, {requests:,} requests")


def many_open(server: int, folder: Path, most: int) -> None:
    for name, flags in (("off", NEVER), ("on", LATER)):
        with sidecar(server, folder / f"many-{name}", *flags) as one:
            body, steps = orders(1), (0, most // 100, most // 10, most)
            for before, count in itertools.pairwise(steps):
                place(one, body, count - before)
                print(f"Following {name}, {count:,} orders: {one.mib:.0f} MiB")
    with sidecar(server, folder / "many-on", *LATER) as one:
        time.sleep(5)
        print(f"After a restart: {one.mib:.0f} MiB")
    overdue(server, folder / "many-on", most)


def of_one_patient(server: int, folder: Path, count: int) -> None:
    with sidecar(server, folder / "one", *LATER) as one:
        place(one, orders(count), count)
    print("For one patient. ", end="")
    overdue(server, folder / "one", count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["agent", "many", "one"], help="any of agent, many and one")

    options = parser.parse_args()
    parts = {
        "agent": beside_the_agent,
        "many": lambda server, folder: many_open(server, folder, 100_000),
        "one": lambda server, folder: of_one_patient(server, folder, 5000),
    }
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part {', '.join(unknown)}")
    for name in options.parts:
        with processes.folder() as folder, processes.upstream(server := free_port()):
            parts[name](server, Path(folder))


if __name__ == "__main__":
    main()
