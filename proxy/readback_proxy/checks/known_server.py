"""Hands the server's profile to each round of reads, and learns from the replies."""

import time
from collections.abc import Hashable

from readback_rules.events import Profile
from readback_rules.verdicts.case import Case
from readback_rules.verdicts.profiling import Evidence


class KnownServer:
    """Keeps the profile in memory, which is enough for a command. A sidecar has a `ProfileLearner`."""

    def __init__(self, lands_as_draft: bool = False) -> None:
        self.profile, self._lands_as_draft = Profile(), lands_as_draft
        self._evidence = Evidence()

    def inform(self, case: Case, caller: Hashable) -> None:
        case.profile = self._evidence.for_caller(self.profile, caller, case.write.resource_type, time.monotonic())
        case.lands_as_draft = self._lands_as_draft

    def learn(self, case: Case, caller: Hashable) -> None:
        lessons = case.lessons.copy()
        case.lessons.clear()
        self._update(self._evidence.learn(self.profile, lessons, caller, time.monotonic()))

    def _update(self, profile: Profile) -> None:
        self.profile = profile
