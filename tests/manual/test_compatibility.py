"""Holds docs/compatibility.md: nothing in `fixtures/interface.txt` goes.

Each line there is a thing, a colon, and its parts. `python tests/manual/test_compatibility.py` adds what is new.
"""

import asyncio
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from support import interface, product, servers

RECORD = Path(__file__).parents[1] / "fixtures/interface.txt"


def pairs(lines):
    split = (line.partition(":") for line in lines)
    return {(thing, part) for thing, _, parts in split for part in ("", *parts.split())}


async def test_nothing_that_was_promised_is_gone_and_all_that_is_offered_is_promised(proxy):
    recorded, offered = pairs(RECORD.read_text().splitlines()), pairs(interface.promised(proxy))
    assert sorted(recorded - offered) == [], "a program may rely on these, so put them back"
    assert sorted(offered - recorded) == [], "run `python tests/manual/test_compatibility.py` to record these"


async def record(folder):
    async with servers.ehr_server() as ehr, product.in_process(ehr.base, folder) as proxy:
        found = pairs([*RECORD.read_text().splitlines(), *interface.promised(proxy)])
    parts = defaultdict(list)
    for thing, part in sorted(found):
        parts[thing].append(part)
    RECORD.write_text("".join(f"{thing}:{' '.join(its)}\n" for thing, its in parts.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(record(Path(scratch)))
