"""/metrics, read directly, by promtool and by Prometheus."""
import itertools
import subprocess
import time

from support import ROOT, event, find_program, wait_until
from support.access import secret_of, write_access
from support.prometheus import scraping
from support.unreachable import unreachable_kubeconfig
from support.watching import finishing_paused

OCCURRENCES, ACTIVE = "tidemark_occurrences_total", "tidemark_series_active"


def test_a_new_label_set_shows_zero_first_also_after_a_restart(serve):
    server = serve("--scrape-interval", "2s")
    for count in (5, 8):
        began = time.monotonic()
        server.ingest("a", event("x", count=count, uid="same"))
        assert server.metrics().select(OCCURRENCES)[0][0] == {
            "cluster": "a", "namespace": "default", "type": "Warning", "reason": "BackOff",
            "kind": "Pod"}
        assert wait_until(lambda: server.metrics().value(OCCURRENCES)) == (5 if count == 5 else 3)
        assert time.monotonic() - began >= 2
        assert server.restart().metrics().value(ACTIVE) == 1


def test_old_events_and_replays_move_nothing(serve):
    server, fresh = serve("--scrape-interval", "0"), event(count=2)
    server.ingest("a", event(reason="Old", count=500, first=time.time() - 3600), fresh)
    server.ingest("a", fresh)
    metrics = server.metrics()
    assert (metrics.value(OCCURRENCES), metrics.value(ACTIVE)) == (2, 1)
    assert "Old" not in metrics.text and "web-0" not in metrics.text


def test_past_the_cap_the_sums_stay_true(serve, tmp_path):
    config = write_access(tmp_path, {"admin": {"role": "admin"}, "team": {"namespaces": ["*"]}})
    server = serve("--config", config, "--scrape-interval", "0", "--metrics-max-label-sets", "3",
                   "--finish-after", "1s", token=secret_of("admin"))
    with finishing_paused(server, "a"):
        server.ingest("a", *(event(reason=f"R{i}", type=f"T{i}" if i % 2 else "Warning",
                                   count=i + 1) for i in range(20)))
        metrics = server.metrics()
    assert (metrics.value(OCCURRENCES), metrics.value(ACTIVE)) == (210, 20)
    assert len(metrics.select(OCCURRENCES)) == 5
    assert {labels["type"] for labels, _ in metrics.select(
        OCCURRENCES, cluster="a", namespace="other", reason="other", kind="other")} \
        == {"Warning", "other"}
    assert len(server.with_token(secret_of("team")).metrics().select(OCCURRENCES)) == 3
    wait_until(lambda: server.metrics().value(ACTIVE) == 0)


def test_promtool_accepts_a_scrape_with_hostile_labels(serve, cluster, namespace, tmp_path):
    dead = unreachable_kubeconfig(tmp_path, "dead")
    server = serve("--namespace", namespace, "--scrape-interval", "0", "--drop", "reason=Noise",
                   kubeconfig=[cluster.kubeconfig, dead])
    reason = 'a"b\\c\nd} 1\n#é'
    server.ingest('imported"', event(reason=reason), event(reason="é" * 500), event(reason="Noise"))
    metrics = server.metrics()
    checked = subprocess.run([find_program("promtool"), "check", "metrics"], input=metrics.text,
                             text=True, capture_output=True)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
    assert metrics.value(OCCURRENCES, reason=reason) == 1
    assert {labels["cluster"]: value for labels, value in metrics.select("tidemark_cluster_up")} \
        == {"plain": 1, "dead": 0}
    contact = metrics.value("tidemark_cluster_last_contact_timestamp_seconds", cluster="plain")
    assert abs(contact - time.time()) < 120
    assert metrics.value("tidemark_reports_dropped_total") == 1
    assert metrics.value("tidemark_http_requests_total", route="/api/v1/ingest", code="200") == 1
    assert metrics.value("process_resident_memory_bytes") > 1e6
    assert metrics.value("tidemark_commit_duration_seconds_count") > 0


def test_the_manual_lists_every_family(serve):
    manual = (ROOT / "docs/metrics.md").read_text()
    families = [line.split()[2] for line in serve().metrics().text.splitlines()
                if line.startswith("# TYPE")]
    assert len(families) > 20 and [name for name in families if f"`{name}`" not in manual] == []


def test_prometheus_sees_a_single_warning_of_a_new_kind(serve, tmp_path):
    server = serve("--config", write_access(tmp_path, {"a": {"role": "admin"}}),
                   "--scrape-interval", "2s", token=secret_of("a"))
    with scraping(server, tmp_path, "1s") as query:
        numbers = itertools.count()

        def sees_one():
            """A slow scrape may miss one's zero. Without the zero, it would miss them all."""
            server.ingest("a", event(reason=f"NeverSeen{next(numbers)}"))
            return query(f"increase({OCCURRENCES}[5m])")

        wait_until(sees_one)
