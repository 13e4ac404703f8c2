"""Flags, variables and the configuration file, and all that the option table generates."""
import json
import re
import subprocess
import time

import pytest

from support import ROOT, event, find_program, parse_time, run

DAY = 86400


def ttl_in_days(server):
    server.ingest("a", event())
    return round((parse_time(server.series()[0]["expires_at"]) - time.time()) / DAY)


@pytest.mark.parametrize("flags, variable, days", [
    ([], None, 3), ([], "", 3), ([], "2d", 2), (["--ttl", "1d"], "2d", 1), (["--ttl=1w"], None, 7)])
def test_a_flag_beats_a_variable_which_beats_the_file(serve, tmp_path, flags, variable, days):
    config = tmp_path / "config.yaml"
    config.write_text("no_watch: yes\nttl: 3d\ntoken_file: for-another-command\n")
    env = {"TIDEMARK_TTL": variable, "TIDEMARK_PORT": "tcp://10.0.0.1:9410"}
    assert ttl_in_days(serve("--config", config, *flags, env=env)) == days


@pytest.mark.parametrize("flags, variable, kept", [
    ([], None, "CD"), ([], "reason=C\nreason=D", "AB"),
    (["--drop", "reason=A"], "reason=C", "BCD")])
def test_a_list_is_replaced_whole(serve, tmp_path, flags, variable, kept):
    config = tmp_path / "config.yaml"
    config.write_text("no-watch: true\ndrop: [reason=A, reason=B]\n")
    server = serve("--config", config, *flags, env={"TIDEMARK_DROP": variable})
    server.ingest("a", *(event(reason=reason) for reason in "ABCD"))
    assert sorted(series["reason"] for series in server.series()) == list(kept)


@pytest.mark.parametrize("content", [
    b"\xef\xbb\xbfno_watch: true\r\nttl: 3d\r\n", "no_watch: true\nttl: 3d\n".encode("utf-16"),
    b'{"no_watch": true, "ttl": "72h", "resync": 0}',
    b"---\nno_watch: on\nttl: '3d' # kept\ndrop:\n"])
def test_the_file_may_come_from_any_editor(serve, tmp_path, content):
    (tmp_path / "config").write_bytes(content)
    assert ttl_in_days(serve("--config", tmp_path / "config")) == 3


@pytest.mark.parametrize("words, complaint", [
    ("sreve", "did you mean serve"), ("serve --finish-afer 1s", "did you mean --finish-after"),
    ("serve --ttl", "--ttl needs a value"), ("serve --ttl 30", "--ttl"), ("serve --ttl 0", "--ttl"),
    ("serve --ttl=-1h", "--ttl"), ("serve --max-size lots", "--max-size"),
    ("serve --max-size 500", "needs a unit"), ("serve --max-size 1.5", "needs a unit"),
    ("serve --log-format xml", "text|json"), ("serve --no-watch=perhaps", "--no-watch"),
    ("serve --by reason", "does not take --by"), ("serve extra", "only flags"),
    ("serve --db=", "--db"), ("serve --listen 9410", "--listen"),
    ("serve --listen 127.0.0.1:70000", "--listen"), ("serve --config absent.yaml", "absent.yaml"),
    ("serve --no-watch --tls-cert x", "--tls-key"), ("serve --no-watch --redact (", "("),
    ("serve --no-watch --drop colour=red", "colour"),
    ("serve --external-url here", "--external-url"),
    ("serve --metrics-max-label-sets -1", "--metrics-max-label-sets"), ("serve", "--no-watch"),
    ("query --server ftp://x", "--server"), ("query --token-file absent", "absent"),
    ("query Warning", "KEY=VALUE"), ("query --new", "--by"), ("tail -o csv", "csv"),
    ("completion dos", "bash"), ("query --since 1h", "write since=VALUE"),
    ("tail -n shop", "write namespace=VALUE"), ("query --cluster=a", "write cluster=VALUE"),
    ("query sinse=1h", "did you mean since"), ("query --ca-file /dev/null", "no PEM certificate"),
])
def test_wrong_usage_is_named_and_leaves_nothing_behind(tmp_path, words, complaint):
    done = run(*words.split(), status=2, cwd=tmp_path)
    assert complaint in done.stderr and not done.stdout and not list(tmp_path.iterdir())


