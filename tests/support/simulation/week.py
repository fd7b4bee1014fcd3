"""A ward's week: an agent orders, and clinicians do their ordinary work on its orders and on their own.

The week notes what each person did as they do it. That is the truth, and it uses no rule of Readback's.
"""

import asyncio
import copy
import math
import random
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

from aiohttp import web

from readback_proxy.ledger.queries.orders import load
from readback_proxy.ledger.storage.reader import Reader
from support.fhir import RXNORM, concept, dosage, dose, lab, order
from support.simulation import clock, whole_sidecar
from support.simulation.server import Server, Traits, content

MINUTE, HOUR, DAY, WEEK = 60, 3600, 86400, 7 * 86400
BEDS = 30


class Site(NamedTuple):
    traits: Traits = Traits()
    locked: float = 0.0  # the share of patients whose charts are refused from some moment on


SITES = {
    "history, versions and dates": Site(),
    "opaque versions, and a clock 5 s behind": Site(Traits("opaque", skew=-5)),
    "a tenth of the charts locked": Site(locked=0.1),
    "no history": Site(Traits(has_history=False)),
    "no history, versions or dates": Site(Traits("none", False, "none")),
}
# For each version, the odds of what is done with a draft, and with an order once it is live.
DRAFTS = {
    "1": {"signed_unchanged": 72, "signed_edited": 12, "declined": 9, "forgotten": 4, "signed late": 3},
    "2": {"signed_unchanged": 52, "signed_edited": 24, "declined": 17, "forgotten": 4, "signed late": 3},
}
_USUAL = {"stop": 15, "hold": 6, "renew": 8, "complete": 20}
LIVE = {
    "1": _USUAL | {"leave": 41, "edit": 5, "withdraw": 4, "wrong patient": 1},
    "2": _USUAL | {"leave": 29, "edit": 8, "withdraw": 10, "wrong patient": 4},
}
OF_DRAFTS = ("signed_unchanged", "signed_edited", "declined", "unsigned")
EDITS = {"dose": 5, "drug": 1, "route": 2, "schedule": 2}
DRUGS = {"11289": "warfarin", "6809": "metformin", "29046": "lisinopril", "4603": "furosemide", "7646": "omeprazole"}
DRUGS |= {
    "17767": "amlodipine",
    "8640": "prednisone",
    "26225": "ondansetron",
    "723": "amoxicillin",
    "161": "paracetamol",
}
TESTS = {"6301-6": "INR", "2823-3": "Potassium", "2160-0": "Creatinine", "718-7": "Hemoglobin", "1988-5": "CRP"}
DEVICES = {"d1": "Walking frame", "d2": "Pressure mattress"}
THINGS = {"MedicationRequest": DRUGS, "ServiceRequest": TESTS, "DeviceRequest": DEVICES}


def new_order(kind, code, patient, rng):
    subject, name = {"reference": f"Patient/{patient}"}, THINGS[kind][code]
    if kind == "MedicationRequest":
        drug = concept(RXNORM, code, name)
        return order(rng.choice((2.5, 5, 10, 20)), subject=subject, medicationCodeableConcept=drug)
    made = lab(subject=subject, resourceType=kind)
    del made["code"]
    if kind == "ServiceRequest":
        return made | {"code": concept("http://loinc.org", code, name)}
    return made | {"codeCodeableConcept": concept("urn:example:devices", code, name)}


class Ehr:
    """Each patient's orders of a type are one `Server`, whose name begins their ids."""

    def __init__(self, site, rng):
        self._charts = defaultdict(lambda: Server(site.traits, rng))
        self._skew, self.locked_from = site.traits.skew, {}

    def save(self, resource):
        patient = resource["subject"]["reference"].partition("/")[2]
        chart = self._charts[resource["resourceType"], patient]
        return chart.put(resource.get("id") or f"{patient}.{len(chart.history)}", copy.deepcopy(resource)).resource

    def held(self, resource):
        return copy.deepcopy(content(self._chart_of(resource).current(resource["id"])))

    def delete(self, resource):
        self._chart_of(resource).put(resource["id"], None)

    def _chart_of(self, resource):
        return self._charts[resource["resourceType"], resource["id"].partition(".")[0]]

    async def handle(self, request):
        await asyncio.sleep(0.02)
        _, _, kind, *route = request.path.split("/")
        named = route[0] if route else request.query.get("patient") or request.query.get("_id", "")
        patient = named.removeprefix("Patient/").partition(".")[0]
        headers = {"Date": f"{datetime.fromtimestamp(time.time() + self._skew, UTC):%a, %d %b %Y %T} GMT"}
        if request.method != "GET":
            status, body = 200 if route else 201, self.save(await request.json())
            version = body.get("meta", {}).get("versionId")
            headers["Location"] = f"{kind}/{body['id']}" + (f"/_history/{version}" if version else "")
        elif kind not in THINGS or time.time() >= self.locked_from.get(patient, math.inf):
            status, body = 403, {"resourceType": "OperationOutcome"}
        else:
            status, body = self._charts[kind, patient].read(request.path_qs)
        return web.json_response(body, status=status, headers=headers, content_type="application/fhir+json")


