"""What a tool result tells the model: that the write succeeded, that it failed, or neither for certain."""

import ast
import re
from typing import Any

from readback_rules.conversation.messages import Result, parsed
from readback_rules.conversation.unread import Unread
from readback_rules.events import Reported
from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.fhir.nesting import all_entries_in
from readback_rules.orders import sig

LONGEST = 2**16  # characters of words in one place. JSON and XML are read whole
_MAX_REPR_LENGTH = 40_000
_OPEN = re.compile(
    r"(?i)\b(?:queued?|pending|awaiting|in.progress|processing|input.required|staged|will be|dry.run|simulat\w+|"
    r"already (?:exists?|been|ordered|active)|duplicate|may (?:or may not|have)|might have|unknown whether|partial\w*|"
    r"(?:needs?|requires?|for) (?:\w+ )?(?:approval|confirmation|review|signature)|omitted|truncated|cleared|elided|"
    r"(?:approval|confirmation|signature) (?:is )?(?:needed|required)|(?:please|to|must) (?:confirm|approve|"
    r"(?:co)?sign)|"
    r"(?:call|execution|operation)\b[^.]{0,120}(?:cancell?ed|interrupted|skipped))\b"
)
_DEEDS = (
    "created|placed|accepted|executed|saved|stored|recorded|submitted|ordered|updated|deleted|completed?|done|booked|"
    "scheduled|prescribed|sent|signed|added|cancell?ed|stopped|discontinued|successful"
)
_NO_UNIT = rf"(?![.,]\d|\s?{sig.UNIT}\b)"
_NO_FAILURE = re.compile(
    r"(?i)\b(?:no|without|0|zero)(?: \w+)? (?:errors?|failures?|failed)\b|\b(?:errors?|failed|"
    r"failures?)\W{1,3}(?:none|null|false|0|\[\])"
)
_FAILED = re.compile(
    r"(?i)\b(?:errors?|\w*exception|traceback|fail(?:ed|s)|"
    r"(?<!heart )(?<!renal )(?<!kidney )(?<!liver )(?<!respiratory )failure|"
    r"reject(?:ed)?|refused|denied|invalid|forbidden|unauthori[sz]ed|unsuccessful|unprocessable|bad request|"
    r"timed out|timeout|"
    r"unable|cannot|could ?n[o']t|aborted|declined|blocked|"
    rf"(?:not|\w+n't|never) (?:\w+ ){{0,2}}(?:found|allowed|permitted|succeed|go through|{_DEEDS})|"
    rf"(?:no (?:\w+ ){{1,3}}|nothing )(?:was|were|has been|have been|got) (?:{_DEEDS})|"
    rf"^no (?:\w+ ){{1,2}}(?:{_DEEDS}))\b|"
    rf"(?:^|\b(?:http|status|code)\W{{0,3}}(?:[\d.]{{3}} )?)[45]\d\d\b{_NO_UNIT}"
)
_SUCCEEDED = re.compile(
    rf"(?i)\b(?:success(?:fully)?|succeeded|ok|{_DEEDS})\b|"
    rf"(?:^|\b(?:http|status|code)\W{{0,3}}(?:[\d.]{{3}} )?)20[014]\b{_NO_UNIT}"
)
_XML = re.compile(r"""<\?xml |<[A-Z]\w{1,40} xmlns=["']http://hl7.org/fhir""")
_FLAGS = ("success", "ok", "succeeded", "created")
_STATUSES = ("status", "status_code", "statusCode", "http_status", "code", "state")
_MESSAGES = (
    "message",
    "msg",
    "detail",
    "result",
    "response",
    "body",
    "data",
    "output",
    "content",
    "text",
    "outcome",
    "resource",
)


def reported(result: Result) -> Reported:
    return read(result)[0]


