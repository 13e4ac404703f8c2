"""What a fleet costs at rest and at an everyday pace, and how soon an Event is seen under load."""
import contextlib
import os
import re
import subprocess
import threading
import time

from support import BINARY, ControlPlane, Replay, event, fleetgen, wait_until
from support.paced import PacedFleet
from support.postgres import Postgres

from .measure import await_totals, cpu_seconds, family_cpu_seconds, memory_mib, percentile, show

READS = ["/api/v1/series", "/api/v1/groups?type=Warning&since=6h",
         "/api/v1/histogram?since=6h&by=type", "/api/v1/series?q=back-off"]
METADATA = ["/api/v1/pods", "/api/v1/namespaces"]


@contextlib.contextmanager
def readers(server, requests, count=2):
    """Keeps asking, 50 ms apart, and gives the list that their milliseconds go to."""
    over, times, statuses = threading.Event(), [], set()

    def read():
        while not over.is_set():
            for request in requests:
                started = time.perf_counter()
                statuses.add(server.request("GET", request).status)
                times.append((time.perf_counter() - started) * 1000)
                over.wait(0.05)

    threads = [threading.Thread(target=read) for _ in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield times
    finally:
        over.set()
        for thread in threads:
            thread.join()
    assert statuses == {200}, statuses


def _descriptors(server):
    return f"with {len(os.listdir(f'/proc/{server.pid}/fd')):,} descriptors"


def _show_quiet(bench, name, also_readable):
    folder, seconds = bench.folder(), 200
    truth = fleetgen.generate(folder, 500 * 20, clusters=500)
    with (Replay(folder, also_readable=also_readable) as fleet,
          bench.serve(kubeconfig=fleet.kubeconfig) as server):
        await_totals(server, truth)
        time.sleep(20)  # The first Events start the metadata watches.
        before = cpu_seconds(server.pid)
        time.sleep(seconds)
        show(f"{name}: CPU", (cpu_seconds(server.pid) - before) / seconds * 100, "% of a core")
        show(f"{name}: resident memory", memory_mib(server.pid, "VmRSS"), "MiB")
        show(f"{name}: peak resident memory", memory_mib(server.pid), "MiB", _descriptors(server))
        assert {cluster["state"] for cluster in server.clusters().values()} == {"watching"}


def quiet(bench):
    """500 clusters that have nothing to say, for long enough that each Events watch is renewed."""
    _show_quiet(bench, "Only Events", [])
    _show_quiet(bench, "Two metadata watches each", METADATA)


def _show_steady(bench, clusters, postgres=None):
    seconds, name = 40, f"{clusters} clusters{' on PostgreSQL' if postgres else ''}"
    database = postgres.new_database() if postgres else None
    with (PacedFleet(bench.folder(), clusters, frames=2 * seconds, beat=1, days=0.01,
                     also_readable=METADATA) as fleet,
          bench.serve(kubeconfig=fleet.kubeconfig, database=database) as server):
        wait_until(lambda: [cluster["state"] for cluster in server.clusters().values()]
                   == ["watching"] * clusters)

        def used():
            return cpu_seconds(server.pid), family_cpu_seconds(postgres.pid) if postgres else 0

        with fleet.flowing():
            time.sleep(seconds)  # The first Events start the metadata watches.
            before = used()
            time.sleep(seconds)
        own, theirs = ((now - then) / seconds * 100 for now, then in zip(used(), before))
        await_totals(server, fleet.truth)
        show(f"{name}: CPU", own, "% of a core",
             f" and PostgreSQL's {theirs:.0f}%" if postgres else "")
        show(f"{name}: peak resident memory", memory_mib(server.pid), "MiB", _descriptors(server))


def sizing(bench):
    """Fleets in which each cluster sends a frame a second, and has two metadata watches."""
    for clusters in 10, 100, 500:
        _show_steady(bench, clusters)
    postgres = Postgres(fsync="on")
    try:
        _show_steady(bench, 500, postgres.start())
    finally:
        postgres.stop()


def latency(bench):
    """From a write to a real API server until /stream has it, beside 1,000 frames a second."""
    plane, delays = ControlPlane(bench.folder(), "real"), []
    with contextlib.ExitStack() as stack:
        stack.callback(plane.stop)
        plane.start()
        fleet = stack.enter_context(PacedFleet(bench.folder(), clusters=10, frames=8000, days=0.01))
        server = stack.enter_context(bench.serve(kubeconfig=[plane.kubeconfig, fleet.kubeconfig]))
        with (server.stream(cluster="real") as stream, fleet.flowing(per_beat=2),
              readers(server, READS)):
            began = time.monotonic()
            while time.monotonic() < began + 45:
                name = f"probe-{len(delays)}"
                started = time.perf_counter()
                plane.create(event(object_name=name))
                stream.until(lambda message: message.data["object"]["name"] == name)
                delays.append((time.perf_counter() - started) * 1000)
                time.sleep(0.02)
            rate = fleet.happened * 10 / (time.monotonic() - began)
        fleet.truth["real"] = {"occurrences": len(delays), "events": len(delays),
                               "by_reason": {"BackOff": len(delays)}}
        await_totals(server, fleet.truth)
    show("Frames a second beside the probes", rate)
    show("Write to /stream, median", percentile(delays, 0.5), "ms", f"of {len(delays)}")
    show("Write to /stream, 99th percentile", percentile(delays, 0.99), "ms")


def metadata(bench):
    """The metadata cache at 100,000 pods, as its unit test measures it."""
    done = subprocess.run([BINARY.parent / "tests/test_metadata_cache"], check=True, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    show("Memory per pod", float(re.search(r"(\d+) bytes a pod", done.stdout)[1]), "B")
