"""A target takes any bytes, and may raise nothing. Its samples are valid inputs, from which the others are made."""

import contextlib
import itertools
import json
from collections.abc import Callable
from typing import NamedTuple

from readback_rules.fhir import bodies


class Target(NamedTuple):
    run: Callable[[bytes], None]
    samples: list[bytes]


TARGETS: dict[str, Target] = {}


def target(*samples):
    def register(run):
        TARGETS[run.__name__] = Target(run, [as_bytes(sample) for sample in samples])
        return run

    return register


def as_bytes(sample):
    return sample if isinstance(sample, bytes) else sample.encode() if isinstance(sample, str) else bodies.dump(sample)


def json_in(data):
    """None if the bytes are no JSON that Readback takes."""
    with contextlib.suppress(bodies.Unreadable):
        return bodies.load(bodies.bounded(data))
    return None


def same_json(one, other):
    return json.dumps(one, default=float, sort_keys=True) == json.dumps(other, default=float, sort_keys=True)


def in_pieces(data):
    """Cut at places that depend on the bytes alone. A long input has long pieces, as on the wire."""
    sizes, start = itertools.cycle(1 + byte % 7 + len(data) // 200 for byte in data[-8:] or b"x"), 0
    while start < len(data):
        yield data[start : (start := start + next(sizes))]
