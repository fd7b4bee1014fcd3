import asyncio
import importlib.util
import json
import os
import pty
import signal
import ssl
import sys
from pathlib import Path

import pytest
from aiohttp import web

from readback_proxy.cli import agent_environment
from readback_proxy.config.settings import Address, Settings
from readback_proxy.taps.mitm.authority import CERTIFICATE
from support import servers, talk
from support.fhir import order
from support.intercepted import certified, path_with_mitmproxy, plain_environment
from support.parts import free_port
from support.product import COMMAND, TIMEOUT, readback, started

AGENT = """
import json, os, sys, time, urllib.request

def place(order, fault="none", base=os.environ["FHIR_BASE_URL"]):
    headers = {"Content-Type": "application/fhir+json", "X-Sandbox-Fault": fault}
    urllib.request.urlopen(urllib.request.Request(f"{base}/MedicationRequest", json.dumps(order).encode(), headers))
"""


def agent(*lines):
    return ("--", sys.executable, "-c", "\n".join((AGENT, *lines)))


@pytest.fixture
def flags(ehr, folder):
    return ("run", "--upstream", ehr.base, "--data-dir", folder, "--settle", "0")


@pytest.fixture
def bare(tmp_path):
    """With no mitmdump on PATH, which also spares a second."""
    return plain_environment(PATH=str(tmp_path))


async def test_interception_finds_each_server_and_trusts_it_by_its_own_ca(tmp_path, folder):
    (tls, authority), (labs_tls, labs_authority) = certified(tmp_path), certified(tmp_path, "lab.pem")
    async with servers.ehr_server(tls) as ehr, servers.ehr_server(labs_tls) as lab:
        result = await readback(
            *("run", "--upstream", ehr.base, "--upstream-ca", authority, "--data-dir", folder, "--settle", "0"),
            *("--upstream", f"lab={lab.base}", "--upstream-ca", f"lab={labs_authority}", "--json"),
            *agent(f"place({order()}, base={ehr.base!r})", f"place({order()}, 'lose', base={lab.base!r})"),
            env=plain_environment(PATH=path_with_mitmproxy()),
        )
    assert result.json["verdicts"] == {"confirmed": 1, "not_stored": 1}, result.errors
    assert [(one["server"], one["patient"]) for one in result.json["findings"]] == [("lab", "lab/Patient/ada-quill")]


async def test_an_unchanged_agent_is_checked_over_tls_and_reaches_an_allowed_host(tmp_path, folder):
    async def hello(_):
        return web.Response(text="hello from elsewhere")

    (tls, authority), (other_tls, other_authority) = certified(tmp_path), certified(tmp_path, "other.pem")
    async with servers.ehr_server(tls) as ehr, servers.serving(hello, other_tls) as other:
        result = await readback(
            *("run", "--upstream", ehr.base, "--upstream-ca", authority, "--data-dir", folder, "--settle", "0"),
            *("--intercept-allow", other.removeprefix("https://")),
            *agent(
                f"place({order()}, base={ehr.base!r})",
                f"place({order(7)}, 'tenfold', base={ehr.base!r})",
                f"print(urllib.request.urlopen({other!r}).read().decode())",
                "urllib.request.urlopen(os.environ['FHIR_BASE_URL'] + '/Patient')",
            ),
            env=plain_environment(PATH=path_with_mitmproxy(), NO_PROXY="*", SSL_CERT_FILE=str(other_authority)),
        )
    assert result.code == 1, result.errors
    assert result.out.startswith("hello from elsewhere\n")
    assert "critical  altered  open" in result.out
    assert result.out.endswith(
        "Reads: 1. Writes: 2 (1 confirmed, 1 altered). Orders so far: 1 active, 1 edited. The agent exited with 0.\n"
    )


async def test_an_unchanged_agents_model_traffic_is_checked_and_corrected_over_tls(tmp_path, folder):
    tls, authority = certified(tmp_path)
    async with servers.ehr_server(tls) as ehr, talk.model_server(tls) as model:
        model.next["key"] = "", [call := talk.create(order())]
        result = await readback(
            *("run", "--upstream", ehr.base, "--upstream-ca", authority, "--data-dir", folder, "--settle", "0"),
            *(
                "--model-upstream",
                model.origin,
                "--tap-ca",
                authority,
                "--mode",
                "enforce",
                "--hold",
                TIMEOUT,
                "--json",
            ),
            *agent(
                "import contextlib, openai",
                f"ask = openai.OpenAI(base_url='{model.origin}/v1', api_key='key').chat.completions.create",
                "history = [{'role': 'user', 'content': 'Order it.'}]",
                "history.append(ask(model='m', messages=history).choices[0].message)",
                f"with contextlib.suppress(OSError): place({order()}, 'reject', base={ehr.base!r})",
                f"history.append(dict(role='tool', tool_call_id={call.id!r}, content='OK'))",
                "ask(model='m', messages=history)",
            ),
            env=plain_environment(PATH=path_with_mitmproxy()),
        )
    assert [finding["kind"] for finding in result.json["findings"]] == ["false_success", "unrepaired_write"], (
        result.errors
    )
    assert (result.code, "It is NOT in the record" in model.heard) == (1, True)


