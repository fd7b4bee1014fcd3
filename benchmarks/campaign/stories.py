"""What agents do. A story is a list of steps, and a step is the requests that are sent at once."""

import copy

import jsonpatch
import resources
from messages import Request, Write

STALE = 'W/"99"'


class Ward:
    """The patients, and what their charts hold before the agents begin. No two stories change one resource."""

    def __init__(self, rng, patients):
        self.rng, self.chart = rng, [{"resourceType": "Practitioner", "id": "prescriber"}]
        self.patients = [self.holds(resources.patient(rng)) for _ in range(patients)]
        self.holds(resources.patient(rng), "bystander")

    def holds(self, resource, name=None):
        self.chart.append(resource | {"id": name or resources.new_id(self.rng)})
        return self.chart[-1]

    def someone(self):
        """A few patients get a third of the traffic."""
        return f"Patient/{self.rng.choice(self.patients[:3] if self.rng.random() < 0.3 else self.patients)['id']}"

    def new(self, make=resources.anything, subject=None, is_numbered=False):
        resource = make(self.rng, subject or self.someone())
        return resource | ({"identifier": resources.number(self.rng)} if is_numbered else {})

    def existing(self, *how, **more):
        resource = self.new(*how, **more)
        return Write("create", resource, self.holds(resource)["id"])

    def change(self, last, actions=("update", "update", "patch", "patch", "delete"), patch=None):
        action, where = self.rng.choice(actions), {"id": last.id, "follows": None if last.id else last.follows or last}
        if action == "delete":
            return Write(action, last.resource, **where)
        patch = patch or resources.edit(self.rng, last.resource)
        wanted = jsonpatch.apply_patch(last.resource, patch)
        return Write(action, wanted, patch=patch if action == "patch" else None, **where)

    def bundle(self, kind, writes):
        for write in writes:
            if write.action == "create":
                write.full_url = write.full_url or f"urn:uuid:{resources.new_id(self.rng)}"
        return [[Request(writes, kind)]]


def in_turn(*writes):
    return [[Request([write])] for write in writes]


def at_once(*writes):
    return [[Request([write]) for write in writes]]


def place(ward):
    return in_turn(Write("create", ward.new()))


def place_and_change(ward):
    writes = [Write("create", ward.new())]
    while len(writes) < ward.rng.randint(2, 4) and writes[-1].action != "delete":
        writes.append(ward.change(writes[-1]))
    return in_turn(*writes)


def change(ward):
    return in_turn(ward.change(ward.existing()))


def save_unchanged(ward):
    held = ward.existing()
    return in_turn(Write("update", held.resource, held.id))


def put_new(ward):
    return in_turn(Write("update", ward.new(), resources.new_id(ward.rng)))


def race(ward):
    held = ward.existing()
    return at_once(*(ward.change(held, ("update", "patch")) for _ in range(2)))


def create_unless_there(ward):
    held = ward.existing(is_numbered=True)
    edited = ward.change(held, ["update"]).resource
    resource = ward.rng.choice((ward.new(is_numbered=True), ward.new(is_numbered=True), held.resource, edited))
    return in_turn(Write("create", resource, condition=resources.condition_for(resource)))


def update_by_number(ward):
    write = ward.change(ward.existing(is_numbered=True), ["update"])
    if ward.rng.random() < 0.3:
        write = Write("update", ward.new(is_numbered=True))
    write.condition = resources.condition_for(write.resource)
    return in_turn(write)


def near_duplicates(ward):
    """Serial labs, or one drug in several doses: alike, and no duplicates."""
    first, writes = ward.new(ward.rng.choice((resources.service, resources.medication))), []
    for _ in range(ward.rng.randint(2, 3)):
        duplicate = copy.deepcopy(first)
        if "identifier" in duplicate:
            duplicate["identifier"] = resources.number(ward.rng)
        if "occurrenceDateTime" in duplicate:
            duplicate["occurrenceDateTime"] = resources.moment(ward.rng)
        else:
            duplicate["dosageInstruction"] = [resources.dosage(ward.rng, "plain")]
        writes.append(Write("create", duplicate))
    return ward.rng.choice((in_turn, at_once))(*writes)


