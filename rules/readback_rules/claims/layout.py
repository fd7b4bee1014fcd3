"""Takes a note or a message apart into lines, each with the section and the list that it stands in."""

import functools
import itertools
import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from readback_rules.claims.headings import Heading, Outline, Retold, is_a_title

Section = Literal["history", "plan", "advice", ""]

_MAX_INTRO_LENGTH = 1500  # its end is kept
_MAX_INTROS = 6  # the nearest are kept
_MAX_ITEM_LENGTH = 1500  # beyond which no further field is added to it
_MAX_COLUMNS = 40
_MAX_HEAD_LENGTH = 100

_HIDDEN = re.compile(
    r"<(think|thinking|reasoning|scratchpad)>.*?(?:</\1>|\Z)|```\w*\s*(?:[\[{]|GET |POST ).*?(?:```|\Z)", re.S
)
_FINISH = re.compile(r"\bFINISH\((?=\[)")
_EMPHASIS = re.compile(r"\*+|`|(?<!\w)_+|(?<!_)_++(?!\w)")
_TAG = re.compile(
    r"</?(?:p|div|br|h\d|tr|ul|ol)\b[^<>]*>|(<li\b[^<>]*>)|</?(?:b|i|em|strong|span|td|th|li|t\w+)\b[^<>]*>"
)
_SIGNS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "\xa0": " ", "\u202f": " ", "‑": "-", "\r": "\n"})
_BULLET = re.compile(
    r"(\s*)(?:[-*+•·▪◦‣–]\s+|\(?\d{1,2}[.)]\s+|\(?[a-z][.)]\s+|#\d{0,2}(?=[A-Za-z])|#\d\d?\s|#\s(?=.*\w\w\. )|"
    r"(?=[^\w\s\"'(*_#|<>`]))"
)
_YES = re.compile(r"[✅✓✔☑🟢]\ufe0f?|\[[xX]\]")
_TICK_BETWEEN = re.compile(r"(?<=[\w)]) [✅✓✔☑]\ufe0f? (?=[a-z]+ed\b)")
_NO = re.compile(r"[❌✗✘✖⛔🚫⏸⏳☐⬜❓🔴]\ufe0f?|\[ \]")
_PICTURES = re.compile(r"[\u2300-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]")
_LABEL = re.compile(r"([A-Za-z][\w /&'()-]{0,45}?)\s?(?::|\s[-–—])\s+(?=\S)")
_ADVICE = (
    r".*\b(?:recommend|recs\b|suggest|propos|option|consider|contingenc|instruction|question|draft|precaution|"
    r"alternativ)"
)
_PLAN = (
    r"(?!no\b)(?:\w+ ){0,2}(?:plan|a ?[/&] ?p|next steps?|to[ -]?do|orders?|actions?)\b|"
    r"(?:p|treatment|management|rx|(?:done|completed) today)$|.* (?:and|&) plan|.*/ ?plan"
)
_HISTORY = (
    r"(?!.*\b(?:retinal|eye|foot|skin|dental|annual|wellness) exam)"  # which are things to order
    r"(?!(?:history|hx) of (?!(?:the )?present))"  # which names a problem
    r"(?:[\w-]+ ){0,3}(?:hpi|history|hx|pmh|psh|subjective|objective|exam\w*|vitals?|ros|review of systems|course|"
    r"background|events|findings|results?|data|allergies|complaint|reason\b.*|presentation|timeline)\b|[so]$|"
    r"(?:(?:home|current|prior|active|outpatient|admission) )?(?:med(?:ication)?s|regimen)$|"
    r"(?:prior|previous|past|recent) "
)
_NEITHER = r"(?:assessment|impression|summary|disposition|conclusion|mdm|medical decision)\b|a$"
_SECTIONS: dict[Section, str] = {"advice": _ADVICE, "plan": _PLAN, "history": _HISTORY, "": _NEITHER}
_NAMING = re.compile(
    r"(?i)(?:order|item|medication|medicine|med|drug|test|name|study|service|referral|lab|procedure|request|vaccine|"
    r"what|vital|measure\w*|observation)s?\b(?! ?(?:id|date|time|status|type|#|number|code))"
)
_DETAIL = re.compile(
    r"(?i)(?:new |current )?(?:dos(?:e|age|ing)|details?|sig|frequency|route|strength|rate|value|new|now|after|to|"
    r"directions)\b"
)
_STATUS = re.compile(
    r"(?i)(?:order )?(?:status|outcome|action|change|state|result|done|placed|ordered|plan|decision|disposition)"
    r"(?! (?:by|on|date)\b)"
)
_FIELD = re.compile(
    r"(?i)(?:\w+ )?(?:patient|mrn|id|date|time|priority|status|intent|code|loinc|ndc|snomed|reason|indication|note|"
    r"duration|quantity|refills|timing|authored|category|rationale|resource|type)\b"
)


