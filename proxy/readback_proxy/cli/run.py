"""Commands that run another: `run` an agent under a proxy of its own, and `mcp` a stdio server."""

import asyncio
import contextlib
import functools
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import click
import msgspec

from readback_proxy.base.errors import Problem
from readback_proxy.cli.options import examples, json_flag, open_ledger, print_json, with_settings
from readback_proxy.config.loading import SETTINGS
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.queries import tally
from readback_rules.events import UNSETTLED
from readback_rules.fhir.addresses import split_origin

CRITICAL, UNCHECKED = 1, 3

_ANY_PORT = "127.0.0.1:0"
_SHOWN = {key: "a free port" for key in SETTINGS if key.endswith("listen")} | {"log_level": "warning"}
_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


@click.command(
    context_settings={"allow_interspersed_args": False},
    epilog=examples("run --upstream https://fhir.example.org/r4 -- python agent.py"),
)
@with_settings(*SETTINGS, reloadable=True, shown=_SHOWN)
@json_flag
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND...")
def run(load: Callable[..., Settings], command: tuple[str, ...], as_json: bool) -> int:
    """Run an agent under the proxy, and print what was found.

    It takes the settings of `serve`, but listens on free ports, intercepts if mitmproxy is installed, and logs only
    warnings. It exits with 1 on a critical finding, with 3 if it saw no FHIR traffic or could not check a part of the
    run, and else as the agent did.
    """
    import uvloop

    from readback_proxy.base import logs
    from readback_proxy.config import own_token
    from readback_proxy.taps.mitm import child

    # The agent runs as this user, and could read a token's file. So this one stays in memory.
    given = load()
    token = "" if given.has_tokens else own_token.new()
    defaults = _defaults(given, can_intercept=child.command() is not None) | {"admin_token": token}
    load = functools.partial(load, defaults=defaults)
    settings = load()
    settings.check_for_serving()
    if settings.mode == "passthrough":
        raise Problem("mode: passthrough checks nothing, so there would be nothing to report; use observe or enforce")
    if not shutil.which(command[0]):
        raise Problem(f"COMMAND: there is no program {command[0]!r} to run; write it as in -- python agent.py")
    if not settings.intercept_listen:
        _say(f"without mitmproxy only an agent that uses FHIR_BASE_URL is seen; {child.INSTALL}")
    logs.configure(settings.log_level)
    agent_code, start = uvloop.run(_watch(load, command, as_json, token))

    with open_ledger(settings) as reader:
        seen = tally.since(reader, start)
    standing = {(one["severity"], one["kind"], one["layer"]) for one in seen.findings if one["state"] in UNSETTLED}
    is_critical = any(severity == "critical" for severity, _, _ in standing)
    has_gaps = ("warning", "unverifiable", "proxy") in standing or bool(seen.verdicts.get("pending"))
    has_traffic = bool(seen.reads or seen.writes)
    code = CRITICAL if is_critical else (agent_code or UNCHECKED * has_gaps) if has_traffic else UNCHECKED
    if as_json:
        print_json({"exit_code": code, "agent_exit_code": agent_code} | msgspec.structs.asdict(seen))
    else:
        _show(seen, agent_code)
    if not has_traffic:
        _say("it saw no FHIR traffic, so no write was checked. Likely causes:", *_causes(settings, agent_code))
    return code


@click.command(context_settings={"allow_interspersed_args": False}, epilog=examples("mcp -- fhir-mcp-server"))
@click.option(
    "--proxy",
    envvar="READBACK_PROXY",
    default="http://127.0.0.1:8080",
    metavar="URL",
    help="The origin of the proxy's FHIR listener.  [default: $READBACK_PROXY, or http://127.0.0.1:8080]",
)
@click.option("--run", "name", envvar="READBACK_RUN", metavar="NAME", help="The run's name.  [default: $READBACK_RUN]")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND...")
def mcp(proxy: str, name: str | None, command: tuple[str, ...]) -> int:
    """Wrap an MCP server that speaks over stdio, so that the proxy checks what its tools report.

    Put it before the server's command in the client's configuration, as in `readback mcp -- fhir-mcp-server`.
    """
    from readback_proxy.taps import stdio

    if not (origin := split_origin(proxy)[0]):
        raise Problem("--proxy: it is not an http(s) URL; write it as in http://127.0.0.1:8080")
    return asyncio.run(stdio.wrap(command, origin, {"baggage": f"readback.run={quote(name, safe='')}"} if name else {}))


