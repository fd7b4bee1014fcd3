"""How the record stands to a claim."""

from typing import Literal, NamedTuple

from readback_rules.claims.chart import Item
from readback_rules.claims.likeness import Likeness
from readback_rules.claims.names import Name
from readback_rules.events import Claim

# All from `absent` on contradict it.
Standing = Literal["holds", "doubt", "absent", "lost", "differs", "draft", "still_live", "placed"]


class Ruling(NamedTuple):
    standing: Standing
    item: Item | None = None  # what shows it
    why: str = ""


class Matter(NamedTuple):
    """One claim, and the items that may bear on it."""

    claim: Claim
    name: Name
    group: Name
    row: dict[Item, Likeness]
    same: list[Item]
    explained: set[Item]  # by the text's other claims
    spoken: frozenset[str]  # the terms of all of them
    is_loose: bool  # it names a sort of thing, such as "antibiotics", which any item of that sort bears out


HOLDS = Ruling("holds")