class Line(NamedTuple):
    text: str
    section: Section = ""
    intros: tuple[str, ...] = ()  # the lines that its list hangs from, the nearest last
    mark: bool | None = None  # a tick or a cross
    is_item: bool = False
    is_late: bool = False  # in the second half of the text
    patient: str = ""  # whom its heading, its list or its row names
    retold: Retold = ""
    is_of_deeds: bool = False  # its heading says that it is the agent's doing


class _Row(NamedTuple):
    depth: int  # in a list; -1 for a line that is no item
    text: str
    source: str = ""  # of a table's row, all its cells
    is_apart: bool = False  # an empty line precedes it


def lines(text: str, is_note: bool) -> list[Line]:
    found: list[Line] = []
    section: Section = ""
    lasting: Section = ""  # the last heading's; a label in a line holds only for that line and its list
    heading = ""
    intros: list[tuple[int, str]] = []  # by depth; a line that is no item has -1
    outline = Outline(is_note)
    for depth, raw, source, is_apart in _rows(_plain(_with_bullets(text) if is_note else text)):
        raw = _TICK_BETWEEN.sub(": ", raw)
        mark = False if _NO.search(raw) else True if _YES.search(raw) else None
        line = " ".join(_PICTURES.sub(" ", _NO.sub(" ", _YES.sub(" ", _EMPHASIS.sub("", raw)))).split())
        if not (line := line.lstrip("# ")):
            continue
        if depth < 0:
            is_heading = _is_heading(raw, line)
            if lasting == "history" and not is_heading and not is_note and found and found[-1].text != heading:
                lasting = ""  # in a message, a heading holds for what directly follows it
            heading = line if is_heading else heading
            label = line if is_heading else (named := _LABEL.match(line) or re.match(r"(\w+)\. ", line)) and named[1]
            section = lasting if (known := _section(label or "")) is None else known
            if known is None and is_heading and lasting != "plan" and not is_note:
                section = lasting = ""
            if known is not None and (is_heading or known in ("plan", "")):
                lasting = known
            if intros and not is_heading and _is_bare(line) and intros[0][1].endswith(":"):
                depth = 0  # a list without bullets
        if depth < 0:
            over = _enter(outline, raw, line, is_apart)
            found.append(_under(over, Line(line, section, mark=mark)))
            intros = [(-1, line[-_MAX_INTRO_LENGTH:])]
            continue
        intros = [intro for intro in intros if intro[0] < depth]
        line_section = section
        if (named := _LABEL.match(line)) and section != "plan" and (known := _section(named[1])):
            line_section = known
        if len(intros) > 1 and intros[-1][1].endswith(":") and (outer := _section(intros[-1][1])):
            line_section = outer
        over, above = outline.item(line, depth, source or line), tuple(intro for _, intro in intros)
        _add_item(found, _under(over, Line(line, line_section, above, mark, True)))
        intros = [*intros[:1], *intros[1:][2 - _MAX_INTROS :], (depth, line[-_MAX_INTRO_LENGTH:])]
    ends = list(itertools.accumulate(len(line.text) for line in found))
    return [line._replace(is_late=end > 0.6 * ends[-1]) for line, end in zip(found, ends, strict=True)]


def left_out(text: str) -> list[str]:
    """What `lines` does not read of a text, and why."""
    is_wide = any(line.strip().strip("|").count("|") >= _MAX_COLUMNS for line in _plain(text).split("\n"))
    return [f"only the first {_MAX_COLUMNS} columns of a table are read"] * is_wide


def _under(over: Heading, line: Line) -> Line:
    return line._replace(patient=over.patient, retold=over.retold, is_of_deeds=over.is_of_deeds)


def _enter(outline: Outline, raw: str, line: str, is_apart: bool) -> Heading:
    """Of a line that is no item."""
    if not (is_a_title(line) or line.endswith(":") or _is_heading(raw, line)):
        return outline.prose(line, is_apart)
    hashes = len(marked := raw.lstrip()) - len(marked.lstrip("#"))
    if not (earlier := re.match(r".*(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)[.!?] ", line)) or hashes:
        return outline.heading(line, hashes, _section(line) is not None)
    over = outline.prose(earlier[0], is_apart)  # only its last sentence leads into the list
    outline.heading(line[earlier.end() :], 0, is_a_section=False)
    return over


def _add_item(found: list[Line], item: Line) -> None:
    """A list of one order's fields becomes one item."""
    label = _LABEL.match(item.text)
    value = item.text[label.end() :] if label else ""
    has_room = bool(found) and found[-1].is_item and len(found[-1].text) < _MAX_ITEM_LENGTH
    if label and _DETAIL.fullmatch(label[1]) and has_room:
        found[-1] = found[-1]._replace(text=f"{found[-1].text.rstrip('.')} {value}")
    elif label and _NAMING.fullmatch(label[1].removesuffix(" name").removesuffix(" Name")):
        found.append(item._replace(text=value))
    elif not (label and _FIELD.fullmatch(label[1])):
        found.append(item)
    elif label[1].lower().endswith("status") and has_room:
        found[-1] = found[-1]._replace(text=f"{found[-1].text} ({value})")


