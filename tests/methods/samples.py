"""References, repositories and a model for a small method: a draw with a boost."""

import json
import os
import subprocess
import threading

from tests import scripted
from tests.samples import CODE

PAPER = "# Boosting of noisy draws\n\nA boost adds a constant to a draw: $y_i = x_i + b$. It is cheap."
REFERENCE_CODE = "import math\n\n\ndef add_boost(draw, size):\n    return draw + size\n"
MODULE = f"%%writefile boosting.py\n{CODE[0]}\n\n\n{CODE[1]}"
CELLS = [MODULE, f"{CODE[0]}\nfrom boosting import boost", CODE[2]]
ATOMS = [
    {"name": "boost", "definition": "Adds a constant.", "without": "Nothing is added.", "search": "constant"},
    {"name": "sampling", "definition": "A normal draw.", "without": None, "search": "gaussian"},
]


def repository(folder, files=None, date="2024-01-01T00:00:00Z"):
    """Commits these files, and returns the commit."""
    files = {"README.md": "Boosting of noisy draws.", "boost.py": REFERENCE_CODE} if files is None else files
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git = ["git", "-C", folder, "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "A change"]):
        subprocess.run([*git, *command], check=True, env=os.environ | {"GIT_COMMITTER_DATE": date})
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def profile(quote="$y_i = x_i + b$", lines=(4, 5), again=None):
    return {
        "in_paper": quote and {"passage": 1, "quote": quote},
        "in_code": lines and {"snippet": 1, "first_line": lines[0], "last_line": lines[1]},
        "formula": "y = x + b",
        "notes": "",
        "search_again": again,
    }


def advice(status="faithful", finding="It is right.", cell=1):
    first = {"concept": "boost", "finding": finding, "status": status, "cell": cell}
    return {"checks": [first, {"concept": "sampling", "finding": "It draws.", "status": "faithful", "cell": 3}]}


def score(points, cell=1):
    return {"reasons": [{"cell": cell, "reason": "The boost is added."}], "score": points}


class Team:
    """Stands in for a scripted model's list of replies. Each task is known by a field of its schema.

    `say` gives replies that come before the task's usual one, and `asked` keeps each task's prompts.
    """

    def __init__(self, model):
        self._first, self._waiting, self.asked = {}, {}, {}
        model.replies = model.requests = self
        model.declines_challenges = False

    def say(self, task, *replies):
        self._first.setdefault(task, []).extend(replies)

    def append(self, request):
        self._waiting[threading.get_ident()] = request

    def pop(self, _):
        request = self._waiting[threading.get_ident()]
        schema = json.dumps(request["response_format"])
        task = next(task for task, field in _FIELDS.items() if f'"{field}"' in schema)
        prompt = "\n".join(message["content"] for message in request["messages"])
        self.asked.setdefault(task, []).append(prompt)
        if task == "profile" and "`sampling`" in prompt:
            return profile(None, None)
        if self._first.get(task):
            return self._first[task].pop(0)
        return scripted.declined() if task == "challenge" else _USUAL[task]

    def everything(self, *but):
        return "\n".join(prompt for task, prompts in self.asked.items() if task not in but for prompt in prompts)


_FIELDS = {
    "challenge": "rivals",
    "concepts": "concepts",
    "profile": "search_again",
    "development": "testing",
    "plan": "obstacle",
    "reflect": "patches",
    "build": "cells",
    "advise": "checks",
    "judge": "reasons",
    "diverge": "gaps",
    "score": "judgements",
    "follow_up": "ideas",
    "outline": "captions",
    "revision": "checklist",
    "compare": "clarity",
    "task": "method_names",
    "develop": "motivation",
    "section": "text",
}
_USUAL = {
    "concepts": {"concepts": ATOMS},
    "profile": profile(),
    "development": {"data": "Draws.", "model": "A sum.", "training": "None.", "testing": "Against plain draws."},
    "plan": scripted.plan(),
    "build": scripted.code(CELLS),
    "reflect": scripted.accept(),
    "advise": advice(),
    "judge": score(4),
    "follow_up": scripted.ideas("A smaller boost"),
    "outline": {"title": "A boost", "sections": [{"heading": "Results", "content": "The gain."}], "captions": []},
    "section": {"text": "The gain is {{run-1.claim1.estimate}} [@paper-1]."},
    "revision": {"checklist": [], "sections": []},
    "compare": dict.fromkeys(("motivation", "method", "novelty", "experiments", "clarity"), "Alike.") | {"rating": 1},
}
