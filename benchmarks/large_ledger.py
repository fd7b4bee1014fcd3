"""Makes a ledger of a year's writes, with the events that a proxy would have stored for them."""

import random
import time
from collections.abc import Iterator
from pathlib import Path

from readback_proxy.demo.ward import order
from readback_proxy.ledger.storage.store import Store
from readback_rules import events
from readback_rules.fhir.bodies import dump

YEAR = 365 * 86400
PATIENTS, CAUSES = 20_000, 40
A_RUN, A_FINDING, AN_OPEN_FINDING, FOR_ONE_PATIENT = 5, 100, 500, 199  # writes to each

HEADERS = {"content-type": "application/fhir+json"}
WORDS = "lisinopril 10 mg oral once a day"


def fill(folder: Path, writes: int) -> None:
    store, chance, began = Store(folder), random.Random(1), time.time() - YEAR
    for first in range(0, writes, 2000):
        moments = ((number, began + YEAR * number / writes) for number in range(first, min(first + 2000, writes)))
        store.commit(
            [store.chain.seal(event, at) for number, at in moments for event in of_a_write(number, at, chance)]
        )
    store.close()


def of_a_write(number: int, at: float, chance: random.Random, dose: int = 0) -> Iterator[events.Event]:
    write, run, is_lost = f"{int(at):08x}{number:012x}", f"run-{number // A_RUN}", number % A_FINDING == 0
    patient = "busy" if number % FOR_ONE_PATIENT == 0 else f"p{chance.randrange(PATIENTS)}"
    body, task = dump(order(patient, "lisinopril", "29046", dose or 10, 1)), f"task-{number // (4 * A_RUN)}"
    who = {"agent": f"agent-{number // A_RUN % 3}", "agent_version": f"1.{int(at * 12 / YEAR) % 100}"}
    whose, what = {"patients": (f"Patient/{patient}",)}, {"action": "create", "resource_type": "MedicationRequest"}
    places = {"upstream": "http://127.0.0.1/fhir", "proxy": "http://127.0.0.1", "target": "/fhir/MedicationRequest"}
    asked = events.RequestDetail(headers=HEADERS, run=run, task=task, **places, **whose)
    sent = events.WriteDetail(resource_type="MedicationRequest", description=WORDS, run=run, **whose)
    yield events.Requested(subject=write, method="POST", credentialed=True, detail=asked, body=body, **who)
    yield events.Intended(subject=write, detail=sent, **what, **who)
    yield events.Answered(subject=write, status=201, handed=201, detail=events.AnswerDetail(**whose))
    yield events.Judged(
        subject=write,
        verdict="not_stored" if is_lost else "confirmed",
        told="success",
        seconds=0.01,
        reads=1,
        detail=events.VerdictDetail(resource_id=str(number), run=run, **whose),
        body=None if is_lost else body,
        **what,
        **who,
    )
    if number % A_RUN == 0:
        name, named = f"{int(at):08x}f{number:011x}", events.RunDetail(run=run, task=task)
        yield events.Opened(subject=name, through="model", since=at, is_named=True, detail=named, **who)
        yield events.Ended(subject=name, by="answer", detail=events.Detail(**whose))
        yield events.Closed(subject=name)
    if is_lost:
        finding, cause = f"f{number:019x}", f"c{chance.randrange(CAUSES):011x}"
        said = events.FindingDetail(summary=f"The record does not hold {WORDS}.", cause="It is lost.", run=run, **whose)
        facts = {"kind": "not_stored", "severity": "critical", "layer": "server", "write": write, "cause": cause}
        yield events.Raised(subject=finding, detail=said, **facts, **who)
        yield events.Located(subject=finding, detail=events.Whereabouts(name="Alpha Testpatient", ward="4B", **whose))
        if number % AN_OPEN_FINDING:
            yield events.Reviewed(subject=finding, state="resolved", detail=events.ReasonDetail(reason="Placed."))
