"""Commands that start servers or talk to one."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path

import click

from readback_proxy.cli.options import LOCAL, SERVER, caller_flags, examples, json_flag, print_json, with_settings
from readback_proxy.config.loading import SETTINGS
from readback_proxy.config.settings import Address, Settings
from readback_proxy.sandbox.faults import FAULTS


@click.command(
    epilog=examples("serve --upstream https://fhir.example.org/r4", "serve --config readback.yaml --mode enforce")
)
@with_settings(*SETTINGS, reloadable=True)
def serve(load: Callable[[], Settings]) -> None:
    """Run the proxy.

    Each setting is a flag, a READBACK_* variable and a key in the --config file, in that precedence.
    """
    import uvloop

    from readback_proxy.app import sidecar
    from readback_proxy.base import logs

    logs.configure(load().log_level)
    uvloop.run(sidecar.serve(load))


@click.command(
    epilog=examples("doctor --upstream https://fhir.example.org/r4 --token-file agent.token --patient Patient/123")
)
@with_settings(*LOCAL, *SERVER)
@caller_flags
@click.option("--patient", metavar="ID", help="A patient to search for; many servers need one.")
@click.option("--type", "types", multiple=True, metavar="TYPE", help="A type that the agent writes.  [default: orders]")
@json_flag
def doctor(
    settings: Settings,
    token_file: Path | None,
    headers: tuple[str, ...],
    patient: str | None,
    types: tuple[str, ...],
    as_json: bool,
) -> int:
    """Check that follow-up reads will work. It writes nothing."""
    import uvloop

    from readback_proxy.cli.render import screens
    from readback_proxy.doctor import diagnosis

    results = uvloop.run(diagnosis.examine(settings, diagnosis.credential(token_file, headers), types, patient))
    is_fit = all(result.state != "failed" for result in results)
    if as_json:
        print_json({"ok": is_fit, "checks": results})
    else:
        screens.examination(results)
    return 0 if is_fit else 1


@click.command(epilog=examples("demo", "demo --keep"))
@click.option("--keep", is_flag=True, help="Leave the sandbox, the proxy and its console running.")
@click.option("--listen", default="127.0.0.1:0", metavar="HOST:PORT", help="The proxy's address.  [default: any port]")
@click.option("--admin-listen", default="127.0.0.1:0", metavar="HOST:PORT", help="Its admin address.")
@click.option("--data-dir", type=Path, metavar="DIR", help="Where to keep the ledger.  [default: a temporary folder]")
@json_flag
def demo(keep: bool, listen: str, admin_listen: str, data_dir: Path | None, as_json: bool) -> None:
    """Watch Readback catch misreported orders. It needs no network."""
    import uvloop

    from readback_proxy.base import logs
    from readback_proxy.cli.render import screens
    from readback_proxy.demo.script import performed
    from readback_proxy.net.listeners import stop_signal

    async def watch() -> None:
        async with performed(listen, admin_listen, data_dir, furnishes=keep) as show:
            stop = stop_signal()
            if as_json:
                print_json(show)
            else:
                screens.demo(show, keep)
            if keep:
                await stop.wait()

    logs.configure("critical")
    uvloop.run(watch())


_FAULTS = "\b\nFaults:\n" + "\n".join(f"  {name:18}{effect}" for name, effect in FAULTS.items())


@click.command(epilog=f"{_FAULTS}\n\n{examples('sandbox --fault tenfold')}")
@click.option("--listen", default="127.0.0.1:8090", show_default=True, metavar="HOST:PORT", help="Its address.")
@click.option(
    "--fault", type=click.Choice(list(FAULTS)), default="none", metavar="NAME", help="The fault to begin with."
)
def sandbox(listen: str, fault: str) -> None:
    """Run a FHIR server that misbehaves on request. It keeps its data in memory.

    Switch the fault with `PUT /_sandbox/fault/NAME`, or for one request with the header `X-Sandbox-Fault: NAME`.
    """
    import uvloop

    from readback_proxy.net.listeners import stop_signal
    from readback_proxy.sandbox.server import running

    async def run() -> None:
        stop = stop_signal()
        async with running(Address.parse("listen", listen), fault) as server:
            click.echo(f"The sandbox is at {server.base}, with the fault `{fault}`. Stop it with Ctrl-C.")
            await stop.wait()

    uvloop.run(run())


@click.command("demo-agent", epilog=examples("demo-agent --base http://127.0.0.1:8080/fhir --count 10"))
@click.option(
    "--base",
    envvar="FHIR_BASE_URL",
    required=True,
    metavar="URL",
    help="The proxy's FHIR base.  [default: $FHIR_BASE_URL]",
)
@click.option(
    "--pause", type=click.FloatRange(0, 3600), default=3, metavar="SECONDS", help="Between orders.  [default: 3]"
)
@click.option("--count", type=click.IntRange(1), metavar="NUMBER", help="Stop after so many orders.")
def demo_agent(base: str, pause: float, count: int | None) -> None:
    """Keep placing invented orders, of which the sandbox misreports a few. It refuses any other server."""
    import uvloop

    from readback_proxy.demo.agent import keep_ordering

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # a container's first process has no default handler
    uvloop.run(keep_ordering(base, pause, count))


COMMANDS = (serve, doctor, demo, sandbox, demo_agent)
