"""Gathers the pages that compare reruns: live runs of the same task, and trials. Everything here blocks."""

from readback_proxy.console.rendering import Page
from readback_proxy.ledger.queries import overviews
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.replay import journal, sources
from readback_rules import events
from readback_rules.fhir.values import iso
from readback_rules.replay import measures, runs
from readback_rules.replay.comparison import Comparison, VocabularyLoader
from readback_rules.replay.runs import Run

MAX_RUNS, MAX_TASKS = 12, 30
_MAX_WRITES = 30


def index(reader: Reader) -> Page:
    tasks = [
        (subject, names[0], count)
        for subject, count in overviews.rerun_tasks(reader, MAX_TASKS)
        if (names := _task_and_run(reader, subject))
    ]
    entries = reversed(reader.about(journal.trials(reader)[-MAX_TASKS:], ()))
    trials = [(one.event.subject, iso(one.time)) for one in entries if isinstance(one.event, events.TrialBegan)]
    return {"tasks": tasks, "trials": trials}


def side_by_side(reader: Reader, subject: str, known: VocabularyLoader) -> Page | None:
    """Compare the runs of a trial, or the latest runs of the task that `subject` belongs to."""
    links, shown, finished = dict[str, str](), [subject], list[Run]()
    if live := _task_and_run(reader, subject):
        latest = (_task_and_run(reader, one) for one in overviews.runs_of_task(reader, live[0], MAX_RUNS))
        for task, name in filter(None, latest):
            writes = [write for _, write in reader.writes(Filter(run=name), 0, _MAX_WRITES)]
            if writes:
                links[name] = writes[0]
            shown += writes
            exchanges = list(dict.fromkeys(map(events.exchange_of, writes)))
            finished.append(runs.of_requests(task, name, sources.requests(reader, exchanges)))
    else:
        finished = [one.run for one in journal.reruns(reader, subject, MAX_RUNS * MAX_TASKS) if not one.detail.side]
    if not finished:
        return None
    report, by_task = measures.report(finished, known), dict[str, list[Run]]()
    for run in finished:
        if not run.crash:
            by_task.setdefault(run.task, []).append(run)
    compared = {task.task: task for task in report.by_task}
    ranked = [*compared, *(task for task in by_task if task not in compared)][:MAX_TASKS]
    tasks = [(task, compared.get(task), measures.variants(by_task[task], Comparison(known))) for task in ranked]
    return {"report": report, "tasks": tasks, "links": links, "is_trial": not live, "shown": shown}


def _task_and_run(reader: Reader, subject: str) -> tuple[str, str] | None:
    naming = events.ReadDetail | events.RequestDetail | events.RunDetail
    for entry in reader.about([subject]):
        if isinstance(detail := entry.event.detail, naming) and detail.task and detail.run:
            return detail.task, detail.run
    return None
