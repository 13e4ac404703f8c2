"""Serves simulated clusters as kube-apiserver would: discovery, paged lists, gets and watches."""
import collections
import itertools
import json
import re
import threading
import time

from support import fake_api

from .cluster import API_VERSIONS

KINDS = {f"{kind.lower()}s": kind for kind in API_VERSIONS}
CLUSTER_SCOPED = {"Namespace", "Node"}
PATH = re.compile(r"/(?:api|apis(?=/[^/]+/))/(?P<version>(?:[a-z.]+/)?v\d)"
                  r"(?:(?:/namespaces/(?P<namespace>[^/]+))?/(?P<resource>[a-z]+)"
                  r"(?:/(?P<name>[^/]+))?)?")
META = "meta.k8s.io/v1"


def _discovery(path, version):
    if path == "/api":
        return {"kind": "APIVersions", "versions": ["v1"]}
    if path == "/apis":
        versions = [{"groupVersion": name, "version": name.split("/")[1]}
                    for name in sorted(set(API_VERSIONS.values()) - {"v1"})]
        return {"kind": "APIGroupList", "apiVersion": "v1",
                "groups": [{"name": entry["groupVersion"].split("/")[0], "versions": [entry],
                            "preferredVersion": entry} for entry in versions]}
    return {"kind": "APIResourceList", "groupVersion": version,
            "resources": [{"name": resource, "singularName": kind.lower(), "kind": kind,
                           "namespaced": kind not in CLUSTER_SCOPED,
                           "verbs": ["get", "list", "watch"]}
                          for resource, kind in KINDS.items() if API_VERSIONS[kind] == version]}


class _Handler(fake_api.Handler):
    def answer(self, name, path, query):
        self.cluster, match = self.server.fleet[name], PATH.fullmatch(path)
        self.partial = "as=PartialObjectMetadata" in self.headers.get("Accept", "")
        if time.time() >= self.cluster.refuse_from:
            return self.refuse(401, "Unauthorized")
        if path in ("/api", "/apis") or match and not match["resource"]:
            return self.reply(_discovery(path, match and match["version"]))
        if not match or match["resource"] not in KINDS:
            return self.refuse(404, "NotFound")
        kind, namespace = KINDS[match["resource"]], match["namespace"]
        if match["name"]:
            data = self.cluster.objects[kind].get((namespace or "", match["name"]))
            return self.reply(self.shape(data)) if data else self.refuse(404, "NotFound")
        if query.get("watch") in ("1", "true"):
            return self.watch(kind, namespace, query)
        self.list(kind, namespace, query)

    def shape(self, data):
        body = json.loads(data)
        if self.partial:
            return {"kind": "PartialObjectMetadata", "apiVersion": META,
                    "metadata": body["metadata"]}
        return body

    def list(self, kind, namespace, query):
        if token := query.get("continue"):
            if not (snapshot := self.server.snapshots.get(token)):
                return self.refuse(410, "Expired")
            version, items = snapshot
        else:
            with self.cluster.changed:
                version = self.cluster.version
                items = [data for key, data in self.cluster.objects[kind].items()
                         if namespace in (None, key[0])]
        limit, metadata = int(query.get("limit", 0)) or len(items), {}
        if items[limit:]:
            metadata["continue"] = self.server.keep((version, items[limit:]))
        self.reply({"kind": f"{'PartialObjectMetadata' if self.partial else kind}List",
                    "apiVersion": META if self.partial else API_VERSIONS[kind],
                    "metadata": metadata | {"resourceVersion": str(version)},
                    "items": [self.shape(data) for data in items[:limit]]})

    def watch(self, kind, namespace, query):
        if "sendInitialEvents" in query:
            return self.refuse(422, "Invalid")
        cluster = self.cluster
        version = int(query.get("resourceVersion") or cluster.version)
        end = time.time() + int(query.get("timeoutSeconds", 600))
        self.begin_chunks()
        while time.time() < min(end, cluster.refuse_from) and not self.server.stopping.is_set():
            with cluster.changed:
                cluster.changed.wait_for(lambda: cluster.version > version, 1)
                behind = max(cluster.version - version, 0)
                changes = list(itertools.islice(reversed(cluster.history), behind))
            if len(changes) < behind:
                self.frame("ERROR", fake_api.status(410, "Expired"))
                break
            version += behind
            for change in reversed(changes):
                if change.kind == kind and namespace in (None, change.namespace):
                    self.frame(change.type, self.shape(change.data))
        self.chunk(b"")

    def frame(self, type, body):
        self.chunk(json.dumps({"type": type, "object": body}).encode() + b"\n")


class Simulator(fake_api.Server):
    """Serves a fleet inside a `with` block. Its clusters stand still until run_clock()."""

    def __init__(self, folder, fleet):
        super().__init__(folder, fleet, _Handler)
        self.fleet, self.snapshots = fleet, collections.OrderedDict()
        self._tokens, self._lock = itertools.count(), threading.Lock()

    def keep(self, snapshot):
        """Keeps the rest of a list for a while, and returns its continue token."""
        with self._lock:
            token = f"page-{next(self._tokens)}"
            self.snapshots[token] = snapshot
            if len(self.snapshots) > 256:
                self.snapshots.popitem(last=False)
            return token

    def run_clock(self):
        def run():
            while not self.stopping.wait(0.25):
                for cluster in self.fleet.values():
                    cluster.advance(time.time())

        threading.Thread(target=run, daemon=True).start()
