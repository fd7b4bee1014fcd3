"""The one rule that is on by default."""

import pytest

from readback_proxy.config.settings import Settings
from support.fhir import RXNORM, STOP, bundle, concept, entry, numbered, order
from support.product import in_process, until
from support.servers import outcome

CREATE, RUN, REJECT = "POST MedicationRequest", {"X-Readback-Run": "run-1"}, {"X-Sandbox-Fault": "reject"}
DEFAULT = {"rules": Settings().rules}
BY_REFERENCE = bundle(
    "transaction",
    entry({"resourceType": "Medication", "code": concept(RXNORM, "11289")}, full_url="urn:uuid:m"),
    entry(order(medicationCodeableConcept=None, medicationReference={"reference": "urn:uuid:m"})),
)
NEW, STOP_A, CHANGE_A = (
    (CREATE, order(4)),
    ("PATCH MedicationRequest/a", STOP),
    ("PUT MedicationRequest/a", order(4, id="a")),
)


def no(request):
    return *request, REJECT


async def unrepaired(proxy):
    await proxy.idle()
    await proxy.sidecar.services.watcher.catch_up(ends_all=True)
    return (await proxy.states()).count("unrepaired_write open")


CASES = {
    "the old is stopped, and the new refused": (1, no(NEW), STOP_A),
    "the old is deleted, and the new refused": (1, no(NEW), ("DELETE MedicationRequest/a", None)),
    "another dose was placed before": (1, (CREATE, order(10)), no(NEW)),
    "the same was placed before": (0, NEW, no(NEW)),
    "the old is changed instead": (0, no(NEW), CHANGE_A),
    "another order is stopped": (1, no(STOP_A), ("PATCH MedicationRequest/b", STOP)),
    "it is changed, and not stopped": (1, no(STOP_A), CHANGE_A),
    "a stop is refused after a change was repaired": (1, no(CHANGE_A), CHANGE_A, no(STOP_A)),
    "it was stopped already": (0, STOP_A, no(STOP_A)),
    "it cannot be read": (1, NEW, (CREATE, b'{"resourceType": "MedicationRequest", ')),
    "its drug is a reference": (0, no(("POST", BY_REFERENCE)), ("POST", BY_REFERENCE)),
    "its condition finds it twice": (0, (CREATE, order(**numbered()), {"If-None-Exist": "identifier=n1"})),
}


@pytest.mark.parametrize("run", [RUN, {}], ids=["named", "unnamed"])
@pytest.mark.parametrize("case", CASES)
async def test_what_repairs_a_rejected_write(start, ehr, case, run):
    ehr.seed(order(id="a", **numbered()), order(2, id="b", **numbered()))
    proxy, (expected, *requests) = await start(ehr.base, **DEFAULT), CASES[case]
    for request, body, *headers in requests:
        await proxy.fhir(request, body, run | dict(*headers))
        await proxy.idle()
    assert ("rejected" in await proxy.verdicts(), await unrepaired(proxy)) == (True, expected)


async def test_a_repair_resolves_each_runs_finding_also_after_a_restart(ehr, folder):
    async with in_process(ehr.base, folder, **DEFAULT) as proxy:
        for number in range(8):
            await proxy.fhir(*NEW, {"X-Readback-Run": str(number)} | REJECT)
        assert await unrepaired(proxy) == 8
    async with in_process(ehr.base, folder, **DEFAULT) as proxy:
        await proxy.fhir(*NEW)
        assert await unrepaired(proxy) == 0


async def test_a_write_that_turns_up_after_all_needs_no_repair(start, ehr):
    proxy, ehr.on_write = await start(ehr.base, **DEFAULT), lambda request: outcome(504)
    await proxy.fhir(*NEW, RUN)
    assert await unrepaired(proxy) == 1
    ehr.seed(order(4, id="late"), long_ago=False)
    await proxy.api(f"writes/{(await proxy.writes())[0]['id']}/recheck", {})
    assert (await proxy.verdicts(), await unrepaired(proxy)) == (["stored_despite_error"], 0)


async def test_a_name_in_constant_use_hides_no_rejection(start, ehr):
    proxy = await start(ehr.base, run_idle=0.2, **DEFAULT)
    await proxy.fhir(*NEW, RUN | REJECT)

    async def is_found():
        await proxy.fhir("GET Patient/another", None, RUN)
        return await proxy.items("findings")

    assert [one["kind"] for one in await until(is_found)] == ["unrepaired_write"]
