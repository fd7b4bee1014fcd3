"""What the claim reader finds in each text of the corpus, and how each claim stands to that text's record."""

import hashlib

from readback_rules.fhir import bodies
from support import corpus


def results():
    for path in sorted(corpus.FOLDER.glob("*.yaml")):
        for case in corpus.cases(path.stem):
            rulings = corpus.rulings(**case)
            said = [f"{c.stance} {c.act} {c.force}: {c.what} -> {ruling.standing}" for c, ruling in rulings]
            # The quotes would repeat the corpus, so a digest stands for them and for the other fields.
            rest = bodies.dump([[claim, ruling[2:]] for claim, ruling in rulings])
            yield {"id": case["id"], "claims": said, "rest": hashlib.sha256(rest).hexdigest()[:8]}
