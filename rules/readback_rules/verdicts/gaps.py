"""Tells whether a page of results says that some of them are missing."""

from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import entries_of

# The codes of FHIR's IssueType that mean missing results at any severity. Any other warning is a general one: that a
# parameter was ignored, or that a record is never quite complete.
_WITHHELD = ("suppressed", "forbidden", "security", "login", "expired")
_UNFINISHED = ("incomplete", "too-costly", "timeout", "throttled", "transient", "exception", "no-store", "lock-error")
_NO_RESULTS = ("not-found", "informational")  # Some servers report an empty search as an error.


def in_page(bundle: Resource) -> str | None:
    """Return the end of the sentence "the follow-up search ...", or None if the page is whole."""
    outcomes = [one for one in entries_of(bundle) if one.get("resourceType") == "OperationOutcome"]
    for issue in (issue for one in (*outcomes, bundle.get("issues")) for issue in dicts(dig(one, "issue"))):
        code = text(issue, "code")
        if code in _WITHHELD:
            return f"withheld some results (the server says `{code}`)"
        if code in _UNFINISHED:
            return f"did not list all its results (the server says `{code}`)"
        if issue.get("severity") in ("error", "fatal") and code not in _NO_RESULTS:
            return "reported an error among its results"
    if any(label.get("code") == "REDACTED" for label in dicts(dig(bundle, "meta", "security"))):
        return "withheld some results (the server labels them `REDACTED`)"
    return None
