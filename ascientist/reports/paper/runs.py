"""A run as a paper's source. Its results are those that the host computed from the checked trial files."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from nbformat import NotebookNode

from ascientist.evidence.claims import effect, values
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.reports.content import Report
from ascientist.reports.paper import plots
from ascientist.reports.paper.material import Picture, Place, Source, Standing, Table, Value, slug
from ascientist.reports.paper.notebooks import NUMBER, add_setting, gather, opened
from ascientist.store.training import Curve
from ascientist.text import count, fenced, number, shorten

_VERDICTS = {"support": "supported", "reject": "rejected", "inconclusive": "inconclusive"}


def run_source(report: Report, notebook: NotebookNode, link: str, curves: Sequence[Curve]) -> Source:
    assert report.evidence
    run, plan, finding = report.run, report.run.plan, report.evidence.finding
    source = opened(run.id, plan.title, link, notebook)
    source.audited, source.standing = True, finding.standing(run.stage)
    places = {cell.get("id", ""): Place(run.id, at) for at, cell in enumerate(notebook.cells, 1)}
    settings, analysis = places.get("set-up", Place(run.id, 1)), places.get("analysis", Place(run.id, 1))
    stage = plan.stage(run.stage)
    source.values[f"{run.id}.trials"] = Value("trials of each condition", f"{stage.trials:,}", settings, setting=True)
    for name, value in stage.params.items():
        shown = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        numbers = (float(value),) if isinstance(value, int | float) else ()
        source.values[f"{run.id}.param.{slug(name)}"] = Value(name, shown, settings, numbers, setting=True)
    _means(source, report, analysis)
    _claims(source, report, places.get("verdict", analysis), analysis)
    for index, exhibit in enumerate(report.exhibits(), 1):
        caption = f"{exhibit.heading}. Each trial's result, and the mean."
        if exhibit.claim:
            caption = f"The trials behind the claim that {exhibit.claim.statement()}. Verdict: {_words(report, index)}."
        place = places.get(f"figure-{index}", analysis)
        source.exhibits[f"{run.id}.figure{index}"] = Picture(caption, "svg", partial(plots.draw, exhibit.figure), place)
    for name in list(dict.fromkeys(curve.name for curve in curves))[:4]:
        figure = _curves(name, [curve for curve in curves if curve.name == name])
        caption = f"{name} during training, as the code logged it: the mean over the first trials."
        drawn = Picture(caption, "svg", partial(plots.draw, figure), places.get("trials", analysis))
        source.exhibits[f"{run.id}.curve.{slug(name)}"] = drawn
    described = [plan.hypothesis, plan.unit, *plan.method.splitlines(), *plan.conditions.values()]
    for line in described:
        for found in NUMBER.finditer(line):
            add_setting(source, found[0], line[max(0, found.start() - 35) : found.end() + 30], Place(run.id, 1))
    gather(source, notebook, [place.cell for id, place in places.items() if id.startswith("experiment-")])
    _describe(source, report)
    return source


def _means(source: Source, report: Report, place: Place) -> None:
    assert report.evidence
    run, results = report.run, report.evidence.results
    arms = [(slug(name), name, name, results.trials) for name in run.plan.conditions]
    for claim in run.plan.claims:
        if claim.mechanism:
            label = f"{claim.treatment} without {claim.mechanism}"
            arms.append((slug(label), label, claim.treatment, results.knockouts[claim.mechanism]))
    rows: dict[str, list[Value | str]] = {}
    for key, label, condition, trials in arms:
        rows[label] = [label]
        for metric in run.plan.metrics:
            column = values(trials, condition, metric)
            mean, spread = float(column.mean()), float(column.std(ddof=1)) if len(column) > 1 else 0.0
            name, shown = f"{run.id}.{key}.{slug(metric)}", f"{mean:.4g}" if abs(mean) < 1e4 else number(mean)
            source.values[name] = Value(f"mean {metric} of {label}", shown, place, (mean,))
            source.values[f"{name}.sd"] = Value("its standard deviation", number(spread), place, (spread,))
            rows[label].append(Value(f"{metric} of {label}", _with_spread(mean, spread), place))
    head = [f"{name} {'↑' if metric.better == 'higher' else '↓'}" for name, metric in run.plan.metrics.items()]
    trials_run = count(run.plan.stage(run.stage).trials, "trial")
    caption = f"Mean and standard deviation over {trials_run} of {run.id}. Arrows show which way is better."
    source.exhibits[f"{run.id}.means"] = Table(caption, ["Condition", *head], list(rows.values()), place)


def _with_spread(mean: float, spread: float) -> str:
    """Writes a mean and its spread, both to the second digit of the spread."""
    if not 1e-5 <= spread < 1e4 or abs(mean) >= 1e4:
        return f"{number(mean)} ± {number(spread)}"
    places = max(0, 1 - math.floor(math.log10(spread)))
    return f"{mean:.{places}f} ± {spread:.{places}f}"


def _claims(source: Source, report: Report, place: Place, analysis: Place) -> None:
    assert report.evidence
    run, finding = report.run, report.evidence.finding
    for index, claim in enumerate(finding.claims, 1):
        name = f"{run.id}.claim{index}"
        confirmed = run.stage == "full" and claim.verdict == "support" and not finding.blocked
        source.claims[name] = Standing(claim, finding.blocked, confirmed, _words(report, index))
        bounds = tuple(end for end in claim.ci if end is not None)
        least = claim.margin or claim.min_effect
        parts = {
            "estimate": Value(claim.quantity(), number(claim.estimate), place, (claim.estimate,), name),
            "interval": Value("its 95% interval", claim.interval(), place, bounds, name),
            "p": Value("its p-value", claim.chance(), place, (), name),
            "least": Value(
                "the margin or least effect in the plan", f"{least:g}", Place(run.id, 1), (least,), name, True
            ),
        }
        if claim.estimate < 0:
            parts["shortfall"] = Value("its size", number(-claim.estimate), place, (-claim.estimate,), name)
        if claim.mechanism:
            left = effect(run.plan, claim, report.evidence.results, knocked_out=True).estimate
            parts["knockout"] = Value(f"the gain with {claim.mechanism} off", number(left), analysis, (left,), name)
        source.values |= {f"{name}.{part}": value for part, value in parts.items()}


def _words(report: Report, index: int) -> str:
    assert report.evidence
    finding = report.evidence.finding
    verdict = _VERDICTS[finding.claims[index - 1].verdict]
    if finding.blocked:
        return f"{verdict}, but blocked"
    return verdict if report.run.stage == "full" else f"{verdict} (pilot only)"


def _curves(name: str, curves: list[Curve]) -> dict[str, Any]:
    traces = []
    for condition in dict.fromkeys(curve.condition for curve in curves):
        own = [curve for curve in curves if curve.condition == condition]
        alike = [curve.values for curve in own if curve.steps == own[0].steps]
        traces.append({"name": condition, "mode": "lines", "x": own[0].steps, "y": np.mean(alike, axis=0).tolist()})
    return {"data": traces, "layout": {"xaxis": {"title": "step"}, "yaxis": {"title": name}}}


def _describe(source: Source, report: Report) -> None:
    assert report.evidence
    run, plan = report.run, report.run.plan
    failed = sum(attempt.problem is not None for attempt in run.attempts)
    author = f"{run.author} wrote the code" if run.built else "The researcher wrote the code"
    flags = [f"{flag.label()} ({flag.severity}): {flag.message}" for flag in report.evidence.finding.flags]
    if plan.claims and not flags:
        flags = ["The audit raised no flag."]
    source.disclosures[:0] = [
        f"{author}, in {count(run.iterations, 'version')}. It was executed {count(len(run.attempts), 'time')}, "
        f"with {count(failed, 'failure')}. The results are those of the {STAGE_WORDS[run.stage]}.",
        *report.context(),
        *(["This was the only run of this question."] if report.history.runs == 1 else []),
        *flags,
        *(f"Deviation, in the builder's words: {deviation}" for deviation in run.deviations),
    ]
    named = [f"{name}: {about.rstrip('.')}." for name, about in (plan.conditions | plan.mechanisms).items()]
    source.recorded = {
        "Introduction": [plan.hypothesis],
        "Method": [f"One trial is: {plan.unit.rstrip('.')}.", *filter(str.strip, plan.method.splitlines()), *named],
        "Limitations": report.limits(),
    }
    code = shorten("\n\n".join(cell.source for cell in report.evidence.cells), 12_000)
    repairs = [f"Version {at}: {version.reason}" for at, version in enumerate(run.versions[1:], 2)]
    parts = {**source.recorded, "Repairs": repairs, "Record": source.disclosures, "Code": [fenced(code, "python")]}
    source.account = "\n\n".join("\n".join([f"{title}:", *lines]) for title, lines in parts.items() if lines)
