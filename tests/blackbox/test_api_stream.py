"""Server-sent events."""
import time

from support import event
from support.watching import finishing_paused


def changes(messages):
    return [(message.event, message.data["count"]) for message in messages]


def test_a_series_life_is_told_in_order(serve):
    server = serve("--finish-after", "1s")
    with server.stream(reason="BackOff") as stream:
        assert stream.headers["Content-Type"] == "text/event-stream"
        start = time.time()
        with finishing_paused(server, "a"):
            server.ingest("a", event(reason="Other"), event("x", first=start))
            server.ingest("a", event("x", first=start, count=3))
        told = stream.until("finished")
        server.ingest("a", event("x", first=start, last=time.time() + 240, count=4))
        told += stream.until("reopened")
    assert changes(told) == [("started", 1), ("updated", 3), ("finished", 3), ("reopened", 4)]
    assert told[-1].data == server.series(reason="BackOff")[0]


def test_a_series_that_leaves_the_filter_is_told_once_more(serve):
    server = serve("--finish-after", "1s")
    with server.stream(state="active") as stream:
        server.ingest("a", event())
        assert [message.data["state"] for message in stream.until("finished")] \
            == ["active", "finished"]


def test_a_merge_names_both_series(serve):
    server, now = serve(), time.time()
    server.ingest("a", event(first=now - 600), event(first=now))
    ids = {series["id"] for series in server.series()}
    with server.stream() as stream:
        server.ingest("a", event(first=now - 300))
        merged = stream.until("merged")[-1].data
    assert {merged["id"], merged["merged_id"]} == ids and len(ids) == 2
    assert {server.get(f"/api/v1/series/{each}")["count"] for each in ids} == {3}


def test_a_stream_resumes_where_it_was(serve):
    server = serve()
    position = server.get("/api/v1/series")["position"]
    for name in "abc":
        server.ingest("a", event(object_name=name))
    with server.stream(after=position) as stream:
        told = [stream.next() for _ in range(3)]
    assert [message.data["object"]["name"] for message in told] == list("abc")
    with server.stream(after=position, headers={"Last-Event-ID": told[1].id}) as stream:
        assert stream.next() == told[2]


def test_a_position_from_before_a_restart_resets(serve):
    server = serve()
    server.ingest("a", event())
    position = server.get("/api/v1/series")["position"]
    with server.stream() as stream:
        server.restart()
        assert stream.next() is None
    for lost in (position, "nonsense", str(2**62)):
        with server.stream(headers={"Last-Event-ID": lost}) as stream:
            assert stream.next().event == "reset"
            server.ingest("a", event(object_name=lost))
            assert stream.next().data["object"]["name"] == lost


def test_a_head_request_leaves_no_bytes_for_the_next_reply(serve):
    reply = serve().request("HEAD", "/api/v1/stream")
    assert (reply.status, reply.headers["Connection"]) == (200, "close")
