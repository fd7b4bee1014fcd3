"""How well probabilities foretold outcomes: four usual figures, each with a bootstrap interval.

A bootstrap sample only changes how often each distinct pair of probability and outcome occurs. So the pairs are sorted
once, and a sample is a row of weights, which is scored without sorting again.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

SAMPLES = 1000
SEED = 0
ECE_BINS = 5
PLOT_BINS = 10

_AT_ONCE = 100_000  # weights; more would leave the processor's cache

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]


class Figure(Struct, frozen=True):
    value: float | None = None
    low: float | None = None
    high: float | None = None


class Bin(Struct, frozen=True):
    low: float
    high: float
    count: int
    predicted: float | None  # the mean probability
    observed: float | None  # the share that happened


class Scores(Struct, kw_only=True):
    auroc: Figure = Figure()
    auprc: Figure = Figure()
    brier: Figure = Figure()
    ece: Figure = Figure()
    ece_of_probability: Figure = Figure()
    used: int = 0
    happened: int = 0
    bins: list[Bin] = []


def score(probabilities: Sequence[float], outcomes: Sequence[bool], cases: Sequence[int] = ()) -> Scores:
    """Predictions of one case, numbered from 0, are resampled together, since they share its outcome."""
    if not probabilities:
        return Scores()
    given, happened = np.array(probabilities, np.float64), np.array(outcomes, np.bool_)
    pairs = _Pairs(given, happened)
    values = pairs.figures(pairs.counts[None, :])[:, 0]
    sampled = np.hstack([pairs.figures(weights) for weights in pairs.samples(np.array(cases, np.int64))])
    auroc, auprc, brier, ece, of_probability = map(_figure, values, sampled)
    return Scores(
        auroc=auroc,
        auprc=auprc,
        brier=brier,
        ece=ece,
        ece_of_probability=of_probability,
        used=len(given),
        happened=int(happened.sum()),
        bins=_reliability(given, happened),
    )


class _Pairs:
    """Those that happened come first, and each kind is in falling order of probability."""

    def __init__(self, given: Floats, happened: NDArray[np.bool_]) -> None:
        (yes, of_yes), (no, of_no) = (np.unique(-given[which], return_inverse=True) for which in (happened, ~happened))
        self._split, self._of_row = len(yes), np.empty(len(given), np.int64)
        self._of_row[happened], self._of_row[~happened] = of_yes, of_no + len(yes)
        self.counts = np.bincount(self._of_row)
        self._above, self._as_high = np.searchsorted(no, yes, "left"), np.searchsorted(no, yes, "right")
        probability = -np.concatenate([yes, no])
        self._error = (np.arange(len(probability)) < len(yes)) - probability
        self._squared = self._error**2

        # Both ECEs add up the errors within bins, so neighbours that share their bins are added up once.
        is_foretold = probability > 0.5
        confident, plain = _bin(np.maximum(probability, 1 - probability), ECE_BINS), _bin(probability, ECE_BINS)
        self._starts = starts = np.flatnonzero(np.diff((confident * ECE_BINS + plain) * 2 + is_foretold, prepend=-1))
        # Where "no" is foretold, accuracy less confidence is the error with its sign turned.
        by_confidence = np.eye(ECE_BINS)[confident[starts]] * np.where(is_foretold[starts], 1, -1)[:, None]
        self._binnings = by_confidence, np.eye(ECE_BINS)[plain[starts]]

    def samples(self, cases: Counts) -> Iterator[Counts]:
        generator, rows, pairs = np.random.default_rng(SEED), len(self._of_row), len(self.counts)
        units = int(cases.max()) + 1 if len(cases) else rows
        is_coarse = units == rows and pairs * 10 < rows  # as when agents round to two digits
        step, in_order = max(1, _AT_ONCE // (pairs if is_coarse else rows)), np.sort(self._of_row)
        for done in range(0, SAMPLES, step):
            many = min(step, SAMPLES - done)
            if is_coarse:
                yield generator.multinomial(rows, self.counts / rows, many)
                continue
            drawn = generator.integers(units, size=(many, units))
            if units < rows:
                yield _tallies(np.tile(self._of_row, (many, 1)), pairs, _tallies(drawn, units).take(cases, axis=1))
            else:
                yield _tallies(drawn if pairs == rows else in_order.take(drawn), pairs)

    def figures(self, weights: Counts) -> Floats:
        """One column for each row of weights. What is undefined is NaN."""
        yes = weights[:, : self._split]
        hits, alarms = yes.cumsum(axis=1), np.zeros((len(weights), weights.shape[1] - self._split + 1), np.int64)
        np.cumsum(weights[:, self._split :], axis=1, out=alarms[:, 1:])
        positives, negatives = yes.sum(axis=1), alarms[:, -1]
        above, as_high = alarms.take(self._above, axis=1), alarms.take(self._as_high, axis=1)
        of_both = np.where(positives * negatives > 0, positives, np.nan)
        total, real = positives + negatives, weights.astype(np.float64)
        errors = np.add.reduceat(real * self._error, self._starts, axis=1)
        return np.array(
            [
                1 - (yes * (above + as_high)).sum(axis=1) / (2 * of_both * negatives),  # a tie counts half
                (yes * hits / np.maximum(hits + as_high, 1)).sum(axis=1) / of_both,
                np.einsum("ij,j->i", real, self._squared) / total,
                *(np.abs(errors @ binning).sum(axis=1) / total for binning in self._binnings),
            ]
        )


def _tallies(drawn: Counts, size: int, weights: Counts | None = None) -> Counts:
    """For each row, how often it holds each number below `size`."""
    many = len(drawn)
    apart = drawn + np.arange(many)[:, None] * size if many > 1 else drawn
    counts = np.bincount(apart.ravel(), None if weights is None else weights.ravel(), many * size)
    return counts.astype(np.int64, copy=False).reshape(many, size)


def _bin(values: Floats, count: int) -> Counts:
    """Bins are (low, high], and 0 is in the first. Rounding keeps a value such as 1 - 0.2 on its edge."""
    return np.maximum(np.ceil(np.round(values * count, 12)).astype(np.int64) - 1, 0)


def _figure(value: float, sampled: Floats) -> Figure:
    if np.isnan(value):
        return Figure()
    low, high = np.nanpercentile(sampled, (2.5, 97.5))
    return Figure(float(value), float(low), float(high))


def _reliability(given: Floats, happened: NDArray[np.bool_]) -> list[Bin]:
    places, bins = _bin(given, PLOT_BINS), []
    for place in range(PLOT_BINS):
        count = int((inside := places == place).sum())
        means = (float(np.sort(given[inside]).mean()), float(happened[inside].mean())) if count else (None, None)
        bins.append(Bin(place / PLOT_BINS, (place + 1) / PLOT_BINS, count, *means))
    return bins
