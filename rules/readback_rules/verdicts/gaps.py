"""Tells whether a page of results says that some of them are missing."""

import re

from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import entries_of

# The codes of FHIR's IssueType that mean missing results at any severity. Any other warning is a general one, as that a
# parameter was ignored or that a record is never quite complete, unless its words say that results are left out.
_WITHHELD = ("suppressed", "forbidden", "security", "login", "expired")
_UNFINISHED = ("incomplete", "too-costly", "timeout", "throttled", "transient", "exception", "no-store", "lock-error")
_NO_RESULTS = ("not-found", "informational")  # Some servers report an empty search as an error.
_MAX_WORDS = 2000  # characters of an issue's text that are read
_RESULTS = r"(?:results?|resources?|records?|entry|entries|matches|items?|data|information)"
_REMOVED = r"(?:withheld|omitted|excluded|suppressed|redacted|hidden|truncated|(?:left|filtered) out)"
_SHOWN = r"(?:returned|included|shown|listed|displayed)"
# Only a plain statement counts. "May not be returned" is said of every search, and "were not omitted" denies it.
_LEFT_OUT = re.compile(
    rf"\b{_RESULTS}\b[^.;]{{0,80}}?\b(?:(?:is|are|was|were|(?:has|have) been|will be) {_REMOVED}"
    rf"|(?:(?:is|are|was|were) not|(?:has|have) not been|(?:will not|won't|cannot|could not) be) {_SHOWN})\b"
)
_NOT_PLAIN = re.compile(r"^\W*(?:no|none)\b|\b(?:may|might|if|unless)\b")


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
        if code != "not-found" and _says_results_are_left_out(issue):
            return "withheld some results (the server says so in a warning)"
    if any(label.get("code") == "REDACTED" for label in dicts(dig(bundle, "meta", "security"))):
        return "withheld some results (the server labels them `REDACTED`)"
    return None


def _says_results_are_left_out(issue: Resource) -> bool:
    displays = (text(coding, "display") for coding in dicts(dig(issue, "details", "coding")))
    texts = filter(None, (text(issue, "diagnostics"), text(issue, "details", "text"), *displays))
    sentences = (one for words in texts for one in re.split(r"[.;]", " ".join(words[:_MAX_WORDS].lower().split())))
    return any((said := _LEFT_OUT.search(one)) and not _NOT_PLAIN.search(one[: said.end()]) for one in sentences)
