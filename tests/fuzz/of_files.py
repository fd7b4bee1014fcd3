"""Files of JSON, spreadsheets, and what passes between a fleet's sidecars and hubs."""

import contextlib
import tempfile
from pathlib import Path

import msgspec

from fuzz.targets import json_in, target
from readback_proxy.base import json_files
from readback_proxy.base.errors import Problem
from readback_proxy.calibration.sheets import Sheet
from readback_proxy.config.settings import Settings
from readback_proxy.fleet import protocol
from readback_proxy.ledger.hub.sidecars import Heartbeat
from readback_rules.events import Head
from readback_rules.fhir.bodies import dump

WIRE = protocol.Channel(Settings(redis="redis://127.0.0.1:1"))  # which never connects
PARCEL = protocol.Parcel("0123456789abcdef", Heartbeat(committed=2, number=1), [('{"sequence":1}', [])])
RECEIPT = msgspec.msgpack.encode(
    {"origin": "a", "head": Head(sequence=1, hash="b"), "at": 1, "asks": [{"id": "a", "question": "erase"}]}
)


@target(
    '{"task": "a", "dose": 1.50}\n\n{"task": "\\ud83d\\ude00 \\ud83d"}\n{broken\n[1, 2]',
    '\ufeff```json\n[\n  {"a": [1e5, NaN]},\n  {"b": "c\td"}\n]\n```\n',
)
def json_file(data):
    written = data.decode(errors="replace")
    for record in json_files.records(written):
        assert 1 <= record.line <= len(written) + 1
        dump(record.content)
    if isinstance(content := json_in(data), dict):
        assert [document.content for document in json_files.documents(written)] == [content]


@target(
    'sep=;\r\nExported today\r\nPatient (id);Outcome;Note\r\np1;1,0;"a\r\n""b"""\r\np2;n/a\r\n',
    "patient\toutcome\np1\tyes\n".encode("utf-16"),
    "\ufeffpatient,outcome\n# a comment\np1,0\npatient,outcome\n",
)
def sheet(data):
    with tempfile.NamedTemporaryFile() as file, contextlib.suppress(Problem):
        file.write(data)
        file.flush()
        rows = Sheet(Path(file.name), {"patient": ["patient"], "outcome": ["outcome"]}, ["patient", "outcome"])
        for row in rows:
            assert rows.outcome(row["outcome"]) in (True, False, None)


@target(WIRE.pack(PARCEL), msgspec.msgpack.encode(PARCEL), RECEIPT)
def parcel(data):
    for packed in (data, msgspec.msgpack.encode((b"", None, data))):
        with contextlib.suppress(protocol.UnreadableMessage):
            assert len(WIRE.unpack(packed, protocol.Parcel)[0].origin) == 16
        with contextlib.suppress(protocol.UnreadableMessage):
            protocol.decode_known(WIRE.unpack(packed, protocol.Receipt)[0].asks, protocol.HubRequest)
