"""How the audit does on the corpus of flawed and sound experiments, and what it costs.

    python benchmarks/audit.py [--json] [--stage pilot] [--seeds N] [--version 2] [--cases FOLDER]
                               [--sample] [--moved helpers|qualified|all] [WORD...]

Each case's notebook runs cell by cell in one warm IPython shell, and its files are read back and judged as a run's
are. WORDs choose cases by a part of their name. A small function stands in for the language model.
With --version 2, plans with no version are run as that one, whose checks read no prose and no metric's name.
With --cases, the cases are FOLDER/flawed/NAME and FOLDER/sound/NAME, each with its plan.yaml and experiment.py.
With --sample, 30 flawed and 20 sound cases are taken at even steps. With --moved, their code goes into a module.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from moving import MODULE, WAYS, moved
from ruamel.yaml import YAML
from traitlets.config import Config

from ascientist import Study
from ascientist.evidence.finding import conclude
from ascientist.experiments.notebooks.cells import parse_cells
from ascientist.experiments.notebooks.rendering import render
from ascientist.lab import gateway, harness
from ascientist.lab.protocol import CARRIED_FILE, CLOSING_KEY, DATA_VARIABLE, OUTPUT_VARIABLE, TRIALS_CELL, USED_SUFFIX
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.finding import Closing
from ascientist.store.results import read_results

CORPUS = Path(__file__).parent / "corpus"
KINDS = ("flawed", "sound")
MARKS = {"block": "", "warn": "?", "note": "."}
SAMPLE = {True: 30, False: 20}  # flawed, and sound
STAGES = {"mini_pilot": {"trials": 3}, "pilot": {"trials": 12}, "full": {"trials": 30}}


def cases(version):
    """A case is named FILE/NAME. `flaw` is the check that should block it; a sound case has none."""
    for path in sorted(CORPUS.glob("*.yaml")):
        for name, case in YAML(typ="safe").load(path)["cases"].items():
            plan = {"title": "A case", "hypothesis": "As the claims say.", "unit": "one trial", "stages": STAGES}
            plan["version"] = version
            code = case["code"] if isinstance(case["code"], list) else [case["code"]]
            cells = parse_cells("\n# %%\n".join(["import numpy as np\nfrom ascientist import lab", *code]))
            yield f"{path.stem}/{name}", case.get("flaw"), Plan.model_validate(plan | case["plan"]), cells


def cases_in(folder, version):
    """A case is named KIND/NAME, and has its own stages. Any check may stop a flawed one."""
    for path in sorted(path for kind in KINDS for path in folder.glob(f"{kind}/*/plan.yaml")):
        kind = path.parent.parent.name
        plan = Plan.model_validate({"version": version} | YAML(typ="safe").load(path))
        cells = parse_cells(path.with_name("experiment.py").read_text(encoding="utf-8"))
        yield f"{kind}/{path.parent.name}", "any" if kind == "flawed" else None, plan, cells


def sample(chosen):
    chosen = list(chosen)
    for flawed, size in SAMPLE.items():
        alike = [case for case in chosen if bool(case[1]) is flawed]
        yield from (alike[place] for place in sorted({step * len(alike) // size for step in range(size)}))


@contextmanager
def beside_a_module(text):
    """Works in a folder that carries the module, as a sandbox does."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path(f"{MODULE}.py").write_text(text, encoding="utf-8")
        Path(CARRIED_FILE).write_text(json.dumps({"files": [f"{MODULE}.py"]}))
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
            sys.modules.pop(MODULE, None)


