"""What a run is likely to cost, before it starts."""

from ascientist.models import budget
from ascientist.records.plans.plan_file import CostEstimate
from ascientist.store.folder import CODE_FILE
from ascientist.workflow.context.workspace import Workspace

# Tokens in and out: a run that goes smoothly (docs/first-study.md), and what three repairs add to that.
_FIRST_TIME = (15_000, 1_800)
_WITH_REPAIRS = (32_000, 4_500)
_ENOUGH_RUNS = 3


def estimate(workspace: Workspace, id: str) -> CostEstimate:
    store, settings = workspace.store, workspace.settings
    if (store.experiment_folder(store.experiments.get(id).id) / CODE_FILE).exists():
        return CostEstimate(
            model=None, tokens=(0, 0), cost_usd=(0, 0), basis="the code is yours, so no model builds it"
        )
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
