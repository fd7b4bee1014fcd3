"""A small week of a ward, against the truth that the simulation keeps. `benchmarks/week.py` plays a full one."""

import asyncio
import json
import math
import re
import statistics
from string import Template

import pytest
from click.testing import CliRunner

import dashboards
from readback_proxy.cli.oversight import report
from readback_rules.stats.outcomes import OF_DRAFTS, OF_LIVE, Alike, Signatures, figures
from support.promtool import promtool
from support.simulation import week

BEST = "history, versions and dates"


def rates_of(folder, *flags):
    result = CliRunner().invoke(
        report, ["--data-dir", folder, "--since", "2026-01-01", "--until", "2026-01-31", *flags]
    )
    return {card["agent_version"]: card["orders"]["fhir"] for card in json.loads(result.stdout)["scorecards"]}


async def scrape(played):
    await played.sidecar.services.count_orders()
    text = (await played.sidecar.admin._health.scrape(""))[0].decode()
    return dict(re.findall(r"^(readback_(?:order|follow|time_to_sig|console).*) (\S+)$", text, re.M))


def total(series, name, **labels):
    named = ((key, value) for key, value in series.items() if key.partition("{")[0] == f"readback_{name}")
    return sum(float(value) for key, value in named if all(f'{k}="{v}"' in key for k, v in labels.items()))


@pytest.fixture(scope="module")
def best(tmp_path_factory):
    """It has scrapes from three hours after the new version began, and from the end."""

    async def meanwhile(played):
        await asyncio.sleep(week.WEEK / 2 + 3 * week.HOUR)
        played.early = await scrape(played)
        await asyncio.sleep(week.WEEK / 2 + 2 * week.DAY)
        played.late = await scrape(played)

    folder = tmp_path_factory.mktemp("week") / "ledger"
    return week.play(week.SITES[BEST], 3, 250, folder, meanwhile), folder


def test_the_report_gives_the_true_rates_and_no_patient_data(best, tmp_path):
    played, folder = best
    found = rates_of(folder, "--json", "--html", page := tmp_path / "report.html")
    for version in "12":
        rates, waits = found[version]["rates"], found[version]["time_to_signature"]["median"]
        counted = {figure: (one["count"], one["of"]) for figure, one in rates.items()}
        assert counted == {figure: played.true_share(version, figure) for figure in (*OF_DRAFTS, *OF_LIVE)}
        assert waits["value"] == pytest.approx(statistics.median_low(played.waits[version]), abs=1)
    assert all(one["count"] for one in found["2"]["rates"].values())
    shown = " ".join(re.sub("<[^>]*>", " ", page.read_text()).split())
    count, of = played.true_share("2", "declined")
    assert f"Declined {count / of:.1%} {count} of {of} " in shown
    assert re.findall(r"(?i)warfarin|Patient/|\bp\d+\.\d", shown) == []


def test_only_a_forgotten_stat_draft_pages(best):
    played, folder = best
    assert played.forgotten_stat
    assert week.pages(folder) == played.forgotten_stat


def test_a_new_version_has_no_rate_until_its_orders_are_old_enough(best):
    early = best[0].early
    assert total(early, "order_milestones_total", agent_version="2", milestone="decided") > 0
    counted = {one: total(early, "order_figures", agent_version="2", answer=one) for one in ("yes", "no", "young")}
    assert (counted["yes"], counted["no"], counted["young"] > 0) == (0, 0, True)
    assert total(early, "followed_orders") > 0


