"""Loopback ports that no other test process will be given."""
import fcntl
import os
import random
import socket
import tempfile
from pathlib import Path

# Below Linux's ephemeral range, so that no outgoing connection takes a port between restarts.
_RANGE = range(20000, 32000)
_claims = os.open(Path(tempfile.gettempdir()) / f"tidemark-test-ports-{os.getuid()}",
                  os.O_CREAT | os.O_RDWR, 0o600)
_mine = set()


def free_port():
    """A free port, claimed until this process ends by locking its byte in a shared file."""
    for port in random.SystemRandom().sample(_RANGE, 500):
        if port in _mine:
            continue
        try:
            fcntl.lockf(_claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            continue
        _mine.add(port)
        return port
    raise RuntimeError(f"no free loopback port in {_RANGE}")
