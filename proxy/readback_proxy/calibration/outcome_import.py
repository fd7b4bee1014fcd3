"""Reads outcomes from a CSV file, for the predictions in a ledger."""

import re
import time
from pathlib import Path

from readback_proxy.base.dates import read_date
from readback_proxy.base.errors import Problem
from readback_proxy.calibration.sheets import Sheet
from readback_proxy.ledger.queries.risks import Risks
from readback_rules import servers
from readback_rules.events import OutcomeDetail
from readback_rules.risks.predictions import name_of

MAX_NAME_LENGTH = 64

_Case = tuple[str, str, str]  # the patient, the encounter and the outcome's name

_AS_A_NUMBER = re.compile(r"\d[.,]\d+E\+\d+|\d+[.,]0")
_COLUMNS = {
    "patient": ("patient", "patient_id"),
    "outcome": ("outcome",),
    "encounter": ("encounter", "encounter_id"),
    "outcome_name": ("outcome_name",),
    "known": ("known", "known_at"),
}


def read(path: Path, risks: Risks, name: str, aliases: tuple[str, ...]) -> tuple[list[OutcomeDetail], dict[str, int]]:
    """Return the outcomes that are new or changed, and counts of the other rows.

    An outcome that nothing predicted is only counted, so that the ledger gets no data on other patients.
    """
    sheet = Sheet(path, _COLUMNS, ("patient", "outcome"))
    if not name and "outcome_name" not in sheet.headings:
        raise Problem("--outcome: not set; say which outcome the file holds, as in --outcome in_hospital_death")
    rows = _Import(sheet, risks, name, aliases)
    for cells in sheet:
        rows.add(cells)
    changed = [detail for case, detail in rows.outcomes.items() if detail != risks.outcomes.get(*case)]
    rows.counts["unchanged"] += len(rows.outcomes) - len(changed)
    return changed, rows.counts


class _Import:
    def __init__(self, sheet: Sheet, risks: Risks, name: str, aliases: tuple[str, ...]) -> None:
        self.outcomes: dict[_Case, OutcomeDetail] = {}
        self.counts = {"not_known": 0, "not_predicted": 0, "unchanged": 0}
        self._sheet, self._recorded, self._name, self._aliases = sheet, risks.outcomes, name, aliases
        self._now = time.time()
        self._predicted: set[_Case] = set()
        self._stays: dict[str, set[str]] = {}  # each patient's encounters
        for one in risks.predictions:
            self._predicted |= {(one.patient, stay, outcome) for stay in ("", one.encounter) for outcome in one.names}
            self._stays.setdefault(one.patient, set()).add(one.encounter)
        self._without_zeros = {re.sub(r"/0+(?=\d+$)", "/", patient) for patient in self._stays}

    def add(self, cells: dict[str, str]) -> None:
        happened = self._sheet.outcome(cells["outcome"])
        patient, encounter, name = case = self._case(cells)
        known = read_date(self._sheet.place, cells["known"]).timestamp() if cells.get("known") else None
        recorded, earlier_row = self._recorded.get(*case), self.outcomes.get(case)
        aliases = self._aliases if self._name in ("", name) else ()
        aliases = aliases or (recorded.predicted_as if recorded else ())
        if happened is None:
            self.counts["not_known"] += 1
            return
        if earlier_row and earlier_row.happened != happened:
            fix = "add the encounter, or remove one"
            raise self._sheet.problem(f"an earlier row gives this case the other outcome; {fix}")
        if not any((patient, encounter, one) in self._predicted for one in (name, *aliases)):
            self.counts["not_predicted"] += 1
            return
        if not encounter:
            self._check_stays(patient, name, happened)
        if known is None:
            known = recorded.known if recorded and recorded.happened == happened else self._now
        if earlier_row:
            self.counts["unchanged"] += 1
            known = min(known, earlier_row.known)
        self.outcomes[case] = OutcomeDetail(
            patients=(patient,),
            encounter=encounter,
            name=name,
            predicted_as=aliases,
            happened=happened,
            known=known,
            is_imported=True,
        )

    def _case(self, cells: dict[str, str]) -> _Case:
        name = name_of(cells.get("outcome_name") or self._name)
        if not cells["patient"] or not 0 < len(name) <= MAX_NAME_LENGTH:
            raise self._sheet.problem(f"it needs a patient, and an outcome_name of up to {MAX_NAME_LENGTH} letters")
        patient = servers.as_typed(cells["patient"])
        if patient not in self._stays and (patient in self._without_zeros or _AS_A_NUMBER.fullmatch(cells["patient"])):
            fix = "save the column as text"
            raise self._sheet.problem(f"a spreadsheet seems to have made a number of the patient's id; {fix}")
        return patient, cells.get("encounter", "").removeprefix("Encounter/"), name

    def _check_stays(self, patient: str, name: str, happened: bool) -> None:
        """Refuse a row with no encounter if it contradicts what the ledger has for one of the patient's stays."""
        recorded = (self._recorded.get(patient, stay, name) for stay in self._stays[patient] if stay)
        if any(one and one.happened != happened for one in recorded):
            raise self._sheet.problem("the ledger has the other outcome for a stay of this patient; add the encounter")
