"""format=csv and format=jsonl."""
import csv
import gzip
import io
import json

import pytest

from support import event

SERIES = 2300
MESSAGES = ['=HYPERLINK("http://x")', "+1", "-2", "@SUM(A1)", "\t=1", "  =1"]


@pytest.fixture(scope="module")
def server(module_serve):
    server = module_serve()
    server.ingest("bulk", *(event(object_name=f"pod-{i}", reason=f"R{i}") for i in range(SERIES)))
    server.ingest("odd", *(event(object_name=f"pod-{i}", message=message)
                           for i, message in enumerate(MESSAGES)))
    server.ingest("plain", event(object_name="cart-7d9c8b6f5d-x2x4z", count=3, action="Pulling",
                                 message='a "b", c;\nd ü', related={"kind": "Node", "name": "n"}))
    return server


def rows(server, route, **query):
    reply = server.request("GET", f"/api/v1/{route}", format="csv", **query)
    assert reply.status == 200 and reply.headers["Content-Type"].startswith("text/csv")
    table = list(csv.reader(io.StringIO(reply.text, newline="")))
    assert {len(row) for row in table} == {len(table[0])}
    return [dict(zip(table[0], row)) for row in table[1:]]


def flatten(item):
    """What the manual says that a JSON item is in CSV."""
    flat = {}
    for name, value in item.items():
        if name == "key":
            flat |= value
        elif name in ("object", "related", "workload"):
            flat |= flatten({f"{name}_{part}": text for part, text in value.items()})
        elif name == "labels":
            flat[name] = ",".join(map("=".join, value.items()))
        elif name == "clusters":
            flat[name] = ",".join(cluster["name"] for cluster in value)
        elif isinstance(value, list):
            flat[name] = "\n".join(map(str, value))
        else:
            flat[name] = "" if value is None else value if isinstance(value, str) \
                else json.dumps(value)
    return flat


@pytest.mark.parametrize("route", ["series", "events", "groups?by=cluster,reason", "clusters",
                                   "histogram?by=type&step=1w"])
def test_csv_has_a_column_for_each_field(server, route):
    items = server.get(f"/api/v1/{route}", cluster="plain")["items"]
    assert items and rows(server, route, cluster="plain") == [flatten(item) for item in items]


@pytest.mark.parametrize("route", ["series", "events", "groups"])
def test_an_export_is_the_whole_result(server, route):
    items = server.all_pages(f"/api/v1/{route}", cluster="bulk")
    reply = server.request("GET", f"/api/v1/{route}", cluster="bulk", format="jsonl", limit=5,
                           headers={"Accept-Encoding": "gzip"})
    assert [json.loads(line) for line in gzip.decompress(reply.body).splitlines()] == items
    assert len(items) == len(rows(server, route, cluster="bulk")) == SERIES


def test_an_empty_export_has_only_its_header(server):
    assert server.request("GET", "/api/v1/groups?cluster=none&by=node&format=csv").text \
        == "node,count,first_seen,last_seen,message,clusters,new\r\n"
    assert server.request("GET", "/api/v1/series?cluster=none&format=jsonl").body == b""


def test_formulas_stay_text(server):
    assert sorted(row["message"] for row in rows(server, "series", cluster="odd")) \
        == sorted("'" + message for message in MESSAGES)
