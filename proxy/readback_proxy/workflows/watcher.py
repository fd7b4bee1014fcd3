"""Follows the ledger, and has each write and each finished run judged by the rules. No request waits for it.

A run is finished when its conversation has been weighed, or after `run_idle` with no request. The cursor stays before
each that is not, so the next process goes on with them. Overload policy: past `MAX_OPEN`, the run that has been
silent longest is taken as finished.
"""

import asyncio
import contextlib
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from readback_proxy.base import overload
from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.queries import run_history, run_steps
from readback_proxy.ledger.queries.run_steps import Key
from readback_proxy.ledger.storage.follower import INTERVAL
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.store import Store
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.workflows import rule_events
from readback_proxy.workflows.time_limit import in_thread, time_limit
from readback_rules.events import Closed, Entry, Event, Followed, FollowedDetail, Judged, ReadDetail, ReadRelayed
from readback_rules.verdicts.duplicates import STORED
from readback_rules.workflows import grading, references

CURSOR = "rules"
MAX_OPEN = 20_000
_SAVE_INTERVAL = 5.0
_ENDLESS = 5  # times `run_idle`, after which the rejections of a run that goes on are judged
_GLANCE = 0.25
_MAX_PATIENTS, _MAX_STANDING = 1000, 50  # with a broken rule, and such runs of each
_AGAIN = 1.0  # seconds until a run that waits for a verdict is looked at again

LookUp = Callable[[str | None, list[str]], Awaitable[dict[str, bool | None]]]

log = logging.getLogger("readback.rules")


@dataclass
class _Open:
    position: int  # of its first event
    at: float  # when its latest came
    due: float
    has_ended: bool = False
    since: float = field(default_factory=time.time)  # its rejections were last judged


