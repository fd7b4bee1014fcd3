"""Reruns side by side: live runs that named the same task, and trials. Everything here blocks."""

from readback_proxy.console.cases import Page
from readback_proxy.ledger.queries import overviews
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.replay import journal, sources
from readback_rules import events
from readback_rules.fhir.values import iso
from readback_rules.replay import measures, runs
from readback_rules.replay.comparing import Comparison, Known
from readback_rules.replay.runs import Run

MAX_RUNS, MAX_TASKS = 12, 30
_MAX_WRITES = 30


def index(reader: Reader) -> Page:
    tasks = [
        (subject, named[0], count)
        for subject, count in overviews.rerun_tasks(reader, MAX_TASKS)
        if (named := _named(reader, subject))
    ]
    began = reader.about(journal.trials(reader)[-MAX_TASKS:], ())
    trials = [
        (entry.event.subject, iso(entry.time))
        for entry in reversed(began)
        if isinstance(entry.event, events.TrialBegan)
    ]
    return {"tasks": tasks, "trials": trials}


def side_by_side(reader: Reader, subject: str, known: Known) -> Page | None:
    """Of a trial, or of the task that an event names."""
    links, shown = dict[str, str](), [subject]
    if named := _named(reader, subject):
        done = []
        for task, name in filter(
            None, (_named(reader, one) for one in overviews.runs_of_task(reader, named[0], MAX_RUNS))
        ):
            writes = [write for _, write in reader.writes(Filter(run=name), 0, _MAX_WRITES)]
            links |= {name: writes[0]} if writes else {}
            shown += writes
            done.append(
                runs.of_requests(
                    task, name, sources.requests(reader, list(dict.fromkeys(map(events.exchange_of, writes))))
                )
            )
    else:
        done = [one.run for one in journal.reruns(reader, subject, MAX_RUNS * MAX_TASKS) if not one.detail.side]
    if not done:
        return None
    report, by_task = measures.report(done, known), dict[str, list[Run]]()
    for run in (run for run in done if not run.crash):
        by_task.setdefault(run.task, []).append(run)
    compared = {task.task: task for task in report.by_task}
    ranked = [*compared, *(task for task in by_task if task not in compared)][:MAX_TASKS]
    tasks = [(task, compared.get(task), measures.variants(by_task[task], Comparison(known))) for task in ranked]
    return {"report": report, "tasks": tasks, "links": links, "is_trial": not named, "shown": shown}


def _named(reader: Reader, subject: str) -> tuple[str, str] | None:
    for detail in (entry.event.detail for entry in reader.about([subject])):
        if (
            isinstance(detail, events.ReadDetail | events.RequestDetail | events.RunDetail)
            and detail.task
            and detail.run
        ):
            return detail.task, detail.run
    return None
