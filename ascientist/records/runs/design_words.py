"""A plan's design in plain words: which data, how they are split, who scores, and what a finding is then about."""

from collections.abc import Sequence

from ascientist.lab.factors import level_text
from ascientist.records.plans.design import Design
from ascientist.records.plans.plan import STAGE_WORDS, Plan, StageName
from ascientist.records.runs.finding import Flag
from ascientist.records.runs.measurements import Holding
from ascientist.records.runs.run import Run
from ascientist.text import count, joined

_MOST_NAMED = 12  # of columns, data sets or levels


def seals(plan: Plan) -> bool:
    """Whether the full stage is scored on data that the pilots do not see, and that other plans share."""
    return plan.design.owned and plan.design.sealed > 0


def design(plan: Plan) -> list[str]:
    """What the plan declares. A simulation says it in its unit."""
    match plan.design.kind:
        case "prediction":
            return _prediction(plan)
        case "items":
            return _items(plan)
        case "observations":
            return _observations(plan)
    fixed = plan.design.fixed
    return [f"The plan declares {_named(fixed)} as a fixed part of the simulated world."] if fixed else []


def factors(plan: Plan) -> list[str]:
    if not plan.factors:
        return []
    levels = [f"{name} ({_named(list(map(level_text, levels)))})" for name, levels in plan.factors.items()]
    lead = "The factors are" if len(levels) > 1 else "The factor is"
    return [f"Every {trial_noun(plan)} runs in {count(len(plan.settings()), 'setting')}. {lead} {joined(levels)}."]


def holdings(plan: Plan, held: Sequence[Holding]) -> list[str]:
    """How many rows of each table were open, sealed and left out."""
    sentences = []
    for each in held:
        if plan.design.kind == "items":
            parts = f"{count(each.rows, 'item')}, of which no pilot saw {each.sealed:,}"
        elif each.sealed:
            parts = f"{count(each.rows, 'row')}: {each.rows - each.sealed:,} open and {each.sealed:,} sealed"
        else:
            parts = f"{count(each.rows, 'row')}, and none is sealed"
        sentences.append(f"{each.data} has {parts}.")
        if each.sealed_times:
            sentences.append(f"The sealed rows run from {each.sealed_times[0]} to {each.sealed_times[1]}.")
        if each.left_out:
            sentences.append(f"Left out, for a gap in a column that the design needs: {each.left_out:,} more.")
    return sentences


def trial_noun(plan: Plan) -> str:
    """What a stage's `trials` counts."""
    if plan.design.kind == "items":
        return "item"
    return "forecast" if plan.design.split.by == "time" else "trial"


def size(plan: Plan, stage: StageName, ran: int = 0) -> str:
    """A stage's size, such as "30 trials". `ran` settles a stage that takes all."""
    kind, trials = plan.design.kind, ran or plan.stage(stage).count
    if kind == "observations":
        if not plan.design.sealed:
            return "all rows"
        return "the sealed rows" if stage == "full" else "the open rows"
    if trials:
        return count(trials, trial_noun(plan))
    return "all items that no pilot saw" if kind == "items" else "all its forecasts"


def stage_work(plan: Plan, stage: StageName, ran: int = 0, look: int = 1) -> str:
    """What a stage does with the data, and which look at the sealed part it is."""
    kind, sealed = plan.design.kind, stage == "full" and seals(plan)
    opening = f"The {STAGE_WORDS[stage]} has {size(plan, stage, ran)}"
    rows = "the open rows" if seals(plan) else "all rows"
    if kind == "simulation":
        return f"{opening}, with the same seeds in every condition."
    if kind == "observations":
        work = f"The {STAGE_WORDS[stage]} uses {size(plan, stage)}."
    elif kind == "items":
        work = f"{opening}, the same in every condition."
    elif plan.design.split.by == "time":
        work = f"{opening}, of {'the sealed rows' if sealed else rows}. Each is trained on the rows up to its origin."
    elif sealed:
        work = f"{opening}. Each trains with its own seed on all open rows, and is scored on all sealed rows."
    else:
        work = f"{opening}. Each is a new split of {rows} into training and test rows, the same in every condition."
    if not sealed:
        return work
    data = "these items" if kind == "items" else "the sealed rows"
    if look == 1:
        return f"{work} This is the study's first look at {data}."
    return f"{work} This is the study's look {look} at {data}, and the tests are corrected for that."


def scope(plan: Plan, stage: StageName, held: Sequence[Holding]) -> list[str]:
    """What a finding on data that the host owns is about."""
    positives = [f'In {each.data}, the positive class is "{each.positive}".' for each in held if each.positive]
    return [*_data_in_scope(plan, stage, held), *positives]


