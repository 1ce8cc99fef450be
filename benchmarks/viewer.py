"""How quickly the viewer shows one of 100,000 trials or items, timed in Chromium against real JupyterLab.

    python -m benchmarks.viewer [FOLDER]

It first runs both experiments, which takes some minutes. With FOLDER the study is kept there, for the next time.
"""

import random
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pandas as pd

from ascientist import Study
from benchmarks.workbench import UNTIL
from tests import jupyterlab
from tests.designs.cases import add_table
from tests.samples import add_experiment

TRIALS, ROUNDS, MOVES = 100_000, 3, 5
PLAN = f"""version: 2
title: A large comparison
hypothesis: It helps.
conditions: {{plain: the baseline, clever: the method}}
claims: [{{test: difference, metric: score, treatment: clever, baseline: plain, min_effect: 0}}]
stages: {{mini_pilot: {{trials: 2}}, pilot: {{trials: 8}}, full: {{trials: {TRIALS}}}}}
"""
SIMULATION = "metrics: {score: {better: higher}}\n", "{'score': trial.rng.normal() + GAIN}"
ITEMS = (
    "design: {kind: items, data: sums, id: name, answer: answer}\nmetrics: {score: {score: number_match}}\n",
    "{'prediction': trial.item['first'] + trial.item['second'] + int(trial.rng.random() > 0.6 + GAIN)}",
)

# Each resolves with the milliseconds up to the frame that shows the result.
OPEN = f"""async (code) => {{ {UNTIL}
    jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(code);
    const start = performance.now();
    jupyterapp.commands.execute("notebook:run-cell");
    return until(start, () => document.querySelector(".as-trials .as-sides"));
}}"""
CHOOSE = f"""async ([selector, value, event]) => {{ {UNTIL}
    const title = () => document.querySelector(".as-trials .as-detail h3")?.textContent;
    const control = document.querySelector(`.as-trials ${{selector}}`), before = title(), start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event(event));
    return until(start, () => title() && title() !== before);
}}"""
OPENINGS = {
    "open, in a new kernel": "pass",
    "open, with Study and pandas imported": "import pandas; from ascientist import Study",
}


def fill(study: Study) -> None:
    draw = random.Random(0)
    pairs = [(draw.randrange(1000), draw.randrange(1000)) for _ in range(TRIALS + 10)]
    question = "A shop sells {} pencils on Monday and {} on Tuesday. How many does it sell on the two days together?"
    rows = [(f"q{n}", question.format(*pair), *pair, sum(pair)) for n, pair in enumerate(pairs)]
    add_table(study, "sums", pd.DataFrame(rows, columns=["name", "question", "first", "second", "answer"]))
    for keys, returned in (SIMULATION, ITEMS):
        cells = [
            f"@lab.condition\ndef {name}(trial):\n    return {returned.replace('GAIN', gain)}"
            for name, gain in (("plain", "0"), ("clever", "0.1"))
        ]
        (run,) = study.run(
            add_experiment(study, ["from ascientist import lab", *cells], PLAN + keys), stage="full"
        ).runs
        assert run.status == "completed", run.reason


def measure(page, study: Study, run: str) -> dict[str, list[float]]:
    frame, draw = study.trials(run), random.Random(0)
    keys = frame["item" if "item" in frame else "seed"].unique()
    assert len(keys) == TRIALS
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for name, imported in OPENINGS.items():
            jupyterlab.restart_kernel(page)  # so that no trial is in memory
            jupyterlab.command(page, "notebook:clear-all-cell-outputs")
            jupyterlab.execute(page, imported)
            times[name].append(page.evaluate(OPEN, f"from ascientist import Study\nStudy().view({run!r})"))
        for position in draw.sample(range(2, TRIALS), MOVES):
            times["go to one"].append(page.evaluate(CHOOSE, [".as-pager input", position, "change"]))
        sort = [".as-toolbar .as-choice:nth-of-type(2) select", "gap", "change"]
        times["sort by the gap"].append(page.evaluate(CHOOSE, sort))
        for name in ("the first search", "a later search"):
            times[name].append(page.evaluate(CHOOSE, ["input[type=search]", str(draw.choice(keys)), "input"]))
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        study = Study(Path(sys.argv[1] if sys.argv[1:] else scratch, "study"), quiet=True).init()
        if not study.status():
            fill(study)
        with jupyterlab.lab(study.folder) as address, jupyterlab.browser(shutil.which("chromium")) as browser:
            page = jupyterlab.open_workbench(browser, address)
            measured = {noun: measure(page, study, run) for noun, run in (("trials", "run-1"), ("items", "run-2"))}
    for noun, times in measured.items():
        print(f"{TRIALS:,} {noun}")
        for name, values in times.items():
            print(f"  {name}: median {statistics.median(values):.0f} ms, slowest {max(values):.0f} ms")


if __name__ == "__main__":
    main()
