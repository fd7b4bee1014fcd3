"""A FHIR server that does as little as it can, so that the proxy is what is measured: upstream.py PORT

It stores what is posted, and serves it back once. It also streams a model's answer.
"""

import asyncio
import itertools
import re
import sys

import uvloop

LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
NOTE = b"x" * 2300
READ = b'{"resourceType":"Patient","id":"1","meta":{"versionId":"1"},"name":[{"text":"%b"}]}' % NOTE
HEAD = b"HTTP/1.1 %b\r\nContent-Type: application/fhir+json\r\n%bContent-Length: %d\r\n\r\n%b"
TOKEN = b'data: {"choices":[{"index":0,"delta":{"content":"word "},"finish_reason":%b}]}\n\n'
FIRST, REST = TOKEN % b"null", TOKEN % b"null" * 20 + TOKEN % b'"stop"' + b"data: [DONE]\n\n"
STREAM = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"

stored: dict[bytes, bytes] = {}
ids = itertools.count()


def answer(line: bytes, body: bytes) -> bytes:
    status, headers = b"200 OK", b""
    if line.startswith(b"POST"):
        name = b"%d" % next(ids)
        place = b"/fhir/MedicationRequest/%b/_history/1" % name
        body = stored[place] = b'{"id":"%b","meta":{"versionId":"1"},%b' % (name, body[1:])
        status, headers = b"201 Created", b'Location: %b\r\nETag: W/"1"\r\n' % place
    else:
        body = stored.pop(line.split(b" ")[1], READ)
    return HEAD % (status, headers, len(body), body)


class Connection(asyncio.Protocol):
    def connection_made(self, transport) -> None:
        self.transport, self.buffer = transport, b""

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        head, gap, rest = self.buffer.partition(b"\r\n\r\n")
        length = int(found[1]) if (found := LENGTH.search(head)) else 0
        if gap and len(rest) >= length:
            self.buffer = rest[length:]
            if head.startswith(b"POST /v1/"):
                self.transport.write(STREAM + b"%x\r\n%b\r\n" % (len(FIRST), FIRST))
                ending = b"%x\r\n%b\r\n0\r\n\r\n" % (len(REST), REST)
                asyncio.get_running_loop().call_later(0.005, self.transport.write, ending)
            else:
                self.transport.write(answer(head, rest[:length]))


async def main() -> None:
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", int(sys.argv[1]))
    await server.serve_forever()


uvloop.run(main())
