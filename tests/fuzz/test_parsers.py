"""FUZZ_EXAMPLES=20000 gives a long run, which differs each time."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz import TARGETS
from fuzz.mutating import mutated

LONG = int(os.environ.get("FUZZ_EXAMPLES", 0))

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore:invalid.*escape:DeprecationWarning")


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_takes_any_bytes(name):
    run, samples = TARGETS[name]

    @settings(max_examples=LONG or 100, derandomize=not LONG, database=None)
    @given(st.randoms(use_true_random=True).map(lambda chance: mutated(chance, samples)))
    def holds(data):
        run(data)

    for sample in samples:
        run(sample)
    holds()