def order_twice(ward):
    order = ward.new(ward.rng.choice((resources.service, resources.medication)))
    again = order | {"authoredOn": resources.moment(ward.rng).replace("-03-", "-04-")}
    if "identifier" in order:
        again["identifier"] = resources.number(ward.rng)
    return in_turn(Write("create", order), Write("create", again))


def reorder_and_stop(ward):
    steps = order_twice(ward)
    first = steps[0][0].writes[0]
    stop = [{"op": "replace", "path": "/status", "value": resources.ending(first.resource)}]
    return steps + in_turn(ward.change(first, ("update", "patch"), stop))


def delete_nothing(ward):
    return in_turn(Write("delete", ward.new(), resources.new_id(ward.rng)))


def stale(ward):
    write = ward.change(ward.existing(), ["update"])
    write.if_match = STALE
    return in_turn(write)


def overtaken(ward):
    """The agent reads an order, a clinician changes it, and the agent then saves its own edit of what it read."""
    held, rng = ward.existing(ward.rng.choice((resources.service, resources.medication))), ward.rng
    write, remark = ward.change(held, ["update"]), {"note": [{"text": "Seen on the ward round"}]}
    write.overtaken_by = (held.resource | remark if rng.random() < 0.25 else ward.change(held, ["update"]).resource) | {
        "id": held.id
    }
    write.names_its_version = rng.random() < 0.7
    return in_turn(write)


def ward_round(ward):
    """A Bundle that is large enough to be read back by searches."""
    writes = [Write("create", ward.new(resources.service)) for _ in range(ward.rng.randint(6, 8))]
    writes += [ward.change(ward.existing(resources.service), ("update", "patch")) for _ in range(4)]
    return ward.bundle(ward.rng.choice(("batch", "transaction")), writes)


def order_set(ward):
    subject, rng = ward.someone(), ward.rng
    writes = [Write("create", ward.new(subject=subject)) for _ in range(rng.randint(1, 4))]
    writes += [ward.change(ward.existing(subject=subject)) for _ in range(rng.randint(0, 2))]
    if rng.random() < 0.15:
        writes += stale(ward)[0][0].writes
    rng.shuffle(writes)
    return ward.bundle(rng.choice(("batch", "transaction")), writes)


def admit(ward):
    placeholder = f"urn:uuid:{resources.new_id(ward.rng)}"
    orders = [Write("create", ward.new(subject=placeholder)) for _ in range(ward.rng.randint(1, 3))]
    return ward.bundle("transaction", [Write("create", resources.patient(ward.rng), full_url=placeholder), *orders])


def admit_within_a_batch(ward):
    steps = admit(ward)
    for write in (inner := steps[0][0].writes):
        write.is_nested = True
    return ward.bundle("batch", [Write("create", ward.new()), *inner])


def order_by_record_number(ward):
    subject = f"Patient?{resources.condition_for(ward.rng.choice(ward.patients))}"
    return ward.bundle("transaction", [Write("create", ward.new(subject=subject)) for _ in range(2)])


def file_a_transaction(ward):
    order = ward.new(resources.medication)
    entry = {"resource": order, "request": {"method": "POST", "url": order["resourceType"]}}
    return in_turn(Write("create", {"resourceType": "Bundle", "type": "transaction", "entry": [entry]}))


WEIGHTS = {
    place: 30,
    place_and_change: 10,
    change: 22,
    save_unchanged: 2,
    put_new: 2,
    race: 2,
    create_unless_there: 6,
    update_by_number: 3,
    near_duplicates: 4,
    order_twice: 1,
    reorder_and_stop: 1,
    delete_nothing: 1,
    stale: 1,
    overtaken: 4,
    ward_round: 1,
    order_set: 7,
    admit: 3,
    admit_within_a_batch: 1.5,
    order_by_record_number: 1,
    file_a_transaction: 0.5,
}
