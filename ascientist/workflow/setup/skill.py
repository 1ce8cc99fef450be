"""The skill for coding agents. Its references are filled in from the planner's and the builder's own prompts."""

from pathlib import Path
from typing import NamedTuple

from ascientist.errors import InputError
from ascientist.experiments.building.builder import briefing
from ascientist.experiments.codeblocks.library import load_codeblocks
from ascientist.experiments.planning.plan_file import read_plan
from ascientist.lab.designs.derived import FUNCTIONS
from ascientist.lab.designs.scores import SCORES
from ascientist.models.prompts import Prompts
from ascientist.records.plans.resources import BUNDLED, Resources
from ascientist.sandbox.environments import packages
from ascientist.sandbox.environments.allowed import ALLOWED
from ascientist.shipped import shipped
from ascientist.store import files
from ascientist.store.folder import CODE_FILE, PLAN_FILE
from ascientist.workflow.context.workspace import Workspace

NAME = "ascientist"
SKILL_FILE = "SKILL.md"
REFERENCES = ("plans", "code", "improve", "explore")
EXAMPLES = {
    "simulation": "knn-scaling",
    "prediction": "tumour-forest",
    "items": "plurals",
    "observations": "diabetes-risk",
}


class Example(NamedTuple):
    plan: str
    code: str
    rules: str  # what the builder is told of a plan of this design


def install(workspace: Workspace, skills: Path) -> Path:
    folder = skills / NAME
    if skills.is_file() or folder.is_file():
        raise InputError(f"{folder if folder.is_file() else skills} is a file. Name a folder, such as .agents/skills.")
    if folder.is_dir() and any(folder.iterdir()) and not (folder / SKILL_FILE).is_file():
        raise InputError(
            f"{folder} exists, and is no skill. Name your agent's folder of skills, such as .agents/skills."
        )
    pages = {f"references/{topic}.md": page(workspace, topic) for topic in REFERENCES}
    for name, text in {SKILL_FILE: page(workspace, "start"), **pages}.items():
        files.write(folder / name, text)
    return folder


def page(workspace: Workspace, topic: str) -> str:
    if topic == "start":
        return (shipped("skill") / SKILL_FILE).read_text("utf-8")
    prompts, resources = Prompts(workspace.folder, beside=shipped("skill")), _resources(workspace)
    examples = {kind: _example(prompts, resources, name) for kind, name in EXAMPLES.items()}
    known = {"scores": SCORES, "bundled": BUNDLED, "functions": FUNCTIONS}
    text = prompts.render(f"references/{topic}", for_an_agent=True, resources=resources, examples=examples, **known)
    return f"{text}\n"


def _example(prompts: Prompts, resources: Resources, name: str) -> Example:
    folder = shipped("examples") / name
    plan, code = read_plan(folder / PLAN_FILE), folder / CODE_FILE
    rules = prompts.render(f"_design_{plan.design.kind}", for_an_agent=True, **briefing(plan, {}, resources, []))
    return Example((folder / PLAN_FILE).read_text("utf-8"), code.read_text("utf-8") if code.exists() else "", rules)


def _resources(workspace: Workspace) -> Resources:
    """From the settings alone, so that no engine is needed, and without the data, which would soon be out of date."""
    settings = workspace.settings
    return Resources(
        machine=packages.machine(settings.sandbox, settings.sandbox.cores, settings.sandbox.memory_mb, {}),
        limits=settings.limits,
        codeblocks=load_codeblocks(workspace.folder),
        models=settings.models.for_trials(),
        embedders=settings.models.for_embedding(),
        installable=list(ALLOWED),
    )