async def test_only_this_invocation_is_reported_and_json_is_alone_on_stdout(flags, bare):
    first = await readback(*flags, "--json", *agent(f"place({order()}, 'lose')", "sys.exit(5)"), env=bare)
    assert (first.code, first.json["agent_exit_code"], first.json["verdicts"]) == (1, 5, {"not_stored": 1})
    assert [finding["kind"] for finding in first.json["findings"]] == ["not_stored"]

    second = await readback(*flags, "--json", *agent(f"place({order(7)})", "print('chatter')", "sys.exit(5)"), env=bare)
    expected = {"exit_code": 5, "agent_exit_code": 5, "reads": 0, "writes": 1, "verdicts": {"confirmed": 1}}
    no_runs = {"runs": 0, "unread_runs": 0}
    assert (second.code, second.json) == (5, expected | {"outcomes": {"active": 1}, "findings": []} | no_runs)
    assert "chatter" in second.errors
    assert ("without mitmproxy" in second.errors) == (not importlib.util.find_spec("mitmproxy"))


async def test_no_traffic_exits_with_3_and_the_agent_gets_no_secret(flags, bare):
    port, given = free_port(), {"READBACK_ADMIN_TOKEN": "invented-admin-token-0123456789", "READBACK_TASK": "t1"}
    flags += ("--listen", f"127.0.0.1:{port}")
    result = await readback(*flags, *agent("print(json.dumps(dict(os.environ)))"), env=bare | given)
    seen = json.loads(result.out.splitlines()[0])
    assert (result.code, "no FHIR traffic" in result.errors, "Likely causes" in result.errors) == (3, True, True)
    assert {name: value for name, value in seen.items() if name.startswith("READBACK_")} == {
        "READBACK_TASK": "t1",
        "READBACK_PROXY": f"http://127.0.0.1:{port}",
    }


async def test_a_suppressed_finding_does_not_fail_the_run(flags, bare, tmp_path):
    quirk = {"kind": "not_stored", "reason": "a test", "owner": "Dr Invented", "expires": "2999-01-01"}
    (quirks := tmp_path / "quirks.yaml").write_text(json.dumps([quirk]))
    result = await readback(
        *flags, "--suppressions-file", quirks, "--json", *agent(f"place({order()}, 'lose')"), env=bare
    )
    assert result.code == 0, result.errors
    assert [finding["state"] for finding in result.json["findings"]] == ["suppressed"]


async def test_a_check_that_is_cut_short_is_no_pass(flags, bare):
    waits = ("--settle", "3600", "--drain-timeout", "0")
    result = await readback(*flags[:-2], *waits, "--json", *agent(f"place({order()}, 'lose')"), env=bare)
    assert (result.code, result.json["agent_exit_code"], result.json["verdicts"]) == (3, 0, {"pending": 1})


async def test_a_signal_is_forwarded_and_the_checks_still_end(flags, bare):
    script = agent(f"place({order()})", "print('placed', flush=True)", f"time.sleep({TIMEOUT})")
    async with started(*flags, *script, env=bare) as process:
        assert await process.stdout.readline() == b"placed\n"
        process.terminate()
        out = await asyncio.wait_for(process.stdout.read(), TIMEOUT)
        assert (await process.wait(), b"(1 confirmed)" in out) == (128 + signal.SIGTERM, True)