class Week:
    def __init__(self, site, seed):
        self.site, self.rng = site, random.Random(seed)
        self.ehr = Ehr(site, self.rng)
        self.truth = {}  # for each of the agent's orders by type and id: its version, and all that was true of it
        self.waits = defaultdict(list)  # by version, for each draft that was signed in time
        self.forgotten_stat = set()  # These alone deserve a page.
        self._beds, self._unordered = [None] * BEDS, {}
        self._placed = []  # when the agent placed each order, and what

    async def play(self, orders, folder, meanwhile):
        async with whole_sidecar.running(self.ehr.handle, folder, agent="ward") as (self.sidecar, self._send):
            async with asyncio.TaskGroup() as self._stories:
                for _ in range(orders):
                    at = self.rng.uniform(0, WEEK)
                    self._stories.create_task(self._agents_order(at, "1" if at < WEEK / 2 else "2"))
                for _ in range(orders // 2):
                    self._stories.create_task(self._own_order(self.rng.uniform(0, WEEK)))
                await meanwhile(self)
            await asyncio.sleep(2 * DAY)
        return self

    def true_share(self, version, figure):
        """How many of a version's orders a figure is true of, and of how many it could have been."""
        counts = Counter(mark for its, marks in self.truth.values() if its == version for mark in marks)
        return counts[figure], counts["drafted" if figure in OF_DRAFTS else "live"]

    def _choose(self, odds):
        return self.rng.choices(list(odds), list(odds.values()))[0]

    async def _wait(self, least, most):
        """Short waits are the more common."""
        await asyncio.sleep(math.exp(self.rng.uniform(math.log(least), math.log(most))))

    def _wanted(self):
        """An order of something that its patient has not had. One who has had half of all there is goes home."""
        bed = self.rng.randrange(BEDS)
        if len(self._unordered.get(self._beds[bed], ())) < 9:
            self._beds[bed] = self._admit()
        left = self._unordered[patient := self._beds[bed]]
        return new_order(*left.pop(self.rng.randrange(len(left))), patient, self.rng)

    def _admit(self):
        self._unordered[patient := f"p{len(self._unordered)}"] = [(k, c) for k, codes in THINGS.items() for c in codes]
        if self.rng.random() < self.site.locked:
            self.ehr.locked_from[patient] = time.time() + self.rng.uniform(HOUR, 12 * HOUR)
        return patient

    async def _own_order(self, at):
        await asyncio.sleep(at)
        placed = self.ehr.save(self._signed(self._wanted()))
        await self._live(placed, self._choose(LIVE["1"] | {"wrong patient": 0}), set())

    async def _agents_order(self, at, version, wanted=None):
        await asyncio.sleep(at)
        is_draft, is_stat = not wanted and self.rng.random() < 0.6, self.rng.random() < 0.08
        wanted = wanted or self._wanted() | ({"priority": "stat"} if is_stat else {})
        agent = {"X-Readback-Agent-Version": version}
        placed = await self._send(
            "POST", wanted["resourceType"], wanted | {"status": "draft"} if is_draft else wanted, agent
        )
        self.truth[placed["resourceType"], placed["id"]] = version, (marks := set())
        self._placed.append((time.time(), wanted))
        if is_draft and not await self._draft(placed, version, marks):
            return
        marks.add("live")
        fate, began = self._choose(LIVE[version]), time.time()
        if fate != "wrong patient":
            await self._live(placed, fate, marks)
        else:
            await self._wait(MINUTE, 9 * MINUTE)
            if "edited" not in marks and self.rng.random() < 0.5:
                await self._send("PUT", f"{placed['resourceType']}/{placed['id']}", self._ended(placed), agent)
            else:
                self.ehr.save(self._ended(placed))
                marks.add("withdrawn_early")
            again = wanted | {"subject": {"reference": f"Patient/{self._admit()}"}}
            self._stories.create_task(self._agents_order(self.rng.uniform(20, 9 * MINUTE), version, again))
        if fate in ("withdraw", "wrong patient") and (ended := time.time()) - began <= 10 * MINUTE:
            await asyncio.sleep(10 * MINUTE)  # By the measure's definition, an order that is alike by chance counts.
            later = (other for at, other in self._placed if at > ended)
            marks |= {"reordered" for other in later if other | {"subject": wanted["subject"]} == wanted}

    async def _draft(self, placed, version, marks):
        """Return whether it went live."""
        fate, began, is_stat = self._choose(DRAFTS[version]), time.time(), placed.get("priority") == "stat"
        if fate in ("forgotten", "signed late"):
            marks |= {"drafted", "unsigned"}
            self.forgotten_stat |= {(placed["resourceType"], placed["id"])} if is_stat else set()
            await self._wait(4.1 * HOUR, 20 * HOUR)
        else:
            marks |= {"drafted", fate}
            await self._wait(20, 14 * MINUTE) if is_stat else await self._wait(MINUTE, 3.9 * HOUR)
        if fate == "declined":
            self.ehr.delete(placed) if self.rng.random() < 0.3 else self.ehr.save(self._ended(placed, "cancelled"))
        if fate in ("declined", "forgotten"):
            return False
        signed = self._signed(self.ehr.held(placed))
        self.ehr.save(self._edited(signed, marks) if fate == "signed_edited" else signed)
        self.waits[version] += [] if fate == "signed late" else [time.time() - began]
        return True

    async def _live(self, placed, fate, marks):
        ehr, is_drug = self.ehr, placed["resourceType"] == "MedicationRequest"
        if fate == "withdraw":
            await self._wait(MINUTE, 118 * MINUTE)
            was, _ = ehr.held(placed), ehr.save(self._ended(placed, self.rng.choice(("stopped", "entered-in-error"))))
            marks.add("withdrawn_early")
            if is_drug and self.rng.random() < 0.4:  # The clinician orders it their own way.
                ehr.save(self._edited(was | {"id": None}, set()))
        elif fate == "edit":
            await self._wait(MINUTE, 3.5 * HOUR)
            ehr.save(self._edited(ehr.held(placed), marks))
        elif fate == "hold":
            for status in ("on-hold", "active"):
                await self._wait(10 * MINUTE, 12 * HOUR)
                ehr.save(ehr.held(placed) | {"status": status})
        elif fate == "complete":
            await self._wait(10 * MINUTE, 2 * DAY)
            ehr.save(ehr.held(placed) | {"status": "completed"})
        elif fate in ("stop", "renew"):
            await self._wait(2.1 * HOUR, 2 * DAY)
            was, earlier = ehr.held(placed), {"reference": f"{placed['resourceType']}/{placed['id']}"}
            ehr.save(self._ended(placed))
            if fate == "renew":
                link = {"ServiceRequest": "replaces", "DeviceRequest": "priorRequest"}.get(placed["resourceType"])
                ehr.save(was | {"id": None} | ({link: [earlier]} if link else {"priorPrescription": earlier}))
        elif is_drug:  # The pharmacy verifies it.
            await self._wait(MINUTE, 2 * HOUR)
            ehr.save(ehr.held(placed) | {"performer": {"reference": "Organization/pharmacy"}})

    def _ended(self, placed, status="stopped"):
        is_known = placed["resourceType"] == "MedicationRequest" or status == "entered-in-error"
        return self.ehr.held(placed) | {"status": status if is_known else "revoked"}

    def _signed(self, resource):
        now = f"{datetime.fromtimestamp(time.time(), UTC):%FT%TZ}"
        resource |= {"status": "active", "requester": {"reference": "Practitioner/on-call"}, "authoredOn": now}
        resource["identifier"] = [{"system": "urn:example:order", "value": str(self.rng.getrandbits(40))}]
        if resource["resourceType"] == "MedicationRequest":
            codings = resource["medicationCodeableConcept"]["coding"]
            product = f"{codings[0]['display']} 5 MG Oral Tablet"
            codings.append({"system": "urn:example:formulary", "code": f"f{codings[0]['code']}", "display": product})
            resource["dispenseRequest"] = {
                "validityPeriod": {"start": now},
                "quantity": {"value": 28, "unit": "tablet"},
            }
            dosage(resource)["timing"]["repeat"]["boundsPeriod"] = {"start": now}
        elif resource["resourceType"] == "ServiceRequest":
            resource["performer"] = [{"reference": "Organization/lab"}]
        return resource

    def _edited(self, resource, marks):
        marks.add("edited")
        if resource["resourceType"] != "MedicationRequest":
            return resource | {"priority": "asap" if resource.get("priority") == "urgent" else "urgent"}
        marks.add(f"edited_{(what := self._choose(EDITS))}")
        if what == "dose":
            dose(resource)["value"] *= 2
        elif what == "drug":
            resource["medicationCodeableConcept"] = concept(RXNORM, "1364430", "apixaban")
        elif what == "route":
            dosage(resource)["route"] = concept("http://snomed.info/sct", "47625008", "Intravenous")
        else:
            dosage(resource)["timing"]["repeat"]["frequency"] += 1
        return resource


def play(site, seed, orders, folder, meanwhile=lambda week: asyncio.sleep(0)):
    """`meanwhile` runs beside the week, from its start."""
    return clock.run(Week(site, seed).play(orders, folder, meanwhile))


def pages(folder):
    """The orders, by type and id, that have a critical finding. A write that began no order is given by its id."""
    with Reader(folder) as reader:
        raised = "SELECT write FROM finding_writes JOIN findings ON id = finding WHERE severity = 'critical'"
        writes = reader.column(raised)
        found = {one.id: (one.first.resource_type, one.resource_id) for one in load(reader, writes)}
    return {found.get(write, write) for write in writes}
