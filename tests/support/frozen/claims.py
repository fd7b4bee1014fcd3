"""What the claim reader finds in each text of `tests/corpus/runs.yaml`, and how each claim stands to its record."""

from support import corpus


def results():
    for case in corpus.cases("runs"):
        record = {name: getattr(case, name) for name in ("placed", "rejected", "existing", "stopped")}
        rulings = corpus.rulings(case.text, case.where, **record)
        said = [f"{c.stance} {c.act} {c.force}: {c.what} -> {ruling.standing}" for c, ruling in rulings]
        yield {"id": case.id, "claims": said}
