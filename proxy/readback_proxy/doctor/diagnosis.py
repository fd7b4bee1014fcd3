"""Examines the ledger's folder, the credential and the server, and says what will work and what to fix."""

import contextlib
import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Settings
from readback_proxy.credentials.credential import Credential
from readback_proxy.credentials.from_settings import own_credential
from readback_proxy.credentials.oauth import OAuth
from readback_proxy.credentials.own import NoCredential, OwnCredential
from readback_proxy.doctor import abilities, symptoms
from readback_proxy.doctor.abilities import Probed
from readback_proxy.doctor.probe import ServerProbe
from readback_proxy.doctor.symptoms import Check
from readback_proxy.ledger.queries import profiles
from readback_proxy.ledger.storage import schema
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.net.tls import tls_context
from readback_proxy.net.upstream import Upstream
from readback_rules.events import Profile
from readback_rules.fhir.addresses import Base, canonical
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.verdicts.reading import GREY_ZONE


class Report(NamedTuple):
    checks: list[Check]  # what was tried
    abilities: list[Check]  # what follows for each kind of write and claim


async def examine(settings: Settings, caller: Credential, types: Sequence[str], patient: str | None) -> Report:
    settings.check_for_upstream()
    for name in types:
        if name not in RESOURCE_TYPES:
            raise Problem(f"--type: {name!r} is not a FHIR resource type; write it as in MedicationRequest")
    own, able = own_credential(settings), []
    checks = [_check_data_dir(settings), *([await _check_sign_in(own)] if own else [])]
    has_signed_in = checks[-1].state != "failed" or own is None
    upstream = Upstream(settings.upstream, tls_context(settings), total=settings.read_timeout)
    server = ServerProbe(
        upstream, Base(settings.upstream, settings.upstream_aliases), caller, own if has_signed_in else None
    )
    try:
        checks.append(await server.reach())
        lab_orders = "ProcedureRequest" if server.fhir_version.startswith("3.") else "ServiceRequest"
        types, only_searched = (types, ()) if types else (("MedicationRequest", lab_orders), tuple(abilities.CLAIMS))
        if has_signed_in and checks[-1].state != "failed":
            patient = f"Patient/{patient.removeprefix('Patient/')}" if patient else await server.some_patient(types[0])
            probed = [await server.reads(name, patient) for name in types]
            checks += [check for one in probed for check in (one.search, one.read, one.vread) if check]
            failures = server.auth_failures.copy()  # A type that only claims need may well be out of scope.
            others = (name for name in only_searched if name not in (*types, "ServiceRequest", "ProcedureRequest"))
            probed += [Probed(name, (await server.search(name, patient))[0]) for name in others]
            able, server.auth_failures = abilities.of_server(probed, _stored_profile(settings)), failures
    finally:
        await upstream.close()

    oauth = own if isinstance(own, OAuth) else None
    signs = bool(own and own.signs_forwarded)
    if server.skew is not None:
        checks.append(symptoms.of_clock("the FHIR server", server.skew, signs))
    if oauth and oauth.skew is not None and abs(oauth.skew) > GREY_ZONE:
        checks.append(symptoms.of_clock("the token server", oauth.skew, bool(settings.oauth_private_key_file)))
    if has_signed_in:
        now, granted = time.time() + (server.skew or 0), oauth.granted if oauth else ""
        checks += symptoms.of_token(server.authorization, granted, types, settings.upstream, server.auth_failures, now)
    checks += symptoms.of_signature(caller.headers.get("Authorization", ""), signs, server.auth_failures)
    return Report(checks, able)


async def _check_sign_in(own: OwnCredential[Any]) -> Check:
    try:
        await own.secret()
    except NoCredential as why:
        return Check("sign-in", "failed", f"Readback has no credential: {why}", why.fix)
    return Check("sign-in", "ok", "Readback has a credential of its own, and reads with it")


def _check_data_dir(settings: Settings) -> Check:
    folder = settings.data_dir
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Check("data_dir", "failed", f"{folder} cannot be written", "give --data-dir a folder that you own")
    try:
        keys = Keys.read(settings.encryption_key_file)
        if (folder / schema.FILE).exists():
            Reader(folder, keys).close()
    except Problem as problem:
        return Check("data_dir", "failed", *str(problem).split("; ", 1))
    return Check("data_dir", "ok", f"{folder} can be written")


def _stored_profile(settings: Settings) -> Profile:
    """Return what the ledger has learnt of this server, which stands in for what the probes cannot try."""
    with contextlib.suppress(Problem):
        if (settings.data_dir / schema.FILE).exists():
            keys = Keys.read(settings.encryption_key_file)
            with contextlib.closing(Reader(settings.data_dir, keys)) as reader:
                own = [one for one in profiles.latest(reader) if one.upstream == canonical(settings.upstream)]
            return own[-1].profile if own else Profile()
    return Profile()
