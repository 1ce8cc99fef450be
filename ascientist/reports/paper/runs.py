"""A run as a paper's source. Its results are those that the host computed from the checked trial files."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from nbformat import NotebookNode

from ascientist.evidence.claims import effect, values
from ascientist.lab.factors import in_words, level_text
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs import answer, design_words, headline
from ascientist.records.runs.breakdown_words import mean_text, spread_text, with_spread
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.records.runs.finding import Verdict, has_fallen
from ascientist.records.runs.foresight import foreseen_power
from ascientist.reports.content import Report
from ascientist.reports.exhibits import Drawing, Exhibit
from ascientist.reports.paper import plots
from ascientist.reports.paper.assembly import recorded_sections
from ascientist.reports.paper.material import Picture, Place, Source, Standing, Table, Value, slug
from ascientist.reports.paper.names import Names
from ascientist.reports.paper.notebooks import NUMBER, add_setting, gather, opened
from ascientist.reports.paper.scrutiny import scrutiny_of, tuning_of
from ascientist.reports.paper.settings import breakdown_values, named_breakdowns
from ascientist.reports.paper.statistical_tests import tests_of
from ascientist.reports.result_tables import MOST_SETTINGS, Figures, side_by_side
from ascientist.store.training import Curve
from ascientist.text import count, fenced, number, shorten

_VERDICTS = {"support": "supported", "reject": "rejected", "inconclusive": "inconclusive"}


def run_source(report: Report, notebook: NotebookNode, link: str, curves: Sequence[Curve]) -> Source:
    assert report.evidence
    run, plan, finding = report.run, report.run.plan, report.evidence.finding
    source = opened(run.id, plan.title, link, notebook)
    source.audited, source.standing = True, finding.standing(run.stage)
    source.file = f"runs/{run.id}/{run.stage}.ipynb"
    counts = {at: cell.get("execution_count") for at, cell in enumerate(notebook.cells, 1)}
    source.counts = {at: number for at, number in counts.items() if number}
    source.declared = [*_declared(report), *(curve.name for curve in curves)]
    source.tests = tests_of(plan, finding.claims)
    source.has_intervals_of_means = any(exhibit.breakdown for exhibit in report.exhibits)
    places = {cell.get("id", ""): Place(run.id, at) for at, cell in enumerate(notebook.cells, 1)}
    settings, analysis = places.get("set-up", Place(run.id, 1)), places.get("analysis", Place(run.id, 1))
    stage = plan.stage(run.stage)
    source.headline = headline.headline(finding, run.stage)
    source.question, source.answer = answer.question(plan), answer.answer(plan, report.finding, run.stage)
    source.reused_data = design_words.reuses_data(plan, finding.flags, bool(report.evidence.results.closing.resampled))
    source.scrutiny = scrutiny_of(run)
    source.tuning, tuned = tuning_of(run, settings)
    source.values |= tuned
    _sizes(source, report, settings)
    for name, value in stage.params.items():
        shown = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        numbers = (float(value),) if isinstance(value, int | float) else ()
        source.values[f"{run.id}.param.{slug(name)}"] = Value(name, shown, settings, numbers, setting=True)
    exhibits = report.exhibits
    if plan.conditions:
        _means(source, report, analysis)
    _claims(source, report, places.get("verdict", analysis), analysis, settings)
    by_setting = named_breakdowns(run.id, exhibits)
    source.values |= breakdown_values(run.id, by_setting, analysis)
    for name, exhibit in (dict(zip(source.claims, exhibits, strict=False)) | by_setting).items():
        _tables(source, name, exhibit, analysis)
    for index, exhibit in enumerate(exhibits, 1):
        if exhibit.drawing:
            picture = _picture(report, exhibit, exhibit.drawing, places.get(f"figure-{index}", analysis))
            source.exhibits[f"{run.id}.figure{index}"] = picture
    for name in list(dict.fromkeys(curve.name for curve in curves))[:4]:
        figure = _curves(name, [curve for curve in curves if curve.name == name])
        caption = f"{name} during training, as the code logged it: the mean over the first trials."
        drawn = Picture(caption, "svg", _plotted(figure), places.get("trials", analysis))
        source.exhibits[f"{run.id}.curve.{slug(name)}"] = drawn
    described = [plan.hypothesis, plan.unit, *plan.method.splitlines(), *plan.conditions.values()]
    method = places.get("method", Place(run.id, 1))  # an earlier release's notebook opens with it
    for line in described:
        for found in NUMBER.finditer(line):
            add_setting(source, found[0], line[max(0, found.start() - 35) : found.end() + 30], method)
    gather(source, notebook, [place.cell for id, place in places.items() if id.startswith("experiment-")])
    _describe(source, report)
    source.recorded = recorded_sections(report)
    return source


def _declared(report: Report) -> list[str]:
    """Lists all that the plan, the rivals and the audit name."""
    run, plan, design = report.run, report.run.plan, report.run.plan.design
    names = [*plan.conditions, *plan.metrics, *plan.mechanisms, *plan.factors, *plan.stage(run.stage).params]
    names += [parameter for spaces in plan.tune.values() for parameter in spaces]
    names += [*design.tables, *design.fixed, *design.by, *(design.features or ())]
    names += filter(None, [design.target, design.id, design.answer, design.cluster, design.split.column])
    for claim in plan.claims:
        names += [*claim.columns(), *claim.treatments(), *claim.baselines()]
    for rival in run.rivals:
        names += [rival.name, *rival.tuned, *filter(None, [rival.split.column if rival.split else None])]
    settings = [row.setting for exhibit in report.exhibits if exhibit.breakdown for row in exhibit.breakdown.rows]
    settings += [part.setting for claim in run.claims for part in claim.parts]
    settings += [*plan.settings(), *(run.tuning.chosen.values() if run.tuning else ())]
    levels = [level for setting in settings for level in setting.values()]
    levels += [level for claim in plan.claims for own in claim.scope.where.values() for level in own]
    return [*names, *(level for level in levels if isinstance(level, str)), *(flag.check for flag in run.flags)]


def _plotted(figure: dict[str, Any]) -> Callable[[Names], bytes]:
    return lambda names: plots.draw(figure, names.in_text)


def _sizes(source: Source, report: Report, place: Place) -> None:
    """Adds the numbers of the design: trials, settings, levels and rows."""
    assert report.evidence
    plan, results = report.run.plan, report.evidence.results
    sizes = {}
    if plan.conditions:
        sizes["trials"] = (f"{design_words.trial_noun(plan)}s of each condition", report.run.trials_run)
    if plan.factors:
        sizes["settings"] = ("settings that every trial runs", len(plan.settings()))
    if results.look > 1:
        sizes["look"] = ("which look at the sealed data this is", results.look)
    for each in results.closing.held[:MOST_SETTINGS]:
        parts = {"rows": each.rows, "open": each.rows - each.sealed, "sealed": each.sealed, "left_out": each.left_out}
        for part, rows in parts.items():
            sizes[f"data.{slug(each.data)}.{part}"] = (f"{each.data}: {part.replace('_', ' ')}", rows)
    for name, (about, size) in sizes.items():
        source.values[f"{source.name}.{name}"] = Value(about, f"{size:,}", place, setting=True)
    for factor, levels in plan.factors.items():
        for index, level in enumerate(levels[:MOST_SETTINGS], 1):
            numbers = (float(level),) if isinstance(level, int | float) else ()
            value = Value(f"a level of {factor}", level_text(level), place, numbers, setting=True)
            source.values[f"{source.name}.level.{slug(factor)}.{index}"] = value


def _picture(report: Report, exhibit: Exhibit, drawing: Drawing, place: Place) -> Picture:
    if exhibit.claim:
        drawn = "trials" if report.run.plan.conditions else "rows"
        shown = f"The {drawn} behind the claim" if drawing.figure else f"{drawing.about}. The claim is"
        caption = f"{shown} that {exhibit.claim.statement()}. Verdict: {_words(report, exhibit.claim.verdict)}."
    elif drawing.figure:
        caption = f"{exhibit.heading}. Each trial's result, and the mean."
    else:
        caption = f"{drawing.about}."
    if drawing.figure:
        return Picture(caption, "svg", _plotted(drawing.figure), place)
    return Picture(caption, "svg", lambda names: names.in_drawing(drawing.svg).encode(errors="replace"), place)


def _tables(source: Source, name: str, exhibit: Exhibit, place: Place) -> None:
    """Adds the tables of a claim's parts, or of a metric by setting."""
    for number_of_table, table in enumerate(exhibit.tables, 1):
        rows = [
            [Value(exhibit.heading, cell.text, place) if isinstance(cell, Figures) else cell for cell in row]
            for row in table.rows
        ]
        if exhibit.claim:
            rows = [[*row[:-1], _VERDICTS.get(str(row[-1]), row[-1])] for row in rows]
        ranks = exhibit.sentences if exhibit.breakdown and number_of_table == 1 else []
        caption = " ".join([f"{exhibit.heading}.", table.caption, *ranks])
        source.exhibits[f"{name}.table{number_of_table}"] = Table(caption, table.head, rows, place)


