"""Credentials are written nowhere, and patient data only to the ledger."""

import json
import resource
import sys

from aiohttp import web

from support.fhir import PATIENT, order
from support.product import COMMAND, as_process, readback

SECRET = "s3cret-0123456789"
NAME = PATIENT.removeprefix("Patient/")


async def test_no_credential_reaches_the_disk_and_no_patient_the_log_or_the_metrics(ehr, folder):
    ehr.on_write = lambda request: (
        web.Response(status=401, text=f"bad token {SECRET}") if "Task" in request.path else None
    )
    async with as_process(ehr.base, folder, "--settle", "0", "--log-level", "debug") as proxy:
        named = {"X-Readback-Run": NAME, "X-Sandbox-Fault": "tenfold"}
        for headers in ({"Authorization": f"Bearer {SECRET}"}, {"Cookie": f"id={SECRET}"}, {"X-Api-Key": SECRET}):
            await proxy.fhir("POST MedicationRequest", order(), headers | named)
            await proxy.fhir("POST Task", {"resourceType": "Task"}, headers)
        await proxy.fhir(f"POST MedicationRequest?access_token={SECRET}", order())
        await proxy.fhir(f"POST {NAME}", {"resourceType": NAME})
        await proxy.fhir("POST auth/token", f"grant_type=client_credentials&client_secret={SECRET}".encode())
        await proxy.fhir("POST sessions", {"clientSecret": SECRET})
        await proxy.call("POST", f"{proxy.origin}/elsewhere", {"secret": SECRET})
        await proxy.raw(f"GET /fhir/{PATIENT} HTTP/1.1\r\nAuthorization : Bearer {SECRET}\r\n\r\n".encode())
        assert len(await proxy.writes()) == 8
        public, on_disk = await proxy.metrics() + proxy.log.read_text(), proxy.bytes_on_disk()
    assert "finding raised" in public
    assert NAME.encode() in on_disk
    assert SECRET.encode() not in on_disk
    assert [word for word in (SECRET, NAME, "warfarin") if word in public] == []


async def test_a_crash_leaves_no_core_dump(ehr, folder):
    most = resource.getrlimit(resource.RLIMIT_CORE)[1]
    async with as_process(
        ehr.base, folder, command=("sh", "-c", 'ulimit -Sc "$(ulimit -Hc)"; exec "$@"', "sh", *COMMAND)
    ) as proxy:
        assert resource.prlimit(proxy.process.pid, resource.RLIMIT_CORE) == (0, most)


async def test_a_follow_up_read_carries_its_own_callers_credential(proxy, ehr):
    for caller in ("a", "b"):
        await proxy.fhir("POST MedicationRequest", order(ord(caller)), {"Authorization": caller, "If-Match": ""})
        await proxy.idle()
    reads = [request.headers for request in ehr.requests if request.method == "GET"]
    assert [(h["Authorization"], h["Cache-Control"], h.get("If-Match")) for h in reads] == [
        ("a", "no-cache", None),
        ("b", "no-cache", None),
    ]


async def test_the_text_of_an_exception_that_nothing_catches_is_not_logged():
    script = f"""if True:
        import asyncio, threading
        from readback_proxy.base import logs

        def fail(*_):
            raise KeyError("{NAME}")

        async def in_a_callback():
            asyncio.get_running_loop().call_soon(fail, "{NAME}")
            await asyncio.sleep(0)

        logs.configure("info")
        (thread := threading.Thread(target=fail)).start()
        thread.join()
        type("Dying", (), dict(__del__=fail))()
        asyncio.run(in_a_callback())
        fail()"""
    result = await readback("-c", script, command=[sys.executable])
    assert [json.loads(line)["error"] for line in result.errors.splitlines()] == ["KeyError"] * 4
    assert NAME not in result.errors
