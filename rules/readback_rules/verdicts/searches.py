"""Searches for one patient's resources of a type, in whichever form the server accepts."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules.events import Search, SearchForm
from readback_rules.fhir import searching
from readback_rules.fhir.resources import key_of
from readback_rules.verdicts import capabilities, reading, search_forms
from readback_rules.verdicts.case import Case, Steps
from readback_rules.verdicts.profiling import Lesson
from readback_rules.verdicts.reading import Incomplete, NoRoute, Refused, Seen
from readback_rules.verdicts.search_forms import Parameter

MAX_FORMS = 12  # that are tried for one search
_OF_THE_FORM = (400, 412, 413, 422, 501)  # the statuses by which a server objects to a search's parameters
_OF_THE_TYPE = (404, 405)


class _Wanted(NamedTuple):
    resource_type: str
    patient: str
    since: float | None
    status: str | None = None
    pages: int = reading.MAX_PAGES


def of_patient(
    case: Case,
    resource_type: str,
    patient: str,
    since: float | None,
    status: str | None = None,
    pages: int = reading.MAX_PAGES,
) -> Steps[list[Seen]]:
    """Return the resources of a type that `patient`, which is `Patient/ID`, has in the record.

    `since` and `status` narrow the search if the server allows. Servers ignore parameters, so callers recheck each hit.
    A list that is returned shows what is absent. If it might not, `Incomplete` is raised, and carries the hits.
    """
    wanted = _Wanted(resource_type, patient, None if case.profile.has_last_updated is False else since, status, pages)
    form, hits, gap = yield from _in_any_form(case, wanted)
    if wanted.since is not None and not (form.is_plain or hits or gap or case.profile.has_last_updated):
        hits, gap = yield from _unless_undated(case, wanted, form)
    if not gap and (names := search_forms.may_leave_out(form)) and not _would_list_the_write(case, wanted, form):
        needs = " and ".join(names)
        gap = Incomplete(f"the server searches {resource_type} only by {needs}, which may leave some out")
    if gap:
        gap.hits = hits
        raise gap
    return hits


def first_target(case: Case, resource_type: str, patient: str, since: float | None) -> str:
    """Return what `of_patient` asks for first, so that it can be fetched ahead."""
    wanted = _Wanted(resource_type, patient, None if case.profile.has_last_updated is False else since)
    form = _first_forms(case, resource_type)[0]
    query = _query(wanted, form, search_forms.filters(form, resource_type)[0])
    return f"{case.base.path}/{reading.segment(resource_type)}?{query}"


def _first_forms(case: Case, resource_type: str) -> list[SearchForm]:
    """The usual form is skipped only for one that leaves nothing out, and that this caller has just had to use."""
    usual, known = search_forms.usual(resource_type), case.profile.searches.get(resource_type)
    if known is None or known.form is None:
        return [usual]
    if search_forms.may_leave_out(known.form):  # When it is no longer confirmed, a better form is looked for.
        return [usual, known.form] if known.is_confirmed else [usual]
    return [known.form, usual] if known.is_confirmed else [usual, known.form]


def _in_any_form(case: Case, wanted: _Wanted) -> Steps[tuple[SearchForm, list[Seen], Incomplete | None]]:
    """Try the forms that are known, those that a refusal asks for, other spellings, and lastly guesses."""
    resource_type = wanted.resource_type
    known = case.profile.searches.get(resource_type, Search())
    waiting, spellings = _first_forms(case, resource_type), search_forms.respelt(resource_type)
    refusals: dict[SearchForm, Refused] = {}
    may_guess = not (known.is_confirmed and known.refusal)
    while len(refusals) < MAX_FORMS:
        if (form := next((one for one in (*waiting, *spellings) if one not in refusals), None)) is None:
            if not may_guess:
                break
            declared = capabilities.search_parameters((yield from capabilities.read(case)), resource_type)
            spellings, may_guess = search_forms.guessed(resource_type, declared), False
            continue
        try:
            hits, gap = yield from _in_form(case, wanted, form)
        except Refused as refused:
            amended = list(search_forms.amended(form, resource_type, refused.said))
            # A 403 is about the credential, unless it demands a filter: a scope may cover only some categories.
            is_a_demand = refused.status == 403 and any(one.filters != form.filters for one in amended)
            if not (refused.status in _OF_THE_FORM or is_a_demand):
                if refused.status in _OF_THE_TYPE and not isinstance(refused, NoRoute):
                    _note(case, wanted, Search(refusal=refused.status))
                raise
            refusals[form] = refused
            waiting = [*_first_forms(case, resource_type), *amended, *waiting]
            continue
        if form != search_forms.usual(resource_type):
            _note(case, wanted, Search(form))
        elif wanted.since is not None or (known != Search() and known.form != replace(form, is_plain=True)):
            _note(case, wanted, True)  # A search with no `since` does not show that the server accepts one.
        return form, hits, gap
    first = next(iter(refusals.values()))
    if not first.is_locked_out:
        _note(case, wanted, Search(known.form, first.status))
    raise first


def _in_form(case: Case, wanted: _Wanted, form: SearchForm) -> Steps[tuple[list[Seen], Incomplete | None]]:
    found: dict[str, Seen] = {}
    first_gap = None
    for place, filters in enumerate(search_forms.filters(form, wanted.resource_type)):
        steps = reading.search(case, wanted.resource_type, _query(wanted, form, filters), wanted.pages)
        try:
            hits, gap = yield from reading.as_far_as_listed(steps)
        except Refused as refused:
            if not place or refused.status == 401:
                raise
            hits, gap = [], Incomplete(f"for one of the values that it had to ask for, {refused}")
        found |= {key_of(hit.resource): hit for hit in hits}
        first_gap = first_gap or gap
    return list(found.values()), first_gap


def _unless_undated(case: Case, wanted: _Wanted, form: SearchForm) -> Steps[tuple[list[Seen], Incomplete | None]]:
    """A server with no `lastUpdated` may find nothing by it. Until it is known to have one, look without it too."""
    hits, gap = yield from _in_form(case, wanted._replace(since=None, pages=1), form)
    if any(reading.last_updated(hit.resource) for hit in hits):
        return [], None
    return (yield from _in_form(case, wanted._replace(since=None), form)) if gap and gap.is_too_long else (hits, gap)


def _query(wanted: _Wanted, form: SearchForm, filters: Sequence[Parameter]) -> str:
    parameters = [(form.patient, wanted.patient.partition("/")[2] if form.is_bare else wanted.patient), *filters]
    if not form.is_plain:
        if wanted.status and "status" not in form.filters:
            parameters.append(("status", wanted.status))
        if wanted.since is not None:
            parameters.append(("_lastUpdated", f"ge{datetime.fromtimestamp(max(wanted.since, 0), UTC):%FT%TZ}"))
        parameters.append(("_count", "200" if wanted.since is None else "100"))
    return reading.query(*parameters)


def _would_list_the_write(case: Case, wanted: _Wanted, form: SearchForm) -> bool:
    """A filter that leaves some resources out still shows the absence of one that it would have listed."""
    sent = case.write.resource
    with suppress(searching.UnsupportedParameter):
        if sent and case.write.resource_type == wanted.resource_type:
            return any(searching.matches(sent, one) for one in search_forms.filters(form, wanted.resource_type))
    return False


def _note(case: Case, wanted: _Wanted, shown: Search | bool) -> None:
    """A limit that was taken on trust is not confirmed again, or the trust would never run out."""
    known = case.profile.searches.get(wanted.resource_type)
    if not (known and known.is_confirmed and shown == replace(known, is_confirmed=False)):
        case.lessons.append(Lesson("search", wanted.resource_type, wanted.patient, shown))
