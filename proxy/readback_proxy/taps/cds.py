"""The CDS Hooks tap, between an EHR and an agent that is a CDS service. It reads an exchange once that has ended."""

import time
from typing import Any
from urllib.parse import quote

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.credential import Credential
from readback_proxy.following.from_suggestions import OrdersOfSuggestions
from readback_proxy.net import run_names
from readback_proxy.net.run_names import RunNames
from readback_proxy.net.upstream_connection import Response
from readback_proxy.taps.tap import Inspector, OnRequest, Tap, parse_body
from readback_rules.conversation import limits
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import segments
from readback_rules.following import cds_hooks, feedback

_SERVICES = "cds-services"


class CdsTap(Tap):
    name = "cds"

    def __init__(self, config: RuntimeConfig, suggestions: OrdersOfSuggestions | None, on_request: OnRequest) -> None:
        """With no `suggestions` it only passes requests through."""
        super().__init__(config, on_request)
        self._suggestions = suggestions

    async def inspect(self, request: web.BaseRequest, prefix: str, path: str) -> Inspector:
        route, suggestions = segments(path), self._suggestions
        if not suggestions or self._config.mode == "passthrough" or request.method != "POST":
            return Inspector()
        if _SERVICES in route[:-2] and route[-1] == "feedback":
            return _FeedbackInspector(suggestions, request)
        if _SERVICES in route[:-1]:
            return _CallInspector(
                suggestions, request, run_names.names_of(request.headers, prefix, self._config.agents)
            )
        return Inspector()


class _LateInspector(Inspector):
    """Keeps the request, to read it after the answer has been handed over."""

    def __init__(self, suggestions: OrdersOfSuggestions, request: web.BaseRequest) -> None:
        self._suggestions, self._request, self._began = suggestions, request, time.time()
        self._body, self._status = b"", 0

    async def on_request(self, body: bytes) -> bytes:
        self._body = body
        return body

    def on_head(self, answer: Response) -> None:
        self._status = answer.status

    def _scrubbed(self, content: Any, token: str | None = None) -> Any:
        """A service may echo a credential anywhere, also in a link. Dumping the JSON first undoes its escapes."""
        credential = Credential.of_caller(CIMultiDict(self._request.headers))
        secrets = (*credential.secrets, *([token] if token else []))
        credential = credential._replace(
            secrets=(*secrets, *(quote(one.encode(errors="replace"), "") for one in secrets))
        )
        return bodies.load(credential.scrubbed(bodies.dump(content)))


class _CallInspector(_LateInspector):
    def __init__(self, suggestions: OrdersOfSuggestions, request: web.BaseRequest, names: RunNames) -> None:
        super().__init__(suggestions, request)
        self._names, self._answer, self._encoding, self._is_whole = names, bytearray(), "", False

    def on_head(self, answer: Response) -> None:
        super().on_head(answer)
        self._encoding = answer.headers.get("Content-Encoding", "")

    async def on_chunk(self, data: bytes, is_last: bool) -> bytes:
        if len(self._answer) <= limits.LARGEST:
            self._answer += data
        self._is_whole = is_last
        return data

    def close(self) -> None:
        if not self._is_whole:  # The EHR shows no card of an answer that it did not get.
            self.reading = "failed"
        elif self._status == 200:
            limits.check_size(len(self._answer))
            call = cds_hooks.read_call(bodies.decompress(self._body, self._request.headers.get("Content-Encoding", "")))
            answer = bodies.load(limits.checked(bodies.decompress(bytes(self._answer), self._encoding)))
            self._suggestions.on_answer(call, self._scrubbed(answer, call.token), self._names, self._began)
            self.reading = "understood"


class _FeedbackInspector(_LateInspector):
    def close(self) -> None:
        """Feedback is true even if the service has no route for it, or is down, but not if it rejects the sender."""
        if self._body and self._status not in (401, 403):
            items, is_whole = feedback.read(self._scrubbed(parse_body(self._request, self._body)), self._began)
            self._suggestions.on_feedback(items)
            if self.reading != "failed":
                self.reading = "understood" if is_whole else "not_understood"