def _means(source: Source, report: Report, place: Place) -> None:
    assert report.evidence
    run, results = report.run, report.evidence.results
    arms = [(slug(name), name, name, results.trials) for name in run.plan.conditions]
    for claim in run.plan.claims:
        for treatment in claim.treatments() if claim.mechanism else ():
            label = f"{treatment} without {claim.mechanism}"
            arms.append((slug(label), label, treatment, results.knockouts[claim.mechanism or ""]))
    rows: dict[str, dict[str, Value]] = {}
    for key, label, condition, trials in arms:
        rows[label] = {}
        for metric in run.plan.metrics:
            column = values(trials, condition, metric)
            mean, spread = float(column.mean()), float(column.std(ddof=1)) if len(column) > 1 else 0.0
            name, shown = f"{run.id}.{key}.{slug(metric)}", mean_text(mean)
            source.values[name] = Value(f"mean {metric} of {label}", shown, place, (mean,))
            source.values[f"{name}.sd"] = Value(
                f"standard deviation of {metric} for {label}", spread_text(mean, spread), place, (spread,)
            )
            rows[label][metric] = Value(f"{metric} of {label}", with_spread(mean, spread), place)
    arrows = {name: "↑" if metric.better == "higher" else "↓" for name, metric in run.plan.metrics.items()}
    trials_run = design_words.size(run.plan, run.stage, report.run.trials_run)
    averaged = ", each averaged over all settings" if run.plan.factors else ""
    caption = f"Mean and standard deviation over {trials_run}{averaged}. Arrows show which way is better."
    for part, metrics in enumerate(side_by_side(list(arrows)), 1):
        head = ["Condition", *(f"{metric} {arrows[metric]}" for metric in metrics)]
        lines: list[list[Value | str]] = [[label, *(own[metric] for metric in metrics)] for label, own in rows.items()]
        source.exhibits[f"{run.id}.means{part if part > 1 else ''}"] = Table(caption, head, lines, place)