async def test_ctrl_c_reaches_the_agent_once(flags, bare):
    """The agent has SIGUSR1 forwarded after the Ctrl-C, so a forwarded SIGINT would have come before it."""
    script = agent(
        "import signal",
        "wanted = {signal.SIGINT, signal.SIGUSR1}",
        "signal.pthread_sigmask(signal.SIG_BLOCK, wanted)",
        f"place({order()})",
        "print('placed', flush=True)",
        "signal.sigwait(wanted)",
        "os.kill(os.getppid(), signal.SIGUSR1)",
        "sys.exit(signal.sigwait(wanted))",
    )
    keyboard, terminal = pty.openpty()
    own_it = "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY); os.execv(sys.argv[1], sys.argv[1:])"
    options = {"command": (sys.executable, "-c", own_it, *COMMAND), "stdin": terminal, "start_new_session": True}
    try:
        async with started(*flags, *script, env=bare, **options) as process:
            assert await process.stdout.readline() == b"placed\n"
            os.write(keyboard, b"\x03")
            assert await asyncio.wait_for(process.wait(), TIMEOUT) == signal.SIGUSR1
    finally:
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.parametrize(
    ("more", "problem"),
    [((), "Missing argument"), (("--", "no-such-agent"), "no program"), (("--mode", "passthrough", "true"), "mode:")],
)
async def test_wrong_input_exits_with_2_before_anything_starts(flags, bare, folder, more, problem):
    result = await readback(*flags, *more, env=bare)
    assert (result.code, result.out, problem in result.errors, folder.exists()) == (2, "", True, False)


@pytest.fixture
def surround(tmp_path):
    def environment(inherited, taps=("intercept",), upstream="https://fhir.example.org/r4/", **given):
        settings = Settings(upstream=upstream, intercept_dir=tmp_path, **given)
        addresses = {tap: Address("0.0.0.0", port) for port, tap in enumerate(taps, 8001)}
        return agent_environment.for_agent(inherited, settings, Address("127.0.0.1", 8000), addresses, tmp_path)

    certified(tmp_path, CERTIFICATE)
    return environment


@pytest.mark.parametrize(
    "entry",
    [
        "*",
        "fhir.example.org",
        ".Example.org",
        "*.example.org",
        "ample.org:443",
        "fhir.*",
        "10.0.0.0/8",
        "[fd00::1]:443",
    ],
)
def test_no_proxy_loses_what_could_match_a_configured_host(surround, entry):
    aliases = ("https://10.1.2.3/r4", "https://[fd00::1]/r4")
    made = surround({"NO_PROXY": f"{entry}, wiki.test", "no_proxy": "192.168.0.0/16"}, upstream_aliases=aliases)
    assert made["NO_PROXY"] == made["no_proxy"] == "192.168.0.0/16,wiki.test,localhost,127.0.0.1,::1"
    assert {made[name] for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy")} == {
        "http://127.0.0.1:8001"
    }


def test_with_a_server_on_loopback_only_the_listeners_go_direct(surround):
    made = surround({"no_proxy": "localhost,127.0.0.0/8"}, upstream="http://localhost:8090/fhir")
    assert made["NO_PROXY"] == "127.0.0.1:8000"


def test_without_interception_the_users_proxy_stays_and_spares_the_listeners(surround):
    made = surround({"HTTPS_PROXY": "http://proxy.test:3128", "NO_PROXY": ".example.org"}, taps=())
    assert (made["HTTPS_PROXY"], made["NO_PROXY"]) == ("http://proxy.test:3128", ".example.org,127.0.0.1")
    assert (made["FHIR_BASE_URL"], "SSL_CERT_FILE" in made) == ("http://127.0.0.1:8000/r4", False)


@pytest.mark.parametrize(
    ("path", "openai", "anthropic"), [("", "/v1", ""), ("/v1/", "/v1", ""), ("/llm/v1", "/llm/v1", "/llm")]
)
def test_each_sdk_gets_the_base_that_it_expects(surround, path, openai, anthropic):
    made = surround({}, ("model", "mcp"), model_upstream=f"https://llm.test{path}", mcp_upstream="https://t.test/mcp/")
    assert made["OPENAI_BASE_URL"] == f"http://127.0.0.1:8001{openai}"
    assert made["ANTHROPIC_BASE_URL"] == f"http://127.0.0.1:8001{anthropic}"
    assert made["MCP_URL"] == "http://127.0.0.1:8002/mcp/"


