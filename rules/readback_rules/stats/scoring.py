"""Scores how well probabilities predicted outcomes: AUROC, AUPRC, Brier score and ECE, with bootstrap intervals.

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

_BATCH_WEIGHTS = 100_000  # a larger batch would not fit in the processor's cache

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
    """Predictions with the same number in `cases` (from 0) are resampled together, since they share an outcome."""
    if not probabilities:
        return Scores()
    predicted, happened = np.array(probabilities, np.float64), np.array(outcomes, np.bool_)
    pairs = _Pairs(predicted, happened)
    values = pairs.figures(pairs.counts[None, :])[:, 0]
    sampled = np.hstack([pairs.figures(weights) for weights in pairs.samples(np.array(cases, np.int64))])
    auroc, auprc, brier, ece, of_probability = map(_figure, values, sampled)
    return Scores(
        auroc=auroc,
        auprc=auprc,
        brier=brier,
        ece=ece,
        ece_of_probability=of_probability,
        used=len(predicted),
        happened=int(happened.sum()),
        bins=_reliability(predicted, happened),
    )


class _Pairs:
    """The distinct pairs of probability and outcome: positives and then negatives, each by falling probability."""

    def __init__(self, predicted: Floats, happened: NDArray[np.bool_]) -> None:
        yes, of_yes = np.unique(-predicted[happened], return_inverse=True)
        no, of_no = np.unique(-predicted[~happened], return_inverse=True)
        self._split, self._of_row = len(yes), np.empty(len(predicted), np.int64)
        self._of_row[happened], self._of_row[~happened] = of_yes, of_no + len(yes)
        self.counts = np.bincount(self._of_row)
        self._above, self._as_high = np.searchsorted(no, yes, "left"), np.searchsorted(no, yes, "right")
        probability = -np.concatenate([yes, no])
        self._error = (np.arange(len(probability)) < len(yes)) - probability
        self._squared = self._error**2

        # Both ECEs add up errors within bins, so each run of pairs that share both bins is summed only once.
        predicts_yes = probability > 0.5
        confident, plain = _bin(np.maximum(probability, 1 - probability), ECE_BINS), _bin(probability, ECE_BINS)
        self._starts = starts = np.flatnonzero(np.diff((confident * ECE_BINS + plain) * 2 + predicts_yes, prepend=-1))
        # Where "no" is predicted, accuracy minus confidence is the error with its sign reversed.
        by_confidence = np.eye(ECE_BINS)[confident[starts]] * np.where(predicts_yes[starts], 1, -1)[:, None]
        self._binnings = by_confidence, np.eye(ECE_BINS)[plain[starts]]

    def samples(self, cases: Counts) -> Iterator[Counts]:
        generator, rows, pairs = np.random.default_rng(SEED), len(self._of_row), len(self.counts)
        units = int(cases.max()) + 1 if len(cases) else rows
        is_coarse = units == rows and pairs * 10 < rows  # as when agents round to two digits
        step, in_order = max(1, _BATCH_WEIGHTS // (pairs if is_coarse else rows)), np.sort(self._of_row)
        for done in range(0, SAMPLES, step):
            batch = min(step, SAMPLES - done)
            if is_coarse:
                yield generator.multinomial(rows, self.counts / rows, batch)
                continue
            drawn = generator.integers(units, size=(batch, units))
            if units < rows:
                yield _tallies(np.tile(self._of_row, (batch, 1)), pairs, _tallies(drawn, units).take(cases, axis=1))
            else:
                yield _tallies(drawn if pairs == rows else in_order.take(drawn), pairs)

    def figures(self, weights: Counts) -> Floats:
        """Return a row for each figure, with a column for each row of weights. An undefined figure is NaN."""
        yes = weights[:, : self._split]
        true_positives = yes.cumsum(axis=1)
        false_positives = np.zeros((len(weights), weights.shape[1] - self._split + 1), np.int64)
        np.cumsum(weights[:, self._split :], axis=1, out=false_positives[:, 1:])
        positives, negatives = yes.sum(axis=1), false_positives[:, -1]
        above, as_high = false_positives.take(self._above, axis=1), false_positives.take(self._as_high, axis=1)
        of_both = np.where(positives * negatives > 0, positives, np.nan)
        total, real = positives + negatives, weights.astype(np.float64)
        errors = np.add.reduceat(real * self._error, self._starts, axis=1)
        return np.array(
            [
                1 - (yes * (above + as_high)).sum(axis=1) / (2 * of_both * negatives),  # a tie counts half
                (yes * true_positives / np.maximum(true_positives + as_high, 1)).sum(axis=1) / of_both,
                np.einsum("ij,j->i", real, self._squared) / total,
                *(np.abs(errors @ binning).sum(axis=1) / total for binning in self._binnings),
            ]
        )


def _tallies(drawn: Counts, size: int, weights: Counts | None = None) -> Counts:
    """Count, for each row of `drawn`, how often each number below `size` occurs in it."""
    batch = len(drawn)
    apart = drawn + np.arange(batch)[:, None] * size if batch > 1 else drawn
    counts = np.bincount(apart.ravel(), None if weights is None else weights.ravel(), batch * size)
    return counts.astype(np.int64, copy=False).reshape(batch, size)


def _bin(values: Floats, count: int) -> Counts:
    """Bins are (low, high], and 0 is in the first. Rounding keeps a value such as 1 - 0.2 on its edge."""
    return np.maximum(np.ceil(np.round(values * count, 12)).astype(np.int64) - 1, 0)


def _figure(value: float, sampled: Floats) -> Figure:
    if np.isnan(value):
        return Figure()
    low, high = np.nanpercentile(sampled, (2.5, 97.5))
    return Figure(float(value), float(low), float(high))


def _reliability(predicted: Floats, happened: NDArray[np.bool_]) -> list[Bin]:
    places, bins = _bin(predicted, PLOT_BINS), []
    for place in range(PLOT_BINS):
        count = int((inside := places == place).sum())
        means = (float(np.sort(predicted[inside]).mean()), float(happened[inside].mean())) if count else (None, None)
        bins.append(Bin(place / PLOT_BINS, (place + 1) / PLOT_BINS, count, *means))
    return bins
