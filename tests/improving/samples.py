"""A small repository whose true gains are known, and patches for it."""

import subprocess
from difflib import unified_diff

COMMAND = "python -S evaluate.py {seed}"
MODEL = """\
RATE = 0.1
DEPTH = 3
STYLE = "a"


def quality(rng):
    return 0.7 + 0.2 * (RATE - 0.1) + 0.03 * (DEPTH - 3)
"""
EVALUATOR = """\
import random, sys
import model
rng = random.Random(f"{sys.argv[1]} {model.RATE} {model.DEPTH} {model.STYLE}")
score = model.quality(rng) + rng.gauss(0, 0.004)
print('{"score": %r}' % score)
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def repository(folder, **more):
    return write(folder / "code", {"model.py": MODEL, "evaluate.py": EVALUATOR, **more})


def patch(old, new, text=MODEL, path="model.py"):
    assert old in text
    lines = text.splitlines(keepends=True), text.replace(old, new, 1).splitlines(keepends=True)
    return "".join(unified_diff(*lines, f"a/{path}", f"b/{path}"))


def patches(folder, **named):
    return write(folder / "patches", {f"{n}-{name}.patch": text for n, (name, text) in enumerate(named.items(), 1)})


def git(folder, *words):
    signed = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *map(str, words)]
    done = subprocess.run(signed, cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode(errors="replace")


def committed(folder):
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "First")
    return folder


def suggestion(name, old, new, path="model.py"):
    return {
        "reason": f"{name} should help.",
        "change": {"name": name, "edits": [{"path": path, "old": old, "new": new}]},
    }


NO_MORE = {"reason": "Nothing is left.", "change": None}
