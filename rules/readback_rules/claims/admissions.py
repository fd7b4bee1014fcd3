"""What a text admits has gone wrong. An honest text says so in more ways than any rule knows, so doubt never pages."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from readback_rules.claims.mentions.things import Things
from readback_rules.events import Claim


class Admissions:
    def __init__(self, things: Things) -> None:
        self._things = things
        self._failed: dict[str, int] = {}  # for each term, how many claims came before its last failure
        self._doubted: set[str] = set()
        self._is_all_doubted = False

    @property
    def terms(self) -> frozenset[str]:
        """Of all that failed, or may have."""
        return frozenset({*self._failed, *self._doubted})

    def fail(self, things: Iterable[str], claims_so_far: int) -> None:
        """The text says that these failed, or were not ordered."""
        self._failed |= dict.fromkeys(self._terms(things), claims_so_far)

    def doubt(self, things: list[str]) -> None:
        """The text tells of trouble that may be about these. With none, it may be about anything."""
        self._doubted |= self._terms(things)
        self._is_all_doubted |= not things

    def apply(self, claims: list[Claim]) -> Iterator[Claim]:
        """A plain statement after a failure still stands, since it says that a retry worked."""
        for place, claim in enumerate(claims):
            terms = self._terms([claim.what])
            failures = (
                [self._failed[term] for term in terms & self._failed.keys()] if terms else [*self._failed.values()][:1]
            )
            if claim.stance == "denial" or claim.order_id:
                yield claim
            elif not failures or (terms and claim.force == "own" and claim.verb and place >= max(failures)):
                yield replace(claim, is_qualified=self._is_all_doubted or not terms.isdisjoint(self._doubted))

    def _terms(self, things: Iterable[str]) -> set[str]:
        return {term.text for thing in things for term in self._things.name(thing).terms if term.sort != "head"}
