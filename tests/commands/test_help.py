"""Each command's help has an example, and the examples are right."""

import re
import shlex

import click
import pytest

from readback_proxy import loading
from support import interface

COMMANDS = interface.commands()


def parse(line):
    """As the command would, short of running it. Give its whole name."""
    words = shlex.split(re.sub(r" >>? \S+$", "", line))
    name = max((name for name in COMMANDS if words[: len(name.split())] == name.split()), key=len)
    assert not isinstance(COMMANDS[name], click.Group)
    given = COMMANDS[name].make_context(name, words[len(name.split()) :]).params
    loading.load({key: value for key, value in given.items() if key in loading.SETTINGS and isinstance(value, str)}, {})
    return name


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "readback"])
def test_the_help_ends_with_examples_of_its_command(name):
    shown = COMMANDS[name].get_help(click.Context(COMMANDS[name]))
    examples = re.search(r"\n  Examples?:\n((    readback .*\n?)+)$", shown)
    assert examples
    assert all(f"{parse(line)} ".startswith(f"{name} ") for line in examples[1].splitlines())
