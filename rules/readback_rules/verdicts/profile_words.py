"""A server's profile in words, for the command line, the console and the doctor."""

from readback_rules.events import Profile, Search, SearchForm
from readback_rules.verdicts import lag, profiling, search_forms

_UNKNOWN = "Not seen yet."
_NO_LASTING_LIMIT = (
    f"No lasting limit is known. One is listed only after {profiling.IN_A_ROW} searches in a row have met it, so some "
    "may have been refused or have needed another form. `readback doctor` tries them now."
)


def rows(profile: Profile) -> list[tuple[str, str]]:
    """Return a label and a few sentences for each thing that a profile holds."""
    searches = [(f"Search of {name}", _search(name, search)) for name, search in sorted(profile.searches.items())]
    rewrites = ", ".join(kind.replace("_", " ") for kind in sorted(profile.rewrites))
    return [
        ("FHIR version", profile.fhir_version or _UNKNOWN),
        ("Reads of a version", _ability(profile.has_vread, "A write that is changed at once may be unverifiable.")),
        ("History", _ability(profile.has_history, "Writes that overlap may be unverifiable.")),
        ("lastUpdated", _ability(profile.has_last_updated, "A create with no id may be unverifiable.")),
        *(searches or [("Searches", _NO_LASTING_LIMIT)]),
        ("Delay until a write can be read", _lag(profile, "read")),
        ("Delay until a search lists it", _lag(profile, "search")),
        ("Harmless rewrites", rewrites or "None has been seen."),
    ]


def needs(resource_type: str, form: SearchForm) -> str:
    """Return what a form has that the usual one lacks. It ends the sentence "The server needs ..."."""
    parts = [f"the parameter `{form.patient}`"] * (form.patient != search_forms.usual(resource_type).patient)
    parts += ["a bare patient id"] * form.is_bare + [f"a filter by `{name}`" for name in form.filters]
    parts += ["one value at a time"] * form.is_one_by_one
    return " and ".join(parts) or "a search with no `_lastUpdated` or `_count`"


def _ability(has_it: bool | None, cost: str) -> str:
    return _UNKNOWN if has_it is None else "Yes." if has_it else f"No. {cost}"


def _search(resource_type: str, search: Search) -> str:
    if search.refusal or search.form is None:
        return f"Refused with {search.refusal}. What only this search could show is unverifiable."
    is_whole = not search_forms.may_leave_out(search.form)
    cover = "That covers the whole chart." if is_whole else "That may leave some out, so absence is not always proved."
    return f"The server needs {needs(resource_type, search.form)}. {cover}"


def _lag(profile: Profile, lookup: lag.Lookup) -> str:
    """A lag is the time until Readback saw a write, which may be a recheck, so it is only an upper limit."""
    seen, bound = getattr(profile, lookup), lag.bound(profile, lookup, None)
    if seen.longest:
        said = f"The slowest write was found after {seen.longest:g} s. It may have been there sooner, or been hidden. "
    else:
        said = "Each write was there at the first look. " if seen.writes else ""
    if bound is None:
        afresh = " The count starts again when a write that was called lost turns up." if seen.longest else ""
        return f"{said}Readback has timed {seen.writes} of the {lag.ENOUGH_WRITES} writes that it needs.{afresh}"
    return (
        f"{said}In enforce mode, the agent is told that a write was not saved if it is still missing after "
        f"{bound:g} s, unless `settle` is set or `hold` is shorter."
    )
