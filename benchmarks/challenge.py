"""How many flawed and sound experiments are blocked, warned of and established, and what a challenge costs.

    python -m benchmarks.challenge CASES WORK [--challenge] [NAME...]

CASES has flawed/NAME and sound/NAME, and under declared/NAME flawed cases that were rewritten in a declared design.
Each gets a study under WORK, and is run there to its full stage, once.
With --challenge, the model that ASCIENTIST_MODEL names then challenges each finding that only this check holds back.
Nobody answers its questions. A NAME, such as sound/thompson, limits the work to that case.
"""

import argparse
import runpy
from pathlib import Path
from statistics import median

from ascientist import Study
from ascientist.records.runs.checks import holding_back


def finding(case, folder):
    study = Study(folder, quiet=True)
    if not folder.exists():
        study.init()
        (folder / "study.toml").write_text("seed = 1\n")
        if (case / "make_data.py").exists():
            runpy.run_path(case / "make_data.py")["table"]().to_csv(folder / "table.csv", index=False)
            study.add_data(folder / "table.csv")
        study.add_experiment(case)
    runs = study.status()
    if not runs or runs[0].status not in ("completed", "failed"):
        runs = study.run("exp-1", stage="full").runs
    return study, runs[0]


def awaits_a_challenge(run):
    return run.confirmed and not run.challengers and [each.name for each in holding_back(run.checks)] == ["challenged"]


def by_the_audit(run):
    """What came of it with no model."""
    if run.status != "completed" or run.result.verdict != "support":
        return "unsupported"
    severities = {flag.severity for flag in run.result.flags}
    return "blocked" if "block" in severities else "warned of" if "warn" in severities else "unflagged"


def describe(name, run):
    held = ", ".join(each.name for each in holding_back(run.checks))
    flags = " ".join(sorted({flag.check for flag in run.flags if flag.severity != "note"}))
    print(f"{name:44}{by_the_audit(run):12}{'established' if run.established else held:28} {flags}")
    for rival in run.rivals:
        print(f"    {rival.name} ({rival.kind}): {rival.outcome_words()}. {' '.join(rival.sentences())}")
    for question in run.questions:
        print(f"    Question: {question.text}")


def summarise(kind, runs):
    outcomes = [by_the_audit(run) for run in runs]
    counts = ", ".join(f"{outcomes.count(each)} {each}" for each in sorted(set(outcomes)))
    fell = sum(any(rival.is_fair and rival.outcome == "falls" for rival in run.rivals) for run in runs)
    print(
        f"{len(runs)} {kind}: {counts}. {sum(bool(run.challengers) for run in runs)} were challenged, {fell} fell, "
        f"{sum(bool(run.questions) for run in runs)} got a question, and {sum(map(awaits_a_challenge, runs))} await "
        f"a challenge. {sum(run.established for run in runs)} are established."
    )


def summarise_costs(runs):
    costs = [(sum(rival.seconds for rival in run.rivals), run.attempts[-1].seconds) for run in runs if run.rivals]
    if costs:
        ratios = [challenge / full for challenge, full in costs]
        whole = sum(challenge for challenge, _ in costs) / sum(full for _, full in costs)
        print(
            f"{len(costs)} challenges executed for {whole:.1f} times as long as their full stages. The median is "
            f"{median(ratios):.1f}, the most {max(ratios):.1f}, and {sum(ratio > 3 for ratio in ratios)} are over 3."
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--challenge", action="store_true")
    options = parser.parse_intermixed_args()
    found = {kind: [] for kind in ("flawed", "sound", "declared") if (options.cases / kind).is_dir()}
    for kind, runs in found.items():
        for case in sorted((options.cases / kind).iterdir()):
            name = f"{kind}/{case.name}"
            if options.names and name not in options.names:
                continue
            study, run = finding(case, options.work / name)
            if options.challenge and awaits_a_challenge(run):
                (run,) = study.challenge(run.id).runs
            describe(name, run)
            runs.append(run)
    for kind, runs in found.items():
        summarise(kind, runs)
    summarise_costs([run for runs in found.values() for run in runs])


if __name__ == "__main__":
    main()
