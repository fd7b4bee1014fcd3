"""A finding, and how it gets its id.

One cause gives one page. A finding's id derives from its kind and its subject, and writes with the same cause have the
same subject, so they extend one finding. The entries of a Bundle for one patient share a subject, and so do all the
duplicates of one order. Findings about different patients stay apart, and share a `cause`.

Ids outlive an erasure, and a digest of patient data would confirm a guess at it. So an id derives only from ids that
Readback made, and from fixed words. The first call, claim or write that showed a finding stands in for its patient.
"""

import hashlib
from collections.abc import Mapping

from msgspec import Struct

from readback_rules.events import Kind, Layer, Severity, Urgency
from readback_rules.findings import ranking
from readback_rules.findings.suppressions import Suppression


class Policy(Struct, frozen=True):
    """What users have chosen."""

    severities: Mapping[str, Severity] = {}
    suppressions: tuple[Suppression, ...] = ()
    high_alert: tuple[str, ...] = ranking.HIGH_ALERT


class Finding(Struct, kw_only=True):
    id: str
    kind: Kind
    severity: Severity
    layer: Layer
    summary: str
    cause: str
    cause_in_words: str
    urgency: Urgency
    suppressed_by: tuple[str, ...]
    resources: tuple[str, ...]


def make_id(prefix: str, *parts: object) -> str:
    return prefix + hashlib.sha256(" ".join(map(str, parts)).encode(errors="replace")).hexdigest()[:19]
