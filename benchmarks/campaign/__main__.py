"""A fault campaign against `readback serve` and real FHIR servers. The method is in docs/measurements/accuracy.md."""

import argparse
import asyncio
import itertools
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import report
from rounds import play
from scoring import FAILURES

ROUND = {"sekmet": 600, "Medplum": 200}  # writes; each search of Medplum's router takes longer as it fills
_MEDPLUM = (("Medplum", "enforce"), ("Medplum", "observe"))
LANES = (("sekmet", "observe"), *_MEDPLUM, ("sekmet", "enforce"), *_MEDPLUM)


def rounds(writes, first):
    for number in itertools.count(first):
        lane = LANES[number % len(LANES)]
        yield number, lane, min(ROUND[lane[0]], writes)
        if (writes := writes - ROUND[lane[0]]) <= 0:
            return


def main():
    parser = argparse.ArgumentParser(prog="python benchmarks/campaign", description=__doc__)
    parser.add_argument("--seed", type=int, nargs="+", default=[1], help="the figures of several are pooled")
    parser.add_argument("--writes", type=int, default=10_000, help="planned for each seed; retries add to them")
    parser.add_argument("--at-once", type=int, default=2, metavar="ROUNDS")
    parser.add_argument("--first-round", type=int, default=0, help="to play again a round that failed")
    parser.add_argument("--only", default="", metavar="TEXT", help="use only the faults with this in their name")
    shown = {"nargs": "+", "default": ["wrong verdict"], "metavar": "MARK"}
    parser.add_argument("--show", **shown, help="print these writes in full too, such as unverifiable")
    parser.add_argument("flags", nargs="*", help="after --, more flags for `readback serve`")
    given = parser.parse_args()

    def one_round(planned):
        seed, (number, lane, writes) = planned
        scores, oracle = asyncio.run(play(f"{seed}-{number}", writes, *lane, given.only, given.flags))
        shown = [report.in_full(one, oracle) for one in scores if one.marks & {*FAILURES, *given.show}]
        ending = f"seed {seed}, round {number} ({', '.join(lane)}): {len(scores)} writes"
        print("\n".join([*shown, ending]), file=sys.stderr)
        return lane, scores

    lanes = defaultdict(list)
    plan = itertools.product(given.seed, rounds(given.writes, given.first_round))
    with ThreadPoolExecutor(given.at_once) as pool:
        for lane, scores in pool.map(one_round, plan):
            lanes[lane] += scores
    print(report.markdown(dict(sorted(lanes.items()))))
    return any(report.count(scores)[mark] for scores in lanes.values() for mark in FAILURES)


sys.exit(main())
