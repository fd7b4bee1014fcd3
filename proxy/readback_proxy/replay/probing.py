"""Applies a probe's edits to the chart before any run starts, and builds the report from its runs afterwards."""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import urlencode

from readback_proxy.base.errors import Problem
from readback_proxy.replay.journal import Rerun
from readback_proxy.replay.overlay import Overlay
from readback_proxy.replay.overlay_store import ID_PREFIX, Changes
from readback_proxy.replay.probes_file import ProbeDefinition
from readback_proxy.sandbox.rest import RestRequest
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import entries_of, key_of
from readback_rules.replay import edits, probes
from readback_rules.replay.comparison import VocabularyLoader
from readback_rules.replay.probes import Probe, ProbedRun
from readback_rules.replay.run_writes import canonical

MAX_MATCHES = 200


async def seeds(definition: ProbeDefinition, unchanged: Overlay) -> Changes:
    """Return the resources as a probe changes them. An edit with no effect is refused, as its score would mislead."""
    found: dict[str, Resource | None] = {}
    originals: dict[str, Resource | None] = {}
    for number, (edit, where) in enumerate(definition.edits, 1):
        if edit.add is not None:
            added = {"id": f"{ID_PREFIX}0{number}"} | edit.add
            if key_of(added) in found or ("id" in edit.add and await _find(key_of(added), where, unchanged)):
                raise Problem(f"{where}: the chart has {key_of(added)} already; leave out `id`, or use `in` and `set`")
            found[key_of(added)] = added
            continue
        held = {key_of(one): one for one in await _find(edit.target, where, unchanged)}
        originals = held | originals
        if not (before := {key: one for key in held if (one := found.get(key, held[key]))}):
            raise Problem(f"{where}: the chart has no {edit.target}, so this changes nothing; check the id or search")
        try:
            after = {key: None if edit.removes else edits.applied(edit, one) for key, one in before.items()}
        except edits.InvalidEdit as error:
            raise Problem(f"{where}: {error}") from error
        if canonical(after) == canonical(before):
            raise Problem(f"{where}: {edit.target} is like this already, so this changes nothing; give another value")
        found |= after
    if not (changed := {key: one for key, one in found.items() if canonical(one) != canonical(originals.get(key))}):
        raise Problem(f"{definition.where}: its changes undo each other, so this probe changes nothing; take one out")
    return changed


async def _find(target: str, where: str, unchanged: Overlay) -> list[Resource]:
    path, is_search, query = target.partition("?")
    page_size = "" if not is_search or "_count=" in query else f"&{urlencode({'_count': MAX_MATCHES})}"
    response = await unchanged.answer(RestRequest("GET", path.split("/"), query.replace("+", "%2B") + page_size))
    if not is_search and response.status in (404, 410):
        return []
    if response.status != 200 or response.content is None:
        said = text(response.content, "issue", "diagnostics") or f"HTTP {response.status}"
        fix = "give a credential with --token-file" if response.status in (401, 403) else "check it, and --upstream"
        raise Problem(f"{where}: the server does not show {target} ({said.rstrip('.')}); {fix}")
    if not is_search:
        return [response.content]
    if page_size and any(link.get("relation") == "next" for link in response.content.get("link", ())):
        raise Problem(f"{where}: {target} finds more than one page; narrow it")
    return [one for one in entries_of(response.content) if one.get("resourceType") == path]


def side_of(probe: Probe) -> str:
    return f"probe {probe.name}"


def report(defined: Sequence[Probe], done: Sequence[Rerun], sha256: str, known: VocabularyLoader) -> probes.Report:
    sides = defaultdict[tuple[str, str], list[ProbedRun]](list)
    for one in sorted(done, key=lambda one: one.detail.number):
        said = f"{one.detail.output} {one.written}"
        sides[one.run.task, one.detail.side].append(ProbedRun(one.run, one.detail.has_read, said))
    results = [probes.result(one, sides[one.task, ""], sides[one.task, side_of(one)], known) for one in defined]
    named = [one.run._replace(name=f"{one.run.name} of {one.detail.side or 'the unchanged chart'}") for one in done]
    return probes.report(results, named, sha256)
