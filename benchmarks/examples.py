"""Sends HL7's examples through `readback serve` to a real FHIR server, in JSON and in XML.

It then reads each from the server, finds what was lost with `plain_fhir.py`, and holds Readback's reports against that.
It fails on a false page, or on a loss that Readback did not report.
"""

import argparse
import asyncio
import contextlib
import json
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import plain_fhir

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import parts
from support.product import TIMEOUT, Proxy, as_process

SERVERS = {  # each with its examples, the forms that it takes, and how it is started
    "hapi-r4": ("r4", ("json", "xml"), lambda folder: parts.hapi(folder, "R4", any_reference=True)),
    "hapi-r5": ("r5", ("json", "xml"), lambda folder: parts.hapi(folder, "R5", any_reference=True)),
    "sekmet": ("r4", ("json", "xml"), parts.sekmet),
    "medplum": ("r4", ("json",), parts.medplum),
}
MAX_SIZE = 200_000
# The specification's own definitions, which are no clinical writes, and Subscription, which makes a server call out.
LEFT_OUT = {
    *("CapabilityStatement", "CodeSystem", "CompartmentDefinition", "ConceptMap", "ImplementationGuide"),
    *("NamingSystem", "OperationDefinition", "SearchParameter", "StructureDefinition", "ValueSet", "Subscription"),
}
FAILURES = ("false page", "unreported loss")
MARKS = (
    "stored",
    "rejected",
    "lost something",
    "paged",
    *FAILURES,
    "false warning",
    "unverifiable",
    "lost bookkeeping",
    "duplicate",
)


@dataclass
class Case:
    """One file, sent in one form."""

    name: str
    form: str
    status: int = 0
    is_stored: bool = False
    lost: list[plain_fhir.Leaf] = field(default_factory=list)
    bookkeeping: list[plain_fhir.Leaf] = field(default_factory=list)  # lost too, but Readback need not say so
    verdict: str = ""
    reason: str | None = None
    differences: list[dict[str, Any]] = field(default_factory=list)
    findings: list[tuple[str, str]] = field(default_factory=list)  # each one's severity and kind

    def unreported(self) -> list[plain_fhir.Leaf]:
        return [leaf for leaf in self.lost if not any(covers(found, leaf) for found in self.differences)]

    def marks(self) -> list[str]:
        """Two examples may well be the same order, so a duplicate is only counted."""
        pages = {kind for severity, kind in self.findings if severity == "critical" and kind != "duplicate_order"}
        real = [found for found in self.differences if any(covers(found, leaf) for leaf in self.lost)]
        is_true = {
            "altered": any(found["clinical"] for found in real),
            "not_stored": self.status < 300 and not self.is_stored,
        }
        holds = {
            "stored": self.is_stored,
            "rejected": self.status >= 400,
            "lost something": self.lost,
            "paged": pages,
            "false page": any(not is_true.get(kind) for kind in pages),
            "unreported loss": self.unreported() or (is_true["not_stored"] and self.verdict != "not_stored"),
            "false warning": ("warning", "altered") in self.findings and not (real or self.bookkeeping),
            "unverifiable": self.verdict == "unverifiable",
            "lost bookkeeping": self.bookkeeping,
            "duplicate": any(kind == "duplicate_order" for _, kind in self.findings),
        }
        return [mark for mark in MARKS if holds[mark]]


def covers(difference: dict[str, Any], leaf: plain_fhir.Leaf) -> bool:
    """Whether Readback's difference is at the lost value, or at an element that holds it."""
    path = re.sub(r"\[[^]]*]|\([^)]*\)|\b_", "", difference["path"])
    return f"{leaf[0]}.".startswith(f"{path}.")


def examples(version: str) -> list[Path]:
    package = parts.PARTS / f"examples/node_modules/hl7.fhir.{version}.examples"
    if not package.exists():
        sys.exit("HL7's examples are not installed: run `make examples`")
    files = (path for path in sorted(package.glob("[A-Z]*-*.json")) if path.name.split("-")[0] not in LEFT_OUT)
    return [path for path in files if path.stat().st_size <= MAX_SIZE and is_for_storing(path)]


def is_for_storing(path: Path) -> bool:
    content = json.loads(path.read_bytes())
    return content["resourceType"] != "Bundle" or content["type"] not in ("transaction", "batch")


