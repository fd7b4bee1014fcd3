"""Shares and means, with their 95% intervals."""

import math
import statistics
from collections.abc import Iterable, Sequence

from msgspec import Struct

Z = statistics.NormalDist().inv_cdf(0.975)
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)  # Student's t, for 1 to 9 degrees of freedom


class Share(Struct):
    count: int
    of: int
    low: float
    high: float

    @property
    def value(self) -> float | None:
        return self.count / self.of if self.of else None


class Mean(Struct):
    value: float | None
    low: float | None
    high: float | None


def wilson(count: int, of: int) -> Share:
    if not of:
        return Share(0, 0, 0.0, 1.0)
    middle, width = count + Z**2 / 2, Z * math.sqrt(count * (of - count) / of + Z**2 / 4)
    low, high = ((middle + sign * width) / (of + Z**2) for sign in (-1, 1))
    return Share(count, of, low if count else 0.0, high if count < of else 1.0)


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return math.fsum(listed) / len(listed) if listed else None


def with_interval(values: Sequence[float]) -> Mean:
    """Return the mean of values between -1 and 1, with its t interval."""
    middle, freedom = mean(values), len(values) - 1
    if middle is None or not freedom:
        return Mean(middle, None, None)
    factor = _T[freedom - 1] if freedom <= len(_T) else Z + 2.37 / freedom + 3.1 / freedom**2
    width = factor * statistics.stdev(values) / math.sqrt(len(values))
    return Mean(middle, max(middle - width, -1), min(middle + width, 1))


def disagreement(groups: Iterable[int]) -> float:
    """Return the share of pairs whose members are in different groups, given the size of each group."""
    sizes = list(groups)
    return 1 - sum(math.comb(size, 2) for size in sizes) / math.comb(sum(sizes), 2)


def all_pass(passed: int, of: int, k: int) -> float:
    """Return pass^k: the chance that k runs, drawn without replacement, all passed."""
    return math.comb(passed, k) / math.comb(of, k)
