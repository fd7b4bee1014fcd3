"""Each command's help has an example, and the examples are right."""

import re

import click
import pytest

from support import interface

COMMANDS = interface.commands()


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "readback"])
def test_the_help_ends_with_examples_of_its_command(name):
    shown = COMMANDS[name].get_help(click.Context(COMMANDS[name]))
    examples = re.search(r"\n  Examples?:\n((    readback .*\n?)+)$", shown)
    assert examples
    assert all(f"{interface.parse(line)} ".startswith(f"{name} ") for line in examples[1].splitlines())
