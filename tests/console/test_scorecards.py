"""Each agent's figures, in the console and in `readback report`."""

import re

from readback_rules.stats import scorecards
from readback_rules.stats.scorecards import DailyCount, Reviews
from support.console import WARD, Visitor, faulty
from support.fhir import order
from support.product import in_process, readback

WHY = {"by": "Pia Pharmacist", "reason": "Ada Quill got none."}


async def test_the_report_has_each_versions_figures_and_no_patient_data(ehr, folder, tmp_path):
    ehr.seed(*WARD)
    async with in_process(ehr.base, folder, agent="ward", agent_version="1", locate_patients=True) as proxy:
        await proxy.fhir("POST MedicationRequest", order(1), {"X-Readback-Agent-Version": "2"})
        await faulty(proxy, "write-only", order(2))
        await faulty(proxy, "tenfold", order(3), **{"X-Readback-Run": "for-ada"})
        for milligrams, verb, more in ((4, "resolve", {"reached_patient": "yes"}), (6, "retract", {})):
            await proxy.api(f"findings/{(await faulty(proxy, 'lose', order(milligrams)))['id']}/{verb}", WHY | more)
        await proxy.api("drill", WHY)
        shown = (await Visitor(proxy).get("scorecards")).text
    assert re.search(
        r"ward 1 Writes 4 Misreports 2 .*patient 1 not known for 1; 1 not resolved.*checked 75.0%.*alarms 50.0% of 2",
        shown,
    )
    ask = ("report", "--data-dir", folder, "--json", "--html", page := tmp_path / "report.html")
    first, second = (report := (await readback(*ask)).json)["scorecards"]
    assert (first["by_kind"], second["whole"]["writes"]) == ({"altered": 1, "not_stored": 1}, 1)
    written = page.read_text()
    assert (written.count('class="chart"'), "75.0%" in written) == (8, True)
    assert re.findall("(?i)ada|quill|warfarin|47/11|pharmacist|<script|src=|href=|https?:", written) == []
    await readback("ledger", "rebuild", "--data-dir", folder)
    assert (await readback(*ask)).json == report
    assert (await readback(*ask, "--until", "2020-01-31")).json["scorecards"] == []
    assert "swap the dates" in (await readback(*ask, "--since", "2020-02-01", "--until", "2020-01-31")).errors


def test_what_readback_retracted_itself_is_no_misreport_and_no_reviewers_false_alarm():
    reviews = [
        Reviews("a", "1", 0, "not_stored", state, review, None, number)
        for state, review, number in (
            ("retracted", None, 8),
            ("retracted", "retracted", 1),
            ("resolved", "resolved", 3),
        )
    ]
    reviews.append(Reviews("a", "1", 0, "order_unsigned", "open", None, None, 5))
    [card] = scorecards.report([], reviews, {}, 0, 0).scorecards
    assert (card.whole.misreports, card.whole.false_alarms.count, card.whole.false_alarms.of) == (3, 1, 4)


def test_a_long_period_has_several_days_to_a_point_and_loses_none():
    tallies = [
        DailyCount("a", "1", day, what, 1) for day in range(100, 465) for what in ("confirmed", "stable", "failed")
    ]
    report = scorecards.report(tallies, [], {}, 100, 464)
    [card] = report.scorecards
    assert (report.days_a_point, len(card.points), sum(point.writes for point in card.points)) == (6, 61, 365)
    assert (card.whole.stable.count, card.whole.stable.of) == (365, 365)
