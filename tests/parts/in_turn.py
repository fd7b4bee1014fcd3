"""Runs each pair of arguments as `python FILE TASK` would, but in one process, since a framework is slow to import."""

import os
import runpy
import sys


def stay_on_loopback(event, arguments):
    """It exits, since telemetry swallows exceptions."""
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        print(f"The agent was about to look up {arguments[0]!r}.", file=sys.stderr, flush=True)
        os._exit(1)


sys.addaudithook(stay_on_loopback)
for file, task in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    sys.argv = [file, task]
    runpy.run_path(file, run_name="__main__")
