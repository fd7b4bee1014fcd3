"""A server that puts a write off with 202."""

import base64

from aiohttp import web

from readback_proxy.sandbox.rest import RestApi
from readback_proxy.sandbox.server import answer, parse_request
from readback_rules.fhir import bodies
from support.fhir import bundle

LATER = {"Prefer": "respond-async"}


class Job:
    """Puts off the next write until its job has been polled `polls` times."""

    def __init__(self, ehr, style="wrapped", polls=2, refusal=None):
        self.ehr, self.style, self.polls, self.refusal, self.result = ehr, style, polls, refusal, None
        ehr.on_write, ehr.on_read = self.asynchronous, self.status

    async def asynchronous(self, request):
        route = request.path.split("/")[2:]
        self.request = parse_request(request.method, route, "", request.headers, await request.read())
        return web.Response(status=202, headers={"Content-Location": f"{self.ehr.base}/job/1"})

    def status(self, request):
        if request.path.endswith("/Binary/results"):
            data = base64.b64encode(bodies.dump(self.result.content)).decode()
            return web.json_response({"resourceType": "Binary", "data": data})
        if request.path.endswith("/job/1/result"):
            return web.json_response(self.result.content, status=self.result.status)
        if not request.path.endswith("/job/1"):
            return None
        self.polls -= 1
        if self.polls > 0:
            return web.Response(status=202)
        if self.refusal:
            return web.json_response(bundle("batch-response", {"response": {"status": self.refusal}}))
        self.result = result = self.result or answer(
            RestApi(self.ehr.store, self.ehr.base, self.ehr.fault), self.request
        )
        if self.style == "redirect":
            return web.Response(status=303, headers={"Location": f"{self.ehr.base}/job/1/result"})
        if self.style == "medplum":
            output = {"parameter": [{"name": "results", "valueReference": {"reference": "Binary/results"}}]}
            return web.json_response({"resourceType": "AsyncJob", "status": "completed", "output": output})
        said = {"resource": result.content, "response": {"status": str(result.status), "location": result.location}}
        return web.json_response(result.content if self.style == "bare" else bundle("batch-response", said))
