"""The list of commands. A command's module is imported only when it is asked for."""

import importlib

import click

# Under each heading of `readback --help`: the module that defines each command, and the command's purpose.
_SECTIONS = {
    "Try it": {
        "demo": ("serve", "Watch Readback catch misreported orders"),
        "sandbox": ("serve", "Run a FHIR server that misbehaves on request"),
        "demo-agent": ("serve", "Keep placing invented orders in the sandbox"),
        "doctor": ("serve", "Check that Readback can read your FHIR server"),
    },
    "Run it": {
        "serve": ("serve", "Run the proxy"),
        "run": ("run", "Run an agent under the proxy, and print what was found"),
        "mcp": ("run", "Check the tool results of an MCP server that uses stdio"),
        "hub": ("fleet", "Collect the records of several proxies (a fleet) in one place"),
    },
    "See what happened": {
        "console": ("review", "Print a link that signs you in to the console"),
        "findings": ("query", "List the problems that a person should look at"),
        "causes": ("query", "Group findings by their likely cause"),
        "writes": ("query", "List the agent's writes, and whether each was stored as sent"),
        "orders": ("query", "List the agent's orders, and what became of each"),
        "runs": ("query", "List the agent's sessions (runs)"),
        "tools": ("tools", "Show how each of the agent's tools is being read"),
        "show": ("query", "Show the full history of a write, an order, a run or a finding"),
        "tail": ("query", "Follow verdicts and findings as they come"),
        "export": ("query", "Print the results as CSV, JSON Lines or AuditEvents"),
        "report": ("oversight", "Write each agent's scorecard as HTML"),
    },
    "Act on a finding": {
        "ack": ("review", "Acknowledge a finding, which stops it from paging"),
        "resolve": ("review", "Close a finding because the error was corrected"),
        "retract": ("review", "Close a finding as a false alarm"),
        "reopen": ("review", "Open a finding again, so that it can page again"),
        "recheck": ("review", "Read the record again, and update the verdict"),
    },
    "Evaluate an agent": {
        "audit": ("audit", "Check an agent's tool results and claims in saved logs"),
        "score-claims": ("score_claims", "Score a reader of claims on your own labelled texts"),
        "rerun": ("rerun", "Run an agent several times on each task, and compare its orders"),
        "probe": ("rerun", "Change a fact in the chart, and see if the orders change too"),
        "divergence": ("divergence", "Measure how much the orders differ between runs of one task"),
        "rules": ("rules", "Validate, test and try out your own rules for orders"),
        "calibration": ("calibration", "Score an agent's risk predictions"),
        "outcomes": ("calibration", "Record what happened to the patients whose risk was predicted"),
    },
    "Maintain it": {
        "mode": ("review", "Switch the running proxy's mode"),
        "reload": ("review", "Make the running proxy reload its configuration files"),
        "drill": ("review", "Raise a test finding, to check that paging works"),
        "baseline": ("query", "Propose suppressions for a server's frequent, harmless findings"),
        "profile": ("profile", "Show what Readback has learnt of the server"),
        "replay": ("divergence", "Send recorded writes to a second server, and compare the two"),
        "changes": ("query", "List changes to the mode and settings"),
        "views": ("oversight", "List who viewed what, in the console or through the API"),
        "ledger": ("ledger", "Verify, back up, trim or repair the ledger (Readback's log)"),
        "fleet": ("fleet", "List or retire the proxies (sidecars) that report to a hub"),
    },
}
_MODULES = {name: module for commands in _SECTIONS.values() for name, (module, _) in commands.items()}


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name, every command is loaded, so that click can suggest the nearest.
        for name in [cmd_name] if cmd_name in _MODULES else _MODULES:
            module = importlib.import_module(f"{__package__}.{_MODULES[name]}")
            self.add_command(getattr(module, name.replace("-", "_")))
        return self.commands.get(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        _refuse_repeats(ctx, name, command, rest)
        return name, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for heading, commands in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), purpose) for name, (_, purpose) in commands.items()])


def _refuse_repeats(parent: click.Context, name: str | None, command: click.Command | None, args: list[str]) -> None:
    """Refuse a repeated flag that takes one value, since click would keep the last and say nothing."""
    if command is None:
        return
    ctx = click.Context(command, parent, name, resilient_parsing=True, **command.context_settings)
    _, rest, given = command.make_parser(ctx).parse_args(list(args))
    for one in given:
        if isinstance(one, click.Option) and not (one.multiple or one.is_bool_flag) and given.count(one) > 1:
            raise click.UsageError(f"{one.opts[-1]}: it is given twice, and takes one value; keep one.", ctx)
    if isinstance(command, click.Group) and rest:
        _refuse_repeats(ctx, rest[0], command.get_command(ctx, rest[0]), rest[1:])
