"""A fault campaign against `readback serve` and real FHIR servers. The method is in docs/measurements/accuracy.md."""

import argparse
import contextlib
import itertools
import multiprocessing
import os
import sys
import traceback
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, as_completed

import report
import rounds
from rounds import Round
from scoring import FAILURES

WRITES = {"sekmet": 600, "Medplum": 200, "HAPI": 400}  # in a round; Medplum's router searches more slowly as it fills
TURNS = ("sekmet", "Medplum", "HAPI", "Medplum", "sekmet")  # Their number is odd, so each server meets both modes.
MODES = ("observe", "enforce")
# A round needs about half a core. With no time to spare, the machine would add timeouts of its own to the faults.
AT_ONCE = max(3 * (os.cpu_count() or 1) // 2, 1)


def arguments():
    parser = argparse.ArgumentParser(prog="python benchmarks/campaign", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, nargs="+", default=[1], help="the figures of several are pooled")
    add("--writes", type=int, default=10_000, help="planned for each seed; retries add to them")
    add("--at-once", type=int, default=AT_ONCE, metavar="ROUNDS")
    add("--first-round", type=int, default=0, help="to play again a round that failed")
    add("--server", choices=WRITES, help="use only this server")
    add("--mode", choices=MODES, help="use only this mode")
    add("--only", default="", metavar="TEXT", help="use only the faults with this in their name")
    add("--during", default="", metavar="TEXT", help="use only the circumstances with this in their name")
    add("--show", nargs="+", default=["wrong verdict"], metavar="MARK", help="trace these too, such as unverifiable")
    add("flags", nargs="*", help="after --, more flags for `readback serve`")
    return parser.parse_args()


def rounds_of(seed, given):
    left = given.writes
    for number in itertools.count(given.first_round):
        server, mode = given.server or TURNS[number % len(TURNS)], given.mode or MODES[number % len(MODES)]
        writes = min(WRITES[server], left)
        yield Round(seed, number, server, mode, writes, given.only, given.during, tuple(given.flags))
        if (left := left - writes) <= 0:
            return


def main():
    given = arguments()
    planned = [one for seed in given.seed for one in rounds_of(seed, given)]
    lanes, broken = defaultdict(list), []
    with contextlib.ExitStack() as stack:
        shared = {
            name: stack.enter_context(rounds.running(name)) for name in rounds.SHARED & {r.server for r in planned}
        }
        pool = stack.enter_context(ProcessPoolExecutor(given.at_once, multiprocessing.get_context("spawn")))
        stack.callback(pool.shutdown, cancel_futures=True)
        shown = {*FAILURES, *given.show}
        playing = {pool.submit(rounds.play, one, shared.get(one.server), shown): one for one in planned}
        for done in as_completed(playing):
            one = playing[done]
            if error := done.exception():
                broken.append(one)
                print(*traceback.format_exception(error), f"broken: {one.command}", sep="", file=sys.stderr)
                continue
            rows, traces = done.result()
            lanes[one.server, one.mode] += rows
            print(*traces, f"{len(rows)} writes: {one.command}", sep="\n", file=sys.stderr)
    print(report.markdown(dict(sorted(lanes.items()))))
    if broken:
        print(f"\n**{len(broken)} of {len(planned)} rounds broke down, and are not in these figures.**")
    return bool(broken) or any(report.count(rows)[mark] for rows in lanes.values() for mark in FAILURES)


if __name__ == "__main__":
    sys.exit(main())
