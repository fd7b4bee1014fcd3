"""The rules give the results that were recorded. docs/contributing.md says how to record them again."""

import pytest

from readback_rules.fhir import bodies
from support import frozen
from support.frozen import checks, claims, orders


@pytest.mark.parametrize(("name", "module"), [("checks", checks), ("claims", claims), ("orders", orders)])
def test_no_recorded_result_has_changed(name, module):
    pairs = zip(frozen.read(name), bodies.load(bodies.dump(list(module.results()))), strict=True)
    assert [(recorded, now) for recorded, now in pairs if recorded != now] == []
