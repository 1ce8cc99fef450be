"""What the stand-ins share. Each is a real HTTP server on the loopback that refuses what its original refuses."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "sk-test-secret-of-the-researcher"


class Response(NamedTuple):
    status: int
    body: object  # JSON, or bytes as they are
    kind: str = "application/json"


class Refusal(Exception):
    def __init__(self, status, body):
        super().__init__(body)
        self.response = Response(status, body)


class Written(NamedTuple):
    text: str
    thinking_tokens: int
    cut: bool


def key_in(headers):
    return headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")


def tokens(text):
    return -(-len(text) // 4)


def write(answer, thinking_tokens, room):
    """Thinking comes first, and counts against the room."""
    thinking_tokens = min(thinking_tokens, room)
    text = answer[: 4 * (room - thinking_tokens)]
    return Written(text, thinking_tokens, text != answer or thinking_tokens == room)


class StandIn(ThreadingHTTPServer):
    """`answer(messages, schema)` is the model. `interruptions` are responses that go out in place of the next ones."""

    request_queue_size = 128
    path = ""

    def __init__(self, answer=lambda messages, schema: "Yes.", port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}{self.path}"
        self.answer, self.interruptions = answer, []
        self.accepted, self.refused, self.keys = [], [], set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def respond(self, path, headers, request):
        self.keys.add(key_in(headers))
        if self.interruptions:
            return self.interruptions.pop(0)
        try:
            response = self.route(path.partition("?")[0], headers, request)
        except Refusal as refusal:
            self.refused.append(json.dumps(refusal.response.body))
            return refusal.response
        if request and path.endswith(("/messages", "/completions")):
            self.accepted.append(request)
        return response

    def route(self, path, headers, request):
        raise NotImplementedError


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self.server.respond(self.path, self.headers, None))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self._send(self.server.respond(self.path, self.headers, request))

    def _send(self, response):
        content = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        with suppress(OSError):
            self.send_response(response.status)
            self.send_header("content-type", response.kind)
            self.send_header("content-length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
