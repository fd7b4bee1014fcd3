"""Commands that act on findings, or on the running proxy."""

import getpass
from typing import Any, get_args

import click

from readback_proxy.cli.options import SUBMITTING, by_flag, examples, json_flag, print_json, submit, with_settings
from readback_proxy.config.settings import Settings
from readback_rules.events import Mode, Reached


def _review(name: str, action: str, summary: str, why: str) -> click.Command:
    of_cause = (
        "" if action == "reopen" else "\n\nID is a finding, or a cause for all its findings that are not settled."
    )

    @click.command(
        name,
        help=summary + of_cause,
        epilog=examples(f"{name} f1c0ffee0123456789ab --by 'night pharmacist' --reason {why!r}"),
    )
    @click.argument("subject", metavar="ID")
    @with_settings(*SUBMITTING)
    @by_flag
    @click.option("--reason", required=True, metavar="TEXT", help="What was done, or why nothing need be.")
    @click.option("--reached-patient", type=click.Choice(get_args(Reached)), help="Whether the error did.")
    @json_flag
    def review(settings: Settings, subject: str, as_json: bool, **given: Any) -> None:
        from readback_proxy.cli.render import screens

        result = submit(settings, action, subject, **given)
        (print_json if as_json else screens.review)(result)

    return review


@click.command(epilog=examples("recheck f1c0ffee0123456789ab"))
@click.argument("subject", metavar="ID")
@with_settings(*SUBMITTING)
@json_flag
def recheck(settings: Settings, subject: str, as_json: bool) -> int:
    """Look in the record again for a write, or for the writes behind a finding."""
    from readback_proxy.cli.render import screens

    result = submit(settings, "recheck", subject)
    (print_json if as_json else screens.recheck)(result)
    return int(any(item["obstacle"] for item in result["items"]))


@click.command(epilog=examples("mode passthrough --reason 'the disk is full'", "mode observe"))
@click.argument("mode", type=click.Choice(get_args(Mode)))
@with_settings(*SUBMITTING)
@by_flag
@click.option("--reason", default="", metavar="TEXT", help="Why, for the ledger.")
@json_flag
def mode(settings: Settings, by: str, as_json: bool, **given: str) -> None:
    """Switch the running proxy's mode. It holds until a restart, or until the configured mode changes."""
    result = submit(settings, "mode", by=by or _user(), **given)
    if as_json:
        print_json(result)
    else:
        unchecked = (
            " Writes are forwarded, and neither recorded nor checked." if result["mode"] == "passthrough" else ""
        )
        click.echo(f"The mode is {result['mode']}.{unchecked}")
        _warn(result)


@click.command(epilog=examples("reload --data-dir readback-data"))
@with_settings(*SUBMITTING)
@json_flag
def reload(settings: Settings, as_json: bool) -> None:
    """Have the running proxy read its files now, and say what is wrong with them."""
    result = submit(settings, "reload")
    if as_json:
        print_json(result)
    else:
        click.echo(f"The settings are reloaded, and the mode is {result['mode']}.")
        if result["needs_restart"]:
            click.echo(f"These change only with a restart: {', '.join(result['needs_restart'])}.")
        _warn(result)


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
    if as_json:
        print_json({"url": url})
    else:
        click.echo(url)


def _warn(result: dict[str, Any]) -> None:
    for warning in result["warnings"]:
        click.echo(f"Warning: {warning}.")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


COMMANDS = (
    _review("ack", "acknowledge", "Take charge of a finding, which ends its page.", "calling the ward"),
    _review("resolve", "resolve", "Close a finding whose error was put right.", "dose corrected"),
    _review("retract", "retract", "Close a finding as a false alarm.", "the server was slow"),
    _review("reopen", "reopen", "Open a finding again, which pages.", "it is still wrong"),
    recheck,
    drill,
    mode,
    reload,
    console,
)
