"""Clusters and names that are configured and never answer."""
import contextlib
import json
import os

from .control_plane import kubeconfig_for
from .ports import free_port
from .waiting import wait_until


def unreachable_kubeconfig(folder, *names):
    """Writes folder/unreachable, with a context for each name on a loopback port that is closed."""
    clusters = {name: {"server": f"https://127.0.0.1:{free_port()}"} for name in names}
    path = folder / "unreachable"
    path.write_text(json.dumps(kubeconfig_for(clusters, dict.fromkeys(names, {"token": "x"}))))
    return path


class HangingResolver:
    """With `env`, a look-up of HOST hangs before it sends anything: glibc first reads the aliases
    of a name without dots, and these are a pipe that stays silent."""

    HOST = "nowhere"

    def __init__(self, folder):
        self.env, self._writer = {"HOSTALIASES": folder / "aliases"}, None
        os.mkfifo(self.env["HOSTALIASES"])

    def await_look_up(self):
        def has_reader():
            with contextlib.suppress(OSError):
                self._writer = os.open(self.env["HOSTALIASES"], os.O_WRONLY | os.O_NONBLOCK)
            return self._writer

        wait_until(has_reader, "a look-up")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._writer:
            os.close(self._writer)
