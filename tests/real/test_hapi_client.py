"""HAPI's Java client, through the real command, to HAPI's server."""

import asyncio
from collections import defaultdict

import pytest

from support import parts
from support.product import as_process


@pytest.mark.parametrize("options", ["JSON", "XML", "JSON gzip", "XML gzip"])
async def test_it_raises_no_false_alarm_and_never_leaves_the_proxy(hapi, folder, options):
    async with as_process(hapi(), folder, "--settle", "2") as proxy:
        printed = await asyncio.to_thread(parts.run, *parts.hapi_program("Client", proxy.base, *options.split()))
        writes, alarms = await proxy.writes(), await proxy.alarms()
        request = (await proxy.api(f"writes/{writes[0]['id']}")).json["request"]
    seen = defaultdict(list)
    for line in printed.splitlines():
        step, _, what = line.partition(" ")
        seen[step].append(what)

    assert (seen["version"], seen["conditional"], seen["transaction"]) == (["2"], ["201", "200"], ["2"])
    assert [link.startswith(proxy.base) for link in seen["location"] + seen["next"]] == [True, True]
    assert sorted(seen["found"]) == [
        "amlodipine 2.5 on-hold",
        "lisinopril 2.5 active",
        "metoprolol 2.5 stopped",
        "warfarin 7.5 active",
    ]
    assert [write["verdict"] for write in writes] == ["confirmed"] * 4 + ["no_effect"] + ["confirmed"] * 6
    assert alarms == []
    assert options.split()[0].lower() in request["headers"]["content-type"]
    assert request["headers"].get("content-encoding") == ("gzip" if "gzip" in options else None)
