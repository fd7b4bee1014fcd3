"""Ids survive an erasure, so they must not confirm a guess at patient data. A finding must still keep its id."""

import hashlib
import json

import pytest

from readback_rules.events import Difference
from readback_rules.findings import causes
from support import product, servers
from support.fhir import order
from support.ledgers import sql
from support.talk import ACCEPTED, create, transcript

WHY = {"by": "night pharmacist", "reason": "HERS was told"}


def hers(number, name="HERS", **changes):
    return order(number, subject={"reference": f"Patient/{name}"}, **changes)


@pytest.fixture
async def shadow():
    async with servers.ehr_server() as server:
        server.on_write = lambda request: servers.outcome(422)
        yield server.base


async def test_no_envelope_holds_a_digest_that_a_guess_could_confirm(start, ehr, shadow, folder, monkeypatch):
    hashed, sha256 = [], hashlib.sha256
    monkeypatch.setattr(hashlib, "sha256", lambda given=b"": hashed.append(given) or sha256(given))
    proxy, run = await start(ehr.base, shadow_upstream=shadow, rules=("hygiene",)), {"X-Readback-Run": "HERS-run"}
    await proxy.fhir("POST MedicationRequest", hers(1), run)
    await proxy.fhir("POST MedicationRequest", hers(2), run | {"X-Sandbox-Fault": "drop-route"})
    [altered] = [one for one in await proxy.findings() if one["kind"] == "altered"]
    assert (await proxy.api(f"findings/{altered['id']}/suppress", WHY | {"hours": 1})).status == 200
    await proxy.fhir("POST MedicationRequest", hers(3), run | {"X-Sandbox-Fault": "drop-route"})
    await proxy.submit(transcript((create(hers(4)), ACCEPTED), "I ordered a CBC."), "HERS-run")
    kinds = {one["kind"] for one in await proxy.findings()}
    assert kinds >= {"altered", "false_success", "false_claim", "shadow_divergence", "broken_rule"}

    envelopes = "".join(row[0] for row in sql(folder, "SELECT envelope FROM events"))
    assert "HERS" not in envelopes
    [confirming] = [one for one in hashed if b"HERS" in one and sha256(one).hexdigest()[:11] in envelopes]
    salt = json.loads(confirming)["salt"]  # of the suppression, which goes with its reason
    assert (len(salt), salt in envelopes) == (32, False)


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("dosageInstruction[0].doseAndRate[0].doseQuantity.value", "dosageInstruction.doseAndRate.doseQuantity.value"),
        ("_status.extension[1].valueString", "_status.extension.valueString"),
        ("medication.concept", "medication.concept"),
        ("noteForAdaQuill", "an element that FHIR does not have"),
        ("note[0].quill", "an element that FHIR does not have"),
    ],
)
def test_a_cause_names_no_element_that_an_agent_invented(path, words):
    assert causes.change(Difference(path, "x", None, False)) == f"drops {words}"


async def test_after_a_restart_each_patient_still_has_one_finding_of_a_kind(ehr, shadow, folder):
    found, calls = [], []
    for number in (1, 2):
        async with product.in_process(ehr.base, folder, shadow_upstream=shadow) as proxy:
            for name in ("a", "b"):
                await proxy.fhir("POST MedicationRequest", hers(number, name), {"X-Readback-Run": "mirrored"})
                calls.append((create(hers(10 * number, name)), ACCEPTED))
            await proxy.submit(transcript(*calls, "Done."))
            found.append(sorted((one["kind"], one["id"], len(one["summary"])) for one in await proxy.findings()))
    assert [kind for kind, *_ in found[0]] == ["false_success"] * 2 + ["shadow_divergence"] * 2
    assert [one[:2] for one in found[1]] == [one[:2] for one in found[0]]
    assert all(after[2] > before[2] for before, after in zip(*found, strict=True))