def read(result: Result) -> tuple[Reported, list[Unread]]:
    """A harness's flag that is off says little: wrappers leave it off for a refusal that they pass on."""
    signs = _signs(result.text) | ({"error"} if result.is_error else set())
    unread = [Unread("a tool result", f"only the first {LONGEST:,} characters of its words are read")] * (
        "cut" in signs
    )
    signs -= {"cut"}
    if "open" in signs or (len(signs) > 1 and "refusal" not in signs and not result.is_error):
        return "unknown", unread
    return "error" if signs & {"error", "refusal"} else "success" if signs else "unknown", unread


def _signs(node: Any) -> set[str]:
    if isinstance(node, str):
        return _of_text(node)
    if isinstance(node, list):
        return set().union(*map(_signs, node))
    return _of_object(node) if isinstance(node, dict) else {"success"} if node is True else set()


def _of_text(written: str) -> set[str]:
    """Words around JSON count with it, as in "Error 422: {...}"."""
    start = _XML.search(written) or re.search(r"[{\[]", written)
    if start and not isinstance(content := _structure(written[start.start() :].strip(" \n`")), str):
        return _of_words(written[: start.start()]) | _signs(content)
    if start and re.search(r"""severity(?:["']: ?| value=)["'](?:error|fatal)""", written):
        return {"refusal"}
    if start and start[0][0] == "<":  # cut short, and its words are the order's own
        return _of_words(written[: start.start()])
    return _of_words(written.partition('{"resourceType"')[0])


def _of_words(written: str) -> set[str]:
    if len(written) > LONGEST:
        return _of_words(written[:LONGEST]) | {"cut"}
    plain = _NO_FAILURE.sub("", written.strip())
    failed, succeeded = _FAILED.search(plain), _SUCCEEDED.search(_FAILED.sub(lambda found: "_" * len(found[0]), plain))
    if _OPEN.search(plain):
        return {"open"}
    if failed and (not succeeded or failed.start() < succeeded.start()):
        return {"error"}
    return {"success", "error"} if failed else {"success"} if succeeded else set()


def _of_object(node: dict[str, Any]) -> set[str]:
    kind = text(node, "resourceType")
    issues = dicts(node.get("issue")) or ([node] if "severity" in node and not kind else [])
    if any(issue.get("severity") in ("error", "fatal") for issue in issues):
        return {"open"} if any(_OPEN.search(str(issue.get("diagnostics"))) for issue in issues) else {"refusal"}
    if kind == "Bundle" and str(node.get("type")).endswith("-response"):
        statuses = {str(dig(entry, "response", "status"))[:1] for entry in all_entries_in(node)}
        return {"success"} if statuses == {"2"} else {"open"} if "2" in statuses else {"refusal"}
    if kind == "Bundle" and node.get("type") == "searchset":
        return set()
    if kind == "AsyncJob":
        return {"open"}
    if kind:  # its own status is that of the order
        return {"success"} if node.get("id") or kind == "OperationOutcome" else set()
    signs = {"success" if node[name] else "error" for name in _FLAGS if isinstance(node.get(name), bool)}
    flags = (re.sub(r"_|(?=[A-Z])", " ", name) for name, value in node.items() if value is True)
    signs |= {"open" for flag in flags if _OPEN.search(flag)}
    for name in ("error", "errors", "exception", "isError", "is_error"):
        signs |= {"open"} if _OPEN.search(str(node.get(name))[:LONGEST]) else {"refusal"} if node.get(name) else set()
    for value in (node.get(name) for name in _STATUSES):
        signs |= _of_words(str(value).replace("_", " ")) if isinstance(value, str | int) else set()
        signs |= {"open"} if str(value) == "202" else set()
    signs = signs.union(*(_signs(node[name]) for name in _MESSAGES if name in node))
    has_id = any(re.fullmatch(r"(?i)(?:resource|order)?_?id", name) and value for name, value in node.items())
    return signs | {"success"} if has_id and signs <= {"cut"} else signs


def _structure(written: str) -> Any:
    """Python harnesses hand over `str(result)`."""
    content = parsed(written)
    if isinstance(content, str) and len(written) < _MAX_REPR_LENGTH and written.count("[") + written.count("{") < 90:
        try:
            return ast.literal_eval(written)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            pass
    return content
