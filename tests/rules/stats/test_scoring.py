"""The figures are scikit-learn's."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from readback_rules.risks.joining import Scored
from readback_rules.stats import scoring
from readback_rules.stats.calibration import report, scores
from readback_rules.stats.scoring import Figure, score


def sample(size, digits, seed=0):
    chance = np.random.default_rng(seed)
    risks = chance.random(size)
    return np.round(risks**0.7, digits), np.r_[True, False, chance.random(size - 2) < risks[2:]]


def ece(levels, hits):
    bins = [(np.round(levels, 12) > (n / 5 if n else -1)) & (np.round(levels, 12) <= (n + 1) / 5) for n in range(5)]
    return sum(inside.mean() * abs(hits[inside].mean() - levels[inside].mean()) for inside in bins if inside.any())


def expected(p, y):
    return {
        "auroc": metrics.roc_auc_score(y, p),
        "auprc": metrics.average_precision_score(y, p),
        "brier": metrics.brier_score_loss(y, p),
        "ece": ece(np.maximum(p, 1 - p), (p > 0.5) == y),
        "ece_of_probability": ece(p, y),
    }


@pytest.mark.parametrize("digits", [0, 1, 2, 12])
@pytest.mark.parametrize("size", [2, 7, 400])
def test_the_figures_are_scikit_learns_with_and_without_ties(size, digits):
    p, y = sample(size, digits, size + digits)
    found = score(list(p), list(y))
    for name, value in expected(p, y).items():
        assert getattr(found, name).value == pytest.approx(value, abs=1e-12), name


def test_where_all_are_tied_ranking_is_chance():
    found = score([0.3] * 4, [True, False, False, False])
    assert (found.auroc.value, found.auprc.value) == (0.5, metrics.average_precision_score([1, 0, 0, 0], [0.3] * 4))


@pytest.mark.filterwarnings("ignore:Only one class")
@pytest.mark.parametrize("happened", [True, False])
@pytest.mark.parametrize("p", [[0.9], [0.1, 0.5, 0.5, 1.0]])
def test_one_class_cannot_be_ranked_and_still_has_an_error(p, happened):
    found, y = score(p, [happened] * len(p)), [int(happened)] * len(p)
    assert np.isnan(metrics.roc_auc_score(y, p))
    assert found.auroc == found.auprc == Figure(None, None, None)
    assert found.brier.value == pytest.approx(metrics.brier_score_loss(y, p, pos_label=1))


def test_errors_that_cancel_in_the_ece_of_confidence_show_in_that_of_p():
    found = score([0.9] * 10 + [0.1] * 10, [True] * 10 + [True] * 2 + [False] * 8)
    assert (found.ece.value, found.ece_of_probability.value) == pytest.approx((0, 0.1))


def test_the_bins_are_scikit_learns():
    p, y = sample(500, 12)
    observed, predicted = calibration_curve(y, p, n_bins=10)
    bins = [one for one in score(list(p), list(y)).bins if one.count]
    assert [one.observed for one in bins] == pytest.approx(observed)
    assert [one.predicted for one in bins] == pytest.approx(predicted)


def test_an_interval_is_scikit_learns_on_the_same_samples(monkeypatch):
    monkeypatch.setattr(scoring, "SAMPLES", 40)
    p, y = sample(60, 1)
    drawn = np.random.default_rng(scoring.SEED).integers(30, size=(40, 30))
    each = [expected(p[rows], y[rows]) for rows in np.hstack([2 * drawn, 2 * drawn + 1])]
    found = score(list(p), list(y), [row // 2 for row in range(60)])
    for name in each[0]:
        figure = getattr(found, name)
        assert [figure.low, figure.high] == pytest.approx(np.percentile([one[name] for one in each], (2.5, 97.5)))


@pytest.mark.parametrize("digits", [1, 3, 12])
def test_an_interval_has_the_width_that_theory_gives_in_any_order_of_rows(digits):
    p, y = sample(1000, digits)
    found = score(list(p), list(y))
    assert found.brier.high - found.brier.low == pytest.approx(3.92 * np.std((p - y) ** 2) / 1000**0.5, rel=0.12)
    assert found == score(list(p[::-1]), list(y[::-1]))


def test_more_agents_on_the_same_cases_do_not_narrow_the_interval():
    rows = [Scored(p, y, case=str(n)) for n, (p, y) in enumerate(zip(*sample(200, 2), strict=True))]
    once, often = scores(rows).auroc, scores(rows * 9).auroc
    assert often.high - often.low == pytest.approx(once.high - once.low, rel=0.15)


def test_agents_stand_beside_their_average_and_vote_on_the_cases_that_all_predicted():
    given = {"1": (0.9, 0.6, 0.3), "2": (0.2, 0.4, 0.6), "3": (0.1, 0.1, 0.1), "4": (0.5, 0.5), "5": (0.5,)}
    rows = [Scored(p, case == "1", "abc"[n], case) for case, risks in given.items() for n, p in enumerate(risks)]
    found = report(rows, {})
    assert [(one.name, one.used) for one in found.by_agent] == [("a", 5), ("b", 4), ("c", 3)]
    assert [(one.name, one.used) for one in found.ensemble.agents] == [("a", 3), ("b", 3), ("c", 3)]
    assert found.ensemble.average.brier.value == pytest.approx(metrics.brier_score_loss([1, 0, 0], [0.6, 0.4, 0.1]))
    assert found.ensemble.vote.brier.value == pytest.approx(metrics.brier_score_loss([1, 0, 0], [2 / 3, 1 / 3, 0]))
