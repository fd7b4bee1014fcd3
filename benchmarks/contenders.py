"""Each way of reaching the same upstream. The other proxies only forward, on one thread, and log nothing."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from processes import ROOT, free_port, readback, started

NGINX = ROOT / ".parts/nginx/usr/sbin/nginx"
ENVOY = ROOT / ".parts/envoy/bin/envoy"
MITMDUMP = ROOT / ".parts/mitmproxy/bin/mitmdump"
_NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
http {{
    access_log off; keepalive_requests 1000000; client_body_buffer_size 1m; {temporary}
    upstream fhir {{ server 127.0.0.1:{server}; keepalive 64; keepalive_requests 1000000; }}
    server {{
        listen 127.0.0.1:{port};
        proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffering off;
        location / {{ proxy_pass http://fhir; }}
    }}
}}
"""


class Door(NamedTuple):
    port: int
    process: psutil.Process | None = None
    admin: int | None = None


def all_of_them(stack: contextlib.ExitStack, server: int, folder: Path) -> Iterator[tuple[str, Door, Door]]:
    """Each with its door for FHIR, and that for the model."""
    yield "direct", Door(server), Door(server)
    for name, command in (("nginx", _nginx), ("Envoy", _envoy)):
        door = Door(port := free_port(), stack.enter_context(started(port, *command(server, port, folder))))
        yield name, door, door
    doors = []
    for streaming in ((), ("--set", "stream_large_bodies=1")):  # without which it holds a model's answer to its end
        mode = f"reverse:http://127.0.0.1:{server}@127.0.0.1:{(port := free_port())}"
        command = MITMDUMP, "-q", "--mode", mode, "--set", f"confdir={folder}", *streaming
        doors.append(Door(port, stack.enter_context(started(port, *command))))
    yield "mitmproxy", *doors
    for mode in ("observe", "enforce"):
        port, model, admin = free_port(), free_port(), free_port()
        tap = "--model-upstream", f"http://127.0.0.1:{server}", "--model-listen", f"127.0.0.1:{model}"
        process = stack.enter_context(readback(server, port, admin, folder / mode, "--mode", mode, *tap))
        yield f"Readback, {mode}", Door(port, process, admin), Door(model, process, admin)


def _nginx(server: int, port: int, folder: Path) -> tuple:
    temporary = " ".join(f"{use}_temp_path {folder};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(_NGINX.format(folder=folder, server=server, port=port, temporary=temporary))
    return NGINX, "-e", "stderr", "-c", folder / "nginx.conf"


def _envoy(server: int, port: int, folder: Path) -> tuple:
    def at(port: int) -> dict:
        return {"address": {"socket_address": {"address": "127.0.0.1", "port_value": port}}}

    def extension(name: str, **settings) -> dict:
        return {"name": name, "typed_config": {"@type": f"type.googleapis.com/envoy.extensions.{name}", **settings}}

    routes = [{"match": {"prefix": "/"}, "route": {"cluster": "fhir"}}]
    manager = extension(
        "filters.network.http_connection_manager.v3.HttpConnectionManager",
        stat_prefix="fhir",
        route_config={"virtual_hosts": [{"name": "fhir", "domains": ["*"], "routes": routes}]},
        http_filters=[extension("filters.http.router.v3.Router")],
    )
    endpoints = {"cluster_name": "fhir", "endpoints": [{"lb_endpoints": [{"endpoint": at(server)}]}]}
    resources = {
        "listeners": [at(port) | {"filter_chains": [{"filters": [manager]}]}],
        "clusters": [{"name": "fhir", "load_assignment": endpoints}],
    }
    (folder / "envoy.json").write_text(json.dumps({"static_resources": resources}))
    return ENVOY, "--config-path", folder / "envoy.json", "--concurrency", 1, "--disable-hot-restart"
