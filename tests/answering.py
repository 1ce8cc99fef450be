"""A scripted model server that answers from the request alone, so that any order and any repeat gets the same reply."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.scripted import ScriptedModel, objections
from tests.served import score

REFUSALS = {
    "429": (429, {"message": "Rate limit reached", "code": "rate_limit_exceeded"}),
    "500": (500, {"message": "The server had an error"}),
    "empty account": (429, {"message": "Check your plan and billing details", "code": "insufficient_quota"}),
}


class AnsweringServer(ThreadingHTTPServer):
    """`replies` has a function of the prompt for each schema's name. A trial's question gets its score."""

    request_queue_size = 128

    def __init__(self, **replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.variables = {
            "ASCIENTIST_MODEL": "openai:gpt-5",
            "OPENAI_API_KEY": "sk-test-secret-of-the-researcher",
            "OPENAI_BASE_URL": f"http://127.0.0.1:{self.server_port}/v1",
        }
        replies.setdefault("Objections", lambda _: objections())  # with no rival, a challenge fails and runs nothing
        self.replies, self.served, self.refused = replies, Counter(), 0
        self.trouble, self._seconds, self._until = None, 0, None
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    def fail(self, how, seconds):
        """From the next request on. `how` is a key of REFUSALS, or "dropped reply"."""
        with self.lock:
            self.trouble, self._seconds, self._until = how, seconds, None

    def failing(self):
        with self.lock:
            self._until = self._until or time.monotonic() + self._seconds
            self.trouble = self.trouble if time.monotonic() < self._until else None
            self.refused += bool(self.trouble)
            return self.trouble

    def answer(self, request):
        schema, prompt = request.get("response_format", {}).get("json_schema"), request["messages"][-1]["content"]
        with self.lock:
            self.served[json.dumps(request["messages"])] += 1
            if not schema:
                return str(score(prompt))
            if "interesting_because" in json.dumps(schema):
                return json.dumps(ScriptedModel().reading)
            return json.dumps(self.replies[schema["name"]](prompt))

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        with suppress(OSError, ValueError):  # the caller was killed
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if trouble := self.server.failing():
                status, error = REFUSALS.get(trouble, (200, {}))
                self._send(status, {"error": error}, cut=trouble not in REFUSALS)
                return
            choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": self.server.answer(request)}}
            self._send(200, {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 200}})

    def _send(self, status, body, cut=False):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:5] if cut else content)

    def log_message(self, *_):
        pass
