"""What Readback offers to other programs, as the code has it."""

import importlib
import re
import shlex
from typing import get_args

import click

from readback_exporters.prometheus import Metrics, Role
from readback_proxy.cli import readback
from readback_proxy.config.loading import SETTINGS, load
from readback_rules import events
from support.parts import ROOT

_MODULES = ("readback_proxy", "readback_proxy.cli", "readback_exporters", "readback_rules")
_WORDS = ("Verdict", "Kind", "Severity", "Layer", "State", "Urgency", "Mode", "Weight")


def commands(group=readback, path="readback"):
    """Each by its whole name, groups included."""
    found, context = {path: group}, click.Context(group)
    for name in group.list_commands(context) if isinstance(group, click.Group) else ():
        found |= commands(group.get_command(context, name), f"{path} {name}")
    return found


def flags(command):
    return [flag for one in command.params if isinstance(one, click.Option) for flag in one.opts]


def parse(line):
    """Read a line of a shell as its command would, short of running it. Give the command's whole name."""
    words, known = shlex.split(re.sub(r" (>>?|&|\|)( .*)?$", "", line), comments=True), commands()
    name = max((name for name in known if words[: len(name.split())] == name.split()), key=len)
    assert not isinstance(known[name], click.Group), line
    given = known[name].make_context(name, words[len(name.split()) :]).params
    load({key: value for key, value in given.items() if key in SETTINGS and value}, {})
    return name


def metrics():
    """The labels of each, on a sidecar or a hub. The registry tells them of no metric that has no series yet."""
    found = {}
    for role in get_args(Role):
        for collector, names in Metrics("1", "", "", role).registry._collector_to_names.items():
            if names and names[0].startswith("readback_"):
                found[names[0] + "_total" * (collector._type == "counter")] = set(collector._labelnames)
    return found


def routes(proxy):
    """Of the admin port, as `METHOD /path`."""
    served = proxy.sidecar.admin.application().router.routes()
    paths = ((one.method, one.resource.canonical.replace("{id}", "ID")) for one in served if one.method != "HEAD")
    return {f"{method} {path}" for method, path in paths}


def promised(proxy):
    """All that docs/compatibility.md names and that can be listed, one thing a line."""
    for name, command in commands().items():
        own = [flag for flag in flags(command) if flag[2:].replace("-", "_") not in SETTINGS]
        yield f"command {name}: {' '.join(own)}"
        yield f"settings of {name}: {' '.join(flag for flag in flags(command) if flag not in own)}"
    yield from (f"setting {key}:" for key in SETTINGS)
    yield from (
        f"route {route}:" for route in routes(proxy) if re.search("/api/|z$|/metrics|GET /(findings/ID)?$", route)
    )
    yield from (f"route POST {path}:" for path in proxy.sidecar.relays[0].own_routes)
    yield from (f"metric {name}: {' '.join(sorted(labels))}" for name, labels in metrics().items())
    yield from (f"words {name}: {' '.join(get_args(getattr(events, name)))}" for name in _WORDS)
    yield from (f"python {name}: {' '.join(importlib.import_module(name).__all__)}" for name in _MODULES)
    alerts = re.findall(r"alert: (\w+)", (ROOT / "helm/readback/files/rules.yaml").read_text())
    yield from (f"alert {name}:" for name in set(alerts))
