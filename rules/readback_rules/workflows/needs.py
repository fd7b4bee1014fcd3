"""Works out which events the loaded rules need, so that all others can be skipped. The default rule needs very few."""

from readback_rules.events import Judged
from readback_rules.workflows.packs import Pack, Rule, Selector


class RuleNeeds:
    def __init__(self, packs: tuple[Pack, ...]) -> None:
        self.packs = packs
        self.looks_up = any(_follows_references(rule) for pack in packs for rule in pack.rules)
        self.follows_reads = False  # even a run that only reads must be evaluated
        self._counts_all_writes = False
        self._of_writes: list[Selector] = []  # writes to evaluate as soon as they have a verdict
        self._of_runs: list[Selector] = []  # steps that make their run worth evaluating
        self._of_rejections: list[Selector] = []  # writes that do so only if they are rejected
        self._kept: list[Selector] = []  # reads whose response must be stored
        for pack in packs:
            if pack.when:
                self._of_runs.append(pack.when)
                self._counts_all_writes |= bool(pack.when.task)
                self.follows_reads |= bool(pack.when.task or pack.when.read)
            for rule in pack.rules:
                if not pack.needs_whole_run(rule) or _follows_references(rule):
                    self._of_writes += rule.selectors()
                if pack.needs_whole_run(rule):
                    self._add_run_rule(rule)
        reads = [selector for selector in self._of_runs if selector.read]
        self._kept += [selector for selector in reads if selector.where]
        self.has_reads = self.follows_reads or bool(reads)
        self.keeps_reads = bool(self._kept)

    def _add_run_rule(self, rule: Rule) -> None:
        (self._of_rejections if rule.repaired else self._of_runs).extend(rule.selectors())
        if rule.limit:
            self._counts_all_writes = True
            self.follows_reads |= bool(rule.limit.requests)
        if rule.require and rule.require.for_each:
            self.follows_reads |= bool(rule.require.for_each.read)
        if rule.carry:
            self._kept.append(rule.carry.source)

    def keeps(self, resource_type: str) -> bool:
        """Whether a rule examines the responses to reads of this type."""
        return any(selector.covers(resource_type) for selector in self._kept)

    def wants_write(self, event: Judged) -> bool:
        """Whether a rule must evaluate this write now."""
        return any(selector.covers(event.resource_type) for selector in self._of_writes)

    def wants_run(self, event: Judged) -> bool:
        """Whether a rule must evaluate this write's run when that ends."""
        selectors = self._of_runs + self._of_rejections if event.verdict == "rejected" else self._of_runs
        return self._counts_all_writes or any(one.write and one.covers(event.resource_type) for one in selectors)


def _follows_references(rule: Rule) -> bool:
    return bool(rule.exists or rule.attachment)
