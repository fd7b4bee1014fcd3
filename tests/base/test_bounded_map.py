"""A BoundedMap never outgrows its limit, and drops the key that was set longest ago."""

from readback_rules.bounded_map import BoundedMap


def test_the_key_that_was_set_longest_ago_is_dropped_and_handed_over():
    dropped = []
    known = BoundedMap(2, on_drop=lambda *item: dropped.append(item))
    known.update(a=1, b=2)
    known["a"] = 3
    assert (known["b"], dropped) == (2, [])  # reading a key does not make it newer
    known["c"] = 4
    assert (list(known.items()), dropped) == ([("a", 3), ("c", 4)], [("b", 2)])


def test_setdefault_keeps_to_the_limit_and_does_not_renew_a_key():
    known = BoundedMap(2)
    for key in "abac":
        known.setdefault(key, 0)
    assert list(known) == ["b", "c"]
