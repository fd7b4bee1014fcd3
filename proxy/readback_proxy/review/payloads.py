"""The JSON bodies of the requests that `actions.py` serves."""

from typing import Annotated
from urllib.parse import unquote

from msgspec import Meta, Struct

from readback_proxy.config.tokens import Caller
from readback_rules import servers
from readback_rules.events import Mode, Reached, ReasonDetail
from readback_rules.fhir.addresses import canonical
from readback_rules.fhir.patient_matching import PatientQuery
from readback_rules.fhir.patient_refs import Identifier
from readback_rules.findings.suppression_proposals import MAX_HOURS


class Body(Struct, forbid_unknown_fields=True, kw_only=True):
    """An empty body. Every other body extends it, and so refuses unknown fields."""


class ReasonBody(Body, kw_only=True):
    by: Annotated[str, Meta(max_length=200)] = ""
    reason: Annotated[str, Meta(max_length=4000)] = ""

    def detail(self, caller: Caller) -> ReasonDetail:
        by, reason = self.by.strip() or caller.name, self.reason.strip()
        if not by or not reason:
            raise ValueError("say why in `reason`" if by else "say who in `by`, or use a named token")
        return ReasonDetail(by=by, reason=reason, token=caller.name)


class ReviewBody(ReasonBody, kw_only=True):
    reached_patient: Reached | None = None


class SuppressBody(ReasonBody, kw_only=True):
    hours: Annotated[float, Meta(gt=0, le=MAX_HOURS)]


_PATIENT = rf"({servers.NAME}/(?=Patient/))?(Patient/)?[^/\s]{{1,200}}"


class ModeBody(ReasonBody, kw_only=True):
    mode: Mode


class EraseBody(ReasonBody, kw_only=True):
    patient: Annotated[str, Meta(pattern=rf"^({_PATIENT}|Patient\?identifier=.+|\S+\|.+|)$")] = ""
    server: Annotated[str, Meta(pattern=rf"^({servers.NAME})?$")] = ""
    url: str = ""
    identifiers: tuple[Annotated[str, Meta(pattern=r"[^|\s]", max_length=500)], ...] = ()
    also: tuple[str, ...] = ()
    dry_run: bool = False

    def wanted(self) -> PatientQuery:
        """Return whom to erase. `patient` is a FHIR id, or an identifier as `SYSTEM|VALUE`."""
        token = self.patient.removeprefix("Patient?identifier=")
        numbers, patient = [Identifier.of_token(one) for one in self.identifiers], None
        server = self.server
        if token != self.patient or "|" in token:
            numbers.append(Identifier.of_token(unquote(token)))
        elif token:
            named, patient = servers.split(servers.as_typed(token))
            if named and server not in ("", named):
                raise ValueError("`patient` and `server` name different servers; keep one")
            server = server or named
        if not (patient or any(number.value for number in numbers)):
            raise ValueError("name the patient as Patient/ID, or by an identifier as 'SYSTEM|VALUE'")
        if any(sum(map(str.isalnum, text)) < 2 for text in self.also):
            raise ValueError("`also` needs two letters or digits at least, or it would match other patients")
        return PatientQuery(patient, numbers, self.also, server=server, url=canonical(self.url))


class PruneBody(Body, kw_only=True):
    older_than_days: Annotated[float, Meta(ge=1, le=36500)]


class RekeyBody(Body, kw_only=True):
    key_id: str | None = None  # the key that the caller expects the ledger to be encrypted with afterwards


class OutcomeItem(Body, kw_only=True):
    patient: Annotated[str, Meta(pattern=f"^{_PATIENT}$")]
    encounter: Annotated[str, Meta(pattern=r"^[^/\s]{0,200}$")] = ""
    happened: bool
    known: Annotated[float, Meta(ge=-1e11, le=1e11)] | None = None


class OutcomesBody(Body, kw_only=True):
    outcome: Annotated[str, Meta(pattern=r"\w", max_length=64)]
    predicted_as: tuple[str, ...] = ()
    is_imported: bool = True
    items: list[OutcomeItem]