def _claims(source: Source, report: Report, place: Place, analysis: Place, settings: Place) -> None:
    assert report.evidence
    run, finding = report.run, report.evidence.finding
    for index, claim in enumerate(finding.claims, 1):
        name = f"{run.id}.claim{index}"
        confirmed = run.stage == "full" and claim.verdict == "support" and not finding.blocked
        words = _words(report, claim.verdict)
        source.claims[name] = Standing(claim, finding.blocked, confirmed, words, run.established)
        bounds = tuple(end for end in claim.ci if end is not None)
        least = claim.margin or claim.min_effect
        of = f"of claim {index}"
        parts = {
            "estimate": Value(f"{claim.quantity()} {of}", number(claim.estimate), place, (claim.estimate,), name),
            "interval": Value(f"95% interval {of}", claim.interval(), place, bounds, name),
            "p": Value(f"p-value {of}", claim.chance(), place, (), name),
            "least": Value(f"the margin or least effect {of}", f"{least:g}", settings, (least,), name, True),
        }
        if claim.estimate < 0:
            parts["shortfall"] = Value(
                f"the size of the estimate {of}", number(-claim.estimate), place, (-claim.estimate,), name
            )
        if claim.mechanism:
            left = effect(run.plan, claim, report.evidence.results, knocked_out=True).estimate
            parts["knockout"] = Value(f"the gain with {claim.mechanism} off", number(left), analysis, (left,), name)
        if claim.unit != "trial":
            parts["count"] = Value(
                f"the {claim.unit}s that claim {index} rests on", f"{claim.trials:,}", place, setting=True
            )
        for key, other in (("textbook", claim.textbook), ("assumption_free", claim.assumption_free)):
            if other:
                about, ends = f"the interval by {other.method}, which decides nothing", other.ci
                parts[key] = Value(about, interval_text(ends), place, tuple(end for end in ends if end is not None))
        if claim.rare_failure:
            about = "the share of cases in which a failure could have been missed"
            parts["rare_failure"] = Value(about, number(claim.rare_failure), place, (claim.rare_failure,))
        source.values |= {f"{name}.{part}": value for part, value in parts.items()}
        _parts(source, report, name, place)


