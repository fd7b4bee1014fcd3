"""Finds where a shadow server behaved differently from the record's server, on a write or on a read.

Throughout, `ours` is what the record's server holds, and `theirs` what the shadow holds.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from readback_rules.changes import words
from readback_rules.changes.compare import compare
from readback_rules.changes.elements import without_indexes
from readback_rules.conversation.run_history import Violation
from readback_rules.events import Difference
from readback_rules.fhir import types
from readback_rules.fhir.answers import Answer
from readback_rules.fhir.bodies import Resource, dicts, text
from readback_rules.fhir.references import References
from readback_rules.fhir.resources import entries_of, key_of, patient_of
from readback_rules.fhir.values import same_value
from readback_rules.findings import causes
from readback_rules.replay.ids import IdMap
from readback_rules.replay.mirroring import MirroredWrite

_ALWAYS_IGNORED = ("text.div", "text.status")


class Divergence(NamedTuple):
    summary: str
    cause: str  # groups the findings, and holds no patient data
    resource_type: str
    patient: str | None
    writes: tuple[str, ...] = ()

    def violation(self) -> Violation:
        return Violation(
            kind="shadow_divergence",
            severity="warning",
            layer="server",
            summary=self.summary,
            resource={"resourceType": self.resource_type},
            patient=self.patient,
            writes=self.writes,
        )


def outcome_divergence(one: MirroredWrite, answer: Answer, said: str) -> Divergence | None:
    if one.took_effect == answer.accepted:
        return None
    what, theirs = words.describe_write(one.write, one.stored), f"HTTP {answer.status}: {said}".removesuffix(": ")
    if one.took_effect:
        summary = f"The record took {what}, and the shadow server refused it ({theirs})."
        return _divergence(one, summary, "refuses")
    summary = f"The record refused {what} (HTTP {one.answer.status}), and the shadow server took it."
    return _divergence(one, summary, "takes")


def stored_divergence(
    one: MirroredWrite, held: Resource | None, ids: IdMap, ignored: Sequence[str]
) -> Divergence | None:
    """Compare what the shadow holds after a write with what the record stored."""
    what = words.describe_write(one.write, one.stored)
    if one.write.action == "delete":
        is_kept = held is not None and one.verdict == "confirmed" and one.stored is None
        return _divergence(one, f"The shadow server accepted {what}, and still has it.", "ignores") if is_kept else None
    if held is None:
        return _divergence(one, f"The shadow server accepted {what}, and does not have it.", "loses")
    if one.stored is None:
        return None
    ours, theirs = ids.with_record_ids(one.stored, False), ids.with_record_ids(held, True)
    if one.write.resource is None:
        found = _differences(ours, theirs, ignored)
    else:
        sent = ids.with_record_ids(one.write.resource, False)
        found = _not_ignored(_differences_in_sent(sent, ours, theirs), ours, ignored)
    if not found:
        return None
    summary = f"The shadow server stored {what} otherwise. {_in_words(found, ours, theirs)}"
    return _divergence(one, summary, f"differs at {_paths(found)} in")


def read_divergence(
    asked: str,
    answers: tuple[tuple[int, Any], tuple[int, Any]],
    ids: IdMap,
    ignored: Sequence[str],
    is_left_out: Callable[[str, str | None], bool],
) -> Divergence | None:
    """Compare the record's answer to a read with the shadow's. Each is a status and its content.

    `is_left_out` takes a resource's key and its patient. A divergence names only one patient, so that erasure finds it.
    """
    (status, content), (its_status, its_content) = answers
    path = asked.partition("?")[0]
    kind = types.label(path.split("/")[::2][-1])
    ours, theirs = resources(content, ids, False), resources(its_content, ids, True)
    patients = {key: patient_of(resource) for key, resource in (theirs | ours).items()}

    def is_compared(key: str) -> bool:
        return not is_left_out(key, patients.get(key)) and not ids.is_unsure(key, patients.get(key))

    if (status == 200) != (its_status == 200):
        summary = f"For {asked[:200]}, the record answered HTTP {status}, and the shadow server {its_status}."
        cause = f"The shadow server answers {kind} reads with another status."
        return Divergence(summary, cause, kind, patients.get(path)) if is_compared(path) else None
    keys = list(filter(is_compared, patients))
    if not (_is_partial(asked, content) or _is_partial(asked, its_content)):
        for has, lacks, server in ((ours, theirs, "the record"), (theirs, ours, "the shadow server")):
            if only := [key for key in keys if key not in lacks]:
                patient = patients[only[0]]
                named = [f"{words.describe(has[key])} ({key})" for key in only if patients[key] == patient]
                cause = f"The shadow server finds other resources in {kind} searches."
                return Divergence(f"For {asked[:200]}, only {server} gave {words.listed(named)}.", cause, kind, patient)
    for key in keys:
        if key in ours and key in theirs and (found := _differences(ours[key], theirs[key], ignored)):
            how = _in_words(found, ours[key], theirs[key])
            summary = f"The shadow server gave {words.describe(ours[key])} ({key}) otherwise. {how}"
            cause = f"The shadow server differs at {_paths(found)} in {kind} reads."
            return Divergence(summary, cause, kind, patients[key])
    return None


def resources(content: Any, ids: IdMap, is_from_shadow: bool) -> dict[str, Resource]:
    """Return the resources in the answer to a read, by their keys in the record."""
    found = entries_of(content) if text(content, "type") == "searchset" else dicts(content)
    found = [one for one in found if text(one, "id") and one.get("resourceType") != "OperationOutcome"]
    mapped = [ids.with_record_ids(one, is_from_shadow) for one in found]
    return {key_of(one): one for one in mapped}


def _is_partial(asked: str, content: Any) -> bool:
    """Whether an answer may be only part of a search's result. Two correct servers may show different parts."""
    given = dict(parse_qsl(asked.partition("?")[2]))
    count, links = given.get("_count", ""), dicts(content.get("link")) if isinstance(content, dict) else []
    is_cut = count.isdecimal() and isinstance(content, dict) and len(entries_of(content)) >= int(count[:9])
    return is_cut or "_lastUpdated" in given or any(link.get("relation") == "next" for link in links)


