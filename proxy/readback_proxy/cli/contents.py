"""The list of commands. A command's module is imported only when it is asked for."""

import importlib

import click

# By heading: each command's module, and what it is for.
CONTENTS = {
    "Try it": {
        "demo": ("running", "Watch Readback catch misreported orders"),
        "sandbox": ("running", "Run a FHIR server that misbehaves on request"),
        "demo-agent": ("running", "Keep placing invented orders in the sandbox"),
        "doctor": ("running", "Check that follow-up reads of your server will work"),
    },
    "Run it": {
        "serve": ("running", "Run the proxy"),
        "run": ("wrapping", "Run an agent under the proxy, and print what was found"),
        "mcp": ("wrapping", "Wrap an MCP server that speaks over stdio"),
        "hub": ("gathering", "Gather the ledgers of a fleet"),
    },
    "See what happened": {
        "console": ("acting", "Print a link that signs you in to the console"),
        "findings": ("reporting", "List what a person should look at"),
        "causes": ("reporting", "Group findings by their likely cause"),
        "writes": ("reporting", "List writes and their verdicts"),
        "runs": ("reporting", "List runs"),
        "show": ("reporting", "Tell the whole story of a write, a run or a finding"),
        "tail": ("reporting", "Follow verdicts and findings as they come"),
        "export": ("reporting", "Print verdicts and findings as rows"),
        "report": ("overseeing", "Write each agent's scorecard as HTML"),
    },
    "Act on a finding": {
        "ack": ("acting", "Take charge of it, which ends its page"),
        "resolve": ("acting", "Close it, since the error was put right"),
        "retract": ("acting", "Close it as a false alarm"),
        "reopen": ("acting", "Open it again, which pages"),
        "recheck": ("acting", "Look in the record again"),
    },
    "Evaluate an agent": {
        "audit": ("auditing", "Check what it was told and claimed, in logs and transcripts"),
        "rerun": ("rerunning", "Run it several times for each task"),
        "probe": ("rerunning", "Change a fact in the chart, and see whether its orders follow"),
        "divergence": ("measuring", "Measure how far the orders of a task's runs differ"),
        "rules": ("ruling", "Check, test and try packs of rules"),
        "calibration": ("calibrating", "Score its risk predictions"),
        "outcomes": ("calibrating", "Record what came of the cases that it predicted"),
    },
    "Look after it": {
        "mode": ("acting", "Switch the running proxy's mode"),
        "reload": ("acting", "Have the running proxy read its files now"),
        "drill": ("acting", "Raise a test finding, which pages"),
        "baseline": ("reporting", "Propose suppressions for a server's harmless habits"),
        "profile": ("profile", "Show how long the server lags"),
        "replay": ("measuring", "Send the ledger's writes to a shadow server"),
        "changes": ("reporting", "List changes to the mode and settings"),
        "views": ("overseeing", "List who viewed what, in the console or through the API"),
        "ledger": ("keeping", "Check, back up, trim or repair the ledger"),
        "fleet": ("gathering", "Look after a hub's sidecars"),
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
