"""Each stated limit, and the server under more clients than it has cores."""
import contextlib
import re
import signal
import socket
import subprocess
import time

import pytest

from support import event, find_program, wait_until


def connect(server, request=b"", buffer_size=None):
    peer = socket.socket()
    if buffer_size:
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer_size)
    peer.settimeout(30)
    peer.connect(("127.0.0.1", server.port))
    peer.sendall(request)
    return peer


def refusal(reply):
    return reply.status, reply.json()["error"]["code"]


def test_connections_past_the_limit_are_told_so_but_probes_pass(serve):
    server = serve("--max-connections", 3)
    with contextlib.ExitStack() as stack:
        def fill():
            stack.enter_context(connect(server))
            reply = server.request("GET", "/api/v1/series/0")
            return refusal(reply) == (503, "too_many_connections")

        wait_until(fill)
        assert server.request("GET", "/readyz").status == 200
    wait_until(lambda: server.request("GET", "/api/v1/series").status == 200)


def test_streams_past_the_limit_are_told_so(serve):
    server = serve("--max-streams", 1)
    with server.stream():
        for path in ("/api/v1/stream", "/api/v1/series?format=csv"):
            reply = server.request("GET", path)
            assert refusal(reply) == (503, "too_many_streams") and reply.headers["Retry-After"]
        assert server.series() == []
    wait_until(lambda: server.request("GET", "/api/v1/series?format=csv").status == 200)


def test_long_requests_are_refused(serve):
    server = serve()
    assert server.series(cluster=[f"production-{i:04}" for i in range(500)]) == []
    assert server.request("GET", "/metrics", headers={"Cookie": "a=" + "b" * 12000}).status == 200
    assert refusal(server.request("GET", "/api/v1/series", q=["x" * 2000] * 9)) \
        == (414, "too_large")
    assert refusal(server.request("GET", "/", headers={"X": "x" * 17000})) == (431, "too_large")


def test_a_query_past_its_deadline_says_how_to_narrow_it(serve):
    server = serve("--query-timeout", "1ms")
    server.ingest("a", *(event(object_name=f"pod-{i}") for i in range(10000)))
    laborious = {"name!": [f"*-{i}-*" for i in range(200)]}  # So that no machine is fast enough.
    for query in ("groups?by=name", "groups?by=name&format=csv", "histogram?by=name&step=1d",
                  "series?uid=*none", "events?uid=*none"):
        reply = server.request("GET", f"/api/v1/{query}", **laborious)
        assert refusal(reply) == (503, "deadline_exceeded"), query
        assert "narrow it with since" in reply.json()["error"]["message"]
    assert server.request("GET", "/readyz").status == 200


def test_a_client_that_trickles_its_request_is_cut_off(serve):
    server = serve("--client-timeout", "1s")
    with connect(server, b"GET / HTTP/1.1\r\n") as peer, pytest.raises(ConnectionError):
        for _ in range(300):
            peer.sendall(b"X: y\r\n")
            time.sleep(0.1)


def test_a_quiet_stream_outlasts_the_client_timeout_on_heartbeats(serve):
    server = serve("--client-timeout", "1s")
    with server.stream() as stream:
        wait_until(lambda: stream.comments >= 2)
        server.ingest("a", event())
        assert stream.next().event == "started"


def test_readers_that_stall_are_cut_off_and_hold_up_nobody(serve):
    server = serve("--client-timeout", "2s")

    def push(round):
        """More than the sockets' buffers hold, since each of these bytes is six in JSON."""
        return server.ingest("a", *(event(object_name=f"pod-{round}-{i}", message="\x01" * 4000)
                                    for i in range(400)))["new"]

    assert push(0) == 400
    with contextlib.ExitStack() as stack:
        for path in (b"stream", b"events?format=jsonl"):
            request = b"GET /api/v1/%s HTTP/1.0\r\n\r\n" % path
            peer = stack.enter_context(connect(server, request, buffer_size=4096))
            assert b" 200 " in peer.recv(16)
        assert push(1) == 400
        assert server.delete("/api/v1/series", name="pod-0-0")["series"] == 1
        wait_until(lambda: server.metrics().value("tidemark_http_streams") == 0)


def test_sigterm_does_not_wait_for_clients(serve):
    server = serve("--client-timeout", "1h")
    upload = b"POST /api/v1/ingest?cluster=a HTTP/1.0\r\nContent-Length: 999\r\n\r\n["
    with server.stream(), connect(server, upload), connect(server, b"GET /"):
        server.ingest("a", event(count=2))
        server.stop()
    assert server.start().total() == 2


def test_under_500_connections_ingest_is_exact_and_probes_answer(serve):
    server = serve("--query-timeout", "5m")
    load = [find_program("wrk"), "-t2", "-c500", "-d5m", "--timeout", "5m",
            f"{server.url}/api/v1/series?limit=20"]

    def served():
        return server.metrics().value("tidemark_http_requests_total", route="/api/v1/series") or 0

    with subprocess.Popen(load, stdout=subprocess.PIPE, text=True) as wrk:
        try:
            wait_until(lambda: server.metrics().value("tidemark_http_connections") > 500)
            pushed, goal = 0, served() + 2000
            while wrk.poll() is None and (pushed < 10 or served() < goal):
                assert server.ingest("a", event(object_name=f"pod-{pushed}", count=2))["new"] == 2
                assert server.request("GET", "/readyz").status == 200
                pushed += 1
        finally:
            wrk.send_signal(signal.SIGINT)
        report = wrk.stdout.read()
    assert int(re.search(r"(\d+) requests in", report)[1]) > 0, report
    assert "Socket errors" not in report and "Non-2xx" not in report, report
    assert server.total() == 2 * pushed > 0
