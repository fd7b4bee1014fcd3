from types import SimpleNamespace

import pytest

from readback_rules.workflows.sessions import session_at


@pytest.mark.parametrize(("at", "times"), [(0, [1, 11]), (29, [1, 11]), (30, [30, 35]), (99, [50])])
def test_a_long_pause_ends_a_run(at, times):
    steps = [SimpleNamespace(at=time) for time in (50, 1, 30, 11, 35)]
    assert [step.at for step in session_at(steps, at, max_pause=10)] == times
