"""Enforce mode waits less than observe mode only where that lets it correct the answer."""

import pytest

from readback_rules.events import Lag, Profile
from readback_rules.verdicts.lag import enforced_settle


@pytest.mark.parametrize(
    ("profile", "chosen", "expected"),
    [
        pytest.param(Profile(), None, 30, id="the lag is not known"),
        pytest.param(Profile(), 2, 2, id="the operator chose"),
        pytest.param(Profile(too_short=2), 2, 30, id="the operator's choice proved too short"),
        pytest.param(Profile(read=Lag(20, 1.0)), None, 2, id="twice the lag fits within the hold"),
        pytest.param(Profile(read=Lag(20, 2.0)), None, 30, id="twice the lag exceeds the hold"),
    ],
)
def test_the_settle_time_in_enforce_mode(profile, chosen, expected):
    assert enforced_settle(profile, "read", chosen, hold=3) == expected
