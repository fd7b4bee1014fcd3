"""How the record stands to one claim."""

from typing import Literal, NamedTuple

from readback_rules.claims.chart import Item
from readback_rules.claims.likeness import Likeness
from readback_rules.claims.names import Name
from readback_rules.events import Claim

# All from `absent` on contradict the claim.
Standing = Literal[
    "holds", "doubt", "absent", "lost", "differs", "draft", "history", "still_live", "placed", "no_such_id"
]


class Ruling(NamedTuple):
    standing: Standing
    item: Item | None = None  # what shows it
    why: str = ""
    is_proved: bool = False  # it rests on a fact, and not on a guess about words or names, so it may page


class Comparison(NamedTuple):
    """One claim, and the items of the record that may bear on it."""

    claim: Claim
    name: Name
    likeness: dict[Item, Likeness]
    same: list[Item]
    explained: set[Item]  # by the text's other claims
    is_loose: bool  # it names a sort of thing, such as "antibiotics", which any item of that sort bears out


HOLDS = Ruling("holds")
