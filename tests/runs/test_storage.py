"""What the ledger keeps of a conversation, and what the commands show of it."""

import hashlib

from support import product
from support.fhir import PATIENT, order
from support.product import readback
from support.talk import ACCEPTED, Call, Talk, create

WHY = {"by": "a test", "reason": "ticket 1"}


async def chat(proxy, model):
    talk = Talk(proxy, model, task=f"{PATIENT} keeps bees.")
    talk.history.insert(0, {"role": "system", "content": "Be brief."})
    await talk.ask(read := Call("search", {"type": "Condition"}))
    talk.tell(read, "She has gout.")
    arguments = {
        "method": "POST",
        "url": "/fhir/MedicationRequest",
        "headers": {"Authorization": "Basic c2VjcmV0"},
        "body": order(),
    }
    told = f"{ACCEPTED} Sent with Bearer abcdefghijklmnopqrstuvwxyz."
    await talk.order(order(), "reject", told, "What a sunny day. I ordered a CBC.", Call("http", arguments))
    await proxy.idle()
    return talk


async def test_only_write_calls_results_and_quotes_are_kept_and_no_credential(tapped, model, caplog):
    talk = await chat(tapped, model)
    kept, public = tapped.bytes_on_disk().decode(errors="replace"), await tapped.metrics() + caplog.text
    assert [words for words in (ACCEPTED, "I ordered a CBC") if words not in kept] == []
    assert [
        words for words in ("bees", "gout", "sunny", "Be brief", talk.key, "c2VjcmV0", "abcdefghijk") if words in kept
    ] == []
    assert [words for words in ("ada-quill", "CBC", "warfarin", "run-1") if words in public] == []
    [run] = await tapped.items(f"runs?patient={PATIENT}")
    assert run["models"][-1] == {
        "model": "scripted-1",
        "system_prompt_sha256": hashlib.sha256(b"Be brief.").hexdigest(),
    }


async def test_the_rest_is_kept_once_if_asked_for(tap, model):
    proxy = await tap(keep_conversations=True)
    await chat(proxy, model)
    messages = (await proxy.run_story())["messages"]
    assert [message["role"] for message in messages] == [
        "system",
        "user",
        "assistant",
        "tool",
        "assistant",
        "tool",
        "assistant",
    ]


async def test_erasure_takes_the_conversation_and_its_findings(tap, model, folder):
    proxy = await tap(keep_conversations=True)
    await chat(proxy, model)
    for finding in await proxy.findings():
        await proxy.api(f"findings/{finding['id']}/resolve", WHY)
    assert (await proxy.api("ledger/erase", WHY | {"patient": PATIENT})).json["findings"] == 2
    assert [
        word
        for word in (b"ada-quill", b"CBC", b"warfarin", b"bees", b"gout", b"run-1")
        if word in proxy.bytes_on_disk()
    ] == []
    assert (await proxy.items("runs?run=run-1"), (await proxy.run_story())["calls"][0]["tool"]) == ([], "(erased)")
    assert (await readback("ledger", "verify", "--data-dir", folder, "--json")).json["intact"]


async def test_erasure_waits_for_an_open_run(tapped, model):
    await Talk(tapped, model).ask(create(order()))
    assert "has not ended" in (await tapped.api("ledger/erase", WHY | {"patient": PATIENT})).json["error"]


async def test_a_conversation_goes_on_across_a_restart_with_its_corrections(ehr, model, folder):
    given = {
        "model_upstream": model.origin,
        "model_listen": product.ANY_PORT,
        "mode": "enforce",
        "hold": product.TIMEOUT,
    }
    async with product.in_process(ehr.base, folder, **given) as first:
        talk = Talk(first, model, run=None)
        await talk.ask(call := create(order()))
        await talk.send(order(), "reject")
        talk.tell(call, ACCEPTED)
        await talk.ask(again := create(order(4)))
        await first.idle()
    async with product.in_process(ehr.base, folder, **given) as talk.proxy:
        talk.tell(again, ACCEPTED)
        await talk.ask("Done.")
        assert ACCEPTED not in model.heard
        assert [call["weight"] for call in (await talk.proxy.run_story())["calls"]] == ["contradicted"] * 2


async def test_the_commands_tell_a_runs_history(tapped, model, folder):
    await chat(tapped, model)
    [run], finding = await tapped.items("runs"), (await tapped.findings())[0]
    assert "scripted-1  run-1" in (await readback("runs", "--data-dir", folder)).out
    for subject in (run["id"], "run-1", finding["id"]):
        shown = " ".join((await readback("show", subject, "--data-dir", folder)).out.split())
        assert all(
            words in shown
            for words in ("Calls http contradicted", "rejected warfarin", "Claims in a final message", "false_claim")
        )
    [write] = await tapped.writes()
    assert [one["kind"] for one in (await tapped.api(f"writes/{write['id']}")).json["findings"]] == ["false_success"]


async def test_a_call_and_a_claim_keep_the_span_of_the_request_that_the_model_answered(tapped, model):
    talk, spans = Talk(tapped, model), [f"00-{'a' * 32}-{digit * 16}-01" for digit in "12"]
    talk.named["traceparent"] = spans[0]
    await talk.ask(call := create(order()))
    talk.tell(call, await talk.send(order()))
    talk.named["traceparent"] = f"{spans[1]}-{PATIENT}"
    await talk.ask("I ordered warfarin 5 mg.")
    await tapped.idle()
    [run] = await tapped.items("runs")
    recorded = [entry.event for entry in tapped.sidecar.services.reader.exchange(run["id"])]
    assert [one.detail.traceparent for one in recorded if one.TYPE in ("called", "claimed")] == spans
