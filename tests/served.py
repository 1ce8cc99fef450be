"""A real HTTP server that speaks OpenAI's API, and an experiment that calls it."""

import json
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ascientist import lab
from ascientist.lab import gateway

KEY = "sk-test-secret-of-the-researcher"
PRICED = '[prices]\n"openai:served" = {input = 10, output = 50}\n'

ASKING_PLAN = """\
title: Does a hint help?
hypothesis: It does.
unit: one question
conditions:
  plain: the question alone
  hinted: the question with a hint
metrics:
  score: {better: higher}
mechanisms:
  hint: adds the hint
claims:
  - {test: difference, metric: score, treatment: hinted, baseline: plain, min_effect: 0.1, mechanism: hint}
uses_model: [plain, hinted]
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 6}
  full: {trials: 12}
"""
ASKING = (
    "from ascientist import lab",
    "@lab.mechanism(off=lambda question: question)\ndef hint(question):\n    return question + ' Think.'",
    "def question(trial):\n    return f'What is {trial.rng.integers(10**6)}?'\n\n\n"
    "@lab.condition\ndef plain(trial):\n    return {'score': float(trial.ask(question(trial)))}\n\n\n"
    "@lab.condition\ndef hinted(trial):\n    return {'score': float(trial.ask(hint(question(trial))))}",
)


def trial(seed=1, condition="plain", off=None):
    gateway._run(lambda: None)
    return lab.Trial(seed, "pilot", {}, condition, off)


def score(prompt):
    return zlib.crc32(prompt.encode()) % 1000 / 2000 + ("Think" in prompt)


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.times, self.refusals = [], [], []
        self.reply = lambda request: str(score(request["messages"][-1]["content"]))
        self.delay, self.usage = 0, (100, 10)
        self.waiting = self.most_at_once = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        with server.lock:
            server.requests.append(request)
            server.times.append(time.monotonic())
            server.waiting += 1
            server.most_at_once = max(server.most_at_once, server.waiting)
            status, headers = server.refusals.pop(0) if server.refusals else (200, {})
        time.sleep(server.delay)
        usage = {"prompt_tokens": server.usage[0], "completion_tokens": server.usage[1]}
        if status != 200:
            body = {"error": {"message": "not now"}}
        elif self.path.endswith("/embeddings"):
            rows = [{"index": n, "embedding": [len(text), 0.5]} for n, text in enumerate(request["input"])]
            body = {"data": rows[::-1], "usage": usage}
        else:
            message = {"role": "assistant", "content": server.reply(request)}
            body = {"choices": [{"finish_reason": "stop", "message": message}], "usage": usage}
        with server.lock:
            server.waiting -= 1
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
