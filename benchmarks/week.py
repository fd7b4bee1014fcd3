"""Plays a ward's week in simulated time, and many releases. The method is in docs/measurements/outcomes.md."""

import argparse
import json
import logging
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from readback_exporters.pages.outcomes import TITLES
from support.product import COMMAND
from support.promtool import promtool
from support.simulation import week

# The figures that the alert compares: the share of orders that each is of, and its rates in the week's two versions.
COMPARED = ((0.6, 0.09, 0.17), (0.6, 0.07, 0.07), (0.9, 0.12, 0.22), (0.9, 0.045, 0.12), (0.9, 0.01, 0.04))
BEFORE, AFTER = 14, 10  # days


def play_weeks(seed, orders):
    print(
        "| Server with | Orders | Deserved pages | Paged | False pages | Exact | In range | Largest error | Not known |"
    )
    print("|---|" + "--:|" * 8)
    shown = []
    for place, (name, site) in enumerate(week.SITES.items()):
        with tempfile.TemporaryDirectory() as scratch:
            played = week.play(site, seed + place, orders, folder := Path(scratch) / "ledger")
            asked = ("report", "--data-dir", folder, "--since", "2026-01-01", "--until", "2026-01-31", "--json")
            cards = json.loads(subprocess.run([*COMMAND, *asked], capture_output=True, check=True).stdout)["scorecards"]
            pages, deserved = week.pages(folder), played.forgotten_stat
        found = {card["agent_version"]: card["orders"]["fhir"] for card in cards}
        pairs = [(found[one]["rates"][figure], played.true_share(one, figure)) for one in found for figure in TITLES]
        exact = sum((rate["count"], rate["of"]) == true for rate, true in pairs)
        held = sum(rate["low"] <= count / of <= rate["high"] for rate, (count, of) in pairs)
        error = max(abs(rate["count"] / rate["of"] - count / of) for rate, (count, of) in pairs)
        unread = max(rate["unread"] / (rate["of"] + rate["unread"]) for rate, _ in pairs)
        cells = f"{len(played.truth):,}", len(deserved), len(pages & deserved), len(pages - deserved)
        cells += f"{exact} of {len(pairs)}", f"{held} of {len(pairs)}", f"{100 * error:.1f} points", f"{unread:.0%}"
        print(f"| {name} | {' | '.join(map(str, cells))} |", flush=True)
        shown = shown or side_by_side(played, found)
    print(
        "\n| Figure | Version 1, true | Reported | Version 2, true | Reported |\n|---|" + "--:|" * 4, *shown, sep="\n"
    )


def side_by_side(played, found):
    rows = {title: [] for title in (*TITLES.values(), "Median time to signature")}
    for version in "12":
        for figure, title in TITLES.items():
            (count, of), rate = played.true_share(version, figure), found[version]["rates"][figure]
            rows[title] += (
                f"{count / of:.1%}",
                f"{rate['count'] / rate['of']:.1%} ({rate['low']:.1%} to {rate['high']:.1%})",
            )
        true, wait = statistics.median_low(played.waits[version]), found[version]["time_to_signature"]["median"]
        rows["Median time to signature"] += f"{true:.0f} s", f"{wait['value']} s ({wait['low']} to {wait['high']})"
    return [f"| {title} | {' | '.join(cells)} |" for title, cells in rows.items()]


def fires(new, of_new, old, of_old):
    """`ReadbackVersionWorse`, in Python, since promtool is too slow for so many releases."""
    h = 2 * (
        np.arcsin(np.sqrt((new + 3 / 8) / (of_new + 3 / 4))) - np.arcsin(np.sqrt((old + 3 / 8) / (of_old + 3 / 4)))
    )
    error = np.sqrt(1 / np.maximum(of_new, 1) + 1 / np.maximum(of_old, 1))
    return (np.minimum(of_new, of_old) >= 100) & (h > 0.2) & (h > 3.5 * error)


def check_against_promtool():
    """The real rule must begin to fire at the very count at which `fires` does."""
    for old, of_old, of_new in ((0, 100, 100), (30, 3000, 120), (100, 1000, 400), (9000, 90_000, 50_000)):
        least = next(count for count in range(of_new) if fires(count, of_new, old, of_old))
        for new in (least - 1, least):
            series = {}
            for version, count, of in ((1, old, of_old), (2, new, of_new)):
                whose = f'agent="a", agent_version="{version}", source="fhir", ledger="L"'
                for answer, value in (("yes", count), ("no", of - count)):
                    series[f'readback_order_figures{{{whose}, figure="edited", answer="{answer}"}}'] = value
                for which in ("first", "last"):
                    series[f'readback_order_placed_timestamp_seconds{{{whose}, which="{which}"}}'] = version
            samples = [{"labels": "{}", "value": 1}] * (new == least)
            expected = {"expr": 'count(ALERTS{alertname="ReadbackVersionWorse"})', "exp_samples": samples}
            with tempfile.TemporaryDirectory() as scratch:
                promtool(Path(scratch), {name: str(one) for name, one in series.items()}, promql_expr_test=[expected])


def first_alarms(rng, releases, a_day, is_worse, swing):
    """The hour of each release's first alarm, or infinity. `swing` is how much each day's rates vary by themselves."""
    fired = np.zeros((releases, AFTER * 24), bool)
    for part, before, worse in COMPARED:
        days = rng.lognormal(-(swing**2) / 2, swing, (releases, BEFORE + AFTER)).repeat(24, axis=1)
        rates = days * np.repeat([before, worse if is_worse else before], [BEFORE * 24, AFTER * 24])
        counts = rng.binomial(orders := rng.poisson(part * a_day / 24, rates.shape), rates.clip(max=1))
        old, of_old = (one[:, : BEFORE * 24].sum(axis=1, keepdims=True) for one in (counts, orders))
        new, of_new = (one[:, BEFORE * 24 :].cumsum(axis=1) for one in (counts, orders))
        fired |= fires(new, of_new, old, of_old)
    return np.where(fired.any(axis=1), fired.argmax(axis=1) + 1, np.inf)


def play_releases(seed, releases):
    check_against_promtool()
    print("\n| Orders a day | False alarms | If days differ | A worse version is found | After, in the median |")
    print("|--:" * 5 + "|")
    rng = np.random.default_rng(seed)
    for a_day in (30, 300, 3000):
        cases = (False, 0), (False, 0.2), (True, 0)
        *equal, worse = (first_alarms(rng, releases, a_day, *case) for case in cases)
        shares = " | ".join(f"{np.isfinite(one).mean():.1%}" for one in (*equal, worse))
        print(f"| {a_day:,} | {shares} | {np.median(worse[np.isfinite(worse)]) * a_day / 24:.0f} orders |")


def main():
    parser = argparse.ArgumentParser(prog="python benchmarks/week.py", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--orders", type=int, default=2100, help="of the agent's, in each week; 0 plays none")
    parser.add_argument("--releases", type=int, default=10_000, help="for each figure of the alert; 0 plays none")
    given = parser.parse_args()
    logging.disable()
    if given.orders:
        play_weeks(given.seed, given.orders)
    if given.releases:
        play_releases(given.seed, given.releases)


if __name__ == "__main__":
    main()
