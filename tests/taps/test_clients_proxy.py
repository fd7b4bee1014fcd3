"""Holds the table in docs/how-to/intercept-https.md to what the clients do."""

import re
import shutil
import sys
from pathlib import Path

from support import servers
from support.intercepted import certified, path_with_mitmproxy, plain_environment
from support.parts import ROOT, need, run
from support.product import readback


def documented():
    section = (ROOT / "docs/how-to/intercept-https.md").read_text().partition("## Clients")[2].partition("\n## ")[0]
    table = {name: said == "yes" for name, said in re.findall(r"^\| (.+?) \| (yes|no) \|", section, re.M)}
    old, new = table.pop("Node's `fetch`, older"), table.pop("Node's `fetch`, from 22.21 and 24")
    version = tuple(map(int, re.findall(r"\d+", run("node", "--version"))))
    return table | {"node": new if version >= (24,) or (22, 21) <= version < (23,) else old}


async def test_the_table_says_which_clients_are_intercepted(tmp_path, folder):
    need(shutil.which("node") and shutil.which("curl"), "Node and curl")
    tls, authority = certified(tmp_path)

    async with servers.ehr_server(tls) as ehr:
        result = await readback(
            *("run", "--upstream", ehr.base, "--upstream-ca", authority, "--data-dir", folder, "--settle", "0"),
            *("--", sys.executable, Path(__file__).with_name("clients.py"), ehr.base),
            env=plain_environment(PATH=path_with_mitmproxy(), SSL_CERT_FILE=str(authority)),  # for those that go round
        )
    assert result.code == 0, result.errors
    checked = {item["description"] for item in (await readback("writes", "--data-dir", folder, "--json")).json["items"]}
    placed = [order["code"]["text"] for order in ehr.orders("ServiceRequest")]
    assert {text.strip("<>"): any(text in one for one in checked) for text in placed} == documented()
