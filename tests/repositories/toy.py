"""A small repository that estimates a centre, and what a model might say of it."""

import subprocess

from tests import scripted

MEASURE = """\
import json
import random
import sys

from estimator import estimate

draws = random.Random(int(sys.argv[1]))
size = int(sys.argv[2]) if len(sys.argv) > 2 else 21
errors = [abs(estimate([draws.gauss(0, draws.choice([1, 1, 20])) for _ in range(size)])) for _ in range(30)]
print(json.dumps({"error": sum(errors) / len(errors)}))
"""
ESTIMATOR = "def estimate(values):\n    return sum(values) / len(values)\n"
COMMAND = "python -S measure.py {seed}"
MEAN, MEDIAN = "sum(values) / len(values)", "sorted(values)[len(values) // 2]"

PLAN = f"""\
version: 2
title: Is a larger sample better?
hypothesis: It is.
conditions:
  few: {{about: 21 values, command: "{COMMAND}"}}
  many: {{about: 200 values, command: "{COMMAND} 200"}}
repository: {{edit: estimator.py}}
metrics: {{error: {{better: lower}}}}
claims: [{{test: difference, metric: error, treatment: many, baseline: few, min_effect: 0.1}}]
stages: {{mini_pilot: {{trials: 1}}, pilot: {{trials: 4}}, full: {{trials: 10}}}}
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def repository(folder, **more):
    return write(folder, {"measure.py": MEASURE, "estimator.py": ESTIMATOR} | more)


def git(folder, *arguments):
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments], cwd=folder, check=True)


def state_of(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def plan(**changes):
    claim = {"metric": "error", "treatment": "median", "baseline": "mean", "min_effect": 0.1, "mechanism": "middle"}
    draft = {
        "conditions": [
            {"name": "mean", "description": "the code as it stands", "command": COMMAND},
            {"name": "median", "description": "with the median", "command": ""},
        ],
        "metrics": [{"name": "error", "better": "lower", "low": 0, "high": None, "repeatable": True}],
        "mechanisms": [{"name": "middle", "description": "takes the middle value"}],
        "claims": [claim],
        "mini_pilot": {"trials": 1, "params": ""},
        "pilot": {"trials": 4, "params": ""},
        "full": {"trials": 10, "params": ""},
        "seed_makes_test_data": True,
    }
    return scripted.plan(**draft | changes)


def cells(path="estimator.py", new=MEDIAN):
    return [
        f"@lab.mechanism(off=lambda: [])\ndef middle():\n    return [({path!r}, {MEAN!r}, {new!r})]",
        f"@lab.condition\ndef median(trial):\n    return lab.command({COMMAND!r}, trial, edits=middle())",
    ]


def rival(name, command=COMMAND, edits=()):
    return f"@lab.condition\ndef {name}(trial):\n    return lab.command({command!r}, trial, edits={list(edits)!r})"
