"""The console as a browser with no script meets it, and an invented ward for it to show."""

import html
import re
from types import SimpleNamespace
from urllib.parse import urlencode, urljoin

from support.fhir import PATIENT, concept, order

TOKENS = {"viewer": "viewer-0123456789abcdef", "reviewer": "reviewer-0123456789abcdef"}
ADA = {
    "resourceType": "Patient",
    "id": "ada-quill",
    "name": [{"given": ["Ada"], "family": "Quill"}],
    "birthDate": "1950-02-03",
    "identifier": [{"type": concept("http://terminology.hl7.org/CodeSystem/v2-0203", "MR"), "value": "MR 47/11"}],
}
STAY = {
    "resourceType": "Encounter",
    "id": "stay",
    "status": "in-progress",
    "subject": {"reference": PATIENT},
    "location": [{"location": {"reference": "Location/4b"}}],
}
WARD = (ADA, STAY, {"resourceType": "Location", "id": "4b", "name": "Ward 4B"})


def tokens_file(folder):
    lines = (f"- {{name: the {role}, role: {role}, token: {token}}}\n" for role, token in TOKENS.items())
    (folder / "tokens.yaml").write_text("".join(lines))
    return folder / "tokens.yaml"


async def faulty(proxy, fault="lose", resource=None, **headers):
    """Send an order that goes wrong, and give its finding."""
    await proxy.fhir("POST MedicationRequest", resource or order(), {"X-Sandbox-Fault": fault} | headers)
    return (await proxy.findings())[-1]


class Visitor:
    """Unless it is a stranger, it signs in by itself where the proxy has made its own token."""

    def __init__(self, proxy, is_stranger=False, **headers):
        self.proxy, self.headers, self._token = proxy, headers, "" if is_stranger else proxy.own_token

    async def get(self, path=""):
        return await self._ask("GET", f"{self.proxy.admin}/{path}")

    async def post(self, path, headers=None, **fields):
        if "seal" not in fields:
            fields["seal"] = next(iter(re.findall(r'name="seal" value="(\w+)"', (await self.get("writes")).html)), "")
        form = {"Content-Type": "application/x-www-form-urlencoded"} | (headers or {})
        return await self._ask("POST", f"{self.proxy.admin}/{path}", urlencode(fields), form)

    async def sign_in(self, role, **fields):
        return await self.post("sign-in", token=TOKENS[role], **fields)

    async def _ask(self, method, url, body=None, headers=None):
        if token := self._token:
            self._token, form = "", {"Content-Type": "application/x-www-form-urlencoded"}
            begun = await self.proxy.call("POST", f"{self.proxy.admin}/sign-in", f"token={token}", form)
            self.headers["Cookie"] = begun.headers["Set-Cookie"].partition(";")[0]
        answer = await self.proxy.call(method, url, body, self.headers | (headers or {}))
        if cookie := answer.headers.get("Set-Cookie"):
            self.cookie, self.headers["Cookie"] = cookie, cookie.partition(";")[0]
        if answer.status == 303:
            return await self._ask("GET", urljoin(url, answer.headers["Location"]))
        page = answer.body.decode()
        return SimpleNamespace(
            url=url,
            status=answer.status,
            headers=answer.headers,
            html=page,
            text=" ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split()),
            links=[urljoin(url, html.unescape(link)) for link in re.findall(r'<a [^>]*href="([^"#]+)', page)],
        )
