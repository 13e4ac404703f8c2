"""All that a server says of its history, to compare one database with another."""


def answers(server):
    def whole(route, **query):
        return server.all_pages(f"/api/v1/{route}", **query)

    return {
        "series": whole("series"),
        "events": whole("events"),
        "groups": whole("groups"),
        "workloads": whole("groups", by="namespace,workload"),
        "found": [series["id"] for series in whole("series", q="back-off restart")],
        "hours": [item for item in server.get("/api/v1/histogram", step="1h", by="type")["items"]
                  if item["count"]],
        "clusters": {name: [item[key] for key in ("series", "events", "count", "resource_version")]
                     for name, item in server.clusters().items()},
    }
