"""Seeded races and faults on each kind of server, held against the simulated server's own knowledge."""

import pytest

from readback_rules.verdicts import assumptions
from support.simulation import ward

SEEDS = range(250)


@pytest.mark.parametrize("server", ward.SERVERS)
def test_no_misreport_passes_and_no_honest_write_pages(server):
    counts, failed = ward.play(ward.SERVERS[server], SEEDS)
    least_paged = 0.9 if server in ("numbered versions", "opaque versions") else 0.3
    assert (failed, counts["paged"] >= least_paged * counts["misreport"] > 0) == ([], True)


def test_a_check_that_always_takes_the_likeliest_history_is_caught(monkeypatch):
    monkeypatch.setattr("readback_rules.verdicts.decide.MARGIN", assumptions.MARGIN / 100)
    counts, _ = ward.play(ward.SERVERS["no history"], SEEDS)
    assert counts["miss"] > 0
