"""A round's stories and their faults, from a seed."""

import random
from collections import Counter

import resources
import stories
from circumstances import CIRCUMSTANCES, OUTAGES
from faults import FAULTS

FAULT_SHARE, CIRCUMSTANCE_SHARE = 0.5, 0.45
FORMS = {"json": 15, "XML": 2, "asynchronous": 2, "gzip": 1, "byte order mark": 1}


def plan(seed, writes, faults="", circumstances=""):
    """The chart to begin with, and the stories. `faults` and `circumstances` are parts of the names of those to use."""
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
                _strike(ward, request, used, faults)
            if rng.random() < CIRCUMSTANCE_SHARE:
                _surround(rng, request, used, circumstances)
            count += len(request.writes)
    return ward.chart, planned


def _strike(ward, request, used, only):
    fitting = {
        name: places
        for name, fault in FAULTS.items()
        if only in name and (places := [at for at, write in enumerate(request.writes) if fault.fits(request, write)])
    }
    if fitting:
        request.fault = _seldom_used(ward.rng, list(fitting), used)
        request.victim = ward.rng.choice(fitting[request.fault])
        if FAULTS[request.fault].has_bystander:
            request.bystander = ward.holds(ward.new(resources.MAKERS[request.writes[request.victim].type]))


def _surround(rng, request, used, only):
    if fitting := [name for name, one in CIRCUMSTANCES.items() if only in name and one.fits(request)]:
        request.circumstance = _seldom_used(rng, fitting, used)
        if CIRCUMSTANCES[request.circumstance].is_outage:
            [request.outage] = rng.choices(list(OUTAGES), list(OUTAGES.values()))


def _seldom_used(rng, names, used):
    """What seldom fits is preferred where it does."""
    [name] = rng.choices(names, [1 / (1 + used[name]) ** 3 for name in names])
    used[name] += 1
    return name