def _parts(source: Source, report: Report, claim: str, place: Place) -> None:
    """Adds a claim's parts. Each has its own standing, so that support is not said of a part that lacks it."""
    whole = source.claims[claim]
    for index, part in enumerate(whole.result.parts[:MOST_SETTINGS], 1):
        name, where = f"{claim}.part{index}", f"at {in_words(part.setting)}"
        result = whole.result.model_copy(update=part.model_dump(exclude={"setting"}))
        words = f"{_words(report, part.verdict)} {where}, with no correction"
        source.parts[name] = Standing(result, whole.blocked, False, words)
        bounds = tuple(end for end in part.ci if end is not None)
        source.values |= {
            f"{name}.estimate": Value(
                f"{result.quantity()}: {words}", number(part.estimate), place, (part.estimate,), name
            ),
            f"{name}.interval": Value(f"95% interval {where}", result.interval(), place, bounds, name),
            f"{name}.p": Value(f"p-value {where}", result.chance(), place, (), name),
        }


def _words(report: Report, verdict: Verdict) -> str:
    assert report.evidence
    if has_fallen(report.evidence.finding.flags):
        return f"{_VERDICTS[verdict]}, but the finding fell to a rival"
    if report.evidence.finding.blocked:
        return f"{_VERDICTS[verdict]}, but blocked"
    return _VERDICTS[verdict] if report.run.stage == "full" else f"{_VERDICTS[verdict]} (pilot only)"


def _remarks(report: Report) -> list[str]:
    """What must stand beside each claim's verdict."""
    assert report.evidence
    claims, lines = report.evidence.finding.claims, []
    for index, claim in enumerate(claims, 1):
        power = foreseen_power(report.run, claim)
        if said := [*headline.own_remarks(claim, claims), *([f"{power}."] if power else [])]:
            lines.append(f"Claim {index}: {' '.join(said)}")
    shared = headline.shared_remarks(claims)
    return [*lines, f"For each claim: {' '.join(shared)}"] if shared else lines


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
    if run.agent and not run.built:
        author = f"The coding agent {run.agent} wrote the code"
    flags = [f"{flag.label()} ({flag.severity}): {flag.message}" for flag in report.evidence.finding.flags]
    if plan.claims and not flags:
        flags = ["The audit raised no flag."]
    written = f"{author}, in {count(run.iterations, 'version')}." if report.evidence.cells else "It has no code."
    if plan.has_a_repository:
        built = f" {author} that runs it, in {count(run.iterations, 'version')}." if run.built else ""
        written = f"The experiment runs the researcher's repository.{built}"
    source.disclosures[:0] = [
        f"{written} It was executed {count(len(run.attempts), 'time')}, "
        f"with {count(failed, 'failure')}. The results are those of the {STAGE_WORDS[run.stage]}.",
        *report.scope(),
        *_remarks(report),
        *report.context(),
        *(["This was the only run of this question."] if report.history.runs == 1 else []),
        *flags,
        *(f"Deviation, in the builder's words: {deviation}" for deviation in run.deviations),
    ]
    named = [f"{name}: {about.rstrip('.')}." for name, about in (plan.conditions | plan.mechanisms).items()]
    unit = f"One {'observation' if plan.design.owned else 'trial'} is: {plan.unit.rstrip('.')}."
    told = {
        "Introduction": [plan.hypothesis],
        "Method": [unit, *filter(str.strip, plan.method.splitlines()), *named, *report.design()],
        "Limitations": report.limits(),
    }
    code = shorten("\n\n".join(cell.source for cell in report.evidence.cells), 12_000)
    repairs = [f"Version {at}: {version.reason}" for at, version in enumerate(run.versions[1:], 2)]
    parts = {**told, "Repairs": repairs, "Record": source.disclosures, "Code": [fenced(code, "python")]}
    parts["Commands"] = [f"{name}: {command}" for name, command in plan.command.items()]
    source.account = "\n\n".join("\n".join([f"{title}:", *lines]) for title, lines in parts.items() if lines)
