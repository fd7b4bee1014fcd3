"""`readback tools`."""

import dataclasses
from datetime import datetime

import click

from readback_proxy.cli.common import open_ledger, pages_since, print_json
from readback_proxy.cli.options import LEDGER, examples, json_flag, since_flag, with_settings
from readback_proxy.config.settings import Settings


@click.command(epilog=examples("tools --since 2026-10-01"))
@with_settings(*LEDGER, "write_tools", "ignored_tools")
@since_flag
@json_flag
def tools(settings: Settings, since: datetime | None, as_json: bool) -> None:
    """Show how each of the agent's tools is being read, and what to set where one is not understood.

    The ledger has only the calls that promised or made a write, so a tool that only reads is not listed.
    """
    from readback_proxy.cli.render import terminal
    from readback_proxy.ledger.queries import tool_readings

    with open_ledger(settings) as reader:
        readings = tool_readings.read(reader, pages_since(reader, since, tool_readings.TYPES), settings.tools())
    if as_json:
        print_json({"items": [dataclasses.asdict(reading) for reading in readings]})
    elif not readings:
        click.echo("No tool call has promised or made a write. Readback sees calls through a tap or a transcript.")
    else:
        rows = [
            tuple(map(str, (one.tool, one.via, one.calls, one.writes_joined, *one.results.values())))
            for one in readings
        ]
        headings = ("TOOL", "VIA", "CALLS", "WRITES JOINED", "SUCCESS", "FAILURE", "UNCLEAR", "NO RESULT")
        terminal.show(terminal.table_of(rows, *headings), width=1000)
        for reading in (reading for reading in readings if reading.advice):
            lines = (f"{reading.tool}:", *(f"  {line}" for line in reading.advice))
            click.echo("\n" + "\n".join("".join(filter(str.isprintable, line)) for line in lines))
