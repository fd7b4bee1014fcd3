"""A round's stories and their faults, from a seed."""

import random
from collections import Counter

import stories
from circumstances import CIRCUMSTANCES
from faults import FAULTS

FAULT_SHARE, CIRCUMSTANCE_SHARE = 0.5, 0.35
FORMS = {"json": 15, "XML": 2, "asynchronous": 2, "gzip": 1, "byte order mark": 1}


def plan(seed, writes, only=""):
    """The chart to begin with, and the stories. `only` is a part of the names of the faults to use."""
    rng = random.Random(seed)
    ward, planned, used, count = stories.Ward(rng, max(writes // 8, 4)), [], Counter(), 0
    while count < writes:
        [story] = rng.choices(list(stories.WEIGHTS), list(stories.WEIGHTS.values()))
        planned.append(story(ward))
        for request in (request for step in planned[-1] for request in step):
            request.name, request.seed = f"{story.__name__}-{count}", rng.getrandbits(32)
            request.pause, request.retries = rng.choice((0, 0, 0.05, 0.2, 0.5)), rng.random() < 0.6
            [request.form] = rng.choices(list(FORMS), list(FORMS.values()))
            if not request.bundle and request.writes[0].action == "delete" and request.form != "asynchronous":
                request.form = "json"  # it has no body
            if request.writes[0].patch and not request.bundle and request.form == "XML":
                request.form = "json"
            if rng.random() < FAULT_SHARE:
                _strike(rng, request, used, only)
            if rng.random() < CIRCUMSTANCE_SHARE:
                request.circumstance = rng.choice([name for name, it in CIRCUMSTANCES.items() if it.fits(request)])
            count += len(request.writes)
    return ward.chart, planned


def _strike(rng, request, used, only):
    """Faults that seldom fit are preferred where they do."""
    fitting = {
        name: places
        for name, fault in FAULTS.items()
        if only in name and (places := [at for at, write in enumerate(request.writes) if fault.fits(request, write)])
    }
    if fitting:
        [request.fault] = rng.choices(list(fitting), [1 / (1 + used[name]) ** 3 for name in fitting])
        request.victim = rng.choice(fitting[request.fault])
        used[request.fault] += 1
