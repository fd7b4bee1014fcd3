"""Each context rule reads its own example as it says, and is needed for that."""

import pytest

from readback_proxy.config.vocabulary import vocabulary
from readback_rules.claims import reading
from readback_rules.claims.context import rules

each_rule = pytest.mark.parametrize("rule", rules.built_in().all, ids=lambda rule: rule.id)


def read(text, context=None):
    """A tentative claim is left out, unless the text has only such, and then it has a question mark."""
    claims = reading.read(text, vocabulary(), context=context).claims
    firm = [f"{one.stance} {one.act} {one.what}" for one in claims if one.force != "tentative"]
    return ", ".join(firm) or ", ".join(f"{one.stance}? {one.act} {one.what}" for one in claims)


@each_rule
def test_a_rule_reads_its_example(rule):
    assert read(rule.example) == rule.reads


@each_rule
def test_without_the_rule_its_example_is_read_otherwise(rule):
    others = rules.Rules([other for other in rules.built_in().all if other is not rule])
    assert read(rule.example, others) != rule.reads