def _data_in_scope(plan: Plan, stage: StageName, held: Sequence[Holding]) -> list[str]:
    design = plan.design
    if not design.owned or not held:
        return []
    data = _named(design.tables)
    if not design.sealed:
        return [f"Nothing was sealed: every stage used all rows of {data}, so this is no test on new data."]
    if stage != "full":
        return [f"The pilot has not used the {'remaining items' if design.kind == 'items' else 'sealed rows'}."]
    rows, sealed = sum(each.rows for each in held), sum(each.sealed for each in held)
    if design.kind == "items":
        return [f"The finding is about items like those of {data}, and rests on ones that no pilot saw."]
    if design.kind == "observations":
        return [f"The finding rests on the {count(sealed, 'sealed row')} of {data}."]
    if design.split.by == "time":
        return [f"The finding is about forecasts of the latest {count(sealed, 'row')} of {data}, which were sealed."]
    return [
        f"The finding is about models trained on these {count(rows - sealed, 'open row')} of {data}, and scored on "
        f"the {sealed:,} sealed ones. Other training rows could give another result."
    ]


def scope_of(run: Run) -> list[str]:
    """The scope of a run's full stage, for a list in which a pilot's would say nothing new."""
    closing = run.attempts[-1].closing if run.result and run.stage == "full" and run.attempts else None
    return scope(run.plan, run.stage, closing.held) if closing else []


def reuses_data(plan: Plan, flags: Sequence[Flag], resampled: bool = False) -> bool:
    """Whether the full stage meets data that the pilots saw. `flags` and `resampled` are of either stage."""
    if plan.design.owned:
        return not seals(plan)
    return resampled or bool(plan.design.fixed) or any(flag.check == "fixed_data" for flag in flags)


def full_stage_data(plan: Plan, flags: Sequence[Flag], resampled: bool = False) -> str:
    """What a full stage is tested on, as it follows "on"."""
    if plan.design.kind == "items":
        return "items that no pilot saw"
    if plan.design.owned:
        return "the sealed rows" if seals(plan) else "the rows that the pilot saw, since nothing is sealed"
    return "new seeds, but the data that the pilot saw" if reuses_data(plan, flags, resampled) else "fresh seeds"


def _prediction(plan: Plan) -> list[str]:
    design, split = plan.design, plan.design.split
    features = _named(design.features) if design.features else "the other columns"
    how = {
        "random": "The rows are split at random, with each class in proportion where the target has classes.",
        "group": f"The rows are split by {split.column}, so that none of its groups is on both sides of a split.",
        "time": f"The rows are split by time, in the order of {split.column}, and a forecast looks "
        f"{count(split.horizon, 'period')} ahead.",
    }[split.by]
    sealed = f"About {design.sealed:.0%} are sealed until the full stage." if design.sealed else "None is sealed."
    return [
        f"The conditions predict {design.target} in {_named(design.tables)}, from {features}.",
        f"{how} {sealed}",
        f"A condition never gets the target of a test row. {_scoring(plan)}",
    ]


def _items(plan: Plan) -> list[str]:
    design = plan.design
    sentences = [f"Every condition meets the same items of {_named(design.tables)}, and each item counts once."]
    if design.repeats > 1:
        sentences.append(f"An item's result is the mean of {design.repeats} repeats.")
    if design.cluster:
        sentences.append(f"Items with the same {design.cluster} are not taken as independent.")
    if design.by:
        sentences.append(f"The results are broken down by {_named(design.by)}.")
    withheld = f"A condition never gets the column {design.answer}. " if design.answer else ""
    return [*sentences, f"{withheld}{_scoring(plan)}"]


def _observations(plan: Plan) -> list[str]:
    design = plan.design
    sentences = [f"ascientist tests the claims on the rows of {_named(design.tables)}."]
    if design.cluster:
        sentences.append(f"Rows with the same {design.cluster} are not taken as independent.")
    sentences += formulas(design)
    sealed = f"About {design.sealed:.0%} of the rows are sealed until the full stage."
    return [*sentences, sealed if design.sealed else "No row is sealed."]


def formulas(design: Design) -> list[str]:
    """Says what each derived column is, since its name is only its author's word."""
    return [f"The column {name} is {formula}." for name, formula in design.derive.items()]


def _scoring(plan: Plan) -> str:
    scored = [name for name, metric in plan.metrics.items() if metric.score]
    reported = [name for name in plan.metrics if name not in scored]
    sentences = []
    if scored:
        sentences.append(f"ascientist computes {_named(scored)} from the predictions, outside the sandbox.")
    if reported:
        sentences.append(f"The experiment's own code reports {_named(reported)}.")
    return " ".join(sentences)


def _named(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        return joined([*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1:,} more"])
    return joined(names)
