"""Real FHIR servers and other programs, which `make parts` installs."""

import contextlib
import itertools
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PARTS = ROOT / ".parts"


def need(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def program(name):
    found = [path for part in ("kubernetes/bin", "monitoring/usr/bin") if (path := PARTS / part / name).exists()]
    need(found, f"{name}: run `make parts`")
    return found[0]


def run(*command, ok=True, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert (result.returncode == 0) == ok, result.stdout + result.stderr
    return result.stdout if ok else result.stdout + result.stderr


def type_check(folder, source, ok=True):
    """Run TypeScript's compiler, which refuses a key that a type lacks."""
    modules = PARTS / "types/node_modules"
    need(shutil.which("node") and modules.exists(), "Node and TypeScript: run `make parts`")
    if not (folder / "node_modules").exists():
        (folder / "node_modules").symlink_to(modules)
    (folder / "check.ts").write_text(source)
    flags = ("--noEmit", "--strict", "--skipLibCheck", "--module", "esnext", "--moduleResolution", "bundler")
    return run("node", modules / "typescript/bin/tsc", *flags, "--target", "es2022", "check.ts", cwd=folder, ok=ok)


_ports = itertools.count(os.getpid() * 500)


def free_port():
    """From below the range that the kernel hands out, where any connection could take it before its server starts."""
    while True:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port := 12_000 + next(_ports) % 20_000)):
            return port


@contextlib.contextmanager
def running(command, base, folder, ready="metadata", tls=None, headers=(), **environment):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    opener.addheaders, log = list(headers), folder / f"{Path(command[0]).name}.log"
    with log.open("wb") as sink:
        process = subprocess.Popen(command, cwd=folder, stdout=sink, stderr=sink, env=os.environ | environment)
    try:
        deadline = time.monotonic() + 120
        while True:
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            with contextlib.suppress(OSError), opener.open(f"{base}/{ready}", timeout=30):
                break
            time.sleep(0.1)
        yield base
    finally:
        process.kill()
        process.wait()


def sekmet(folder, **behaviour):
    program, port = PARTS / "sekmet/bin/sekmet", free_port()
    need(program.exists(), "the FHIR server sekmet: run `make parts`")
    base = f"http://127.0.0.1:{port}/fhir"
    config = {"host": "127.0.0.1", "port": port, "base_url": base, "data_dir": str(folder)}
    (folder / "config.yaml").write_text(
        json.dumps(config | {"simulator": {"enabled": False}, "server_behaviour": behaviour})
    )
    return running([program, "serve", "--config", "config.yaml"], base, folder)


def healthchain(folder):
    """A CDS Hooks service that is built on HealthChain."""
    python, port = PARTS / "healthchain/bin/python", free_port()
    need(python.exists(), "the CDS Hooks library healthchain: run `make parts`")
    command = [python, "-I", ROOT / "tests/parts/cds_service.py", str(port)]
    return running(command, f"http://127.0.0.1:{port}", folder, ready="cds/cds-discovery")


def phoenix(folder, key):
    """Arize Phoenix, which asks for this key. It reaches for nothing outside."""
    python, port = PARTS / "phoenix/bin/python", free_port()
    need(python.exists(), "Arize Phoenix: run `make parts`")
    settings = {"HOST": "127.0.0.1", "PORT": str(port), "WORKING_DIR": str(folder), "ENABLE_AUTH": "true"}
    settings |= {"SECRET": f"another-{key}", "ADMIN_SECRET": key, "ALLOWED_SANDBOX_PROVIDERS": "NONE"}
    settings |= dict.fromkeys(("TELEMETRY_ENABLED", "ALLOW_EXTERNAL_RESOURCES", "ENABLE_MCP_SERVER"), "false")
    settings |= {"DISABLE_AGENT_ASSISTANT": "true"}
    command = [python, "-I", ROOT / "tests/parts/phoenix_server.py", "serve"]
    variables = {f"PHOENIX_{name}": value for name, value in settings.items()}
    return running(command, f"http://127.0.0.1:{port}", folder, ready="healthz", **variables)


def medplum(folder):
    modules, port = PARTS / "medplum/node_modules", free_port()
    need(shutil.which("node") and modules.exists(), "Node and Medplum's router: run `make parts`")
    command = ["node", "--experimental-websocket", ROOT / "tests/parts/medplum/serve.cjs", str(port)]
    return running(command, f"http://127.0.0.1:{port}/fhir/R4", folder, NODE_PATH=str(modules))


# A test's server is short-lived, so it is tuned to start soon, and not to run fast.
QUICK_JAVA = (
    *("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms512m", "-Xmx2g"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
)


def hapi_program(name, *arguments, flags=()):
    """The command that runs a class of tests/parts/hapi."""
    home = PARTS / "hapi"
    need(shutil.which("java") and (home / ".done").exists(), "Java and HAPI FHIR: run `make parts`")
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    return ["java", *QUICK_JAVA, quiet, *flags, "-classpath", f"{home}/classes:{home}/lib/*", name, *arguments]


def hapi(folder, version="R4", any_reference=False):
    """HAPI's JPA server, for STU3, R4 or R5. With `any_reference`, what a reference points to need not exist."""
    port = free_port()
    command = hapi_program("Serve", version, str(port), flags=[f"-Dany_reference={any_reference}"])
    return running(command, f"http://127.0.0.1:{port}/fhir", folder, ready="Patient?_summary=count")


def keycloak(folder, admin, secret):
    """Keycloak, whose master realm has this client to manage it with. Its own script would leave Java running."""
    home, port = PARTS / "keycloak/home", free_port()
    need(shutil.which("java") and home.exists(), "Java and Keycloak: run `make parts`")
    (folder / "conf").mkdir()
    java = [
        "java",
        *QUICK_JAVA,
        f"-Dkc.home.dir={folder}",
        "-Djava.util.logging.manager=org.jboss.logmanager.LogManager",
    ]
    java += ["-Dkc.config.built=true", "-jar", home / "lib/quarkus-run.jar"]  # as it comes: a new build takes long
    options = ["--http-enabled=true", "--http-host=127.0.0.1", f"--http-port={port}", "--hostname-strict=false"]
    options += ["--cache=local", "--db-url=jdbc:h2:mem:keycloak;DB_CLOSE_DELAY=-1;NON_KEYWORDS=VALUE"]
    options += [f"--bootstrap-admin-client-id={admin}", f"--bootstrap-admin-client-secret={secret}"]
    return running([*java, "start", *options], f"http://127.0.0.1:{port}", folder, ready="realms/master")
