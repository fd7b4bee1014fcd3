"""What a set of packs needs to see. With the default rule alone, that is next to nothing."""

from collections.abc import Iterator

from readback_rules.events import Judged
from readback_rules.workflows.packs import Pack, Rule, Selector


class Needs:
    def __init__(self, packs: tuple[Pack, ...]) -> None:
        self.packs, self.rules = packs, [rule for pack in packs for rule in pack.rules]
        whens = [pack.when for pack in packs if pack.when]
        at_once = [rule for pack in packs for rule in pack.rules if not pack.when and rule.of_a_write]
        of_runs = [rule for pack in packs for rule in pack.rules if pack.when or not rule.of_a_write]
        self._of_writes = [*_selectors(at_once), *_selectors([one for one in of_runs if one.exists or one.attachment])]
        self._of_runs = [*_selectors([rule for rule in of_runs if not rule.repaired]), *whens]
        self._repaired = list(_selectors([rule for rule in of_runs if rule.repaired]))
        has_budget = any(rule.limit and rule.limit.requests for rule in of_runs)
        self._counts = has_budget or any(rule.limit for rule in of_runs) or any(when.task for when in whens)
        reads = [one for one in self._of_runs if one.read]
        each = (rule.require.for_each for rule in of_runs if rule.require and rule.require.for_each)
        # Whether a run that never writes is judged too.
        self.follows_reads = has_budget or any(when.task for when in whens) or any(one.read for one in (*whens, *each))
        self.has_reads = self.follows_reads or bool(reads)
        self._kept = [*(one for one in reads if one.where), *(rule.carry.source for rule in of_runs if rule.carry)]
        self.looks_up = any(rule.exists or rule.attachment for rule in self.rules)
        self.keeps_reads = bool(self._kept)

    def keeps(self, resource_type: str) -> bool:
        """Whether a rule looks into what such a read gave."""
        return any(one.covers(resource_type) for one in self._kept)

    def judges_write(self, event: Judged) -> bool:
        return any(one.covers(event.resource_type) for one in self._of_writes)

    def judges_run(self, event: Judged) -> bool:
        selectors = [*self._of_runs, *self._repaired * (event.verdict == "rejected")]
        return self._counts or any(one.write and one.covers(event.resource_type) for one in selectors)


def _selectors(rules: list[Rule]) -> Iterator[Selector]:
    return (selector for rule in rules for selector in rule.selectors())
