"""Settings come from three places, and a wrong one is named in one line."""

import re
import socket

import click
import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.cli import readback as root
from readback_proxy.cli.options import with_settings
from readback_proxy.config.loading import load
from support import interface
from support.product import readback

UPSTREAM = "http://127.0.0.1:1/fhir"


def from_file(tmp_path, content):
    (tmp_path / "c.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load({"config": str(tmp_path / "c.yaml")}, {})


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path):
    (tmp_path / "c.yaml").write_text("settle: 1\nread-timeout: 1\nagent_version: 1.10\ndata_dir: here")
    environment = {"READBACK_CONFIG": str(tmp_path / "c.yaml"), "READBACK_SETTLE": "2", "READBACK_READ_TIMEOUT": "2"}
    settings = load({"settle": "3m"}, environment | {"READBACK_PORT": "tcp://10.0.0.1:80", "READBACK_TASK": "{}"})
    assert (settings.settle, settings.read_timeout, settings.agent_version) == (180, 2, "1.10")
    assert settings.data_dir == tmp_path / "here"


@pytest.mark.parametrize("written", ["300", "300s", "5m", "5 min", "300000ms"])
def test_a_time_may_have_a_unit(written):
    assert load({"settle": written}, {}).settle == 300


@pytest.mark.parametrize(("flags", "is_on"), [([], False), (["--X"], True), (["--X", "false"], False)])
def test_a_flag_for_true_needs_no_value(flags, is_on):
    command = click.command()(with_settings("aws_default_chain", reloadable=True)(lambda load: load()))
    flags = [flag.replace("X", "aws-default-chain") for flag in flags]
    assert command.main(flags, standalone_mode=False).aws_default_chain == is_on


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    content = "# café\r\nsettle: 5 \r\nseverities:\r\n  altered:Observation: warning\r\n\r\n".encode(encoding)
    settings = from_file(tmp_path, content)
    assert (settings.settle, settings.severities) == (5, {"altered:Observation": "warning"})


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("setle: 5", "line 1: .setle.*did you mean settle"),
        ("settle: 5\nsettle: 6", "settle: it is set twice"),
        ("severities:\n  altered: info\n  altered: warning", "line 3: this key is set twice"),
        ("settle: soon", "settle: .*give seconds"),
        ("settle: .nan", "settle: .*give seconds"),
        ("severities:\n\taltered: info", "line 2 is not valid YAML"),
        ("- settle", "holds no settings"),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, content, problem):
    with pytest.raises(Problem, match=problem):
        from_file(tmp_path, content)


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--upstream", "ehr.example/fhir"], "upstream: .*write it as in https"),
        (["--upstream", "http://user:hunter2@127.0.0.1:1/"], "upstream: the URL holds a user name"),
        (["--listen", "8080"], "listen: .*HOST:PORT"),
        (["--admin-listen", "9464"], "admin_listen: .*HOST:PORT"),
        (["--mode", "enforse"], "mode: .*give observe or enforce"),
        (["--severities", "alterd=info"], "severities: 'alterd' is not a kind"),
        (["--upstream", "https://127.0.0.1:1", "--upstream-ca", "missing.pem"], "upstream_ca: .*no such file"),
        (["--settle", "1", "--settle=2"], "--settle: it is given twice"),
        (["--severities", "altered=info", "--severities", "altered=warning"], "altered is given two values"),
        (["--write-tools", "put:Observation", "--write-tools", "put:Task"], "put is given two values"),
        (["--setle", "1"], "--settle"),
        (["--settle"], "See `readback serve --help`"),
    ],
)
async def test_a_wrong_setting_stops_start_up_with_one_line(folder, flags, problem):
    upstream = () if "--upstream" in flags else ("--upstream", UPSTREAM)
    result = await readback("serve", *upstream, "--data-dir", folder, *flags)
    assert (result.code, result.errors.count("\n"), folder.exists()) == (2, 1, False)
    assert re.search(problem, result.errors)
    assert "hunter2" not in result.errors


async def test_a_port_in_use_is_named(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = ("--listen", f"127.0.0.1:{taken.getsockname()[1]}", "--admin-listen", "127.0.0.1:0")
        result = await readback("serve", "--upstream", UPSTREAM, "--data-dir", folder, *flags)
    assert result.code == 2
    assert re.fullmatch(r"readback: listen: .*already in use.*choose another port\n", result.errors)


def test_no_command_drops_a_repeated_flag():
    tried = 0
    for name, command in interface.commands().items():
        for one in command.params:
            if isinstance(one, click.Option) and not (one.multiple or one.is_bool_flag):
                words, tried = [*name.split()[1:], one.opts[0], "1", one.opts[-1], "2"], tried + 1
                with pytest.raises(click.UsageError, match="it is given twice"):
                    root.resolve_command(click.Context(root), words)
    assert tried > 300


def test_a_wrapped_program_may_repeat_its_own_flags():
    words = ["run", "--mode", "observe", "agent", "--mode", "a", "--mode", "b"]
    assert root.resolve_command(click.Context(root), words)[2] == words[1:]


def test_upstreams_have_names_in_flags_variables_and_the_file(tmp_path):
    (tmp_path / "c.yaml").write_text("model_upstream: {a: 'http://a/x,y', b: http://old}\nreplay_key_file: {a: a.key}")
    variables = {"READBACK_MODEL_UPSTREAM": "b=http://b, c=http://c", "READBACK_REPLAY_KEY_FILE": "/plain.key"}
    settings = load({"config": str(tmp_path / "c.yaml"), "model_upstream": ["http://plain", "d=http://d"]}, variables)
    found = {name: (one.model_upstream, one.replay_key_file) for name, one in settings.each("model_upstream").items()}
    assert found == {
        "": ("http://plain", tmp_path / "/plain.key"),
        "a": ("http://a/x,y", tmp_path / "a.key"),
        **{name: (f"http://{name}", None) for name in "bcd"},
    }


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ({"model_upstream": ["http://a", "http://b"]}, "model_upstream: it is given twice .*NAME=VALUE"),
        ({"model_upstream": "a=http://a,a=http://b"}, "it is given twice for a"),
        ({"model_upstream": "A-1=http://a"}, "'A-1' .*cannot be a name"),
        ({"model_upstream": "a=llm"}, "for a, model_upstream: 'llm' is not an http"),
        ({"model_upstream": "a=http://a,b=http://a/"}, "for b, model_upstream: another has the same URL"),
        ({"model_upstream": "a=http://a,b=http://b"}, "model_listen of b: .*as in --model-listen b=127.0.0.1"),
        ({"model_upstream": "a=http://a", "replay_key_file": "k"}, "replay_key_file: .*say whose it is, as in a="),
        ({"mcp_upstream": "a=http://a", "mcp_listen": "b=127.0.0.1:1"}, "no mcp_upstream is named 'b'"),
    ],
)
def test_a_fault_among_several_upstreams_is_named(flags, problem):
    with pytest.raises(Problem, match=problem):
        load({"upstream": UPSTREAM} | flags, {}).check_for_serving()