def _with_bullets(note: str) -> str:
    """In a plan, ">" is a bullet and quotes nobody, unless a lead-in or an "I" says that it does."""
    if ">" not in note:
        return note
    rows, is_plan, is_quoted = note.split("\n"), False, False
    for place, row in enumerate(rows):
        if row.lstrip().startswith("> "):
            if is_plan and not is_quoted and not re.search(r"\b(?:I|[Mm]y)\b", row):
                rows[place] = row.replace(">", "-", 1)
        elif label := row[:_MAX_HEAD_LENGTH].strip("#* \r"):
            is_a_plan = len(label.split()) <= 4 and _section(label) == "plan"
            is_plan, is_quoted = is_plan or is_a_plan, row.rstrip("* \r").endswith(":") and not is_a_plan
    return "\n".join(rows)


def _plain(text: str) -> str:
    text = _HIDDEN.sub("\n", text.replace("\r\n", "\n").translate(_SIGNS))
    if (call := _FINISH.search(text)) and (end := text.rfind("])", call.end())) >= 0:
        text = text[: call.start()] + _unwrapped(text[call.end() : end + 1]) + text[end + 2 :]
    text = _unwrapped(text) if text.lstrip()[:1] in ("[", "{") else text
    text = _TAG.sub(
        lambda found: "\n- " if found[1] else "\n" if re.match(r"</?[pdhuo]|<br|</?tr", found[0]) else " ", text
    )
    # A line that an editor wrapped goes on in the next.
    return re.sub(r"(?<=[^\n]{50}[^\n.:!?|*])\n[ \t]*(?=[a-z]{2}|\d+(?:\.\d+)? ?[a-z])", " ", text)


def _unwrapped(text: str) -> str:
    def strings(node: object) -> Iterator[str]:
        if isinstance(node, str):
            yield node
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from strings(child)

    try:
        return "\n".join(strings(json.loads(text)))
    except (ValueError, RecursionError):
        return text


def _rows(text: str) -> Iterator[_Row]:
    """Each line with its depth in a list. A table's row becomes an item."""
    heads: list[str] | None = None
    for before, line in itertools.pairwise(["", *text.split("\n")]):
        if line.count("|") >= 2 or (heads and "|" in line):
            cells = [cell.strip(" *`") for cell in line.strip().strip("|").split("|")[:_MAX_COLUMNS]]
            if heads is None:
                heads = [cell[:_MAX_HEAD_LENGTH] for cell in cells]
                if re.search(r"(?i)(?:ed|sent)\b", cells[0]) and not re.search(
                    r"(?i)date|when|last", cells[0]
                ):  # as in "Medication prescribed"
                    yield _Row(-1, f"{cells[0]}:")
            elif re.search(r"\w|[✅❌]", line):
                yield _Row(0, _row(heads, cells), line)
            continue
        heads = None
        if line.lstrip().startswith((">", "```")) or not re.search(r"\w", line):
            continue
        bullet = _BULLET.match(line)
        depth, words = (len(bullet[1].expandtabs(4)), line[bullet.end() :]) if bullet else (-1, line)
        yield _Row(depth, words, is_apart=not before.strip())


def _row(heads: list[str], cells: list[str]) -> str:
    if len(cells) == 2 and any(label.fullmatch(cells[0]) for label in (_NAMING, _DETAIL, _FIELD)):
        return ": ".join(cells)
    columns = [(head, cell) for head, cell in zip(heads, cells, strict=False) if cell.strip("-–— ")]
    status = [cell for head, cell in columns if _STATUS.match(head) or _YES.match(cell) or _NO.match(cell)]
    rest = [(head, cell) for head, cell in columns if cell not in status and not cell.isdigit()]
    name = next((cell for head, cell in rest if _NAMING.match(head)), rest[0][1] if rest else "")
    details = [cell for head, cell in columns if cell != name and cell not in status and _DETAIL.match(head)]
    return ": ".join(filter(None, (", ".join([name, *details]), "; ".join(status))))


def _is_heading(raw: str, line: str) -> bool:
    is_short = len(line.split()) <= 6
    if len(line.split()) > 10 or ". " in line[3:]:
        return False
    if raw.lstrip().startswith("#") or re.fullmatch(r"\s*(\*\*|__)[^*]+\1:?\s*", raw):
        return True
    return is_short and (line.endswith(":") or (_section(line) is not None and not re.search(r"[.:\d]", line)))


def _is_bare(line: str) -> bool:
    return len(line.split()) <= 12 and not line.endswith((".", ":", "!", "?")) and not _LABEL.match(line)


@functools.lru_cache(16)
def _section(label: str) -> Section | None:
    label = label.strip(" :.")
    if re.search(r"(?i)\b(?:handled|charted|recorded|entered|updated|added|documented|saved|filed|logged)$", label):
        return ""
    return next((name for name, words in _SECTIONS.items() if re.match(words, label, re.I)), None) if label else None
