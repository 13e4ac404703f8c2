"""A small HTTP client for loopback servers. It ignores proxies and never follows a redirect."""
import copy
import dataclasses
import http.client
import json
import queue
import socket
import ssl
import threading
import time
import urllib.parse

from .waiting import PATIENCE


@dataclasses.dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        return json.loads(self.body)


class HttpError(AssertionError):
    """A status other than 2xx, where the test expected success."""

    def __init__(self, request, response):
        super().__init__(f"{request}: {response.status} {response.body[:1000]!r}")
        self.response, self.status = response, response.status


class Client:
    """Requests to one server.

    request() gives the Response whatever its status. get(), post() and delete() give the JSON of a
    success and raise HttpError otherwise. Keyword arguments become the query; a list repeats its
    key. A path may hold a query of its own, for keys such as `reason!=`.
    """

    def __init__(self, url, token=None, ca_file=None):
        self.url, self.token, self.ca_file = url, token, ca_file

    def with_token(self, token):
        other = copy.copy(self)
        other.token = token
        return other

    def send(self, method, path, body=None, headers=None, timeout=PATIENCE, query=None):
        """Sends a request and returns its connection, with the reply unread."""
        url, sent = urllib.parse.urlsplit(self.url), {}
        if url.scheme == "https":
            context = ssl.create_default_context(cafile=self.ca_file)
            connection = http.client.HTTPSConnection(url.netloc, timeout=timeout, context=context)
        else:
            connection = http.client.HTTPConnection(url.netloc, timeout=timeout)
        if self.token:
            sent["Authorization"] = f"Bearer {self.token}"
        if isinstance(body, (dict, list)):
            body, sent["Content-Type"] = json.dumps(body), "application/json"
        if isinstance(body, str):
            body = body.encode()
        pairs = {key: str(value).lower() if isinstance(value, bool) else value
                 for key, value in (query or {}).items() if value is not None}
        if pairs:
            path += ("&" if "?" in path else "?") + urllib.parse.urlencode(pairs, doseq=True)
        connection.request(method, url.path + path, body, sent | (headers or {}))
        return connection

    def request(self, method, path, body=None, headers=None, **query):
        connection = self.send(method, path, body, headers, query=query)
        try:
            reply = connection.getresponse()
            return Response(reply.status, reply.headers, reply.read())
        finally:
            connection.close()

    def call(self, method, path, body=None, headers=None, **query):
        response = self.request(method, path, body, headers, **query)
        if response.status // 100 != 2:
            raise HttpError(f"{method} {path} {query}", response)
        return response.json() if response.body else None

    def get(self, path, **query):
        return self.call("GET", path, **query)

    def post(self, path, body=b"", **query):
        return self.call("POST", path, body, **query)

    def delete(self, path, **query):
        return self.call("DELETE", path, **query)

    def all_pages(self, path, **query):
        """The items of every page of one of Tidemark's lists."""
        items, query = [], {"limit": 1000} | query
        while True:
            page = self.get(path, **query)
            items += page["items"]
            if not page["next"]:
                return items
            query["cursor"] = page["next"]

    def stream(self, path="/api/v1/stream", headers=None, **query):
        return Stream(self.send("GET", path, headers=headers, query=query))


@dataclasses.dataclass
class Message:
    """One server-sent event. data is parsed JSON, or None."""
    event: str
    id: str | None
    data: object


class Stream:
    """Server-sent events, read in the background. Use it in a `with` block."""

    def __init__(self, connection):
        self._socket, self._reply = connection.sock, connection.getresponse()
        self.headers, self.comments = self._reply.headers, 0
        if self._reply.status != 200:
            raise HttpError("stream", Response(self._reply.status, self.headers,
                                               self._reply.read()))
        self._socket.settimeout(None)
        self._messages = queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        fields = {}
        try:
            for line in self._reply:
                name, colon, value = line.decode().rstrip("\r\n").partition(":")
                if name:
                    fields[name] = value.removeprefix(" ")
                elif colon:
                    self.comments += 1
                else:
                    if "event" in fields or "data" in fields:
                        self._messages.put(fields)
                    fields = {}
        except (OSError, http.client.HTTPException):
            pass  # A cut connection is an end like any other.
        self._messages.put(None)

    def next(self, timeout=PATIENCE):
        """The next Message, or None once the server has closed the stream."""
        try:
            fields = self._messages.get(timeout=max(timeout, 0))
        except queue.Empty:
            raise AssertionError("the stream stayed silent") from None
        if fields is None:
            self._messages.put(None)
            return None
        return Message(fields.get("event", "message"), fields.get("id"),
                       json.loads(fields.get("data") or "null"))

    def until(self, wanted, timeout=PATIENCE):
        """All messages up to the first that is wanted: an event's name, or a predicate."""
        seen, deadline = [], time.monotonic() + timeout
        while message := self.next(deadline - time.monotonic()):
            seen.append(message)
            if wanted(message) if callable(wanted) else message.event == wanted:
                return seen
        raise AssertionError(f"the stream ended after {seen}")

    def close(self):
        try:
            self._socket.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass  # The server closed it first.
        self._reader.join()
        self._reply.close()
        self._socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
