"""A FHIR server that does as little as it can, so that the proxy is what is measured: upstream.py PORT

It stores what is posted, and serves it back once. From then on, a search of its patient's chart lists an order.
It also streams a model's answer. `/count` says how many other requests it has had, and `/searches` how many patients'
charts were searched how often, and how many orders were read by id.
"""

import asyncio
import functools
import itertools
import re
import sys
import time
from collections import Counter, OrderedDict, defaultdict

import msgspec
import uvloop

LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
PATIENT = re.compile(rb"Patient(?:/|%2F)([\w-]+)")
PAGE = 100
NOTE = b"x" * 2300
READ = b'{"resourceType":"Patient","id":"1","meta":{"versionId":"1"},"name":[{"text":"%b"}]}' % NOTE
HEAD = b"HTTP/1.1 %b\r\nContent-Type: application/fhir+json\r\n%bContent-Length: %d\r\n\r\n%b"
TOKEN = b'data: {"choices":[{"index":0,"delta":{"content":"word "},"finish_reason":%b}]}\n\n'
FIRST, REST = TOKEN % b"null", TOKEN % b"null" * 20 + TOKEN % b'"stop"' + b"data: [DONE]\n\n"
STREAM = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"

stored: OrderedDict[bytes, bytes] = OrderedDict()
charts: dict[bytes, list[bytes]] = defaultdict(list)
by_id: dict[bytes, bytes] = {}
searches, reads = Counter(), Counter()
ids = itertools.count()


class Entry(msgspec.Struct):
    resource: msgspec.Raw


class Bundle(msgspec.Struct):
    entry: list[Entry]


@functools.lru_cache(1)
def meta(second: int) -> bytes:
    return b'{"versionId":"1","lastUpdated":"%b"}' % time.strftime("%FT%TZ", time.gmtime(second)).encode()


def search(target: bytes) -> bytes:
    first, _, offset = target.partition(b"&_offset=")
    chart, start = charts[patient := PATIENT.search(first)[1]], int(offset or 0)
    searches[patient] += not start
    hits = b",".join(b'{"resource":%b}' % one for one in chart[start : start + PAGE])
    later = b'{"relation":"next","url":"http://127.0.0.1:%b%b&_offset=%d"}' % (
        sys.argv[1].encode(),
        first,
        start + PAGE,
    )
    links = later * (start + PAGE < len(chart))
    return b'{"resourceType":"Bundle","type":"searchset","link":[%b],"entry":[%b]}' % (links, hits)


def store(kind: bytes, body: bytes) -> tuple[bytes, bytes]:
    name = b"%d" % next(ids)
    place = b"/fhir/%b/%b/_history/1" % (kind, name)
    if body.startswith(b"<"):
        stored[place] = body.replace(b'fhir">', b'fhir"><id value="%b"/><meta><versionId value="1"/></meta>' % name, 1)
    else:
        stored[place] = b'{"id":"%b","meta":%b,%b' % (name, meta(int(time.time())), body[1:])
    if len(stored) > 50_000:  # most proxies never read back
        stored.popitem(last=False)
    return place, stored[place]


def answer(head: bytes, body: bytes) -> bytes:
    (method, target, _), status, headers = head.split(b" ", 2), b"200 OK", b""
    if method == b"POST" and target == b"/fhir":
        entries = msgspec.json.decode(body, type=Bundle).entry
        places = (store(b"MedicationRequest", bytes(entry.resource))[0] for entry in entries)
        listed = b",".join(b'{"response":{"status":"201 Created","location":"%b"}}' % place for place in places)
        body = b'{"resourceType":"Bundle","type":"transaction-response","entry":[%b]}' % listed
    elif b"/Refused" in target:
        status, body = b"400 Bad Request", b""
    elif method == b"POST":
        place, body = store(target.rpartition(b"/")[2], body)
        status, headers = b"201 Created", b'Location: %b\r\nETag: W/"1"\r\n' % place
    elif target.startswith(b"/fhir/MedicationRequest?") and PATIENT.search(target):
        body = search(target)
    elif target in by_id:
        body, reads[b""] = by_id[target], reads[b""] + 1
    else:
        body = stored.pop(target, READ)
        if target.startswith(b"/fhir/MedicationRequest/") and (patient := PATIENT.search(body)):
            charts[patient[1]].append(body)
            by_id[target.partition(b"/_history")[0]] = body
    return HEAD % (status, headers, len(body), body)


class Connection(asyncio.Protocol):
    count = 0

    def connection_made(self, transport) -> None:
        self.transport, self.buffer = transport, bytearray()

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        if (gap := self.buffer.find(b"\r\n\r\n")) < 0:
            return
        head = bytes(self.buffer[:gap])
        end = gap + 4 + (int(found[1]) if (found := LENGTH.search(head)) else 0)
        if len(self.buffer) < end:
            return
        body, self.buffer = bytes(self.buffer[gap + 4 : end]), self.buffer[end:]
        if head.startswith(b"GET /count"):
            self.transport.write(HEAD % (b"200 OK", b"", 12, b"%12d" % Connection.count))
            return
        if head.startswith(b"GET /searches"):
            counts = msgspec.json.encode({"times": Counter(searches.values()), "by_id": reads.total()})
            self.transport.write(HEAD % (b"200 OK", b"", len(counts), counts))
            return
        Connection.count += 1
        if head.startswith(b"POST /v1/"):
            self.transport.write(STREAM + b"%x\r\n%b\r\n" % (len(FIRST), FIRST))
            ending = b"%x\r\n%b\r\n0\r\n\r\n" % (len(REST), REST)
            asyncio.get_running_loop().call_later(0.005, self.transport.write, ending)
        else:
            self.transport.write(answer(head, body))


async def main() -> None:
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", int(sys.argv[1]))
    await server.serve_forever()


uvloop.run(main())