async def send(proxy: Proxy, base: str, path: Path, form: str, run: str) -> Case:
    body = path.read_bytes()
    sent, case = plain_fhir.read(body), Case(path.name, form)
    headers = {"Content-Type": f"application/fhir+{form}", "Accept": f"application/fhir+{form}"}
    body = body if path.suffix == f".{form}" else plain_fhir.as_xml(sent)
    answer = await proxy.fhir(f"POST {sent.tag}", body, headers | {"X-Readback-Run": run})
    case.status = answer.status
    if answer.status < 300:
        [new_id] = re.findall(rf"{sent.tag}/([^/]+)", answer.headers["Location"])
        stored = await proxy.call("GET", f"{base}/{sent.tag}/{new_id}", None, {"Accept": "application/fhir+json"})
        case.is_stored = stored.status == 200
    if case.is_stored:
        kept = plain_fhir.read(stored.body)
        for leaf in plain_fhir.lost(sent, kept):
            (case.bookkeeping if plain_fhir.is_bookkeeping(leaf, kept) else case.lost).append(leaf)
    return case


async def run(base: str, files: list[Path], form: str) -> list[Case]:
    """Each form has its own proxy, to which the other form's orders are no duplicates."""
    flags = ("--settle", "2", "--read-timeout", str(TIMEOUT), "--upstream-timeout", str(TIMEOUT))
    with tempfile.TemporaryDirectory() as folder:
        async with as_process(base, Path(folder) / "ledger", *flags) as proxy:
            sendable = [path for path in files if path.suffix in (".json", f".{form}")]
            runs = {f"example-{number}": path for number, path in enumerate(sendable)}
            cases = {name: await send(proxy, base, path, form, name) for name, path in runs.items()}
            writes, findings = await proxy.writes(), await proxy.findings()
    of_write = {write["id"]: cases[write["run"]] for write in writes}
    for write in writes:
        case = of_write[write["id"]]
        case.verdict, case.reason, case.differences = write["verdict"], write["reason"], write["differences"]
    for finding in findings:
        for write_id in finding["writes"]:
            of_write[write_id].findings.append((finding["severity"], finding["kind"]))
    return list(cases.values())


def report(lanes: dict[str, list[Case]]) -> Iterator[str]:
    yield f"| Server | Sent | {' | '.join(map(str.capitalize, MARKS))} |"
    yield "|---" * (len(MARKS) + 2) + "|"
    kinds = defaultdict(list)
    for lane, cases in lanes.items():
        counts = Counter(mark for case in cases for mark in case.marks())
        yield f"| {lane} | {len(cases)} | {' | '.join(str(counts[mark]) for mark in MARKS)} |"
        for case in cases:
            for kind in dict.fromkeys(faults(case)):
                kinds[kind].append(f"{case.name} ({lane})")
    for kind, names in sorted(kinds.items()):
        yield f"\n{kind}: {len(names)}, such as {names[0]}"


def faults(case: Case) -> Iterator[str]:
    marks = case.marks()
    about = ", ".join(found["path"] for found in case.differences[:3]) or case.reason
    yield from (f"{mark} ({about})" for mark in ("false page", "false warning", "unverifiable") if mark in marks)
    if "unreported loss" in marks:
        for path, _ in case.unreported() or [("the whole resource", "")]:
            yield f"unreported loss ({'.'.join(path.split('.')[-2:])})"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python benchmarks/examples.py", description=__doc__)
    parser.add_argument("--server", nargs="+", choices=SERVERS, default=["hapi-r4", "hapi-r5"])
    parser.add_argument("--base", metavar="URL", help="write to this running test server, of the kind in --server")
    parser.add_argument("--sample", type=int, metavar="COUNT", help="send only so many of HL7's examples")
    parser.add_argument("--seed", type=int, default=1, help="of the sample")
    parser.add_argument("--extra", type=Path, metavar="FOLDER", help="send its .json and .xml files too")
    parser.add_argument("--details", type=Path, metavar="FILE", help="write each case to it, as a line of JSON")
    given = parser.parse_args()
    if given.base and len(given.server) != 1:
        parser.error("--base needs one --server")
    if given.extra and not given.extra.is_dir():
        parser.error(f"--extra: {given.extra} is no folder")
    return given


def main() -> bool:
    given, lanes = arguments(), {}
    extra = sorted(path for path in given.extra.iterdir() if path.suffix in (".json", ".xml")) if given.extra else []
    for name in given.server:
        version, forms, start = SERVERS[name]
        files = examples(version)
        if given.sample is not None:
            files = random.Random(given.seed).sample(files, min(given.sample, len(files)))
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.nullcontext(given.base) if given.base else start(Path(folder)) as base,
        ):
            for form in forms:
                lanes[f"{name}, {form.upper()}"] = asyncio.run(run(base, files + extra, form))
    print(*report(lanes), sep="\n")
    cases = [{"lane": lane, "marks": case.marks(), **asdict(case)} for lane, cases in lanes.items() for case in cases]
    if given.details:
        given.details.write_text("".join(f"{json.dumps(case)}\n" for case in cases))
    return any(mark in FAILURES for case in cases for mark in case["marks"])


if __name__ == "__main__":
    sys.exit(main())
