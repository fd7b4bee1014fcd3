"""A hub tells trace viewers of runs that several sidecars saw."""

import pytest

from support.fhir import order
from support.product import ANY_PORT
from support.talk import ACCEPTED, Talk, create
from support.viewers import CHAT, TOOL, traced, viewer_server


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
async def test_a_result_that_only_the_hub_can_weigh_fails_its_run(fleet, model, tmp_path):
    async with viewer_server(tmp_path) as viewers:
        hub = await fleet.hub(**viewers.settings)
        talking, writing = (
            await fleet.sidecar(model_upstream=model.origin, model_listen=ANY_PORT),
            await fleet.sidecar(),
        )
        await fleet.shipped()
        talk = Talk(talking, model)
        talk.named |= traced(CHAT)
        await talk.ask(call := create(order()))
        await fleet.shipped()
        await writing.fhir("POST MedicationRequest", order(), talk.named | traced() | {"X-Sandbox-Fault": "reject"})
        talk.tell(call, ACCEPTED)
        await talk.ask("Done.")
        await viewers.show((CHAT, "fail"), (TOOL, "fail"), (CHAT, "false_success"))
        assert "pass" not in viewers.history
        await hub.stop()
