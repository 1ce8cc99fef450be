"""A model server that answers from a script, and replies for it to give."""

import json

import httpx2
import pytest

from tests.samples import CODE
from tests.stand_ins.base import Refusal
from tests.stand_ins.openai import check_request


def completion(text, finish="stop", refusal=None, usage=(1000, 200)):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    body = {"id": "c", "object": "chat.completion", "choices": [{"finish_reason": finish, "message": message}]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return httpx2.Response(200, json=body)


def declined():
    return completion(None, refusal="Not today.")


def error(status, message):
    return httpx2.Response(status, json={"error": {"message": message}}, headers={"retry-after-ms": "1"})


def _refusal(request, body):
    """Whatever its script says, it takes no chat completion that OpenAI would refuse for all its models."""
    try:
        if not request.url.path.endswith(("/messages", "/embeddings")):
            check_request(body)
    except Refusal as refusal:
        return httpx2.Response(refusal.response.status, json=refusal.response.body)
    return None


class ScriptedModel:
    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []
        # The reading of code against plan is answered apart from the script.
        self.readings = []
        self.reading = {
            "points": [],
            "faithfulness": "faithful",
            "interesting_because": "A draw.",
            "interesting": False,
        }
        # A challenge that the script does not answer next is declined, which takes one call and no execution.
        self.declines_challenges = True
        self.declined = []

    def say(self, *replies):
        self.replies += replies

    def __call__(self, request):
        body = json.loads(request.content or "{}")
        if refusal := _refusal(request, body):
            return refusal
        if "interesting_because" in json.dumps(body.get("response_format")):
            self.readings.append(body)
            return completion(json.dumps(self.reading))
        if '"rivals"' in json.dumps(body.get("response_format")) and self._declines():
            self.declined.append(body)
            return declined()
        self.requests.append(body)
        if not self.replies:
            pytest.fail("The model was asked more than its script holds.")  # an Exception would pass for an outage
        reply = self.replies.pop(0)
        if isinstance(reply, BaseException):
            raise reply
        if isinstance(reply, httpx2.Response):
            return reply
        return completion(reply if isinstance(reply, str) else json.dumps(reply))

    def _declines(self):
        return self.declines_challenges and not any(isinstance(r, dict) and "rivals" in r for r in self.replies[:1])

    def prompt(self, index=-1):
        return "\n".join(message["content"] for message in self.requests[index]["messages"])


def ideas(*names, **changes):
    def idea(name):
        return {
            "name": name,
            "hypothesis": f"{name} helps.",
            "description": "From both papers.",
            "variables": {"independent": ["boost"], "dependent": ["score"], "controlled": ["seed"]},
            "metric": "score",
            "baselines": ["no boost"],
            "pilot": "Ten draws.",
            "resources": ["numpy"],
            "codeblocks": [],
        } | changes

    return {"ideas": [idea(name) for name in names]}


def plan(**changes):
    claim = {"metric": "score", "treatment": "boosted", "baseline": "plain", "min_effect": 0.1, "mechanism": "boost"}
    params = [{"name": "size", "value": 1}]
    draft = {
        "title": "Does a boost help?",
        "hypothesis": "It does.",
        "unit": "one draw",
        "method": "Draw a number.\n\nAdd: a boost.",
        "conditions": [{"name": "plain", "description": "a draw"}, {"name": "boosted", "description": "and a boost"}],
        "metrics": [{"name": "score", "better": "higher", "low": None, "high": None, "repeatable": True}],
        "mechanisms": [{"name": "boost", "description": "adds"}],
        "claims": [claim],
        "mini_pilot": {"trials": 3, "params": params},
        "pilot": {"trials": 10, "params": params},
        "full": {"trials": 30, "params": params},
        "limits": ["It is only a draw."],
        "codeblocks": [],
        "packages": [],
    }
    return {"plan": draft | changes, "obstacle": None}


def code(cells=CODE):
    return {"cells": list(cells), "deviations": []}


def cell(source):
    return {"code": source, "obstacle": None}


def accept(*deviations):
    return {
        "reason": "It follows the plan.",
        "action": "accept",
        "patches": [],
        "deviations": list(deviations),
        "caveats": ["Too easy."],
    }


def patch(cell, source, reason="A slip."):
    return {
        "reason": reason,
        "action": "patch",
        "patches": [{"cell": cell, "source": source}],
        "caveats": [],
        "deviations": [],
    }


def rival(gain=1, name="shifted", **changes):
    """The plain draw with a constant added. A gain of 1 is all that the boost has."""
    source = f"@lab.condition\ndef {name}(trial):\n    return {{'score': trial.rng.normal() + {gain}}}"
    about = "The plain draw, moved by a constant."
    draft = {"kind": "ablation", "name": name, "about": about, "replaces": "plain", "code": source}
    return draft | {"if_it_wins": "The boost is not needed.", "tune": [], "split": None} | changes


def objections(*rivals, questions=()):
    asked = [{"cell": None, "question": question} for question in questions]
    return {"reading": "One side has a boost.", "rivals": list(rivals), "questions": asked}
