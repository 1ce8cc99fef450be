"""How long the view of findings takes to show a finding of 100,000 trials, and a question of it to be answered.

python -m benchmarks.findings
"""

import statistics
import tempfile
import time
from contextlib import chdir

from ascientist import ui
from benchmarks.speed import pilot
from tests.samples import CODE, PLAN

TRIALS, ROUNDS = 100_000, 5


def main():
    for name, plan in {"no version": PLAN, "version 2": f"version: 2\n{PLAN}"}.items():
        study, run = pilot(TRIALS, CODE, plan)
        seconds = []
        for _ in range(ROUNDS):
            began = time.perf_counter()
            board = ui.FindingsBoard(study, current=run.id)
            seconds.append(time.perf_counter() - began)
            assert board._page["finding"]["plots"]
            board.close()
        began = time.perf_counter()
        answer = study.ask(run.id, "What are the means?", code="trials.groupby('condition')['score'].mean()")
        assert not answer.error
        print(
            f"A plan of {name}, {TRIALS:,} trials: its page in {statistics.median(seconds):.2f} s, "
            f"an answer in {time.perf_counter() - began:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
