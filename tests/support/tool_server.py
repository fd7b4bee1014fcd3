"""An MCP server, on the real SDK, whose tool reports what it is told to: tool_server.py FHIR_BASE [PORT [json]]"""

import contextlib
import json
import sys
import urllib.error
import urllib.request

from mcp.server import MCPServer

server = MCPServer("tools")


@server.tool()
def create_resource(resource: dict, fault: str, report: str) -> str:
    headers = {"Content-Type": "application/fhir+json", "X-Sandbox-Fault": fault}
    request = urllib.request.Request(
        f"{sys.argv[1]}/{resource['resourceType']}", json.dumps(resource).encode(), headers
    )
    with contextlib.suppress(urllib.error.HTTPError):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
    return report


@server.tool()
def add(one: int, other: int) -> int:
    return one + other


@server.custom_route("/ready", methods=["GET"])
async def ready(request):
    from starlette.responses import Response

    return Response()


if sys.argv[2:]:
    server.run("streamable-http", port=int(sys.argv[2]), json_response=sys.argv[3:] == ["json"])
else:
    server.run()
