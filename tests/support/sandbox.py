"""Runs an installed Tidemark as a container or a hardened service would: as another user than root,
on a read-only file system that holds only the system's libraries and what is mounted."""
import functools
import json
import os
import subprocess

from .http_client import Client
from .ports import free_port
from .programs import find_program, unavailable
from .tidemark import Process, Tidemark
from .waiting import wait_until

_SYSTEM = ["--unshare-user", "--die-with-parent", "--dev", "/dev", "--ro-bind", "/proc", "/proc",
           *(word for path in ("/usr", "/lib", "/lib64", "/etc/ssl")
             for word in ("--ro-bind-try", path, path))]


@functools.cache
def _refusal():
    return subprocess.run([find_program("bwrap"), *_SYSTEM, "/usr/bin/true"], text=True,
                          capture_output=True).stderr


class Sandbox(Process):
    """mounts holds (source, target, writable). program is the binary's path outside."""

    def __init__(self, folder, program, arguments, mounts, env, user=65532):
        if _refusal():
            unavailable(f"bubblewrap cannot make a user namespace here: {_refusal()}")
        words = [*_SYSTEM, "--uid", user, "--gid", user, "--ro-bind", program, "/opt/tidemark"]
        for source, target, writable in mounts:
            words += ["--bind" if writable else "--ro-bind", source, target]
        Process.__init__(self, folder, *words, "--remount-ro", "/", "--chdir", "/", "/opt/tidemark",
                         *arguments, env={"KUBECONFIG": None, "TMPDIR": None} | env,
                         executable=find_program("bwrap"))

    def start(self):
        with open(self.folder / "sandbox.json", "w") as info:
            arguments = self.arguments
            self.arguments = ["--info-fd", info.fileno(), *arguments]
            self._popen["pass_fds"] = [info.fileno()]
            Process.start(self)
            self.arguments = arguments
        return self

    def send_signal(self, number):
        """Signals Tidemark itself: bubblewrap passes on its exit status, but no signal to it."""
        info = self.folder / "sandbox.json"
        if self.process.poll() is None:
            wait_until(lambda: "}" in info.read_text(), "the sandbox")
            os.kill(json.loads(info.read_text())["child-pid"], number)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        print(f"--- log in {self.folder}\n{self.log[-6000:]}")
        self.stop()


class SandboxedServer(Sandbox, Tidemark):
    """The same for `serve`. Only its address is overridden, to a free port on loopback."""

    def __init__(self, folder, program, arguments, mounts, env, user=65532, token=None,
                 ca_file=None, probe="/readyz"):
        self.port, self._probe = free_port(), probe
        address = f"127.0.0.1:{self.port}"
        Sandbox.__init__(self, folder, program, arguments, mounts,
                         env | {"TIDEMARK_LISTEN": address}, user)
        Client.__init__(self, f"{'https' if ca_file else 'http'}://{address}", token, ca_file)

    def start(self):
        def answers():
            if self.process.poll() is not None:
                raise RuntimeError(f"serve exited with {self.wait()}:\n{self.log[-4000:]}")
            return self.with_token(None).request("GET", self._probe).status == 200

        Sandbox.start(self)
        wait_until(answers, self._probe)
        return self
