"""The queries that are timed, in Tidemark's words and in VictoriaLogs'."""
import json
import urllib.parse

from .measure import show, timed


def _api(route, **query):
    return f"/api/v1/{route}?{urllib.parse.urlencode(query)}"


def _some_frame(folder):
    with open(folder / "c003.jsonl") as frames:
        frames.seek((folder / "c003.jsonl").stat().st_size // 2)
        frames.readline()
        return json.loads(frames.readline())["object"]


def everyday(folder):
    """Each: a name, Tidemark's request, VictoriaLogs' parameters, and whether it must find rows."""
    pod, newest = _some_frame(folder)["involvedObject"]["name"], {"limit": 100}
    return [
        ("Newest 100", _api("series"), {"query": "*"} | newest, True),
        ("Newest 100 Warnings of one cluster and namespace",
         _api("series", type="Warning", cluster="c003", namespace="team-5"),
         {"query": '{cluster="c003"} object.type:=Warning object.metadata.namespace:="team-5"'}
         | newest, True),
        ("One pod by name", _api("series", name=pod),
         {"query": f'object.involvedObject.name:="{pod}"'}, True),
        ("Newest 100 with a rare phrase", _api("series", q='"not found"'),
         {"query": '"not found"'} | newest, True),
        ("A word that is absent", _api("series", q="zanzibar"),
         {"query": "zanzibar"} | newest, False),
        ("Hourly histogram by type", _api("histogram", step="1h", by="type"),
         {"query": "* | stats by (_time:1h, object.type) count()"}, True),
        ("Warnings by reason and cluster", _api("groups", type="Warning", by="reason,cluster"),
         {"query": "object.type:=Warning | stats by (object.reason, cluster) count()"}, True),
    ]


def time_everyday(server, folder):
    times = {}
    for name, request, _, finds in everyday(folder):
        times[name], body = timed(server.url, request)
        assert bool(json.loads(body)["items"]) == finds, name
    return times


def show_awkward(server, folder, token):
    """token is held to the namespace team-5 in two clusters."""
    middle = _some_frame(folder)["metadata"]["creationTimestamp"]
    cursor = None
    for _ in range(100):
        cursor = server.get("/api/v1/series", limit=1000, cursor=cursor)["next"] or cursor
    for name, request, identity in [
        ("A common word", _api("series", q="container"), server.token),
        ("sort=count", _api("series", sort="count"), server.token),
        ("An old until", _api("series", until=middle), server.token),
        ("A page 100,000 series deep", _api("series", cursor=cursor), server.token),
        ("Newest 100 Events", _api("events"), server.token),
        ("Groups by workload in one namespace",
         _api("groups", by="workload", namespace="team-5"), server.token),
        ("Warnings of the last day by pattern, with `new`",
         _api("groups", type="Warning", since="24h"), server.token),
        ("Newest 100, under a scoped token", _api("series"), token),
        ("Warnings by pattern, under a scoped token", _api("groups", type="Warning"), token),
    ]:
        millis, body = timed(server.url, request, identity)
        assert json.loads(body)["items"], name
        show(name, millis, "ms")
