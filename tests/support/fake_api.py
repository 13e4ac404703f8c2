"""What every stand-in for kube-apiserver needs: HTTPS on loopback, JSON replies and chunks."""
import http.server
import json
import ssl
import sys
import threading
import urllib.parse
from pathlib import Path

from .control_plane import kubeconfig_for
from .programs import make_certificate


class Handler(http.server.BaseHTTPRequestHandler):
    """Serves clusters under /clusters/NAME. Subclasses give answer(name, path, query)."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        name, path = self.server.names[0], url.path  # Some tools cannot take a path prefix.
        if path.startswith("/clusters/"):
            name, _, rest = path.removeprefix("/clusters/").partition("/")
            path = "/" + rest
        if name in self.server.names:
            self.answer(name, path, dict(urllib.parse.parse_qsl(url.query)))
        else:
            self.refuse(404, "NotFound")

    def reply(self, body, code=200):
        data = json.dumps(body).encode()
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def refuse(self, code, reason):
        self.reply(status(code, reason), code)

    def begin_chunks(self):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def chunk(self, data):
        """Sends one chunk; an empty one ends the reply."""
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))


def status(code, reason):
    return {"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": reason,
            "message": reason, "code": code}


class Server(http.server.ThreadingHTTPServer):
    """Serves in the background inside a `with` block. `kubeconfig` has a context for each name."""

    request_queue_size = 1024

    def __init__(self, folder, names, handler, port=0):
        super().__init__(("127.0.0.1", port), handler)
        self.folder, self.names = Path(folder).resolve(), list(names)
        self.stopping = threading.Event()
        certificate, key = make_certificate(self.folder)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True,
                                          do_handshake_on_connect=False)
        clusters = {name: {"server": f"https://127.0.0.1:{self.server_port}/clusters/{name}",
                           "certificate-authority": str(certificate)} for name in self.names}
        self.kubeconfig = self.folder / "kubeconfig"
        self.kubeconfig.write_text(json.dumps(
            kubeconfig_for(clusters, {name: {"token": "simulated"} for name in self.names})))

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):  # Clients hang up on watches all the time.
            super().handle_error(request, client_address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()
