"""What the chart renders, and a stand-in for the node that would run it."""

import base64
import contextlib

import yaml

from support.parts import ROOT, program, run
from support.product import Proxy, environment, session, started, until

CHART, EXAMPLES = ROOT / "helm/readback", ROOT / "deploy/examples"
VALUES = {"default": [], **{path.stem: ["--values", path] for path in sorted(EXAMPLES.glob("*.yaml"))}}


def render(*flags, chart=CHART, ok=True):
    return run(program("helm"), "template", "ward", chart, *flags, ok=ok)


def kinds(manifests, part="readback"):
    """The sidecar's objects, or the hub's."""
    found = [item for item in yaml.safe_load_all(manifests) if item]
    return {item["kind"]: item for item in found if item["metadata"]["name"].endswith(f"-{part}")}


def workload_of(found):
    return found.get("StatefulSet") or found.get("Deployment")


class Node:
    """Does what a kubelet would with a pod's volumes and containers, in a folder and on loopback."""

    def __init__(self, found, folder, secrets, addresses):
        self.spec, self._changes = workload_of(found)["spec"]["template"]["spec"], {"0.0.0.0": "127.0.0.1"} | addresses
        self.containers = {one["name"]: one for one in self.spec.get("initContainers", []) + self.spec["containers"]}
        if "Secret" in found:
            secrets |= {
                (found["Secret"]["metadata"]["name"], k): base64.b64decode(v)
                for k, v in found["Secret"]["data"].items()
            }
        self._changes |= {
            m["mountPath"]: f"{folder}/{m['name']}"
            for m in self.containers["readback"]["volumeMounts"]
            if m["mountPath"] != "/tmp"
        }
        for volume in self.spec["volumes"]:
            (place := folder / volume["name"]).mkdir(parents=True)
            for name, text in found["ConfigMap"]["data"].items() if "configMap" in volume else ():
                (place / name).write_text(self._here(text))
            for secret in (source["secret"] for source in volume.get("projected", {}).get("sources", ())):
                (place / secret["items"][0]["path"]).write_bytes(secrets[secret["name"], secret["items"][0]["key"]])

    def _here(self, text):
        for old, new in self._changes.items():
            text = text.replace(old, new)
        assert "example.org" not in text
        return text

    def environment(self, name):
        return environment(**{item["name"]: self._here(item["value"]) for item in self.containers[name].get("env", ())})

    def start(self, name, *more):
        return started(*self.containers[name]["args"], *more, env=self.environment(name))


@contextlib.asynccontextmanager
async def ready(starting, admin, token):
    """A sidecar or a hub, once its probe passes."""

    async def is_ready():
        assert process.returncode is None, await process.stderr.read()
        with contextlib.suppress(OSError):
            return (await api.call("GET", f"{api.admin}/readyz")).status == 200

    async with starting as process, session() as http:
        api = Proxy(http, "", f"http://{admin}", "", None)
        api.admin_headers, api.process = {"Authorization": f"Bearer {token}"}, process
        await until(is_ready)
        yield api
