"""Checks what a study needs, and gives the fix for what is missing. It builds nothing."""

from typing import get_args

from ascientist.errors import AscientistError
from ascientist.models import budget
from ascientist.models.providers.choice import connect
from ascientist.records.plans.resources import Check
from ascientist.records.settings import Role, Settings
from ascientist.sandbox.base import Unavailable
from ascientist.sandbox.choice import KINDS, choose
from ascientist.sandbox.docker import image
from ascientist.sandbox.docker.backend import DockerSandbox
from ascientist.store.folder import is_study
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.setup import jupyterlab


def examine(workspace: Workspace, live: bool = False) -> list[Check]:
    """Makes every check. Only `live` spends anything."""
    try:
        settings = workspace.settings
        study = _check_study(workspace)
    except AscientistError as error:
        return [Check(name="study", status="fail", message=str(error))]
    models = {model: _check_model(workspace, model, uses) for model, uses in _uses(settings).items()}
    checks = [study, *models.values()]
    if live:
        from ascientist.workflow.setup import live_check

        checks += live_check.examine(workspace, [name for name in models if name and models[name].status != "fail"])
    return [*checks, _check_sandbox(workspace), jupyterlab.check()]


def _check_study(workspace: Workspace) -> Check:
    if not is_study(workspace.folder):
        return Check(
            name="study", status="warn", message=f"{workspace.folder} is not a study. `ascientist init DIR` starts one."
        )
    limit, used = workspace.settings.limits.study_usd, workspace.store.calls.usage()
    return Check(
        name="study",
        status="ok",
        message=f"{workspace.folder} is a study. Its limit is ${limit:g}, and it has used {used}.",
    )


def _uses(settings: Settings) -> dict[str | None, list[str]]:
    uses: dict[str | None, list[str]] = {}
    for role in get_args(Role):
        uses.setdefault(settings.models.of(role), []).append(role)
    for name in settings.models.for_trials():
        uses.setdefault(name, []).append("trials")
    return uses


def _check_model(workspace: Workspace, model: str | None, uses: list[str]) -> Check:
    try:
        provider = connect(model, workspace.settings.endpoints)
        workspace.say_where_the_key_goes(provider.label)
        doubt = provider.check()
    except AscientistError as error:
        return Check(name="model", status="fail" if model else "warn", message=str(error))
    doubts = [doubt] if doubt else []
    if budget.cost(provider.label, 1, 1, workspace.settings) is None:
        doubts.append("Its price is unknown, so tokens are counted, not dollars. Give it under [prices] in study.toml.")
    message = " ".join([f"{provider.label} answers, for the {', '.join(uses)}.", *doubts])
    return Check(name="model", status="warn" if doubts else "ok", message=message)


def _check_sandbox(workspace: Workspace) -> Check:
    settings = workspace.settings
    try:
        sandbox = choose(settings.sandbox, shipped_code=workspace.plays_recording)
        if isinstance(sandbox, DockerSandbox):
            if sandbox.base is None:
                return Check(name="sandbox", status="warn", message=_no_base(settings, sandbox.engine.title))
            sandbox.check()
        later = [] if sandbox.versions() else ["The first run builds its environment, in a minute or two."]
    except AscientistError as error:
        return Check(name="sandbox", status="fail", message=str(error))
    message = " ".join([f"Notebooks run in {sandbox.describe()}.", *sandbox.gaps(), *later])
    return Check(name="sandbox", status="warn" if sandbox.gaps() else "ok", message=message)


def _no_base(settings: Settings, engine: str) -> str:
    message = (
        f"{engine} answers, and the first run will pull {settings.sandbox.image or image.PULLED_BASE}. With no "
        "registry, set ASCIENTIST_IMAGE to a local image or make one with `make base-image`."
    )
    if settings.sandbox.backend or settings.sandbox.image:
        return message
    try:
        spare = KINDS["bubblewrap"](settings.sandbox)
    except Unavailable:
        return message
    return " ".join([message, f"If the pull fails, notebooks run in {spare.describe()}.", *spare.gaps()])
