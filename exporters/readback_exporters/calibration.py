"""Prometheus gauges for how well agents' predicted risks matched what happened."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, get_args

from prometheus_client import CollectorRegistry, Gauge

from readback_exporters.pages.scores import MEASURES
from readback_rules.risks.joining import LeftOut

if TYPE_CHECKING:
    from readback_rules.stats.scoring import Scores

MAX_SERIES = 40  # pairs of an agent and an outcome


class CalibrationGauges:
    def __init__(self, registry: CollectorRegistry) -> None:
        def gauge(name: str, description: str, *labels: str) -> Gauge:
            return Gauge(f"readback_calibration_{name}", description, labels, registry=registry)

        whose = ("agent", "outcome")
        self._scores = gauge("score", "Scores of recent risk predictions, with 95% bounds.", *whose, "measure", "bound")
        self._outcomes = gauge("outcomes", "The known outcomes that the calibration scores use.", *whose, "happened")
        self._left_out = gauge("left_out", "Risk predictions that could not be scored.", "reason")
        self.set({}, {})

    def set(self, scores: Mapping[tuple[str, str], "Scores"], left_out: Mapping[LeftOut, int]) -> None:
        """A figure that is undefined has no series."""
        self._scores.clear()
        self._outcomes.clear()
        for whose, found in scores.items():
            self._outcomes.labels(*whose, "true").set(found.happened)
            self._outcomes.labels(*whose, "false").set(found.used - found.happened)
            for measure in MEASURES:
                for bound in ("value", "low", "high"):
                    if (value := getattr(getattr(found, measure), bound)) is not None:
                        self._scores.labels(*whose, measure, bound).set(value)
        for reason in get_args(LeftOut):
            self._left_out.labels(reason).set(left_out.get(reason, 0))
