"""What a run is likely to cost, before it starts."""

from contextlib import suppress
from pathlib import Path

from ascientist.errors import AscientistError
from ascientist.experiments.planning.plan_file import check_plan
from ascientist.experiments.repository.showing import shown_with
from ascientist.models import budget
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.plan_file import CostEstimate
from ascientist.records.settings import Settings
from ascientist.store.folder import CODE_FILE, PLAN_FILE
from ascientist.text import read_pasted
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.carrying import carried_files

# Tokens in and out: the mean of four small runs of the tour through a relay, and what three repairs add to that.
_FIRST_TIME = (15_000, 1_800)
_WITH_REPAIRS = (32_000, 4_500)
_CALLS = (3, 6)  # of those two runs
_CHARACTERS_OF_A_TOKEN = 3  # in code
_ENOUGH_RUNS = 3
# Tokens in and out of a trial's call: a short question, and one with a page of text.
_SHORT_CALL = (100, 20)
_LONG_CALL = (1_000, 300)


def estimate(workspace: Workspace, id: str) -> CostEstimate:
    folder = workspace.store.experiment_folder(workspace.store.experiments.get(id).id)
    plan = None
    with suppress(AscientistError, OSError):  # the plan's faults are told elsewhere
        plan, _ = check_plan(read_pasted(folder / PLAN_FILE))
    building = _of_building(workspace, plan, folder)
    return _with_tuning(building, plan, workspace.settings) if plan else building


def _with_tuning(building: CostEstimate, plan: Plan, settings: Settings) -> CostEstimate:
    """Adds the tries. A condition that uses a model is taken to call it once in each trial."""
    pilot = plan.stages.pilot.count * plan.design.repeats
    trials = {
        name: plan.tries(name) * pilot * len(plan.settings_of(claim))
        for name in plan.tune
        if (claim := plan.objective(name))
    }
    tries = sum(map(plan.tries, plan.tune))
    if not tries:
        return building
    basis = f"{building.basis}; tuning adds {tries:,} tries, in which a condition runs {sum(trials.values()):,} times"
    whole = building.model_copy(update={"tries": tries, "basis": basis})
    if not (calls := sum(trials.get(name, 0) for name in set(plan.uses_model))):
        return whole
    whole.basis += f", with about {calls:,} model calls"
    whole.tokens = (building.tokens[0] + calls * sum(_SHORT_CALL), building.tokens[1] + calls * sum(_LONG_CALL))
    model = next(iter(settings.models.for_trials()), None)
    low, high = (budget.cost(model, *call, settings) if model else None for call in (_SHORT_CALL, _LONG_CALL))
    if building.cost_usd is None or low is None or high is None:
        whole.cost_usd = None
    else:
        whole.cost_usd = (building.cost_usd[0] + calls * low, building.cost_usd[1] + calls * high)
    return whole


def _of_building(workspace: Workspace, plan: Plan | None, folder: Path) -> CostEstimate:
    store, settings = workspace.store, workspace.settings
    if (folder / CODE_FILE).exists():
        return CostEstimate(
            model=None, tokens=(0, 0), cost_usd=(0, 0), basis="the code is yours, so no model builds it"
        )
    if plan and not plan.needs_code:
        basis = f"a plan of {'commands' if plan.command else 'observations'} needs no code"
        return CostEstimate(model=None, tokens=(0, 0), cost_usd=(0, 0), basis=basis)
    model = settings.models.of("builder")
    ended = [run for run in store.runs.all() if run.author == model and run.status in ("completed", "failed")]
    built = [run.usage for run in ended if not run.plan.has_a_repository]
    used = sorted(((usage.input_tokens, usage.output_tokens) for usage in built if usage.calls), key=sum)
    if len(used) >= _ENOUGH_RUNS:
        tenth = len(used) // 10
        fewest, most = used[tenth], used[-1 - tenth]
        basis = f"from the {len(used)} runs that this model has built in this study"
    else:
        fewest, most = _FIRST_TIME, _WITH_REPAIRS
        basis = "for a small experiment with up to three repairs"
    if plan and (repository := shown_with(plan, carried_files(folder) if plan.has_a_repository else {})):
        tokens = sum(len(file.text) for file in repository.files) // _CHARACTERS_OF_A_TOKEN
        fewest = (fewest[0] + _CALLS[0] * tokens, fewest[1])
        most = (most[0] + _CALLS[1] * tokens, most[1])
        basis += f", and about {tokens:,} tokens of the repository in each call"
    low = budget.cost(model, *fewest, settings) if model else None
    high = budget.cost(model, *most, settings) if model else None
    return CostEstimate(
        model=model,
        tokens=(sum(fewest), sum(most)),
        cost_usd=None if low is None or high is None else (min(low, high), max(low, high)),
        basis=basis,
    )
