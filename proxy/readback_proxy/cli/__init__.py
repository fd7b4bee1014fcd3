"""The `readback` command. Commands import what they need when they run, so that each starts quickly."""

import os
import sys

import click

from readback_proxy import __version__
from readback_proxy.base.errors import Problem
from readback_proxy.cli.command_list import LazyCommands

__all__ = ["main"]


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, prog_name="readback")
def readback() -> None:
    """Check a clinical AI agent's FHIR writes against what the server really stored.

    To see it work, run `readback demo`. Each command's --help has an example.
    """


def main() -> None:
    """Exit with 0 for success, with 1 if a requested check fails, or with 2 and one line if the input is invalid."""
    try:
        sys.exit(readback.main(prog_name="readback", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else " ".join(["readback", *sys.argv[1:2]])
        _exit_with_error(f"{error.format_message()} See `{where} --help`.")
    except (Problem, click.ClickException) as error:
        _exit_with_error(str(error))
    except click.Abort:
        sys.exit(130)
    except BrokenPipeError:  # The reader has stopped, as in `readback writes | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _exit_with_error(message: str) -> None:
    click.echo(f"readback: {' '.join(message.split())}", err=True)
    sys.exit(2)