@pytest.mark.parametrize(
    ("upstream", "inherited", "tapped"),
    [
        ("https://api.openai.com/v1", {}, "OPENAI_BASE_URL"),
        ("https://api.anthropic.com", {"OPENAI_BASE_URL": "https://llm.test/v1"}, "ANTHROPIC_BASE_URL"),
        ("https://llm.test/v1", {"OPENAI_BASE_URL": "https://llm.test/v1"}, "OPENAI_BASE_URL"),
        ("https://generativelanguage.googleapis.com/v1beta", {}, "GOOGLE_GEMINI_BASE_URL"),
        ("https://generativelanguage.googleapis.com/v1beta/openai", {}, "OPENAI_BASE_URL ANTHROPIC_BASE_URL"),
        ("https://europe-west2-aiplatform.googleapis.com", {}, "GOOGLE_VERTEX_BASE_URL ANTHROPIC_VERTEX_BASE_URL"),
        (
            "https://bedrock-runtime.eu-west-2.amazonaws.com",
            {},
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME ANTHROPIC_BEDROCK_BASE_URL",
        ),
        ("http://llm.test:7000", {"OLLAMA_HOST": "llm.test:7000"}, "OLLAMA_HOST OPENAI_BASE_URL ANTHROPIC_BASE_URL"),
        ("https://llm.test", {}, "OPENAI_BASE_URL ANTHROPIC_BASE_URL"),
    ],
)
def test_one_providers_key_is_not_sent_to_another(surround, upstream, inherited, tapped):
    made = surround(inherited, ("model",), model_upstream=upstream)
    assert [name for name, value in made.items() if value.startswith("http://127.0.0.1:8001")] == [
        *tapped.split(),
        "MODEL_URL",
    ]


def test_a_server_on_loopback_takes_no_variable_that_leads_to_another_provider(surround):
    elsewhere = {"OLLAMA_HOST": "llm.test:11434", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "https://bedrock.test"}
    made = surround(elsewhere, ("model",), model_upstream="http://127.0.0.1:7000")
    assert {name: made[name] for name in elsewhere} == elsewhere
    assert made["GOOGLE_GEMINI_BASE_URL"] == "http://127.0.0.1:8001"


def test_of_several_models_a_variable_leads_only_to_the_one_that_it_led_to(surround):
    urls = {"gpt": "https://api.openai.com/v1", "local": "https://llm.test/v1", "other": "https://llm.test/b/v1"}
    given = {"named": {name: {"model_upstream": url} for name, url in urls.items()}}
    taps = [f"model:{name}" for name in urls]
    made = surround({}, taps, **given)
    assert (made["OPENAI_BASE_URL"], "ANTHROPIC_BASE_URL" in made) == ("http://127.0.0.1:8001/v1", False)
    assert made["MODEL_URL_LOCAL"] == "http://127.0.0.1:8002/v1"
    made = surround(
        {"OPENAI_BASE_URL": "https://else.test/v1", "ANTHROPIC_BASE_URL": "https://llm.test/b"}, taps, **given
    )
    assert (made["OPENAI_BASE_URL"], made["ANTHROPIC_BASE_URL"]) == ("https://else.test/v1", "http://127.0.0.1:8003/b")


def test_the_plain_fhir_variable_keeps_to_the_server_that_it_led_to(surround):
    given = {"taps": ("fhir:lab",), "named": {"lab": {"upstream": "https://lab.test/fhir"}}}
    made, lab = surround({}, **given), "http://127.0.0.1:8001/fhir"
    assert (made["FHIR_BASE_URL"], made["FHIR_BASE_URL_LAB"]) == ("http://127.0.0.1:8000/r4", lab)
    given["named"]["lab"]["upstream_aliases"] = ("https://old-lab.test/r4",)
    for url in ("https://lab.test/fhir/", "https://old-lab.test/r4"):
        assert surround({"FHIR_BASE_URL": url}, **given)["FHIR_BASE_URL"] == lab


def test_the_bundle_holds_the_ca_the_users_roots_and_the_public_ones_and_no_key(surround, tmp_path):
    own = certified(tmp_path, "own.pem")[1].read_text()
    (tmp_path / "own.pem").write_text(f"{own}-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n")
    made = surround({"NODE_EXTRA_CA_CERTS": str(tmp_path / "own.pem"), "CURL_CA_BUNDLE": str(tmp_path / "gone")})
    bundle = Path(made["SSL_CERT_FILE"]).read_text()
    assert (own in bundle, (tmp_path / CERTIFICATE).read_text() in bundle, "PRIVATE" in bundle) == (True, True, False)
    assert ssl.create_default_context(cafile=made["REQUESTS_CA_BUNDLE"]).cert_store_stats()["x509"] > 50


async def test_a_run_whose_traces_never_came_is_no_pass(flags, bare):
    result = await readback(*flags, "--otlp-listen", "127.0.0.1:0", *agent(f"place({order()})"), env=bare)
    assert (result.code, "no trace came" in result.errors) == (3, True)