def _defaults(given: Settings, can_intercept: bool) -> dict[str, str]:
    keys = [
        "listen",
        "admin_listen",
        *(f"{tap}_listen" for tap in ("model", "mcp") if getattr(given, f"{tap}_upstream")),
    ]
    return dict.fromkeys(keys + ["intercept_listen"] * can_intercept, _ANY_PORT) | {"log_level": "warning"}


async def _watch(load: Callable[[], Settings], command: Sequence[str], as_json: bool, token: str) -> tuple[int, int]:
    """Give the agent's exit code, and where the ledger stood before it began."""
    from readback_proxy.app import process
    from readback_proxy.app import sidecar as app
    from readback_proxy.cli import agent_environment
    from readback_proxy.net.listeners import stop_signal

    async with app.running(load) as sidecar:
        assert sidecar.services  # only passthrough mode runs without them
        start = sidecar.services.ledger.committed
        process.offer_sign_in(sidecar.admin, token)
        with tempfile.TemporaryDirectory(prefix="readback-run-") as scratch:
            settings = sidecar.config.settings
            environment = agent_environment.for_agent(
                os.environ, settings, sidecar.address, sidecar.taps, Path(scratch)
            )
            code = await _agent(command, environment, as_json)
        draining = asyncio.create_task(sidecar.drain(impatient=stop_signal()))
        if not (await asyncio.wait([draining], timeout=2))[0]:
            _say("waiting for the last checks, as a write may take --settle seconds to show; Ctrl-C ends the wait")
        await draining
        if await sidecar.services.ledger.durable():
            await sidecar.services.watcher.catch_up(ends_all=True)
    return code, start


async def _agent(command: Sequence[str], environment: Mapping[str, str], as_json: bool) -> int:
    signals = asyncio.Queue[int]()  # one that comes while the agent starts must reach it too
    for number in _FORWARDED:
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    try:
        agent = await asyncio.create_subprocess_exec(
            *command, env=environment, stdout=sys.stderr.fileno() if as_json else None
        )
    except OSError as error:
        cause = (error.strerror or "").lower()
        raise Problem(f"COMMAND: cannot run {command[0]!r} ({cause}); put its interpreter before it") from error

    async def forward() -> None:
        while number := await signals.get():
            if not (number in _FROM_KEYBOARD and _has_keyboard()):
                with contextlib.suppress(ProcessLookupError):
                    agent.send_signal(number)

    forwarding = asyncio.create_task(forward())
    code = await agent.wait()
    forwarding.cancel()
    return code if code >= 0 else 128 - code


def _has_keyboard() -> bool:
    """Then the terminal has signalled the agent too, and a second Ctrl-C would cut its clean-up short."""
    try:
        with Path("/dev/tty").open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _show(seen: tally.Tally, agent_code: int) -> None:
    from readback_proxy.cli.render import screens
    from readback_proxy.cli.render import terminal as printing

    screens.findings(seen.findings, has_older=False)
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in seen.verdicts.items())
    counts = f"Reads: {seen.reads:,}. Writes: {seen.writes:,}{f' ({verdicts})' if verdicts else ''}."
    printing.show(f"{counts} The agent exited with {agent_code}.", width=1000)


def _causes(settings: Settings, agent_code: int) -> list[str]:
    causes = [f"the agent stopped early: it exited with {agent_code}"] if agent_code else []
    if settings.intercept_listen:
        causes.append(
            "its client ignores HTTPS_PROXY, as aiohttp and older Node do; give it $FHIR_BASE_URL as its base"
        )
        causes.append("its client brings its own roots; have it trust $SSL_CERT_FILE")
    else:
        causes.append("it does not take its base from $FHIR_BASE_URL, and nothing is intercepted without mitmproxy")
    return [
        *causes,
        "it calls another host or path than --upstream",
        "a process that was not started by it makes the calls",
    ]


def _say(message: str, *points: str) -> None:
    click.echo("\n  - ".join([f"readback: {message}", *points]), err=True)


COMMANDS = (run, mcp)
