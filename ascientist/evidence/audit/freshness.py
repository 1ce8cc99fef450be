"""Does each trial of a simulation have data of its own?

The statistics take such trials to be independent. Where they share one data set, more trials narrow the interval
without a row more, and the full stage sees nothing that the pilots did not.
"""

from collections.abc import Iterator
from typing import Literal

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Observation
from ascientist.text import joined

# Trials that draw this share of the rows in all have an interval that is a tenth too narrow.
_REUSED = 0.25
_DESIGNS = "`version: 2` with a design of the kind prediction, items or observations"


def fixed_data(case: Case) -> Iterator[Flag]:
    if case.rules < 3 or case.plan.design.owned or case.plan.has_unknown_test_data:
        return
    read = [dataset.name for dataset in case.results.opened] + [str(seen.metric) for seen in case.seen("bundled")]
    names = sorted(set(read) - set(case.plan.design.fixed))
    split = case.seen("resplit")
    data = f"the data set{'s' if len(names) > 1 else ''} {joined(names)}" if names else "one data set"
    if case.claim.resampled:
        rows = f"the same rows of {joined(names)}" if names else "the same rows"
        message = case.worded(
            f"The full stage had no fresh data: every trial splits {rows}, which the pilots saw too.",
            f"Every trial splits {rows}, so the full stage was not fresh: the pilots saw them too.",
        )
        message += (
            " The interval is corrected for the overlap of the splits. To keep rows for the full stage, declare "
            "`version: 2` with a design of the kind prediction."
        )
        yield from _at_the_full_stage(case, message)
    elif names and (resampled := _resampling(case, names)):
        message = case.worded(
            f"The result looks more certain than it is. {resampled.evidence}. Every trial reuses {data}, so more "
            f"trials would narrow the interval with no new data. Declare {_DESIGNS}",
            f"{resampled.evidence}. Every trial reuses {data}, so the interval covers the resampling alone, and more "
            f"trials would make it as narrow as you like. The full stage is not fresh. Declare {_DESIGNS}",
        )
        yield case.flag("fixed_data", True, f"{message}{_or_a_fixture(names)}", resampled)
    elif names or (split and not read):
        message = case.worded(
            f"The result may not hold on other data. Every trial uses {data}, so the interval shows only how much "
            "the seeds matter, and the full stage has no fresh data.",
            f"Every trial uses {data}, so the interval covers only what the seeds change, and not the chance in the "
            "data. The full stage is not fresh.",
        )
        yield _flag("warn", f"{message} Declare {_DESIGNS}{_or_a_fixture(names)}")
    elif read:
        fixed = joined(sorted(set(read)))
        message = case.worded(
            f"The finding holds for {fixed} alone, which the plan declares as fixed and every trial uses. The full "
            "stage had new random draws, and no new data.",
            f"Every trial uses {fixed}, which the plan declares as fixed. The full stage had new draws and no new "
            "data, so the finding holds for those data alone.",
        )
        yield from _at_the_full_stage(case, message)


def _resampling(case: Case, names: list[str]) -> Observation | None:
    """Finds an observation that trials do nothing but take rows of these data again and again."""
    opened = [dataset for dataset in case.results.opened if dataset.name in names]
    shapes = [part.shape for dataset in opened for part in dataset.parts if part.reading]
    # One column may be a word list, and a square a map.
    sizes: list[float] = [rows for rows, columns in shapes if columns > 1 and columns != rows]
    picks = case.seen("picked")
    if case.plan.version == 1:  # which was promised a warning for a split of its own, and cannot declare a fixture
        picks = [seen for seen in picks if not seen.facts.get("reorders")]
    else:
        sizes += [seen.facts.get("rows", 0) for seen in case.seen("bundled") if seen.metric in names]
        if moving := [seen for seen in case.seen("resplit") if seen.facts.get("moves")]:
            return moving[0]
    return next((seen for seen in picks if _takes_rows_of(seen, sizes) and _takes_them_again(case, seen)), None)


def _takes_rows_of(seen: Observation, sizes: list[float]) -> bool:
    """Tells whether the draws are among the rows of a table of one of these sizes, of which the code may drop some."""
    least = 0 if seen.facts.get("bootstrap") or seen.facts.get("of_frame") else 0.8
    return any(least * rows <= seen.facts.get("end", 0) <= rows for rows in sizes)


def _takes_them_again(case: Case, seen: Observation) -> bool:
    if seen.facts.get("start"):  # an origin in a series, where all trials share the rows before it
        return True
    trials = case.observations() if case.results.closing.stage == "full" else case.plan.stages.full.count
    return trials * seen.facts.get("taken", 0) > _REUSED * seen.facts.get("end", 0)


def _or_a_fixture(names: list[str]) -> str:
    if not names:
        return "."
    return f"; or, if the data are part of the simulated world, with `design: {{fixed: [{', '.join(names)}]}}`."


def _at_the_full_stage(case: Case, message: str) -> Iterator[Flag]:
    """Yields a note for the reader of the finding. At the pilot there is nothing in it to mend."""
    if case.results.closing.stage == "full":
        yield _flag("note", message)


def _flag(severity: Literal["warn", "note"], message: str) -> Flag:
    return Flag(check="fixed_data", severity=severity, message=message)
