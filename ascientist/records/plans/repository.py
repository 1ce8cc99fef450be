"""The keys of a plan whose conditions run commands in the researcher's repository."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveFloat

from ascientist.errors import suggest
from ascientist.lab.commands import placeholders
from ascientist.lab.edits import is_inside
from ascientist.records.base import Location, Text
from ascientist.records.plans.written import Written

if TYPE_CHECKING:
    from ascientist.records.plans.plan import Plan

Patterns = Annotated[list[Text], BeforeValidator(lambda written: [written] if isinstance(written, str) else written)]


class Repository(Written):
    edit: Patterns = Field(
        default_factory=list,
        description="Files that a condition may patch: paths, folders or patterns, in which `*` crosses folders.",
    )
    include: Patterns = Field(default_factory=list, description="Files to copy though git ignores them.")
    check: Text | None = Field(default=None, description="A command that each version of the code must pass.")
    timeout: PositiveFloat | None = Field(default=None, description="The seconds that one command may take.")
    test_data: Literal["by_design", "unknown"] = Field(
        default="by_design",
        description="`unknown` if a seed may not make new test data. A simulation is then not fresh.",
    )


def command_faults(plan: "Plan") -> Iterator[tuple[Location, str]]:
    for key in ("command", "metrics_file"):
        if any(plan.version == 1 or name not in plan.conditions for name in getattr(plan, key)):
            yield (key,), f'"{key}" belongs under a condition, beside "about", in a plan with "version: 2".'
            return
    if plan.repository and (plan.version == 1 or plan.design.kind == "observations"):
        yield ("repository",), 'a repository needs "version: 2", and a design that has conditions.'
    for name, path in plan.metrics_file.items():
        if name not in plan.command:
            yield ("conditions", name), f'"{name}" has a "metrics_file" and no "command"; add one, or remove the file.'
        elif not is_inside(path.removeprefix("./")):
            yield ("conditions", name, "metrics_file"), f'"{path}" is no plain path inside the folder.'
    for name, command in plan.command.items():
        where = ("conditions", name, "command")
        if name in plan.uses_model:
            yield where, f'a command cannot call the study\'s model; write "{name}" as a function, or take it out.'
        for fault in faults_of_a_command(plan, name, command):
            yield where, fault
    yield from _faults_of_the_mechanisms(plan)


def _faults_of_the_mechanisms(plan: "Plan") -> Iterator[tuple[Location, str]]:
    """A mechanism is a function, which a plan's command cannot call."""
    for index, claim in enumerate(plan.claims):
        for name in claim.treatments() if claim.mechanism else ():
            if name in plan.command:
                fix = "take the mechanism out, or write that condition as a function that calls lab.command."
                yield ("claims", index, "mechanism"), f'"{name}" is a command, so nothing can be switched off; {fix}'
                return
    if plan.mechanisms and plan.command and not plan.needs_code:
        yield ("mechanisms",), "every condition is a command, so none can call a mechanism; remove the mechanisms."


def faults_of_a_command(plan: "Plan", condition: str, command: str) -> Iterator[str]:
    named, kind = placeholders.named_in(command), plan.design.kind
    tuned = list(plan.tune.get(condition, {}))
    in_every_stage = [key for key in plan.stages.full.params if all(key in stage.params for _, stage in plan.stages)]
    known = [*placeholders.OF_EVERY_TRIAL, *placeholders.OF_A_DESIGN.get(kind, ()), *plan.factors, *tuned]
    known += in_every_stage
    for name in named:
        needing = [design for design, names in placeholders.OF_A_DESIGN.items() if name in names]
        if name not in known and needing:
            yield f"the command has {{{name}}}, which needs a design of the kind {needing[0]}; declare one."
        elif name not in known and "did you mean" in (fix := suggest(name, known)):
            yield f"the command has {{{name}}}, which stands for nothing; {fix}"
    needed = {"prediction": ["test"], "items": ["item"]}.get(kind, [])
    for name in needed:
        if name not in named:
            files = ", ".join(f"{{{each}}}" for each in placeholders.OF_A_DESIGN[kind] if each != "target")
            yield f"the command lacks {{{name}}}; in a design of the kind {kind} it gets its files as {files}."
    for name in tuned:
        if name not in named:
            yield f'"{name}" is tuned, and the command lacks {{{name}}}; add it, or do not tune it.'