def test_the_metrics_and_the_dashboard_agree_with_the_report(best, tmp_path):
    (played, folder), late = best, best[0].late
    found = rates_of(folder, "--json")
    assert total(late, "order_milestones_total", milestone="reordered") == sum(
        played.true_share(version, "reordered")[0] for version in "12"
    )
    assert total(late, "time_to_signature_seconds_count") >= sum(map(len, played.waits.values())) > 0
    assert (total(late, "followed_orders"), total(late, "order_looks_total", outcome="unknown")) == (0, 0)

    given, queries = {"agent": "ward", "__range": "1h"}, {}
    for panel in dashboards.OUTCOMES["panels"]:
        queries[panel["title"]] = [Template(target["expr"]).substitute(given) for target in panel["targets"]]
    declined = found["2"]["rates"]["declined"]
    values = declined["count"] / declined["of"], declined["low"], declined["high"]
    checks = [f"{query} >= 0" for its in queries.values() for query in its]
    checks += [f"abs({query} - {value}) < 1e-4" for query, value in zip(queries["Declined"], values, strict=True)]
    checks += ['version:readback_worse_by:h{agent_version="2", figure="edited"}']  # what the alert rests on
    one = [{"labels": "{}", "value": 1}]
    expected = [{"expr": f"group({check})", "eval_time": "0m", "exp_samples": one} for check in checks]
    promtool(tmp_path, {name: str(float(value)) for name, value in late.items()}, promql_expr_test=expected)


@pytest.mark.parametrize("site", ["a tenth of the charts locked", "no history, versions or dates"])
def test_what_a_server_does_not_show_is_counted_as_not_known_and_pages_nobody(site, folder):
    played = week.play(week.SITES[site]._replace(locked=3 * week.SITES[site].locked), 4, 120, folder)
    unread = 0
    for version, found in rates_of(folder, "--json").items():
        for figure in ("declined", "unsigned", "edited", "withdrawn_early", "reordered"):
            rate = found["rates"][figure]
            assert rate["count"] <= played.true_share(version, figure)[0] <= rate["count"] + rate["unread"], figure
            unread += rate["unread"]
    assert unread > 0
    assert week.pages(folder) <= played.forgotten_stat


def alike(number, milestones, outcome="active", first="unsigned", source="fhir", is_overdue=False):
    return Alike("a", "1", source, first, outcome, milestones, True, True, is_overdue, number, 0, 0)


def test_orders_that_were_not_read_widen_the_range_and_sources_stay_apart():
    orders = [
        alike(70, "drafted decided signed_unchanged live watched "),
        alike(10, "drafted decided signed_unchanged unsigned live watched "),
        alike(15, "drafted ", "unknown"),
        alike(5, "", "unsigned", is_overdue=True),
        alike(7, "drafted ", "completed"),
        alike(9, "", "not_placed", "not_placed"),
        alike(500, "drafted decided unsigned ", "unsigned", source="cds_hooks"),
        alike(500, "", "unsigned", "", source="cds_hooks"),
    ]
    found = figures(orders, [])["a", "1"]
    rate = found["fhir"].rates["signed_unchanged"]
    assert (rate.count, rate.of, rate.unread, found["fhir"].not_placed) == (70, 80, 20, 9)
    assert (rate.low, rate.high) == pytest.approx((0.6042, 0.9448), abs=1e-4)  # Wilson's, of 70 and of 90 in 100
    rates = found["cds_hooks"].rates
    assert (rates["unsigned"].value, rates["unsigned"].unread, set(rates)) == (1, 0, set(OF_DRAFTS))


@pytest.mark.parametrize("signed", [9, 40, 333])
@pytest.mark.parametrize(("name", "part"), [("median", 0.5), ("p90", 0.9)])
def test_the_range_of_a_time_to_signature_holds_the_true_one_95_times_in_100(signed, name, part):
    waits = [Signatures("a", "1", "fhir", rank, 1) for rank in range(1, signed + 1)]
    wait = figures([alike(signed, "")], waits)["a", "1"]["fhir"].time_to_signature[name]
    below = range(wait.low or 0, wait.high or signed + 1)  # how many waits may be under the true quantile
    assert 0.945 < sum(math.comb(signed, k) * part**k * (1 - part) ** (signed - k) for k in below) < 0.9995
