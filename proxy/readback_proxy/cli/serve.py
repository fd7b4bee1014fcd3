"""Commands that start servers or talk to one."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from readback_proxy.cli.common import FAILED, print_result, run_async
from readback_proxy.cli.options import LOCAL, SERVER, caller_flags, examples, json_flag, number_flag, with_settings
from readback_proxy.config.loading import SETTINGS
from readback_proxy.config.settings import Address, Settings
from readback_proxy.sandbox.faults import FAULTS

if TYPE_CHECKING:
    from readback_proxy.credentials.credential import Credential


@click.command(
    epilog=examples("serve --upstream https://fhir.example.org/r4", "serve --config readback.yaml --mode enforce")
)
@with_settings(*SETTINGS, reloadable=True)
def serve(load: Callable[[], Settings]) -> None:
    """Run the proxy, which forwards an agent's FHIR requests and checks each write against the record.

    Each setting can be a flag, a READBACK_* variable or a key in the --config file. A flag wins, and then a variable.
    """
    from readback_proxy.app import sidecar

    settings = load()
    run_async(sidecar.serve(load), settings.log_level)


@click.command(
    epilog=examples("doctor --upstream https://fhir.example.org/r4 --token-file agent.token --patient Patient/123")
)
@with_settings(*LOCAL, *SERVER)
@caller_flags
@click.option("--patient", metavar="ID", help="A patient to try searches with. Many servers require one.")
@click.option("--type", "types", multiple=True, metavar="TYPE", help="A resource type to try.  [default: orders]")
@json_flag
def doctor(settings: Settings, caller: "Credential", patient: str | None, types: tuple[str, ...], as_json: bool) -> int:
    """Say which checks will work on your FHIR server with this credential, and what to fix. It writes nothing."""
    from readback_proxy.cli.render import screens
    from readback_proxy.doctor.diagnosis import examine

    checks, abilities = run_async(examine(settings, caller, types, patient))
    is_ok = all(check.state != "failed" for check in checks)
    print_result(
        {"ok": is_ok, "checks": checks, "abilities": abilities}, as_json, lambda _: screens.doctor(checks, abilities)
    )
    return 0 if is_ok else FAILED


@click.command(epilog=examples("demo", "demo --keep"))
@click.option("--keep", is_flag=True, help="Leave the sandbox, the proxy and its console running.")
@click.option("--listen", default="127.0.0.1:0", metavar="HOST:PORT", help="The proxy's address.  [default: any port]")
@click.option("--admin-listen", default="127.0.0.1:0", metavar="HOST:PORT", help="The address of the console and API.")
@click.option("--data-dir", type=Path, metavar="DIR", help="Where to keep the ledger.  [default: a temporary folder]")
@json_flag
def demo(keep: bool, listen: str, admin_listen: str, data_dir: Path | None, as_json: bool) -> None:
    """Watch Readback catch misreported orders. It needs no network."""
    from readback_proxy.cli.render.demo import show_demo
    from readback_proxy.demo.script import running_demo
    from readback_proxy.net.listeners import stop_signal

    async def watch() -> None:
        async with running_demo(listen, admin_listen, data_dir, fill_console=keep) as result:
            stop = stop_signal()
            print_result(result, as_json, lambda _: show_demo(result, keep))
            if keep:
                await stop.wait()

    run_async(watch(), log_level="critical")


_FAULTS_HELP = "\b\nFaults:\n" + "\n".join(f"  {name:18}{effect}" for name, effect in FAULTS.items())


@click.command(epilog=f"{_FAULTS_HELP}\n\n{examples('sandbox --fault tenfold')}")
@click.option("--listen", default="127.0.0.1:8090", show_default=True, metavar="HOST:PORT", help="Where to listen.")
@click.option("--fault", type=click.Choice(list(FAULTS)), default="none", metavar="NAME", help="The initial fault.")
def sandbox(listen: str, fault: str) -> None:
    """Run a FHIR server that misbehaves on request. It keeps its data in memory.

    Switch the fault with `PUT /_sandbox/fault/NAME`, or for one request with the header `X-Sandbox-Fault: NAME`.
    """
    from readback_proxy.net.listeners import stop_signal
    from readback_proxy.sandbox.server import running

    async def run() -> None:
        stop = stop_signal()
        async with running(Address.parse("listen", listen), fault) as server:
            click.echo(f"The sandbox is at {server.base}, with the fault `{fault}`. Stop it with Ctrl-C.")
            await stop.wait()

    run_async(run())


@click.command("demo-agent", epilog=examples("demo-agent --base http://127.0.0.1:8080/fhir --count 10"))
@click.option(
    "--base",
    envvar="FHIR_BASE_URL",
    required=True,
    metavar="URL",
    help="The proxy's FHIR base URL.  [default: $FHIR_BASE_URL]",
)
@number_flag("--pause", click.FloatRange(0, 3600), 3, "How long to wait between orders.", "SECONDS")
@click.option("--count", type=click.IntRange(1), metavar="NUMBER", help="Stop after this many orders.")
def demo_agent(base: str, pause: float, count: int | None) -> None:
    """Keep placing invented orders, of which the sandbox misreports a few. It refuses to use any other server."""
    from readback_proxy.demo.agent import keep_ordering

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # A container's first process has no default handler.
    run_async(keep_ordering(base, pause, count))
