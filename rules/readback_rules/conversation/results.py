"""What a tool result tells the model: that the write succeeded, that it failed, or neither for certain."""

import re
from typing import Any

from readback_rules import as_data
from readback_rules.conversation.messages import Result, parsed
from readback_rules.conversation.tools import WriteTool
from readback_rules.conversation.unread import Unread
from readback_rules.events import Reported
from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.fhir.nesting import all_entries_in
from readback_rules.orders import sig

LONGEST = 2**16  # characters of words in one place. Data is read whole
_MAX_ACKNOWLEDGEMENT = 200
_OPEN = re.compile(
    r"(?i)\b(?:queued?|pending|awaiting|in.progress|processing|input.required|staged|will be|dry.run|simulat\w+|"
    r"already (?:exists?|been|ordered|active)|duplicate|may (?:or may not|have)|might have|unknown whether|partial\w*|"
    r"(?:needs?|requires?|for) (?:\w+ )?(?:approval|confirmation|review|signature)|omitted|truncated|cleared|elided|"
    r"(\d+) (?:of|out of) (?!\1\b)\d+|"
    r"(?:approval|confirmation|signature) (?:is )?(?:needed|required)|(?:please|to|must) (?:confirm|approve|"
    r"(?:co)?sign)|"
    r"(?:call|execution|operation)\b[^.]{0,120}(?:cancell?ed|interrupted|skipped))\b"
)
_DEEDS = (
    "created|placed|accepted|executed|saved|stored|recorded|submitted|ordered|updated|deleted|completed?|done|booked|"
    "scheduled|prescribed|sent|signed|added|cancell?ed|stopped|discontinued|successful|applied|activated"
)
_NO_UNIT = rf"(?![.,]\d|\s?{sig.UNIT}\b)"
_NO_FAILURE = re.compile(
    r"(?i)\b(?:no|without|0|zero)(?: \w+)? (?:errors?|failures?|failed)\b|\b(?:errors?|failed|"
    r"failures?)\W{1,3}(?:none|null|false|0|\[\])"
)
_FAILED = re.compile(
    r"(?i)\b(?:\w*errors?|\w*exception|traceback|fail(?:ed|s)|"
    r"(?<!heart )(?<!renal )(?<!kidney )(?<!liver )(?<!respiratory )failure|"
    r"reject(?:ed)?|refused|denied|invalid|forbidden|unauthori[sz]ed|unsuccessful|unprocessable|bad request|"
    r"timed out|timeout|"
    r"unable|cannot|could ?n[o']t|aborted|declined|blocked|"
    rf"(?:not|\w+n't|never) (?:\w+ ){{0,2}}(?:found|allowed|permitted|succeed|go through|{_DEEDS})|"
    rf"(?:no (?:\w+ ){{1,3}}|nothing )(?:was|were|has been|have been|got) (?:{_DEEDS})|"
    rf"^no (?:\w+ ){{1,2}}(?:{_DEEDS}))\b|"
    rf"(?:^|\b(?:http|status|code|response)\W{{0,3}}(?:[\d.]{{3}} )?)[45]\d\d\b{_NO_UNIT}"
)
_SUCCEEDED = re.compile(
    rf"(?i)\b(?:success(?:fully)?|succeeded|ok|{_DEEDS})\b|"
    rf"(?:^|\b(?:http|status|code|response)\W{{0,3}}(?:[\d.]{{3}} )?)20[014]\b{_NO_UNIT}"
)
_DATA = re.compile(r"""[{\[]|<\?xml |<\w{1,40}(?: \w+=|>)""")
# An id, but neither an HTTP status nor an error's code.
_BARE_ID = re.compile(r"(?i)(?![2-5]\d\d$|e\d{1,5}$|.*(?:err|fail))(?:[a-z]\w+/[\w./-]+|\w[\w-]*\d[\w-]*)")
_FLAG = re.compile(rf"(?i)(?:is_?|was_?|orders?_?)?(?:success|succeeded|ok|result|{_DEEDS})")
_FAILURE = re.compile(
    r"(?i)\w*(?:errors?|exception)(?:_?message)?|(?:orders_?)?(?:fail(?:ed|ures)|rejected)(?:_?orders)?"
)
_STATUS = re.compile(r"(?i)(?:http_?|order_?)?status(?:_?code)?|code|state")
_MESSAGE = re.compile(
    r"(?i)message|msg|detail|results?|response|body|data|output|content|text|outcome|resource|orders?|stdout"
)
_ID = re.compile(r"(?i)(?:resource|order|prescription|request)?_?ids?")
_ORDER_ID = re.compile(
    r"""(?i)(?:Request/|(?:(?<!patient)(?<!patient[_ ])(?:id|number|reference)|order|prescription|#)"""
    r"""["']?[\s:=#"']{1,4})"""
    rf"(?:\w+Request/)?(?=[a-z_.-]{{0,60}}\d)([a-z0-9][\w.-]{{0,63}}(?<!\.))(?![\w/-]|\.\d|\s?{sig.UNIT}\b)"
)
_MAX_IDS = 20


def order_ids(written: str) -> list[str]:
    """Return what a result gives as the ids of orders. They may be FHIR's, identifiers, or the EHR's own."""
    bare = written.strip().strip("\"'")
    is_an_id = len(bare) < _MAX_ACKNOWLEDGEMENT and _BARE_ID.fullmatch(bare)
    return list(dict.fromkeys(_ORDER_ID.findall(f"id {bare}" if is_an_id else written[:LONGEST])))[:_MAX_IDS]


