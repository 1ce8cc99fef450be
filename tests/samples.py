"""A small experiment, and ways to vary it."""

from pathlib import Path

from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Closing, Results, Trials
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import CURRENT_RULES, StageResult
from ascientist.records.runs.versions import Cell, CodeVersion, PlanVersion

ROOT = Path(__file__).parent.parent

PLAN = """\
title: Does a boost help?
hypothesis: It does.
unit: one draw
conditions:
  plain: a draw
  boosted: a draw with a boost
metrics:
  score: {better: higher}
mechanisms:
  boost: adds to the draw
claims:
  - test: difference
    metric: score
    treatment: boosted
    baseline: plain
    min_effect: 0.1
    mechanism: boost
stages:
  mini_pilot: {trials: 3, params: {size: 1}}
  pilot: {trials: 10, params: {size: 1}}
  full: {trials: 30, params: {size: 1}}
"""

CODE = (
    "from ascientist import lab",
    "@lab.mechanism(off=lambda trial: 0)\ndef boost(trial):\n    return trial.params['size'] + trial.rng.normal() / 10",
    "@lab.condition\ndef plain(trial):\n    return {'score': trial.rng.normal()}\n\n\n"
    "@lab.condition\ndef boosted(trial):\n    return {'score': trial.rng.normal() + boost(trial)}",
)


def boost(body):
    return f"@lab.mechanism(off=lambda trial: 0)\ndef boost(trial):\n    {body}"


def with_boost(body):
    return (CODE[0], boost(body), CODE[2])


def add_experiment(study, cells=CODE, plan=PLAN):
    folder = study.folder.parent / f"given-{len(study.experiments())}"
    folder.mkdir()
    (folder / "plan.yaml").write_text(plan)
    if cells:
        (folder / "experiment.py").write_text("".join(f"# %%\n{cell}\n" for cell in cells))
    return study.add_experiment(folder).id


def configure(study, toml):
    (study.folder / "study.toml").write_text(toml)


def make_plan(better="higher", claims=1, **claim):
    claim = {"test": "difference", "metric": "score", "treatment": "boosted", "baseline": "plain"} | claim
    return Plan(
        title="Does a boost help?",
        hypothesis="It does.",
        unit="one draw",
        conditions={"plain": "a draw", "boosted": "a draw with a boost"},
        metrics={"score": {"better": better}},
        mechanisms={"boost": "adds to the draw"},
        claims=[{"min_effect": 0.1} | claim] * claims,
        stages={stage: {"trials": 3, "params": {"size": 1}} for stage in ("mini_pilot", "pilot", "full")},
    )


def make_results(plain, boosted, without=(), stage="full", calls=1, resampled=None):
    def trials(**columns):
        made = Trials()
        for condition, values in columns.items():
            rows = [(seed, [value]) for seed, value in enumerate(values)]
            # One is reversed, since the seed pairs two rows and their order does not.
            made.add(condition, ["score"], dict(rows[::-1] if condition == "boosted" else rows))
        return made

    closing = Closing(
        stage=stage, files={}, mechanism_calls={"boosted": {"boost": calls}}, resampled=resampled or {}, versions={}
    )
    return Results(closing, trials(plain=plain, boosted=boosted), {"boost": trials(boosted=without)})


def make_pdf(*lines):
    """A one-page PDF of (font size, text) lines."""
    stream = "".join(f"BT /F {size} Tf 50 {750 - 30 * n} Td ({text}) Tj ET\n" for n, (size, text) in enumerate(lines))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{text}xref\n0 6\n{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n".encode()


def make_run(verdict=None, claims=(), flags=(), plan=None, code=None, **fields):
    """A run that need not be executed. With a verdict, it has completed its stage with that result."""
    fields = {"experiment": "exp-1", "author": "a model", "status": "completed", "stage": "full"} | fields
    run = Run(plans=[PlanVersion(plan=plan or make_plan())], **fields)
    if code is not None:
        run.versions.append(CodeVersion(cells=[Cell(source=source) for source in code]))
    if verdict:
        judged = {"verdict": verdict, "claims": list(claims), "flags": list(flags)}
        run.results.append(StageResult(stage=run.stage, plan=1, attempt=1, rules=CURRENT_RULES, **judged))
    return run
