"""Clusters that are configured and never answer."""
import json

from .control_plane import kubeconfig_for
from .ports import free_port


def unreachable_kubeconfig(folder, *names):
    """Writes folder/unreachable, with a context for each name on a loopback port that is closed."""
    clusters = {name: {"server": f"https://127.0.0.1:{free_port()}"} for name in names}
    path = folder / "unreachable"
    path.write_text(json.dumps(kubeconfig_for(clusters, dict.fromkeys(names, {"token": "x"}))))
    return path