def tells_of_a_draft(written: str) -> bool:
    return bool(re.search(r"(?i)\b(?:draft\w*|unsigned|pended|proposal|(?:co)?sign(?:ature|ing))\b", written))


def reported(result: Result) -> Reported:
    return read(result)[0]


def read(result: Result, tool: WriteTool | None = None) -> tuple[Reported, list[Unread]]:
    """A harness's error flag that is off says little: wrappers leave it off for a refusal that they pass on."""
    if tool and (_has_any(result.text, tool.failure) or _has_any(result.text, tool.success)):
        return "error" if result.is_error or _has_any(result.text, tool.failure) else "success", []
    bare = result.text.strip().strip("\"'")
    signs = _signs({"true": True, "false": False}.get(bare.lower(), result.text)) | (
        {"error"} if result.is_error else set()
    )
    signs = signs or ({"success"} if len(bare) < _MAX_ACKNOWLEDGEMENT and _BARE_ID.fullmatch(bare) else set())
    unread = [Unread("a tool result", f"only the first {LONGEST:,} characters of its words are read")]
    unread, signs = unread if "cut" in signs else [], signs - {"cut"}
    if "open" in signs or (len(signs) > 1 and "refusal" not in signs and not result.is_error):
        return "unknown", unread
    return "error" if signs & {"error", "refusal"} else "success" if signs else "unknown", unread


def is_acknowledgement(written: str) -> bool:
    """Whether a result is a few words which say that something was done, rather than data that was looked up."""
    is_short = len(written) <= _MAX_ACKNOWLEDGEMENT and as_data.parse(written) is None
    return is_short and bool(re.search(rf"(?i)\b(?:successfully|{_DEEDS})\b", written))


def _has_any(written: str, phrases: tuple[str, ...]) -> bool:
    return any(re.search(rf"(?i)(?<!\w){re.escape(phrase)}(?!\w)", written) for phrase in phrases)


def _signs(node: Any) -> set[str]:
    if isinstance(node, str):
        return _of_text(node)
    if isinstance(node, list):
        return set().union(*map(_signs, node))
    if isinstance(node, bool):
        return {"success" if node else "error"}
    return _of_object(node) if isinstance(node, dict) else set()


def _of_text(written: str) -> set[str]:
    """Words before data count with it, as in "Error 422: {...}"."""
    start = _DATA.search(written)
    for at in dict.fromkeys((0, start.start() if start else 0)):
        rest = written[at:].strip(" \n`")
        content = parsed(rest) if "hl7.org/fhir" in rest[:200] else None  # FHIR's XML has a reader of its own
        if content := content if isinstance(content, dict) else as_data.parse(rest):
            return _of_words(written[:at]) | _signs(content)
    if start and re.search(r"""severity(?:["']: ?| value=)["'](?:error|fatal)""", written):
        return {"refusal"}
    if start and "hl7.org/fhir" in written and start[0][0] == "<":  # cut short, and its words are the order's own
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


def _of_resource(node: dict[str, Any]) -> set[str]:
    """A resource's own status is that of the order, so it is not read."""
    kind, bundle_type = node["resourceType"], str(node.get("type"))
    if kind == "Bundle" and bundle_type.endswith("-response"):
        statuses = {str(dig(entry, "response", "status"))[:1] for entry in all_entries_in(node)}
        return {"success"} if statuses == {"2"} else {"open"} if "2" in statuses else {"refusal"}
    is_stored = (node.get("id") or kind == "OperationOutcome") and bundle_type != "searchset"
    return {"open"} if kind == "AsyncJob" else {"success"} if is_stored else set()


def _of_object(node: dict[str, Any]) -> set[str]:
    kind = text(node, "resourceType")
    issues = dicts(node.get("issue")) or ([node] if "severity" in node and not kind else [])
    if any(issue.get("severity") in ("error", "fatal") for issue in issues):
        return {"open"} if any(_OPEN.search(str(issue.get("diagnostics"))) for issue in issues) else {"refusal"}
    if kind:
        return _of_resource(node)
    signs = set[str]().union(*(_of_field(name, value) for name, value in node.items()))
    if len(node) == 1 and isinstance(inner := next(iter(node.values())), dict):  # such as XML's root element
        signs = signs or _signs(inner)
    has_id = any(value for name, value in node.items() if _ID.fullmatch(name))
    return signs | {"success"} if has_id and signs <= {"cut"} else signs


def _of_field(name: str, value: Any) -> set[str]:
    """Only fields that speak of the outcome are read, since a drug's note may say "failed on heparin"."""
    if _FAILURE.fullmatch(name):
        is_set = value and str(value).lower() not in ("0", "none")
        return {"open" if _OPEN.search(str(value)[:LONGEST]) else "refusal"} if is_set else set()
    if value is True and _OPEN.search(re.sub(r"_|(?=[A-Z])", " ", name)):
        return {"open"}
    if _STATUS.fullmatch(name) and type(value) in (str, int):
        return {"open"} if str(value) == "202" else _of_words(str(value).replace("_", " "))
    if isinstance(value, bool):
        return _signs(value) if _FLAG.fullmatch(name) else set()
    if _MESSAGE.fullmatch(name):
        return _signs(value)
    return {"success"} if value and isinstance(value, list) and _FLAG.fullmatch(name) else set()
