"""`improve` with a model on one of benchmarks/repositories, held against a separate test on new data.

python -m benchmarks.improve_repositories search NAME STUDY [--attempts 10]   # needs ASCIENTIST_MODEL
python -m benchmarks.improve_repositories test NAME STUDY

`test` also replays the same proposals as a tool would that runs each once and keeps every better score.
It runs the model's code outside any sandbox.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from statistics import fmean

import pandas as pd

from ascientist import Study
from ascientist.evidence.racing import gain_of
from ascientist.experiments.improving.versions import Versions
from ascientist.lab.commands.placeholders import filled
from ascientist.records.improving import search_words
from ascientist.records.plans.carried import repository_in
from ascientist.workflow.plans.carrying import carried_files

REPOSITORIES = Path(__file__).with_name("repositories")
NEW_SEEDS = range(9001, 9006)
REPLAYS = range(1, 6)


def search(name: str, study: Path, attempts: int) -> None:
    task = json.loads((REPOSITORIES / name / "task.json").read_text())
    if "design" in task:
        task["design"] = REPOSITORIES / name / task["design"]
    made = Study(study).improve(REPOSITORIES / name / "code", **task, attempts=attempts)
    print(search_words.answer(made.search, made.run))


class Test:
    def __init__(self, name: str, folder: Path, scratch: Path) -> None:
        self.case = REPOSITORIES / name
        self.study = Study(folder)
        self.search = self.study.searches()[-1]
        self.versions = Versions(
            repository_in(carried_files(folder / "searches" / self.search.id)), self.search.changes
        )
        self.scratch = scratch
        self.on_new_data = cache(self._on_new_data)

    def report(self) -> None:
        search = self.search
        run = next((run for run in self.study.status() if run.id == search.run), None)
        print(search_words.answer(search, run))
        print("Attempts:", ", ".join(change.outcome for change in search.changes), f"({search.usage})")
        if search.patch:
            patched = self._copy("patched")
            for command in ("init -q", "add .", "commit -qm first", f"am -q {self.study.folder / search.patch}"):
                subprocess.run(
                    ["git", "-c", "user.name=a", "-c", "user.email=a@b", *command.split()], cwd=patched, check=True
                )
            print("The patch on new data:", search_words.gain_words(gain_of(self._gains(patched))))
        replays = [self._keeping_every_better_score(seed) for seed in REPLAYS]
        true_gains = [fmean(self._gains(self._with(kept))) if kept else 0.0 for kept, _ in replays]
        for (kept, claimed), true in zip(replays, true_gains, strict=True):
            print(f"  Keeping every better score keeps {kept}, claims {claimed:.4g}, and gains {true:.4g} on new data")
        print(f"On average it claims {fmean(claimed for _, claimed in replays):.4g}, and gains {fmean(true_gains):.4g}")

    def _keeping_every_better_score(self, seed: int) -> tuple[list[int], float]:
        """Every run has the same seed, as in such tools. A change goes with those that it was made on top of."""
        kept: list[int] = []
        first = best = self._score(kept, seed)
        assert first is not None and best is not None
        for change in (change for change in self.search.changes if change.gain):  # the others failed or were refused
            version = sorted({*kept, *change.base, change.number})
            if (score := self._score(version, seed)) is not None and score > best:
                kept, best = version, score
        return kept, best - first

    def _score(self, version: list[int], seed: int) -> float | None:
        goal, folder = self.search.goal, self._with(version)
        files = {name: str(self.scratch / f"{name}.csv") for name in ("train", "test", "predictions")}
        if goal.design:
            table = pd.read_csv(next((self.case / "code/data").glob(f"{goal.design.data}.*")))
            test = table.sample(frac=0.25, random_state=seed)
            table.drop(test.index).to_csv(files["train"], index=False)
            test.drop(columns=goal.design.target).to_csv(files["test"], index=False)
        command = " && ".join(filter(None, [goal.check, filled(goal.command, {"seed": seed, **files})]))
        done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode:
            return None
        if goal.design:
            errors = pd.read_csv(files["predictions"]).iloc[:, 0].to_numpy() - test[goal.design.target].to_numpy()
            return -float((errors**2).mean() ** 0.5)
        return goal.sign * json.loads(done.stdout.splitlines()[-1])[goal.metric]

    def _gains(self, folder: Path) -> list[float]:
        sign, original = self.search.goal.sign, self._with([])
        return [sign * (self.on_new_data(folder, seed) - self.on_new_data(original, seed)) for seed in NEW_SEEDS]

    def _on_new_data(self, folder: Path, seed: int) -> float:
        command = [sys.executable, self.case / "new_data.py", folder, str(seed)]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1])["value"]

    def _with(self, version: list[int]) -> Path:
        folder = self._copy("-".join(map(str, [0, *version])))
        for path, text in self.versions.texts(version).items():
            (folder / path).write_text(text)
        return folder

    def _copy(self, name: str) -> Path:
        return shutil.copytree(self.case / "code", self.scratch / name, dirs_exist_ok=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["search", "test"])
    parser.add_argument("name", choices=[path.parent.name for path in REPOSITORIES.glob("*/task.json")])
    parser.add_argument("study", type=Path)
    parser.add_argument("--attempts", type=int, default=10)
    options = parser.parse_args()
    if options.part == "search":
        search(options.name, options.study, options.attempts)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            Test(options.name, options.study.absolute(), Path(temporary)).report()