def add_data(folder):
    """Writes the small data sets that the cases of reuse.yaml read, and returns their records."""
    rng = np.random.default_rng(0)
    (folder / "repository").mkdir()
    script = "import random, sys\nprint(random.Random(sys.argv[1]).random() * (1 + int(sys.argv[2])))"
    (folder / "repository/train.py").write_text(script)
    (folder / "words.txt").write_text("\n".join(map("".join, rng.choice(list("abcde"), (40, 3)))))
    tables = {
        "animals": {"kind": ["a"] * 140 + ["b"] * 60, "mass": [*rng.normal(3700, 400, 195).round(), *[None] * 5]},
        "weather": {"day": range(1400), "warmth": 8 * np.sin(np.arange(1400) / 58) + rng.normal(0, 3, 1400)},
        "sums": {"a": rng.integers(100, size=200), "b": rng.integers(100, size=200)},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
    found = [Study(folder / "study", quiet=True).add_data(path) for path in sorted(folder.iterdir())]
    os.environ[DATA_VARIABLE] = json.dumps({each.name: str(folder / each.entry) for each in found})
    return found


def adder(origin, prompt, **options):
    """Adds the prompt's numbers. It slips on some sums, and on fewer when told to go step by step."""
    total = sum(map(int, re.findall(r"\d+", prompt)))
    slip = (total * 7 + origin.order * 3 + origin.seed // 4) % 10 < (1 if "step" in prompt else 5)
    return str(total + slip * (1 + origin.order % 3))


def run(shell, plan, cells, stage, seed, data):
    """The finding, or None if the stage failed; and the CPU seconds of the probes and of the trials."""
    spent = {"probes": 0.0, "trials": 0.0}

    def timed(*arguments):
        started = time.process_time()
        try:
            return probe(*arguments)
        finally:
            spent["probes"] = time.process_time() - started

    shell.reset()
    probe, harness.probe = harness.probe, timed
    with tempfile.TemporaryDirectory() as folder, capture_output() as shown:
        os.environ[OUTPUT_VARIABLE] = folder
        try:
            for cell in (cell for cell in render(plan, cells, stage, Draw(seed)).cells if cell.cell_type == "code"):
                started = time.process_time()
                ran = shell.run_cell(cell.source, store_history=True)
                if error := ran.error_before_exec or ran.error_in_exec:
                    return None, {**spent, "error": repr(error)}
                if cell.id == TRIALS_CELL:
                    spent["trials"] = time.process_time() - started - spent["probes"]
        finally:
            harness.probe = probe
        files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    (closing,) = (output.metadata[CLOSING_KEY] for output in shown.outputs if CLOSING_KEY in output.metadata)
    closing = Closing.model_validate_json(json.dumps(closing, allow_nan=False))
    opened = [each for each in data if each.name + USED_SUFFIX in files]
    return conclude(plan, read_results(closing, files, plan, stage, Draw(seed), opened)), spent


def judge(chosen, words, stage, seeds, data, way):
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    gateway.ask = adder
    for name, flaw, plan, cells in chosen:
        for seed in range(1, seeds + 1) if not words or any(word in f"/{name}" for word in words) else ():
            left, module = moved(cells, way) if way else (cells, "")
            with beside_a_module(module) if way else nullcontext():
                finding, spent = run(shell, plan, left, stage, seed, data)
            flags = [flag.model_dump() for flag in finding.flags] if finding else []
            blocks = [flag["check"] for flag in flags if flag["severity"] == "block"]
            if finding is None and spent["error"].startswith("ExperimentError"):
                blocks = ["bad_value"]
            verdict = finding.verdict if finding else "failed"
            corrected = bool(finding) and any(claim.resampled for claim in finding.claims)
            found = {"verdict": verdict, "corrected": corrected, "blocks": blocks, "flags": flags}
            yield {"case": name, "flaw": flaw, **found, **spent}


def outcome(result):
    if result["blocks"]:
        return "blocked"
    if "error" in result:
        return "failed"
    return "warned of" if any(flag["severity"] == "warn" for flag in result["flags"]) else "neither"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--stage", default="full", choices=["pilot", "full"])
    parser.add_argument("--seeds", type=int, default=1, help="how many runs of each case")
    parser.add_argument("--version", type=int, default=1, choices=[1, 2])
    parser.add_argument("--cases", type=Path, metavar="FOLDER", help="judge these cases in place of the corpus")
    parser.add_argument("--sample", action="store_true", help="judge 30 flawed and 20 sound cases, at even steps")
    ways = "; ".join(f"{way}: {words}" for way, words in WAYS.items())
    parser.add_argument("--moved", choices=WAYS, help=f"move code into {MODULE}.py. {ways}")
    options = parser.parse_args()
    if options.cases and not any(any(options.cases.glob(f"{kind}/*/plan.yaml")) for kind in KINDS):
        parser.error(f"{options.cases} has no cases. Lay them out as flawed/NAME/plan.yaml and sound/NAME/plan.yaml.")
    chosen = cases_in(options.cases, options.version) if options.cases else cases(options.version)
    if options.sample:
        chosen = sample(chosen)
    with tempfile.TemporaryDirectory() as folder:
        data = add_data(Path(folder))
        results = list(judge(chosen, options.words, options.stage, options.seeds, data, options.moved))
    if not results:
        parser.error(f"No case has {' or '.join(options.words)} in its name.")
    if options.json:
        json.dump(results, sys.stdout)
        return
    for each in results:
        wrong = bool(each["flaw"]) != bool(each["blocks"]) or ("error" in each and not each["blocks"])
        if options.cases and each["flaw"] and outcome(each) == "warned of":
            wrong = False
        checks = sorted({flag["check"] + MARKS[flag["severity"]] for flag in each["flags"]})
        print(
            f"{'WRONG' if wrong else '':6}{each['case']:56}{each['verdict']:13}{each['trials']:6.2f} s "
            f"+{each['probes']:5.2f} s  {' '.join(checks) or each.get('error', '')}"
        )
        for flag in each["flags"] if options.words or wrong else ():
            print(f"        {flag['severity']}: {flag['message']}")
    for batch in dict.fromkeys(each["case"].split("/")[0] for each in results):
        own = Counter(outcome(each) for each in results if each["case"].startswith(f"{batch}/"))
        failed = f", {own['failed']} failed to run" if own["failed"] else ""
        print(
            f"{batch}: {own['blocked']} of {own.total()} blocked, {own['warned of']} warned of, "
            f"{own['neither']} neither{failed}"
        )
    flawed, sound = ([bool(each["blocks"]) for each in results if bool(each["flaw"]) is kind] for kind in (True, False))
    print(f"It blocked {sum(flawed)} of {len(flawed)} flawed experiments, and {sum(sound)} of {len(sound)} sound ones.")
    probes, trials = (sum(each[key] for each in results) for key in ("probes", "trials"))
    print(f"The probes took {probes:.1f} s of CPU, {probes / trials:.0%} of the trials' {trials:.1f} s.")
    if slow := [each["probes"] / each["trials"] for each in results if each["trials"] > 0.2]:
        print(f"Among the {len(slow)} runs whose trials took over 0.2 s, the worst share was {max(slow):.0%}.")


if __name__ == "__main__":
    main()
