"""What a paper says of a run's tuning, checks, rivals and questions. No model writes it.

A rival's numbers are plain text: they lead to no cell, and the writer cannot refer to them.
"""

import re

from ascientist.lab.factors import level_text
from ascientist.records.runs import check_words, establishment
from ascientist.records.runs.challenge import Query, Rival
from ascientist.records.runs.run import Run
from ascientist.reports.paper.material import Place, Scrutiny, Table, Value, slug
from ascientist.text import joined

_SIMULATED = "Its data are simulated: the code read no data set, so the result speaks for that simulation alone."


def scrutiny_of(run: Run) -> Scrutiny | None:
    """Returns None for a run that claims nothing."""
    if not run.claims:
        return None
    rows: list[list[Value | str]] = [
        [check.name, check.status_words, _without_its_cell(check.message)] for check in run.checks
    ]
    return Scrutiny(
        verdict=establishment.verdict_sentence(run),
        simulated=_SIMULATED if run.finding.simulated else "",
        checks=Table("", ["Check", "Status", "Why"], rows),
        rivals=[_rival(rival) for rival in run.rivals],
        questions=[_question(question) for question in run.questions],
    )


def tuning_of(run: Run, place: Place) -> tuple[Table | None, dict[str, Value]]:
    """Gives the table of spaces and chosen values, whose caption has the terms, and those values by their names."""
    plan, tuning = run.plan, run.tuning
    if not tuning or not tuning.chosen:
        return None, {}
    values: dict[str, Value] = {}
    rows: list[list[Value | str]] = []
    for condition, chosen in tuning.chosen.items():
        for parameter, level in chosen.items():
            space = plan.tune.get(condition, {}).get(parameter)
            edge = space.edge(level) if space else None
            numbers = (float(level),) if isinstance(level, int | float) else ()
            value = Value(f"the tuned {parameter} of {condition}", level_text(level), place, numbers, setting=True)
            values[f"{run.id}.tuned.{slug(condition)}.{slug(parameter)}"] = value
            shown = f"{value.shown}, at the {edge} edge" if edge else value
            tries = str(len(tuning.tries_of(condition)))
            rows.append([condition, parameter, space.in_words() if space else "fixed", tries, shown])
    if tuning.tries:
        budget = plan.tuning.budget
        values[f"{run.id}.tuning_budget"] = Value("the most tries of a condition", str(budget), place, setting=True)
        terms = f"Each tuned condition had up to {budget} tries, on the pilot's trials. Its best values were frozen."
        if untuned := [name for name in plan.conditions if not tuning.tries_of(name)]:
            terms += f" Not tuned: {joined(untuned)}."
    else:
        terms = "These values were fixed beforehand, so nothing was searched."
    return Table(terms, ["Condition", "Parameter", "Space", "Tries", "Chosen"], rows), values


def _without_its_cell(message: str) -> str:
    """The appendix has the whole flag."""
    return re.sub(r"^In (cell|\S+\.py, line) \d+: ", "", message)


def _rival(rival: Rival) -> str:
    described = [f'In its author\'s words: "{rival.about}"'] if rival.about else []
    return " ".join([establishment.rival_line(rival), *check_words.rival_terms(rival), *described])


def _question(question: Query) -> str:
    if question.answer is None:
        return f'An open question from {question.author}: "{question.text}"'
    return f'{question.author} asked: "{question.text}" {question.answer.author} answered: "{question.answer.text}"'
