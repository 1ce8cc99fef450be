"""Puts a stand-in in front of a real model, which any OpenAI-compatible server may give.

python -m tests.stand_ins anthropic 8770 http://127.0.0.1:8765/v1 MODEL
"""

import sys
import threading

import httpx2

from tests.stand_ins.anthropic import Anthropic
from tests.stand_ins.gemini import Gemini
from tests.stand_ins.ollama import Ollama
from tests.stand_ins.openai import OpenAI

KINDS = {"anthropic": Anthropic, "openai": OpenAI, "ollama": Ollama, "gemini": Gemini}


def main(kind, port, address, model):
    def answer(messages, schema):
        request = {"model": model, "messages": messages}
        if schema:
            request["response_format"] = {"type": "json_schema", "json_schema": {"name": "Reply", "schema": schema}}
        response = httpx2.post(f"{address}/chat/completions", json=request, timeout=None).raise_for_status()
        return response.json()["choices"][0]["message"]["content"]

    with KINDS[kind](answer, int(port)) as server:
        print(*(f"{name}={value}" for name, value in server.variables().items()), flush=True)
        try:
            threading.Event().wait()
        finally:
            print(f"{len(server.accepted)} requests were accepted, and these were refused:", *server.refused, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
