"""A real Prometheus that scrapes one server."""
import contextlib
import json
import subprocess

from .http_client import Client
from .ports import free_port
from .programs import find_program
from .waiting import wait_until


@contextlib.contextmanager
def scraping(server, folder, interval):
    """Gives a function from PromQL to the sum of its result, or None when that is empty."""
    job = {"job_name": "tidemark", "scrape_interval": interval,
           "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}]}
    if server.token:
        job["authorization"] = {"credentials": server.token}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    address = f"127.0.0.1:{free_port()}"

    def query(expression):
        found = Client(f"http://{address}").get("/api/v1/query", query=expression)["data"]["result"]
        return sum(float(item["value"][1]) for item in found) if found else None

    with subprocess.Popen([find_program("prometheus"), "--config.file=prometheus.yml",
                           "--storage.tsdb.path=prometheus", f"--web.listen-address={address}"],
                          cwd=folder, stderr=subprocess.DEVNULL) as prometheus:
        try:
            wait_until(lambda: query("up"), "the first scrape")
            yield query
        finally:
            prometheus.kill()
