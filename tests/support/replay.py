"""Serves fleetgen's files over TLS on loopback as Kubernetes watches, as fast as they are read.

All of a cluster's frames happen when it is first watched, and stay in the watch history but never
in a list, so make a new Replay for each fresh run. Other resources get 403, as under a role that
may read only Events. It is a load source: test protocol behaviour with a ControlPlane.
"""
import itertools
import json
from pathlib import Path

from . import fake_api


class _Handler(fake_api.Handler):
    def answer(self, name, path, query):
        server = self.server
        if path not in server.readable:
            return self.refuse(403, "Forbidden")
        current = server.truth[name]["resource_version"] if name in server.watched else "1"
        if query.get("watch") not in ("1", "true"):
            return self.reply({"kind": "EventList", "apiVersion": "v1",
                               "metadata": {"resourceVersion": current}, "items": []})
        if "sendInitialEvents" in query:
            return self.refuse(422, "Invalid")
        version = max(int(query.get("resourceVersion") or current), 1)
        self.begin_chunks()
        if path == "/api/v1/events":
            self.send_frames(name, version)
        server.stopping.wait(float(query.get("timeoutSeconds", 600)))
        self.chunk(b"")

    def send_frames(self, name, version):
        self.server.watched.add(name)
        with open(self.server.folder / f"{name}.jsonl", "rb") as frames:
            for _ in itertools.islice(frames, version - 1):  # Frame N has resourceVersion N + 1.
                pass
            while chunk := frames.read(16384) + frames.readline():
                self.chunk(chunk)


class Replay(fake_api.Server):
    """`with Replay(folder) as fleet:` gives fleet.kubeconfig, and fleet.truth by cluster.

    also_readable are the paths of collections that can be watched too, and stay empty.
    """

    def __init__(self, folder, port=0, also_readable=()):
        self.readable = {"/api/v1/events", *also_readable}
        self.truth, self.watched = json.loads((Path(folder) / "truth.json").read_text()), set()
        super().__init__(folder, self.truth, _Handler, port)
