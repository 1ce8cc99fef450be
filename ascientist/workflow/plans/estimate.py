"""What a run is likely to cost, before it starts."""

from ascientist.experiments.planning.plan_file import check_plan
from ascientist.models import budget
from ascientist.records.plans.plan_file import CostEstimate
from ascientist.store.folder import CODE_FILE, PLAN_FILE
from ascientist.text import read_pasted
from ascientist.workflow.context.workspace import Workspace

# Tokens in and out: a run that goes smoothly (docs/first-study.md), and what three repairs add to that.
_FIRST_TIME = (15_000, 1_800)
_WITH_REPAIRS = (32_000, 4_500)
_ENOUGH_RUNS = 3


def estimate(workspace: Workspace, id: str) -> CostEstimate:
    store, settings = workspace.store, workspace.settings
    folder = store.experiment_folder(store.experiments.get(id).id)
    if (folder / CODE_FILE).exists():
        return CostEstimate(
            model=None, tokens=(0, 0), cost_usd=(0, 0), basis="the code is yours, so no model builds it"
        )
    plan, _ = check_plan(read_pasted(folder / PLAN_FILE))
    if plan and plan.design.kind == "observations":
        return CostEstimate(model=None, tokens=(0, 0), cost_usd=(0, 0), basis="a plan of observations needs no code")
    model = settings.models.of("builder")
    built = [run.usage for run in store.runs.all() if run.author == model and run.status in ("completed", "failed")]
    used = sorted(((usage.input_tokens, usage.output_tokens) for usage in built if usage.calls), key=sum)
    if len(used) >= _ENOUGH_RUNS:
        tenth = len(used) // 10
        fewest, most = used[tenth], used[-1 - tenth]
        basis = f"from the {len(used)} runs that this model has built in this study"
    else:
        fewest, most = _FIRST_TIME, _WITH_REPAIRS
        basis = "for a small experiment with up to three repairs"
    low = budget.cost(model, *fewest, settings) if model else None
    high = budget.cost(model, *most, settings) if model else None
    return CostEstimate(
        model=model,
        tokens=(sum(fewest), sum(most)),
        cost_usd=None if low is None or high is None else (min(low, high), max(low, high)),
        basis=basis,
    )
