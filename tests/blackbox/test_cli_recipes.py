"""Runs the commands of docs/recipes.md as they are written there."""
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

from support import BINARY, ROOT, event, find_program, parse_time
from support.tidemark import environment

SECTIONS = {text.partition("\n")[0]: re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
            for text in (ROOT / "docs/recipes.md").read_text().split("\n## ")[1:]}
POD = "cart-7d9c8b6f5d-x2x4z"


def shell(script, server, home, **variables):
    path = os.pathsep.join([str(Path(BINARY).parent), str(Path(find_program("kubectl")).parent),
                            os.environ["PATH"]])
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=60,
                          env=environment(home, {"PATH": path, "TIDEMARK_SERVER": server.url,
                                                 **variables}))


@pytest.fixture(scope="module")
def server(module_serve):
    server, now, then = module_serve(), time.time(), parse_time("2025-03-04T03:00:00Z")
    for minutes, name in [(20, "prod-us"), (12, "prod-eu"), (5, "prod-ap")]:
        server.ingest(name, event(reason="FailedMount", first=now - minutes * 60, host="gpu-1",
                                  message=f'secret "tls-{minutes}" not found', object_name=POD))
    server.ingest("prod-eu",
                  event(count=900, first=now - 3 * 86400, last=now - 60),
                  event(namespace="shop", object_name=POD, reason="Evicted", first=then,
                        host="node-7"),
                  event(kind="Node", object_name="node-7", reason="SystemOOM", first=then - 60),
                  event(kind="Node", object_name="node-7", reason="Rebooted", first=then + 9000))
    return server


@pytest.fixture
def recipe(server, tmp_path):
    def rows(title):
        runs = [shell(script, server, tmp_path) for script in SECTIONS[title]]
        assert [(done.returncode, done.stderr) for done in runs] == [(0, "")] * len(runs)
        return [[line.split() for line in done.stdout.splitlines()[1:]] for done in runs]

    return rows


def test_every_recipe_has_a_test():
    assert len(SECTIONS) == 5


def test_the_incident(recipe):
    problems, places = recipe("The 03:00 incident")
    assert [row[0] for row in problems] == ["FailedMount", "BackOff"]
    assert "prod-us,prod-eu,prod-ap" in problems[0]
    assert [row[1:3] for row in places] == [["gpu-1", "cart"]] * 3


def test_the_post_mortem(recipe):
    (pod,), (node,), (kubectl,) = recipe("The post-mortem of a deleted pod")
    assert {"Evicted", "2025-03-04T03:00:00Z", "node-7", "deployment/cart"} <= set(pod)
    assert "SystemOOM" in node and "Evicted" in kubectl


def test_what_is_new(recipe):
    assert [row[0] for row in recipe("What is new since the upgrade")[0]] == ["FailedMount"]


def test_what_is_only_in_one_cluster(recipe):
    assert [row[0] for row in recipe("What happens in only one cluster")[0]] == ["BackOff"]


def test_the_gate(serve, cluster, namespace, tmp_path):
    server = serve("--namespace", namespace,
                   kubeconfig=cluster.write_kubeconfig(tmp_path / "kubeconfig", "staging"))
    cluster.create(event(namespace=namespace, first=time.time() - 600))
    before, gate = SECTIONS["A CI gate after a deploy"]
    began = shell(before + "echo $began", server, tmp_path).stdout.strip()
    cluster.create(event(namespace=namespace, type="Normal"))
    assert shell(gate, server, tmp_path, NAMESPACE=namespace, began=began).returncode == 0
    cluster.create(event(namespace=namespace, reason="FailedScheduling"))
    failed = shell(gate, server, tmp_path, NAMESPACE=namespace, began=began)
    assert failed.returncode == 3 and "FailedScheduling" in failed.stdout
