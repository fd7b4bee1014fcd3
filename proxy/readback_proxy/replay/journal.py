"""Keeps a trial in the ledger, so that it can be resumed and reported. A trial is one `rerun` or `probe` command."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from readback_proxy.credentials.scrubbing import without_credentials
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.replay.chart import Page
from readback_rules import events
from readback_rules.conversation.calls import patients_in
from readback_rules.events import RerunDetail
from readback_rules.fhir import bodies
from readback_rules.replay import runs
from readback_rules.replay.runs import Run, RunRequest

_MAX_TRIALS = 50  # how many of the latest trials are searched for one to resume


class Rerun(NamedTuple):
    detail: RerunDetail
    run: Run
    written: str  # its writes as text, in which a probe looks for mentions


class Journal:
    def __init__(self, ledger: Ledger, reader: Reader, asked: bytes, is_fresh: bool, is_probe: bool) -> None:
        """Resume the last trial that was started with the same arguments (`asked`), unless it has ended."""
        self._ledger, self._reader = ledger, reader
        began = [entry.event for entry in reader.latest(events.TrialBegan.TYPE, _MAX_TRIALS)]
        detail = events.TrialDetail(key=hashlib.sha256(asked).hexdigest())
        same = [
            one.subject for one in began if isinstance(one.detail, events.TrialDetail) and one.detail.key == detail.key
        ]
        earlier = [entry.event for entry in reader.exchange(same[-1], ("detail",))] if same and not is_fresh else []
        if not earlier or any(isinstance(event, events.TrialEnded) for event in earlier):
            self.id, earlier = new_id(), []
            ledger.append(events.TrialBegan(subject=self.id, is_probe=is_probe, detail=detail))
        else:
            self.id = same[-1]
        self.done = list(reruns(reader, self.id))
        self._count = len(earlier)
        frozen = (one for one in earlier if isinstance(one, events.Frozen))
        self._pages = [(one.detail.task, one.subject) for one in frozen if one.detail]

    def pages(self, task: str) -> Iterator[tuple[str, Page]]:
        for entry in self._reader.about([subject for its, subject in self._pages if its == task], WITH_BLOBS):
            if isinstance(event := entry.event, events.Frozen) and event.detail and event.body:
                yield event.detail.target, Page(event.status, bodies.load(event.body), event.detail.date)

    def freeze(self, task: str, target: str, page: Page) -> None:
        body = bodies.dump(page.content)
        patients = tuple(patients_in(f"{target} {body[:50_000].decode(errors='replace')}"))
        detail = events.PageDetail(patients=patients, task=task, target=target, date=page.date)
        self._ledger.append(events.Frozen(subject=self._subject(), status=page.status, detail=detail, body=body))

    async def record(self, detail: RerunDetail, requests: list[RunRequest]) -> bool:
        """Record one rerun. Return False if the ledger cannot be written."""
        body = without_credentials(bodies.dump(requests))
        detail.patients = tuple(patients_in(body.decode()))
        self._ledger.append(event := events.Reran(subject=self._subject(), detail=detail, body=body))
        self.done.append(_rerun(event, detail))
        return await self._ledger.durable()

    def end(self) -> None:
        self._ledger.append(events.TrialEnded(subject=self.id))

    def _subject(self) -> str:
        self._count += 1
        return f"{self.id}.{self._count}"


class TrialRecord(NamedTuple):
    id: str
    done: list[Rerun]
    has_ended: bool


def trials(reader: Reader) -> list[str]:
    """Return the ids of the latest `rerun` trials, oldest first."""
    began = (entry.event for entry in reader.latest(events.TrialBegan.TYPE, _MAX_TRIALS))
    return [one.subject for one in began if isinstance(one, events.TrialBegan) and not one.is_probe]


def past(reader: Reader, trial: str) -> TrialRecord:
    has_ended = any(isinstance(entry.event, events.TrialEnded) for entry in reader.about([trial], ()))
    return TrialRecord(trial, sorted(reruns(reader, trial), key=lambda one: one.detail.number), has_ended)


def about(trial: TrialRecord) -> tuple[dict[str, Any], list[str]]:
    """Return what a trial adds to its report: JSON fields, and notes that say the same in sentences."""
    details = [one.detail for one in trial.done]
    refused = Counter(what for one in details for what in one.refused)
    ungraded = Counter(one.ungraded for one in details if one.ungraded)
    silent = sum(not (one.run.steps or one.run.crash or one.detail.refused) for one in trial.done)
    failed = sum(one.failed_searches for one in details)
    notes = [] if trial.has_ended else ["This trial was interrupted. Run the same command again to resume it."]
    for what, count in refused.most_common(10):
        notes.append(f"Requests refused, since the overlay cannot emulate {what}: {count:,}.")
    if failed:
        notes.append(f"Searches that the server refused: {failed:,}. Check --upstream, and the credential.")
    if silent:
        warning = "If the agent reaches the server in some other way, it writes to the real record."
        notes.append(f"Runs that never used FHIR_BASE_URL: {silent:,}. {warning}")
    notes += [f"Runs left ungraded: {count:,}. The grader failed, as {why}" for why, count in ungraded.most_common(3)]
    counts = {"silent_runs": silent, "ungraded_runs": ungraded.total(), "failed_searches": failed}
    return {"trial": trial.id, "finished": trial.has_ended, "refused": dict(refused), **counts}, notes


def reruns(reader: Reader, trial: str, limit: int = -1) -> Iterator[Rerun]:
    for subject in reader.parts_of(trial, events.Reran.TYPE, limit):
        for event in (entry.event for entry in reader.about([subject], WITH_BLOBS)):
            if isinstance(event, events.Reran) and event.detail and event.body:
                yield _rerun(event, event.detail)


def _rerun(event: events.Reran, detail: RerunDetail) -> Rerun:
    requests = [RunRequest(*one) for one in bodies.load(event.body or b"[]")]
    run = runs.of_requests(detail.task, str(detail.number), requests, detail.passed, detail.crash)
    return Rerun(detail, run, bodies.dump([one.body for one in requests if one.body]).decode())
