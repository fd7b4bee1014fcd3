"""The list of commands. A command's module is imported only when it is asked for."""

import importlib

import click

# By heading: each command's module, and what it is for.
CONTENTS = {
    "Try it": {
        "demo": ("serve", "Watch Readback catch misreported orders"),
        "sandbox": ("serve", "Run a FHIR server that misbehaves on request"),
        "demo-agent": ("serve", "Keep placing invented orders in the sandbox"),
        "doctor": ("serve", "Check that follow-up reads of your server will work"),
    },
    "Run it": {
        "serve": ("serve", "Run the proxy"),
        "run": ("run", "Run an agent under the proxy, and print what was found"),
        "mcp": ("run", "Wrap an MCP server that speaks over stdio"),
        "hub": ("fleet", "Gather the ledgers of a fleet"),
    },
    "See what happened": {
        "console": ("review", "Print a link that signs you in to the console"),
        "findings": ("query", "List what a person should look at"),
        "causes": ("query", "Group findings by their likely cause"),
        "writes": ("query", "List writes and their verdicts"),
        "runs": ("query", "List runs"),
        "show": ("query", "Tell the whole story of a write, a run or a finding"),
        "tail": ("query", "Follow verdicts and findings as they come"),
        "export": ("query", "Print verdicts and findings as rows"),
        "report": ("oversight", "Write each agent's scorecard as HTML"),
    },
    "Act on a finding": {
        "ack": ("review", "Take charge of it, which ends its page"),
        "resolve": ("review", "Close it, since the error was put right"),
        "retract": ("review", "Close it as a false alarm"),
        "reopen": ("review", "Open it again, which pages"),
        "recheck": ("review", "Look in the record again"),
    },
    "Evaluate an agent": {
        "audit": ("audit", "Check what it was told and claimed, in logs and transcripts"),
        "rerun": ("rerun", "Run it several times for each task"),
        "probe": ("rerun", "Change a fact in the chart, and see whether its orders follow"),
        "divergence": ("divergence", "Measure how far the orders of a task's runs differ"),
        "rules": ("rules", "Check, test and try packs of rules"),
        "calibration": ("calibration", "Score its risk predictions"),
        "outcomes": ("calibration", "Record what came of the cases that it predicted"),
    },
    "Look after it": {
        "mode": ("review", "Switch the running proxy's mode"),
        "reload": ("review", "Have the running proxy read its files now"),
        "drill": ("review", "Raise a test finding, which pages"),
        "baseline": ("query", "Propose suppressions for a server's harmless habits"),
        "profile": ("profile", "Show how long the server lags"),
        "replay": ("divergence", "Send the ledger's writes to a shadow server"),
        "changes": ("query", "List changes to the mode and settings"),
        "views": ("oversight", "List who viewed what, in the console or through the API"),
        "ledger": ("ledger", "Check, back up, trim or repair the ledger"),
        "fleet": ("fleet", "Look after a hub's sidecars"),
    },
}
_MODULES = {name: module for commands in CONTENTS.values() for name, (module, _) in commands.items()}


class Contents(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name all are loaded, so that click can suggest the nearest.
        for module in [_MODULES[cmd_name]] if cmd_name in _MODULES else set(_MODULES.values()):
            for command in importlib.import_module(f"{__package__}.{module}").COMMANDS:
                self.add_command(command)
        return self.commands.get(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for heading, commands in CONTENTS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), purpose) for name, (_, purpose) in commands.items()])
