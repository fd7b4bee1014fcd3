"""Commands that wrap another program: `run` wraps an agent, and `mcp` an MCP server that uses stdio."""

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
from readback_proxy.cli.common import FAILED, UNDECIDED, open_ledger, print_json, run_async
from readback_proxy.cli.options import command_argument, json_flag, with_settings, wrapping_command
from readback_proxy.config.loading import SETTINGS
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.queries import activity
from readback_rules.events import UNSETTLED
from readback_rules.fhir.addresses import split_origin

_ANY_PORT = "127.0.0.1:0"
_SHOWN_DEFAULTS = {key: "a free port" for key in SETTINGS if key.endswith("listen") and key != "otlp_listen"} | {
    "log_level": "warning"
}
_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


@wrapping_command("run --upstream https://fhir.example.org/r4 -- python agent.py")
@with_settings(*SETTINGS, reloadable=True, shown_defaults=_SHOWN_DEFAULTS)
@json_flag
@command_argument
def run(load: Callable[..., Settings], command: tuple[str, ...], as_json: bool) -> int:
    """Run an agent under the proxy, and print what was found.

    It takes the settings of `serve`, but listens on free ports, intercepts HTTPS if mitmproxy is installed, and logs
    only warnings. It exits with 1 on a critical finding, with 3 if it saw no FHIR traffic or could not check a part of
    the run, and otherwise with the agent's exit code.
    """
    from readback_proxy.config import own_token
    from readback_proxy.taps.mitm import child

    # The agent runs as this user, and could read a token's file. So this token stays in memory.
    given = load()
    token = "" if given.has_tokens else own_token.new()
    defaults = _defaults(can_intercept=child.command() is not None) | {"admin_token": token}
    load = functools.partial(load, defaults=defaults)
    settings = load()
    settings.check_for_serving()
    if settings.mode == "passthrough":
        raise Problem("mode: passthrough checks nothing, so there would be nothing to report; use observe or enforce")
    if not shutil.which(command[0]):
        raise Problem(f"COMMAND: there is no program {command[0]!r} to run; write it as in -- python agent.py")
    if not settings.intercept_listen:
        _warn(f"without mitmproxy, Readback sees the agent's requests only if it uses FHIR_BASE_URL; {child.INSTALL}")
    agent_code, start = run_async(_run_under_proxy(load, command, as_json, token), settings.log_level)

    with open_ledger(settings) as reader:
        seen = activity.since(reader, start)
    is_unheard = bool(settings.each("model_upstream") or settings.otlp_listen) and not seen.runs
    code = _exit_code(seen, agent_code, is_unheard)
    if as_json:
        print_json({"exit_code": code, "agent_exit_code": agent_code} | msgspec.structs.asdict(seen))
    else:
        _show_summary(seen, agent_code)
    if not (seen.reads or seen.writes):
        _warn("it saw no FHIR traffic, so no write was checked. Likely causes:", *_why_no_traffic(settings, agent_code))
    if is_unheard:
        _warn("no request to the model and no trace came, so what the agent was told and what it claimed is unchecked")
    return code


@wrapping_command("mcp -- fhir-mcp-server")
@click.option(
    "--proxy",
    envvar="READBACK_PROXY",
    default="http://127.0.0.1:8080",
    metavar="URL",
    help="The running proxy's address, without a path.  [default: $READBACK_PROXY, or http://127.0.0.1:8080]",
)
@click.option("--run", "name", envvar="READBACK_RUN", metavar="NAME", help="The run's name.  [default: $READBACK_RUN]")
@command_argument
def mcp(proxy: str, name: str | None, command: tuple[str, ...]) -> int:
    """Wrap an MCP server that uses stdio, so that the running proxy checks what its tools report.

    Put it before the server's command in the client's configuration, as in `readback mcp -- fhir-mcp-server`.
    """
    from readback_proxy.taps import stdio

    if not (origin := split_origin(proxy)[0]):
        raise Problem("--proxy: it is not an http(s) URL; write it as in http://127.0.0.1:8080")
    return asyncio.run(stdio.wrap(command, origin, {"baggage": f"readback.run={quote(name, safe='')}"} if name else {}))


def _exit_code(seen: activity.Activity, agent_code: int, is_unheard: bool) -> int:
    unsettled = {(one["severity"], one["kind"], one["layer"]) for one in seen.findings if one["state"] in UNSETTLED}
    if any(severity == "critical" for severity, _, _ in unsettled):
        return FAILED
    if not (seen.reads or seen.writes):
        return UNDECIDED
    has_gaps = is_unheard or ("warning", "unverifiable", "proxy") in unsettled or seen.verdicts.get("pending")
    return agent_code or (UNDECIDED if has_gaps else 0)


