"""Looks for inputs on which a parser's time grows faster than their length, by repeating parts of the fuzz samples."""

import random
import sys
import time
from pathlib import Path

from accounts import Result

SHORT, LONG = 16_000, 64_000  # bytes
NOTICEABLE = 0.1  # seconds
STEEPEST = 9  # of the time at four times the length: 4 is linear, and 16 quadratic
SECONDS = 10  # for each parser

_FILLERS = [bytes([byte]) for byte in b" \t\n0aA.,/-_([{<\\\"'`*#:&"] + [b"a ", b"1 ", b"a/", b"A/", b"1.", b"\r\n"]


async def run(share):
    sys.path.append(str(Path(__file__).parents[3] / "tests"))
    from fuzz import TARGETS

    result, tried = Result(f"{len(TARGETS)} parsers"), 0
    for name, target in TARGETS.items():
        target.run(target.samples[0])
        chance, end = random.Random(name), time.process_time() + SECONDS * share
        while time.process_time() < end:
            before, part, after = _cut(chance, chance.choice(target.samples))
            short, long = (before + part * (size // len(part)) + after for size in (SHORT, LONG))
            tried += 1
            if _seconds(target.run, long, 1) > NOTICEABLE:
                times = [_seconds(target.run, data, 2) for data in (short, long)]
                if times[1] > max(NOTICEABLE, STEEPEST * times[0]):
                    where = f"{part[:40]!r} after {before[-30:]!r}"
                    result.faults.append(f"{name}: {times[0]:.2f} s and then {times[1]:.2f} s, with {where}")
                    break
    result.figures.append(f"{tried:,} inputs of {LONG:,} bytes")
    yield result


def _cut(chance, sample):
    at = chance.choice([0, len(sample), *(chance.randrange(len(sample)) for _ in range(8))])
    own = sample[at : at + chance.choice([1, 2, 3, 5, 8, 13, 40, 400])]
    if chance.random() < 0.5 and (again := sample.find(own[:3], at + 1)) > at:  # such as a whole item of a list
        own = sample[at:again]
    part = own if own and chance.random() < 0.6 else chance.choice(_FILLERS)
    return sample[:at], part, chance.choice([sample[at:], sample[at:], b"!" + sample[at:], b""])


def _seconds(parse, data, times):
    def once():
        began = time.process_time()
        parse(data)
        return time.process_time() - began

    return min(once() for _ in range(times))
