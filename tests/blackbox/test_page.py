"""Runs the page's browser tests (web/tests) in real Chromium, each file on a server of its own."""
import gzip
import os
import shutil
import subprocess

import pytest
from simulator import fleet
from simulator.server import Simulator
from support import ROOT, find_program, unavailable, wait_until

WEB = ROOT / "web"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture
def browse(tmp_path):
    chromium = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not chromium or not (WEB / "node_modules" / "playwright-core").is_dir():
        unavailable("Chromium or playwright-core was not found; tests/run installs them")

    def run(name, server):
        done = subprocess.run(
            [find_program("node"), "--test-reporter=tap", WEB / "tests" / f"{name}.test.js"],
            timeout=280, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), "CHROMIUM": chromium,
                 "TIDEMARK_URL": server.url})
        assert done.returncode == 0, done.stdout
        assert "\nok 1 " in done.stdout, done.stdout

    return run


@pytest.mark.parametrize("name", ["empty", "filters", "live"])
def test_with_pushed_events(name, browse, serve):
    browse(name, serve("--no-watch"))


def test_with_the_demo_fleet(browse, serve, tmp_path):
    clusters = fleet.build(days=0.5)
    clusters[fleet.FAILING].refuse_from = 0
    with Simulator(tmp_path, clusters) as simulator:
        server = serve(kubeconfig=simulator.kubeconfig)
        working = [cluster for name, cluster in clusters.items() if name != fleet.FAILING]
        wait_until(lambda: server.total() == sum(cluster.occurrences for cluster in working))
        wait_until(lambda: all(series["labels"] for series in server.series(kind="Pod")))
        browse("fleet", server)


def test_with_access_control(browse, serve, tmp_path):
    for role in ("read", "admin"):
        (tmp_path / role).write_text(f"{role}-token-of-the-page-tests\n")
    (tmp_path / "config.yaml").write_text("""
access:
  tokens:
    - {name: reader, token_file: read, role: read}
    - {name: operator, token_file: admin, role: admin}
""")
    browse("access", serve("--no-watch", "--config", tmp_path / "config.yaml"))


def test_the_page_is_under_100_kb_gzipped(serve):
    server, size = serve("--no-watch"), 0
    for path in ("/", "/app.js", "/app.css", "/icon.svg"):
        response = server.request("GET", path, headers={"Accept-Encoding": "gzip"})
        assert gzip.decompress(response.body) == server.request("GET", path).body
        size += len(response.body)
    assert size < 100_000