def _differences(ours: Resource, theirs: Resource, ignored: Sequence[str]) -> list[Difference]:
    """Compare two whole resources. A non-clinical element that only the record has may be its server's addition."""
    found = compare(ours, theirs, References())
    return _not_ignored([one for one in found if one.clinical or one.stored is not None], ours, ignored)


def _differences_in_sent(sent: Resource, ours: Resource, theirs: Resource) -> list[Difference]:
    """Compare the servers only on the elements that were sent, since each server adds elements of its own."""
    in_record, in_shadow = ({one.path: one for one in compare(sent, side, References())} for side in (ours, theirs))
    found = []
    for path, change in (in_record | in_shadow).items():
        mine, its = (side[path].stored if path in side else change.sent for side in (in_record, in_shadow))
        if mine != its and not same_value(mine, its):
            found.append(Difference(path, mine, its, change.clinical))
    return found


def _not_ignored(found: list[Difference], resource: Resource, ignored: Sequence[str]) -> list[Difference]:
    kind = f"{resource.get('resourceType')}."
    paths = (without_indexes(path.replace("[]", "")) for path in (*ignored, *_ALWAYS_IGNORED))
    prefixes = tuple(f"{path.removeprefix(kind)}." for path in paths)
    if kind in prefixes:  # the whole type is ignored
        return []
    return [one for one in found if not f"{without_indexes(one.path)}.".startswith(prefixes)]


def _in_words(found: list[Difference], ours: Resource, theirs: Resource) -> str:
    return words.describe_differences(found, ours, theirs, ("the record holds", "the shadow")) + "."


def _paths(found: list[Difference]) -> str:
    return ", ".join(sorted({causes.plain_path(one) for one in found})[:8])


def _divergence(one: MirroredWrite, summary: str, does: str) -> Divergence:
    kind = types.label(one.write.resource_type)
    other = " that the record does not" if does in ("refuses", "takes") else ""
    return Divergence(summary, f"The shadow server {does} {kind} writes{other}.", kind, one.patient, (one.id,))
