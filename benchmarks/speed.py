"""The figures of speed. Each ratio is of two things that take turns in one run, by their median times.

python benchmarks/speed.py [stage repair waiting cores harness start study ending notebook report]
                           [--sandbox NAME] [--rounds N]
"""

import argparse
import json
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import nbformat

from ascientist import Study
from ascientist.experiments.notebooks.cells import parse_cells
from ascientist.experiments.notebooks.execution import execute_stage
from ascientist.experiments.notebooks.rendering import render
from ascientist.experiments.planning.plan_file import read_plan
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.versions import Cell
from ascientist.records.settings import SandboxSettings
from ascientist.sandbox.choice import choose
from ascientist.sandbox.conversation import Standby
from ascientist.workflow.findings.run_reports import write_reports
from tests.samples import CODE, PLAN, ROOT, add_experiment, configure, make_plan, with_boost
from tests.served import ASKING, ASKING_PLAN, ModelServer

# Without the grammar that JupyterLab's install adds, which would make plain papermill seconds slower.
PAPERMILL = "import sys; sys.modules['rfc3987_syntax'] = None; from papermill.cli import papermill; papermill()"
REPLY_SECONDS, LOOP = 1.0, 1_500_000
_studies = count()


def seconds_of(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def cpu_seconds_of(work):
    """The user and system time of the processes that the work starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def medians(rounds, *works, clock=seconds_of):
    """After one round that fills the caches."""
    times = [[clock(work) for work in works] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def compare(what, ours, theirs):
    print(f"{what}: {ours:.3f} s against {theirs:.3f} s, {ours / theirs:.2f} times", flush=True)


def command(*words):
    return partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True)


def experiments():
    knn = ROOT / "examples" / "knn-scaling"
    yield "scikit-learn", read_plan(knn / "plan.yaml"), parse_cells((knn / "experiment.py").read_text())
    yield "NumPy", make_plan(mechanism="boost"), [Cell(source=source) for source in CODE]


def against_papermill(options, stage, standby):
    sandbox = choose(SandboxSettings(backend=options.sandbox), prepare=print)
    for name, plan, cells in experiments():
        nbformat.write(render(plan, cells, stage, Draw(1)), "plain.ipynb")
        patches = count()

        def sandboxed(plan=plan, cells=cells, patches=patches):
            patched = [*cells, Cell(source=f"patch = {next(patches)}")] if standby else cells
            execution = execute_stage(sandbox, plan, patched, {}, stage, Draw(1), 300, lambda *_: None, standby=standby)
            assert execution.results, execution.problem

        plain = command("-c", PAPERMILL, "plain.ipynb", "out.ipynb", "--no-progress-bar")
        compare(f"{name}, {stage}, {sandbox.name}", *medians(options.rounds, sandboxed, plain))


def stage(options):
    """One sandboxed stage, from the sandbox's start to its removal, against the same notebook in plain papermill."""
    against_papermill(options, "pilot", None)


def repair(options):
    """The mini pilot of a patch, against the same notebook in a cold papermill."""
    with closing(Standby()) as standby:
        against_papermill(options, "mini_pilot", standby)


def pilot(trials, cells, plan, settings=""):
    """A new study whose one run has passed a pilot of this size."""
    study = Study(Path(f"{next(_studies)}/study"), quiet=True).init()
    configure(study, f"{settings}\n[limits]\npilot_seconds = 900")
    before, after = plan.split("  pilot: {trials: ")
    plan = f"{before}  pilot: {{trials: {trials}{after.lstrip('0123456789')}"
    (run,) = study.run(add_experiment(study, cells, plan)).runs
    assert run.status == "completed", run.reason
    return study, run


def trials_seconds(study, run):
    """Of the cell that runs the trials and the audit's probes."""
    cells = nbformat.read(study.folder / run.notebook, 4).cells
    return next(cell.metadata.papermill.duration for cell in cells if cell.id == "trials")


def gain(what, slow, fast):
    rows = [(study.folder / "runs/run-1/pilot-trials.csv").read_bytes() for study, _ in (slow, fast)]
    assert rows[0] == rows[1]
    compare(f"{what}, the trials", trials_seconds(*slow), trials_seconds(*fast))
    compare(f"{what}, the whole stage", slow[1].attempts[-1].seconds, fast[1].attempts[-1].seconds)


def waiting(_):
    """64 trials of two calls each and a knock-out, in series against 16 at once."""
    with ModelServer() as server:
        server.delay = REPLY_SECONDS
        os.environ.update(OPENAI_BASE_URL=server.address, OPENAI_API_KEY="none", ASCIENTIST_MODEL="openai:served")
        gain("waiting", *(pilot(64, ASKING, ASKING_PLAN, f"[models]\nconcurrency = {n}") for n in (1, 16)))


def _loop(_):
    return sum(n * n for n in range(LOOP))


def cores(_):
    """200 trials of a loop in pure Python, on one core against two."""
    cells = with_boost(f"return 1 + sum(n * n for n in range({LOOP})) % 2 + trial.rng.normal() / 10")
    gain("cores", *(pilot(200, cells, PLAN, f"[sandbox]\ncores = {n}") for n in (1, 2)))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        alone, shared = (seconds_of(lambda each=each: list(each(_loop, range(60)))) for each in (map, pool.map))
    compare("the machine's own gain, with multiprocessing", alone, shared)


def harness(_):
    """Trials that do next to nothing: two conditions and a knock-out, on one core."""
    for trials in (1_000, 10_000, 100_000):
        began = time.perf_counter()
        study, run = pilot(trials, CODE, PLAN, "[sandbox]\ncores = 1")
        whole, size = time.perf_counter() - began, (study.folder / run.notebook).stat().st_size
        print(
            f"{trials:,} trials: {1000 * trials_seconds(study, run) / trials:.3f} ms each, {whole:.1f} s for the run "
            f"with its statistics and report, a notebook of {size / 1000:.0f} kB",
            flush=True,
        )


def notebook(_):
    """Trials that each print a line and show a table."""
    cells = with_boost("print(trial.seed, flush=True); display({'seed': [trial.seed] * 20}); return 1")
    for trials in (10, 1_000, 10_000):
        study, run = pilot(trials, cells, PLAN)
        print(f"{trials:,} trials: {(study.folder / run.notebook).stat().st_size / 1000:.0f} kB", flush=True)


def start(options):
    """New processes, with the interpreter's own start. The study has one run."""
    study, _ = pilot(10, CODE, PLAN)
    status = command("-m", "ascientist", "status", "--study", str(study.folder))
    ours, listed, pandas = medians(
        3 * options.rounds, command("-c", "import ascientist"), status, command("-c", "import pandas")
    )
    compare("import ascientist", ours, pandas)
    compare("status", listed, pandas)


def copies(runs):
    """A study of one experiment, with copies of a real full stage's record. All are tries at one question."""
    study, run = pilot(10, CODE, PLAN)
    (run,) = study.run(run.id, stage="full").runs
    store = study._workspace().store
    with store.database.transaction():
        for number in range(2, runs + 1):
            store.runs.add(run.model_copy(update={"seed": number}))
    return study


def peak(work):
    tracemalloc.start()
    work()
    try:
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def study(options):
    """2,500 runs against 250, in this process, so that no start-up hides the growth."""
    large, small = copies(2500), copies(250)
    for name, arguments in (("status", ()), ("findings", ()), ("meta", ("exp-1",))):
        works = [partial(getattr(each, name), *arguments) for each in (large, small)]
        compare(name, *medians(options.rounds, *works))
        more, less = map(peak, works)
        print(f"{name}: {more / 1e6:.1f} MB against {less / 1e6:.1f} MB, {more / less:.2f} times", flush=True)


def ending(options):
    """The reports that end a run, in a study of 2,500 runs against one of 25."""
    works = []
    for runs in (2500, 25):
        store = copies(runs - 1)._workspace().store
        works.append(partial(write_reports, store, store.runs.add(store.runs.get("run-1"))))
    compare("the reports", *medians(10 * options.rounds, *works))


def million_values(claims):
    """A new study whose one run has 1,000 trials of 20 conditions and 50 metrics."""
    conditions, metrics = [f"c{n}" for n in range(20)], [f"m{n}" for n in range(50)]
    plan = {
        "title": "A million values",
        "hypothesis": "Later conditions score more.",
        "unit": "one draw of each metric",
        "conditions": dict.fromkeys(conditions, "draws around its own mean"),
        "metrics": {name: {"better": "higher"} for name in metrics},
        "claims": claims,
        "stages": {"mini_pilot": {"trials": 3}, "pilot": {"trials": 10}, "full": {"trials": 1000}},
    }
    cells = [f"from ascientist import lab\n\nMETRICS = {metrics}"]
    for mean, name in enumerate(conditions):
        draws = f"trial.rng.normal({mean}, {1 + mean / 10}, len(METRICS)).tolist()"
        cells.append(f"@lab.condition\ndef {name}(trial):\n    return dict(zip(METRICS, {draws}))")
    study = Study(Path(f"{next(_studies)}/study"), quiet=True).init()
    (run,) = study.run(add_experiment(study, cells, json.dumps(plan)), stage="full").runs
    assert (run.status, run.stage) == ("completed", "full"), run.outcome()
    return study


def report(options):
    """The CPU time of `ascientist report` in a new process: a million values against the wine example's full stage."""
    wine = Study(Path(f"{next(_studies)}/study"), quiet=True).init()
    wine.run(wine.add_experiment(ROOT / "examples" / "knn-scaling").id, stage="full")
    three_claims = [
        {"test": "difference", "metric": f"m{n}", "treatment": f"c{n}", "baseline": "c0", "min_effect": 0.1}
        for n in (1, 2, 3)
    ]
    for name, claims in (("three claims", three_claims), ("no claims", [])):
        large = million_values(claims)
        for format in ("html", "md"):
            words = ("-m", "ascientist", "report", "run-1", "--format", format, "--study")
            works = [command(*words, str(each.folder)) for each in (large, wine)]
            compare(f"{name}, {format}", *medians(options.rounds, *works, clock=cpu_seconds_of))


def main():
    parts = {
        part.__name__: part for part in (stage, repair, waiting, cores, harness, start, study, ending, notebook, report)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; all by default")
    parser.add_argument("--sandbox", default="bubblewrap", choices=["docker", "bubblewrap", "local"])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {', '.join(unknown)}")
    os.environ["ASCIENTIST_SANDBOX"] = options.sandbox
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.parts or parts:
            print(f"\n{parts[name].__doc__} (load {os.getloadavg()[0]:.1f})", flush=True)
            parts[name](options)


if __name__ == "__main__":
    main()