class Watcher:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        reader: Reader,
        position: int,
        look_up: LookUp | None,
        is_whole: Callable[[float], bool] | None,
    ) -> None:
        """With `look_up` it judges writes, which may take reads. With `is_whole` it judges runs, each once that says
        that the ledger has all from before a time. In a fleet the first is for sidecars, and the second for the hub."""
        self._config, self._ledger, self._reader, self._look_up, self._is_whole = (
            config,
            ledger,
            reader,
            look_up,
            is_whole,
        )
        self._position = self._saved = max(position, reader.first_position() - 1)
        self._open: OrderedDict[Key, _Open] = OrderedDict()
        # By patient, the runs that a write may yet mend, with a time at which each went on.
        self._standing: OrderedDict[str, dict[Key, float]] = OrderedDict()
        for patient, key, at in run_steps.with_findings(reader, _MAX_PATIENTS) if is_whole else ():
            self._standing.setdefault(patient, {})[key] = at
        self._hurrying: asyncio.Task[None] | None = None
        self._lock, self._saved_at = asyncio.Lock(), time.monotonic()

    @property
    def pending(self) -> int:
        return sum(one.has_ended for one in self._open.values())

    def skip_to(self, position: int) -> None:
        self._position = max(self._position, position)

    async def hurried(self) -> int:
        """What is pending after a short try to get it done."""
        if self._hurrying is None or self._hurrying.done():
            self._hurrying = asyncio.create_task(self.catch_up())
        end, (_, late) = self._ledger.committed, await asyncio.wait([self._hurrying], timeout=_GLANCE)
        return self.pending + (bool(late) or self._position < end)

    async def work(self) -> None:
        try:
            while True:
                await self.catch_up()
                if time.monotonic() - self._saved_at > _SAVE_INTERVAL:
                    await self.save()
                await asyncio.sleep(INTERVAL)
        finally:
            if self._hurrying:
                self._hurrying.cancel()

    async def catch_up(self, ends_all: bool = False) -> None:
        async with self._lock:
            with contextlib.suppress(Problem):  # the ledger's, which the metrics show
                end = self._ledger.committed
                while self._position < end and not self._ledger.erasures.is_running:
                    before = self._position
                    await self._take_a_page()
                    if self._position == before:
                        break
                for place, (key, one) in enumerate(list(self._open.items())):
                    is_too_many = place < len(self._open) - MAX_OPEN
                    overload.count("workflow_runs", is_too_many and not one.has_ended)
                    one.has_ended |= ends_all or is_too_many
                    due = min(one.due, one.since + _ENDLESS * self._config.settings.run_idle)
                    if (one.has_ended or due <= time.time()) and self._is_whole and self._is_whole(due):
                        await self._finish(key, one)

    async def save(self) -> None:
        position = min([self._position, *(one.position - 1 for one in self._open.values())])
        self._saved_at = time.monotonic()
        if position != self._saved and await self._ledger.durable():
            with contextlib.suppress(Problem):
                await self._ledger.between_commits(partial(Store.move_cursor, name=CURSOR, position=position))
                self._saved = position

    async def _take_a_page(self) -> None:
        needs, reader = self._config.needs, self._reader
        types = (Judged.TYPE, Closed.TYPE, *[ReadRelayed.TYPE] * (needs.follows_reads and bool(self._is_whole)))
        mark = self._ledger.erasures.mark()
        entries, end = await asyncio.to_thread(reader.after, self._position, types)
        judged = [(entry, entry.event) for entry in entries if isinstance(entry.event, Judged)]
        if self._look_up and (ids := {event.subject for _, event in judged if needs.judges_write(event)}):
            for one in await asyncio.to_thread(run_steps.written, reader, ids):
                if not await self._record(await self._judge_write(one, self._look_up), mark):
                    return  # the page is read again
        if self._is_whole:
            telling = [
                entry
                for entry in entries
                if (self._standing or needs.judges_run(event) if isinstance(event := entry.event, Judged) else True)
                and (self._open or judged or not isinstance(event, Closed) or needs.follows_reads)
            ]
            for key, entry, is_end in await asyncio.to_thread(self._keys, telling) if telling else ():
                self._note(key, entry, is_end)
        self._position = end

    def _keys(self, entries: list[Entry]) -> list[tuple[Key, Entry, bool]]:
        """The runs that events belong to, and whether each is to be judged at once."""
        needs, found = self._config.needs, list[tuple[Key, Entry, bool]]()
        entries = self._reader.at([entry.position for entry in entries])
        wanted = {one.event.subject for one in entries if isinstance(one.event, Judged) and needs.judges_run(one.event)}
        keys = {one.step.id: one.key for one in run_steps.written(self._reader, wanted)} if wanted else {}
        for entry in entries:
            event, detail = entry.event, entry.event.detail
            if isinstance(event, Judged):
                found += [(keys[event.subject], entry, False)] if event.subject in keys else []
                patients = detail.patients if detail else ()
                mended = {key: at for one in patients for key, at in dict(self._standing.get(one, {})).items()}
                own = keys.get(event.subject)  # which goes on, and is judged when it has finished
                is_stored = event.verdict in STORED
                found += [
                    (key, replace(entry, time=at), True) for key, at in mended.items() if is_stored and key != own
                ]
            elif isinstance(detail, ReadDetail) and detail.run:
                found.append((Key(detail.run), entry, False))
            elif isinstance(event, Closed) and (self._open or found):
                story = run_history.story(self._reader, event.subject, self._config.tools)
                if (opened := story.opened) and opened.detail and story.ended_by != "stop":
                    named = [Key(opened.detail.run), *(Key(None, patient) for patient in story.patients)]
                    found += [(key, entry, True) for key in named]
        return found

    def _note(self, key: Key, entry: Entry, is_end: bool) -> None:
        if not any(key) or (key not in self._open and isinstance(entry.event, Closed)):
            return
        one = self._open.setdefault(key, _Open(entry.position, entry.time, 0))
        if is_end and one.due and isinstance(entry.event, Judged):  # it goes on itself, and is judged at its end
            return
        one.at, one.has_ended = entry.time, is_end
        one.due = time.time() if is_end else entry.time + self._config.settings.run_idle
        self._open.move_to_end(key)

    async def _judge_write(self, written: run_steps.Written, look_up: LookUp) -> list[Event]:
        needs, step = self._config.needs, written.step
        found = list[Event]()
        try:
            if needs.looks_up and (
                wanted := await in_thread(partial(references.wanted, needs.packs, step, time_limit))
            ):
                step.found = await look_up(next(iter(step.patients), None), wanted)
                found.append(Followed(subject=step.id, detail=FollowedDetail(patients=step.patients, found=step.found)))

            def judge() -> list[Event]:
                steps = [*run_steps.with_a_broken_rule(self._reader, step), step]
                ruled = grading.of_write(needs.packs, steps, time_limit)
                news = [one for one in ruled if one.result.standing != "kept" or one.result.step is not step]
                return rule_events.findings(self._reader, news, step.id, written.key, written.who, self._config.policy)

            found += await in_thread(judge)
        except Problem:
            raise
        except Exception:
            log.exception("a write could not be held against the rules", extra={"write": step.id})
        return found

    async def _finish(self, key: Key, one: _Open) -> None:
        needs, mark, idle = self._config.needs, self._ledger.erasures.mark(), self._config.settings.run_idle

        broken, is_over = set[str](), True

        def judge() -> list[Event]:
            nonlocal is_over
            if (episode := run_steps.episode(self._reader, key, one.at, needs.has_reads)) is None or not episode.steps:
                return []
            now, packs = time.time(), needs.packs
            is_over = not (episode.is_pending or episode.goes_on or (not one.has_ended and episode.last + idle > now))
            if not is_over:
                one.has_ended &= not episode.goes_on
                one.due = one.due if one.has_ended else max(now + _AGAIN, episode.last + idle)
                if one.since + _ENDLESS * idle > now:
                    return []
                one.since = now
            ruled, grades = rule_events.evaluate_run(packs, episode)
            if not is_over:  # a name that is in constant use
                old = (it for it in ruled if it.rule.repaired and it.result.step and it.result.step.at + idle < now)
                ruled, grades = list(old), []
            broken.update(it.patient for it in ruled if it.result.standing == "broken" and it.patient)
            found = rule_events.findings(
                self._reader, ruled, episode.steps[0].id, key, episode.who, self._config.policy
            )
            return found + rule_events.graded(self._reader, grades, episode)

        if not await self._ledger.durable():
            return
        try:
            found = await in_thread(judge)
        except Problem:
            raise
        except Exception:
            log.exception("a run could not be held against the rules")
            found = []
        if await self._record(found, mark) and is_over:
            del self._open[key]
            self._remember(key, one.at, broken)

    def _remember(self, key: Key, at: float, patients: set[str]) -> None:
        for patient in [patient for patient, keys in self._standing.items() if key in keys and patient not in patients]:
            if self._standing[patient][key] > at - run_steps.MAX_PAUSE:  # or else it is an older run of this name
                del self._standing[patient][key]
            if not self._standing[patient]:
                del self._standing[patient]
        for patient in patients:
            self._standing[patient] = dict(list(self._standing.pop(patient, {}).items())[-_MAX_STANDING:]) | {key: at}
        while len(self._standing) > _MAX_PATIENTS:
            self._standing.popitem(last=False)

    async def _record(self, found: list[Event], mark: int) -> bool:
        """What was read before an erasure must not be written back."""
        if not self._ledger.erasures.none_since(mark):
            return False
        for event in found:
            self._ledger.append(event)
        if found:
            await self._ledger.durable()
        return True
