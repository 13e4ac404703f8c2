"""The black-box test harness: real control planes, the real binary, and ways to wait on them.

Tests take servers from the fixtures in tests/conftest.py and everything else from here:

    def test_an_event_is_counted(cluster, namespace, serve):
        server = serve("--namespace", namespace, kubeconfig=cluster.kubeconfig)
        cluster.create(event(namespace=namespace, count=7))
        wait_until(lambda: server.total() == 7)
"""
from .control_plane import ControlPlane
from .events import event, event_list, new_style_event, parse_time, timestamp
from .http_client import Client, HttpError, Response, Stream
from .metrics import Metrics
from .paths import BINARY, DUMPS, FIXTURES, ROOT
from .ports import free_port
from .programs import find_program, unavailable
from .replay import Replay
from .tidemark import Process, Tidemark, run
from .waiting import wait_until

__all__ = [
    "BINARY", "DUMPS", "FIXTURES", "ROOT", "Client", "ControlPlane", "HttpError", "Metrics",
    "Process", "Replay", "Response", "Stream", "Tidemark", "event", "event_list", "find_program",
    "free_port", "new_style_event", "parse_time", "run", "timestamp", "unavailable", "wait_until",
]