@pytest.mark.parametrize("content, complaint", [
    ("ttl: 1d\nfinish_afer: 1s",
     'config.yaml:2: unknown key "finish_afer"; did you mean finish_after'),
    ("ttl: [1d]", "ttl: expected DURATION"), ("ttl: soon", "config.yaml:1: ttl"),
    ("ttl: 1d\nttl: 2d", "ttl"), ("ttl: [", "config.yaml:"), ("- a", "expected settings"),
    ("clusters: [{nmae: a}]", 'clusters[0]: unknown key "nmae"'), ("config: x", "config"),
])
def test_a_wrong_file_is_named(tmp_path, content, complaint):
    (tmp_path / "config.yaml").write_text(content)
    env = {"TIDEMARK_CONFIG": tmp_path / "config.yaml"}
    assert complaint in run("serve", "--no-watch", env=env, status=2).stderr


def test_a_wrong_variable_is_named():
    assert "TIDEMARK_MAX_SIZE" in run("serve", env={"TIDEMARK_MAX_SIZE": "big"}, status=2).stderr


def test_a_taken_port_fails(serve, tmp_path):
    done = run("serve", "--no-watch", "--listen", f"127.0.0.1:{serve().port}",
               cwd=tmp_path, status=1)
    assert "cannot listen" in done.stderr and not list(tmp_path.iterdir())


def test_the_log_can_be_json(serve):
    server = serve("--log-format", "json")
    server.stop()
    assert any(server.url in json.loads(line)["message"] for line in server.log.splitlines())
    assert json.loads(run("serve", "--log-format=json", status=2).stderr)["level"] == "error"


@pytest.fixture(scope="module")
def flags():
    """The flags of each command, from --help."""
    commands = re.findall(r"^  (\w+) ", run("--help").stdout, re.MULTILINE)
    assert {"serve", "query", "tail", "backup"} <= set(commands)
    return {name: set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(name, "--help").stdout,
                                 re.MULTILINE))
            for name in commands}


def test_the_manual_and_the_man_page_have_every_flag(flags):
    page = run("man").stdout
    checked = subprocess.run([find_program("mandoc"), "-Tlint", "-Werror"], input=page, text=True,
                             capture_output=True)
    assert (checked.returncode, checked.stdout) == (0, "")
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    for flag in set().union(*flags.values()):
        assert flag.replace("-", "\\-") + "\\fR" in page
        assert re.search(f"`(-\\w, )?{flag}[ `]", manual), flag


def test_bash_completes_commands_flags_and_values(flags, tmp_path):
    (tmp_path / "script").write_text(run("completion", "bash").stdout)

    def complete(*words):
        return set(subprocess.run(
            ["bash", "-c", '. ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tidemark; '
             'echo "${COMPREPLY[*]}"', "-", "tidemark", *words],
            cwd=tmp_path, check=True, capture_output=True, text=True).stdout.split())

    assert complete("") == {"help", *flags}
    assert all(complete(name, "--") == own | {"--help"} for name, own in flags.items())
    assert complete("query", "-o", "j") == {"json", "jsonl"}
    assert complete("tail", "na") == {"name=", "namespace="}


def test_fish_completes_and_zsh_loads(flags, tmp_path):
    for shell in ("fish", "zsh"):
        (tmp_path / shell).write_text(run("completion", shell).stdout)

    def output(shell, script):
        return subprocess.run([find_program(shell), "-c", script], cwd=tmp_path, check=True,
                              text=True, capture_output=True, env={"HOME": str(tmp_path)}).stdout

    offered = output("fish", "source fish; complete -C 'tidemark query --'")
    assert {line.split()[0] for line in offered.splitlines()} == flags["query"]
    assert output("zsh", "autoload compinit; compinit -u -D; . ./zsh; echo $_comps[tidemark]") \
        == "_tidemark\n"