def _defaults(can_intercept: bool) -> dict[str, str]:
    keys = ["listen", "admin_listen", "model_listen", "mcp_listen"]
    if can_intercept:
        keys.append("intercept_listen")
    return dict.fromkeys(keys, _ANY_PORT) | {"log_level": "warning"}


async def _run_under_proxy(
    load: Callable[[], Settings], command: Sequence[str], as_json: bool, token: str
) -> tuple[int, int]:
    """Return the agent's exit code, and the ledger's position before the agent started."""
    from readback_proxy.app import process
    from readback_proxy.app.sidecar import running
    from readback_proxy.cli.agent_environment import for_agent
    from readback_proxy.net.listeners import stop_signal

    async with running(load) as sidecar:
        assert sidecar.services  # Only passthrough mode runs without them.
        start = sidecar.services.ledger.committed
        process.offer_sign_in(sidecar.admin, token)
        with tempfile.TemporaryDirectory(prefix="readback-run-") as scratch:
            environment = for_agent(os.environ, sidecar.config.settings, sidecar.address, sidecar.taps, Path(scratch))
            code = await _run_agent(command, environment, as_json)
        draining = asyncio.create_task(sidecar.drain(impatient=stop_signal()))
        await asyncio.wait([draining], timeout=2)
        if not draining.done():
            _warn("waiting for the last checks, as a write may take --settle seconds to appear; Ctrl-C ends the wait")
        await draining
        if await sidecar.services.ledger.durable():
            await sidecar.services.watcher.catch_up(ends_all=True)
    return code, start


async def _run_agent(command: Sequence[str], environment: Mapping[str, str], as_json: bool) -> int:
    signals = asyncio.Queue[int]()  # A signal that comes while the agent starts must reach it too.
    for number in _FORWARDED:
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    stdout = sys.stderr.fileno() if as_json else None  # The agent's output must not mix with the JSON.
    try:
        agent = await asyncio.create_subprocess_exec(*command, env=environment, stdout=stdout)
    except OSError as error:
        cause = (error.strerror or "").lower()
        raise Problem(f"COMMAND: cannot run {command[0]!r} ({cause}); put its interpreter before it") from error

    async def forward() -> None:
        while number := await signals.get():
            if not (number in _FROM_KEYBOARD and _is_in_foreground()):
                with contextlib.suppress(ProcessLookupError):
                    agent.send_signal(number)

    forwarding = asyncio.create_task(forward())
    code = await agent.wait()
    forwarding.cancel()
    return code if code >= 0 else 128 - code


def _is_in_foreground() -> bool:
    """In the foreground, the terminal signals the agent itself, and a second Ctrl-C would cut its clean-up short."""
    try:
        with Path("/dev/tty").open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _show_summary(seen: activity.Activity, agent_code: int) -> None:
    from readback_proxy.cli.render import screens, terminal

    screens.findings(seen.findings, has_older=False)
    if seen.verdicts.get("confirmed"):
        screens.caveat()
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in seen.verdicts.items())
    counts = f"Reads: {seen.reads:,}. Writes: {seen.writes:,}{f' ({verdicts})' if verdicts else ''}."
    if seen.outcomes:
        counts += f" Orders so far: {', '.join(f'{count:,} {outcome}' for outcome, count in seen.outcomes.items())}."
    if seen.unread_runs:
        counts += f" Runs not fully read, and so not fully checked: {seen.unread_runs:,}."
    terminal.show(f"{counts} The agent exited with {agent_code}.", width=1000)


def _why_no_traffic(settings: Settings, agent_code: int) -> list[str]:
    causes = [f"the agent stopped early: it exited with {agent_code}"] if agent_code else []
    if settings.intercept_listen:
        causes.append("its HTTP client ignores HTTPS_PROXY, as aiohttp and older Node do; have it use $FHIR_BASE_URL")
        causes.append("its HTTP client has its own list of CAs; have it trust $SSL_CERT_FILE")
    else:
        causes.append("it does not use $FHIR_BASE_URL, and nothing is intercepted without mitmproxy")
    return [*causes, "it calls another host or path than --upstream", "a process that it did not start makes the calls"]


def _warn(message: str, *points: str) -> None:
    click.echo("\n  - ".join([f"readback: {message}", *points]), err=True)
