"""Outcomes from a spreadsheet, for the predictions in a ledger."""

import re
import time
from collections import Counter, defaultdict
from pathlib import Path

from readback_proxy.base.dates import read_date
from readback_proxy.base.errors import Problem
from readback_proxy.calibration.sheets import Sheet
from readback_proxy.ledger.queries.risks import Risks
from readback_rules.events import OutcomeDetail
from readback_rules.risks.predictions import name_of

MAX_NAME_LENGTH = 64

_AS_A_NUMBER = re.compile(r"\d[.,]\d+E\+\d+|\d+[.,]0")
_COLUMNS = {
    "patient": ("patient", "patient_id"),
    "outcome": ("outcome",),
    "encounter": ("encounter", "encounter_id"),
    "outcome_name": ("outcome_name",),
    "known": ("known", "known_at"),
}


def read(path: Path, risks: Risks, name: str, aliases: tuple[str, ...]) -> tuple[list[OutcomeDetail], dict[str, int]]:
    """Those that are news, and counts of the other rows. Nothing is kept of a patient with no prediction."""
    sheet, now = Sheet(path, _COLUMNS, ("patient", "outcome")), time.time()
    if not name and "outcome_name" not in sheet.headings:
        raise Problem("--outcome: not set; say which outcome the file holds, as in --outcome in_hospital_death")
    predicted = {
        (one.patient, encounter, written)
        for one in risks.predictions
        for encounter in ("", one.encounter)
        for written in one.names
    }
    stays = defaultdict[str, set[str]](set)
    for one in risks.predictions:
        stays[one.patient].add(one.encounter)
    shortened = {re.sub(r"/0+(?=\d+$)", "/", patient) for patient in stays}
    counts, seen = Counter(not_known=0, not_predicted=0, unchanged=0), dict[tuple[str, str, str], OutcomeDetail]()
    for cells in sheet:
        happened, its_name = sheet.outcome(cells["outcome"]), name_of(cells.get("outcome_name") or name)
        if not cells["patient"] or not 0 < len(its_name) <= MAX_NAME_LENGTH:
            raise sheet.problem(f"it needs a patient, and an outcome_name of up to {MAX_NAME_LENGTH} letters")
        known = read_date(sheet.place, cells["known"]).timestamp() if cells.get("known") else None
        patient = f"Patient/{cells['patient'].removeprefix('Patient/')}"
        if patient not in stays and (patient in shortened or _AS_A_NUMBER.fullmatch(cells["patient"])):
            raise sheet.problem(
                "a spreadsheet seems to have made a number of the patient's id; save the column as text"
            )
        case = patient, cells.get("encounter", "").removeprefix("Encounter/"), its_name
        its_aliases, earlier = aliases if its_name == name or not name else (), risks.outcomes.get(*case)
        its_aliases = its_aliases or (earlier.predicted_as if earlier else ())
        if happened is None:
            counts["not_known"] += 1
        elif case in seen and seen[case].happened != happened:
            raise sheet.problem("an earlier row gives this case the other outcome; add the encounter, or remove one")
        elif not any((*case[:2], written) in predicted for written in (its_name, *its_aliases)):
            counts["not_predicted"] += 1
        else:
            of_stays = (
                [] if case[1] else [risks.outcomes.get(patient, stay, its_name) for stay in stays[patient] if stay]
            )
            if any(one and one.happened != happened for one in of_stays):
                raise sheet.problem("the ledger has the other outcome for a stay of this patient; add the encounter")
            if known is None:
                known = earlier.known if earlier and earlier.happened == happened else now
            detail = OutcomeDetail(
                patients=(patient,),
                encounter=case[1],
                name=its_name,
                predicted_as=its_aliases,
                happened=happened,
                known=min(known, seen[case].known) if case in seen else known,
                is_imported=True,
            )
            counts["unchanged"] += case in seen
            seen[case] = detail
    news = [detail for case, detail in seen.items() if detail != risks.outcomes.get(*case)]
    counts["unchanged"] += len(seen) - len(news)
    return news, dict(counts)
