"""A date reads the same wherever a user writes it, and is never guessed."""

import contextlib
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readback_proxy.base.dates import read_date
from readback_proxy.base.errors import Problem
from readback_proxy.calibration import outcome_import
from readback_proxy.config import suppressions
from readback_proxy.config.runtime import LoadedConfig
from readback_proxy.config.settings import Settings
from readback_rules.risks.joining import Outcomes
from support import interface

DAY = datetime(2027, 3, 4, tzinfo=UTC)
TO_ITS_END = 86399


def as_flag(name):
    command = interface.commands()["readback report"]
    return lambda written, path: command.make_context("report", [f"--{name}", written]).params[name].timestamp()


def as_setting(written, path):
    return LoadedConfig.of(Settings(upstream="https://example.org/r4", quiet_until=written)).quiet_until - TO_ITS_END


def in_suppressions(written, path):
    path.write_text(f"- kind: altered\n  path: language\n  owner: a\n  reason: b\n  expires: {written}\n")
    return suppressions.read(path)[0].expires - TO_ITS_END


def in_outcomes(written, path):
    path.write_text(f"patient,outcome,known\np1,1,{written}\n")
    predicted = SimpleNamespace(patient="Patient/p1", encounter="", names=("sepsis",))
    [outcome], _ = outcome_import.read(
        path, SimpleNamespace(predictions=[predicted], outcomes=Outcomes([])), "sepsis", ()
    )
    return outcome.known


@pytest.mark.parametrize(
    ("read", "place"),
    [
        (as_flag("since"), "--since"),
        (as_flag("until"), "--until"),
        (as_setting, "quiet_until"),
        (in_suppressions, "line 1: expires"),
        (in_outcomes, "row 2"),
    ],
)
def test_each_place_reads_dates_alike(tmp_path, read, place):
    for written in ("2027-03-04", "2027/03/04", "4 Mar 2027"):
        assert read(written, tmp_path / "file") == DAY.timestamp()
    with pytest.raises(Problem, match=f"{place}: '03/04/2027' is ambiguous"):
        read("03/04/2027", tmp_path / "file")


@pytest.mark.parametrize(
    "form", ["%F", "%Y%m%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%a %F", "%G-W%V-%u"]
)
@given(day=st.dates(datetime(1970, 1, 1, tzinfo=UTC).date(), datetime(2999, 1, 1, tzinfo=UTC).date()))
def test_a_form_with_one_meaning_is_read(form, day):
    assert read_date("key", day.strftime(form)).date() == day


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"])
@given(day=st.dates(DAY.date(), DAY.date().replace(year=2028)))
def test_numbers_before_the_year_are_read_only_if_their_order_is_plain(form, day):
    if day.day > 12 or day.day == day.month:
        assert read_date("key", day.strftime(form)).date() == day
    else:
        with pytest.raises(Problem, match="is ambiguous"):
            read_date("key", day.strftime(form))


@pytest.mark.parametrize(
    "time", ["T14:00Z", "_14:00", " 2:00 PM", "T15:00:00.000+01:00", " 15:00:00+01", "T0900-0500", " 16:00 UTC+2"]
)
def test_a_time_is_kept_also_where_a_day_would_hold_to_its_end(time):
    assert read_date("key", f"2027-03-04{time}", to_end_of_day=True) == DAY.replace(hour=14)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("4 Mar 27", "no year of four digits"),
        ("27-03-04", "no year of four digits"),
        ("4 March", "no year of four digits"),
        ("Friday", "no year of four digits"),
        ("March 2027", "no single day"),
        ("2027", "no single day"),
        ("2027-03-04 14:00 CST", "time zone"),
        ("2027-02-30", "is no date"),
        ("2027-13-04", "is no date"),
        ("46450", "is no date"),  # as a spreadsheet stores a day
        ("2027-03-04T14:00+99:00", "is no date"),
        ("", "is no date"),
    ],
)
def test_what_is_not_one_day_is_refused_with_its_cause(written, cause):
    with pytest.raises(Problem, match=cause):
        read_date("key", written)


@given(st.lists(st.sampled_from([*"0139-/.:+ TZWé²", "2027", "Mar", "PM", "UTC", "9" * 30, "nan"])).map("".join))
def test_no_text_gives_a_traceback(written):
    with contextlib.suppress(Problem):
        read_date("key", written, to_end_of_day=True)
