"""Commands that act on findings, or on the running proxy."""

import getpass
from typing import Any, get_args

import click

from readback_proxy.cli.common import FAILED, print_json, print_result, submit
from readback_proxy.cli.options import SUBMITTING, by_flag, examples, json_flag, with_settings
from readback_proxy.config.settings import Settings
from readback_rules.events import Mode, Reached


def _review_command(name: str, action: str, summary: str, example_reason: str) -> click.Command:
    if action != "reopen":
        summary += "\n\nID is a finding's id, or a cause's id to act on all of its open and acknowledged findings."
    example = f"{name} f1c0ffee0123456789ab --by 'night pharmacist' --reason {example_reason!r}"

    @click.command(name, help=summary, epilog=examples(example))
    @click.argument("subject", metavar="ID")
    @with_settings(*SUBMITTING)
    @by_flag
    @click.option("--reason", required=True, metavar="TEXT", help="What was done, or why nothing needs to be done.")
    @click.option(
        "--reached-patient",
        type=click.Choice(get_args(Reached)),
        help="Whether the error reached the patient, as when a wrong dose was given or a needed one was missed.",
    )
    @json_flag
    def review(settings: Settings, subject: str, as_json: bool, **given: Any) -> None:
        from readback_proxy.cli.render import screens

        result = submit(settings, action, subject, **given)
        print_result(result, as_json, screens.review)

    return review


ack = _review_command("ack", "acknowledge", "Acknowledge a finding, which stops it from paging.", "calling the ward")
resolve = _review_command("resolve", "resolve", "Close a finding because the error was corrected.", "dose corrected")
retract = _review_command("retract", "retract", "Close a finding as a false alarm.", "the server was slow")
reopen = _review_command("reopen", "reopen", "Open a finding again, so that it can page again.", "it is still wrong")


@click.command(epilog=examples("recheck f1c0ffee0123456789ab"))
@click.argument("subject", metavar="ID")
@with_settings(*SUBMITTING)
@json_flag
def recheck(settings: Settings, subject: str, as_json: bool) -> int:
    """Read the record again for a write, an order or a finding. It exits with 1 if it cannot tell."""
    from readback_proxy.cli.render import screens

    result = submit(settings, "recheck", subject)
    print_result(result, as_json, screens.recheck)
    return FAILED if any(item["obstacle"] for item in (*result["items"], *result["orders"])) else 0


@click.command(epilog=examples("mode passthrough --reason 'the disk is full'", "mode observe"))
@click.argument("mode", type=click.Choice(get_args(Mode)))
@with_settings(*SUBMITTING)
@by_flag
@click.option("--reason", default="", metavar="TEXT", help="Why you are switching. This is recorded.")
@json_flag
def mode(settings: Settings, by: str, as_json: bool, **given: str) -> None:
    """Switch the running proxy's mode, until it restarts or the mode in its settings changes."""
    result = submit(settings, "mode", by=by or _user(), **given)
    unchecked = " Writes are forwarded, and neither recorded nor checked." if result["mode"] == "passthrough" else ""
    _print_with_warnings(result, as_json, f"The mode is {result['mode']}.{unchecked}")


@click.command(epilog=examples("reload --data-dir readback-data"))
@with_settings(*SUBMITTING)
@json_flag
def reload(settings: Settings, as_json: bool) -> None:
    """Make the running proxy reload its configuration files now, and report any mistake in them."""
    result = submit(settings, "reload")
    lines = [f"The settings are reloaded, and the mode is {result['mode']}."]
    if result["needs_restart"]:
        lines.append(f"These change only with a restart: {', '.join(result['needs_restart'])}.")
    _print_with_warnings(result, as_json, *lines)


@click.command(epilog=examples("drill --by 'night pharmacist'"))
@with_settings(*SUBMITTING)
@by_flag
@json_flag
def drill(settings: Settings, by: str, as_json: bool) -> None:
    """Raise a test finding, which pages as a real one does. It touches no patient and no server."""
    finding = submit(settings, "drill", by=by or _user())
    if as_json:
        print_json(finding)
    else:
        click.echo("A drill is open. Whoever is on call should be paged within about two minutes. End it with:")
        click.echo(f"  readback resolve {finding['id']} --by NAME --reason 'the page arrived'")


@click.command(epilog=examples("console --data-dir readback-data"))
@with_settings("data_dir", "admin_token", "admin_token_file")
@json_flag
def console(settings: Settings, as_json: bool) -> None:
    """Print a link that signs you in to the running proxy's console. It works once, within 15 minutes."""
    from readback_proxy.review import client

    url = client.sign_in_link(settings)
    print_result({"url": url}, as_json, url)


def _print_with_warnings(result: dict[str, Any], as_json: bool, *lines: str) -> None:
    print_result(result, as_json, "\n".join([*lines, *(f"Warning: {warning}." for warning in result["warnings"])]))


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return ""
