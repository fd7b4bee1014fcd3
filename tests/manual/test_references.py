"""The manual's references have all that the code has, and nothing else. Its links lead somewhere."""

import re
from typing import get_args

import click
import pytest
import yaml

from readback_exporters.pages.kinds import meaning_of
from readback_proxy.config.loading import SETTINGS, load
from readback_rules.events import Kind, State, Verdict
from readback_rules.findings.severities import USUAL
from support import interface
from support.parts import ROOT

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def rows(page, *heads):
    """The cells of each row of the tables whose header begins so."""
    tables = re.findall(r"(?:^\|.*\n)+", (ROOT / "docs" / page).read_text(), re.M)
    lines = [
        line for table in tables if table.startswith(f"| {' | '.join(heads)} |") for line in table.splitlines()[2:]
    ]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def names(cell):
    return re.findall("`([^`]+)`", cell)


def test_settings():
    listed = rows("reference/configuration.md", "Key", "Default")
    assert sorted(key for keys, *_ in listed for key in names(keys)) == sorted(SETTINGS)
    for keys, shown, _ in listed:
        defaults = shown.split("; ")
        for place, key in enumerate(names(keys)):
            if SETTINGS[key].default not in (None, "", (), {}):
                written = defaults[min(place, len(defaults) - 1)].strip("`")
                assert getattr(load({key: written}, {}), key) == SETTINGS[key].default, key


def test_metrics():
    listed = {}
    for metrics, labels, _ in rows("reference/metrics.md", "Metric", "Labels"):
        each = labels.split("; ")
        listed |= {f"readback_{name}": set(names(each[at % len(each)])) for at, name in enumerate(names(metrics))}
    assert listed == interface.metrics()


async def test_routes(proxy):
    gets, posts = rows("reference/api.md", "Route"), rows("reference/api.md", "`POST /api/v1/...`")
    listed = {f"GET {path.removeprefix('GET ')}" for paths, _ in gets for path in names(paths)}
    listed |= {f"POST /api/v1/{path}" for paths, *_ in posts for path in names(paths)}
    assert listed == {route for route in interface.routes(proxy) if re.search("/api/|z$|/metrics|GET /$", route)}


def test_kinds_of_finding():
    table = rows("reference/findings.md", "Kind", "Severity")
    listed = {names(kind)[0]: (usual, layers) for kind, usual, layers, _ in table}
    assert sorted(listed) == sorted(get_args(Kind))
    for kind, (severities, layers) in listed.items():
        assert set(severities.split(", ")) == {severity for its, severity, _ in USUAL if its == kind}, kind
        assert set(layers.split(", ")) == {layer for its, _, layer in USUAL if its == kind}, kind


def test_verdicts():
    listed = [names(verdict)[0] for verdict, *_ in rows("reference/verdicts.md", "Verdict", "The agent got")]
    assert {*listed, "pending"} == {*get_args(Verdict), "pending"}


def test_states_of_a_finding():
    assert sorted(names(state)[0] for state, *_ in rows("reference/findings.md", "State")) == sorted(get_args(State))


def test_alerts():
    groups = yaml.safe_load((ROOT / "helm/readback/files/rules.yaml").read_text())["groups"]
    labels = {rule["alert"]: rule["labels"] for group in groups for rule in group["rules"] if "alert" in rule}
    listed = {re.match(r"\[(\w+)", link)[1]: rest for link, *rest in rows("reference/alerts.md", "Alert")}
    assert sorted(listed) == sorted(labels)
    for alert, (team, severity, _) in listed.items():
        # A critical alert's severity is a template, since `quiet_until` lowers it.
        usual = "critical" if "critical" in labels[alert]["severity"] else labels[alert]["severity"]
        assert (team, severity) == (labels[alert]["team"], usual), alert


def test_clinicians_find_each_heading_that_can_page_them():
    paging = {kind for kind, severity, _ in USUAL if severity == "critical"} - {"drill"}
    headings = {meaning_of(kind).title for kind in paging}
    headings.add(meaning_of("not_stored", is_of_order=True).title)
    headings |= {meaning_of("not_stored", "failed_stop").title, meaning_of("altered", is_misplaced=True).title}
    assert {heading for heading, *_ in rows("clinicians.md", "Heading")} == headings


def test_commands():
    commands, listed = interface.commands(), []
    for usages, does in rows("reference/commands.md", "Command"):
        listed += (own := [f"readback {re.match('[a-z][a-z-]*( [a-z][a-z-]*)?', one)[0]}" for one in names(usages)])
        offered = {flag for name in own for flag in interface.flags(commands[name])}
        assert set(re.findall("`(--[a-z-]+)", does)) <= offered, own
    assert sorted(listed) == sorted(name for name, one in commands.items() if not isinstance(one, click.Group))


@each_page
def test_each_command_on_a_page_parses(page):
    blocks = "\n".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)).replace("\\\n", " ")
    for line in re.findall(r"^ *(?:\.venv/bin/)?(readback .*)", blocks, re.M):
        interface.parse(line.removesuffix(" ..."))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


@each_page
def test_each_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", prose(linked), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], target


def test_each_page_can_be_reached_from_the_readme():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        reached.add(page := waiting.pop())
        linked = {(page.parent / target).resolve() for target in re.findall(r"\]\(([^):#]+\.md)", prose(page))}
        waiting += [one for one in linked - reached if one.exists()]
    assert set(PAGES) <= reached
