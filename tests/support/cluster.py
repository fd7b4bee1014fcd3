"""A real kube-apiserver, whose default namespace enforces restricted Pod Security. It runs no pod."""

import contextlib
import json
import os
import ssl

import trustme

from support.parts import free_port, program, run, running

TOKEN = "invented-cluster-token"


class Cluster:
    def __init__(self, folder):
        self._environment = os.environ | {"KUBECONFIG": str(folder / "kubeconfig"), "HOME": str(folder)}

    def kubectl(self, *arguments, given=None, ok=True):
        text = given if isinstance(given, str | None) else json.dumps(given)
        return run(program("kubectl"), "--warnings-as-errors", *arguments, input=text, env=self._environment, ok=ok)

    def dry_run(self, manifests, ok=True):
        return self.kubectl("apply", "--dry-run=server", "--validate=strict", "--filename=-", given=manifests, ok=ok)

    def helm(self, *arguments):
        return run(program("helm"), *arguments, env=self._environment)


def _definition(kind):
    """The Prometheus Operator's kinds, with no schema. Its types check those."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


@contextlib.contextmanager
def cluster(folder):
    clients, peers, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    authority, tls, server = trustme.CA(), ssl.create_default_context(), f"https://127.0.0.1:{port}"
    authority.configure_trust(tls)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.private_key_and_cert_chain_pem.write_to_path(pem := folder / "server.pem")
    issued.private_key_pem.write_to_path(key := folder / "key.pem")
    (folder / "tokens").write_text(f"{TOKEN},admin,admin,system:masters\n")
    config = {
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
        "clusters": [{"name": "c", "cluster": {"server": server, "certificate-authority": str(folder / "ca.pem")}}],
        "users": [{"name": "c", "user": {"token": TOKEN}}],
    }
    (folder / "kubeconfig").write_text(json.dumps(config))
    etcd = [program("etcd"), f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}"]  # fmt: skip
    api = [program("kube-apiserver"), f"--etcd-servers={clients}", "--bind-address=127.0.0.1", f"--secure-port={port}",
           "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", f"--tls-cert-file={pem}",
           f"--tls-private-key-file={key}", f"--token-auth-file={folder}/tokens", f"--service-account-issuer={server}",
           f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
           "--service-cluster-ip-range=10.0.0.0/24", "--disable-admission-plugins=ServiceAccount"]  # fmt: skip
    signed_in = [("Authorization", f"Bearer {TOKEN}")]
    with running(etcd, clients, folder, "health"), running(api, server, folder, "readyz", tls, signed_in):
        made = Cluster(folder)
        made.kubectl("wait", "--for=create", "namespace/default", "--timeout=60s")
        made.kubectl(
            "label",
            "namespace",
            "default",
            *(f"pod-security.kubernetes.io/{how}=restricted" for how in ("enforce", "warn")),
        )
        for kind in ("PodMonitor", "PrometheusRule"):
            made.kubectl("create", "--filename=-", given=_definition(kind))
        made.kubectl("wait", "--for=condition=established", "crd", "--all", "--timeout=60s")
        yield made
