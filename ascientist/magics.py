"""`%load_ext ascientist`: the cell magics `%%plan` and `%%scratch`, with which an experiment is written in cells."""

from html import escape
from typing import Any

from IPython.core.error import UsageError
from IPython.display import display

from ascientist.api import Study
from ascientist.errors import AscientistError
from ascientist.records.plans.plan import STAGE_WORDS, STAGES, Plan
from ascientist.records.plans.plan_file import PlanFile
from ascientist.workflow.plans import in_a_kernel


def load(shell: Any) -> None:
    def plan(line: str, cell: str) -> None:
        """Holds the experiment's plan, in the YAML of plan.yaml, and shows its faults."""
        if line.partition("#")[0].strip():
            raise UsageError("%%plan takes nothing on its own line. Start the plan on the next.")
        study = _study_of(shell)
        try:
            checked = in_a_kernel.check_cell(study.folder if study else None, cell)
        except AscientistError as error:
            raise UsageError(str(error)) from None
        display(_shown(checked, has_study=study is not None), raw=True)

    def before_cell(_: object) -> None:
        if study := _study_of(shell):
            in_a_kernel.use_study(study.folder)

    shell.register_magic_function(plan, "cell")
    shell.input_transformers_cleanup.insert(0, _as_any_cell)
    shell.events.register("pre_run_cell", before_cell)
    in_a_kernel.begin(shell)


def _as_any_cell(lines: list[str]) -> list[str]:
    """A `%%scratch` cell runs as if that line were a comment. Another cell magic may follow it."""
    start = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if not lines or lines[start].split()[:1] != ["%%scratch"]:
        return lines
    rest = lines[start + 1 :]
    return rest if "".join(rest).lstrip().startswith("%%") else ["# scratch\n", *rest]


def _study_of(shell: Any) -> Study | None:
    """The notebook's study, if it has just one."""
    studies = {value.folder: value for name, value in shell.user_ns.items() if type(value) is Study and name[0] != "_"}
    return next(iter(studies.values())) if len(studies) == 1 else None


def _shown(checked: PlanFile, has_study: bool) -> dict[str, str]:
    if checked.plan:
        heading, rows = f"The plan is ready: {checked.plan.title}", _summary(checked.plan)
        if not has_study and checked.plan.design.tables:
            rows.append(("Data", "Not checked yet. Write study = Study(FOLDER) above, and run this cell again."))
    else:
        lines = checked.text.split("\n")
        heading = f"The plan has {len(checked.faults)} {'fault' if len(checked.faults) == 1 else 'faults'}"
        rows = [
            (f"Line {fault.line + 1}", f"{fault.message}\n{lines[fault.line - 1].strip()}")
            if fault.line
            else ("", fault.message)
            for fault in checked.faults
        ]
    colour = "var(--jp-success-color1, green)" if checked.plan else "var(--jp-error-color1, red)"
    cell = "text-align:left;vertical-align:top;white-space:pre-line"
    body = "".join(
        f'<tr><th style="{cell};white-space:nowrap">{escape(label)}</th><td style="{cell}">{escape(text)}</td></tr>'
        for label, text in rows
    )
    return {
        "text/plain": "\n".join([heading, *(f"{label}: {text}" for label, text in rows)]),
        "text/html": f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {colour};'
        f'padding-left:.8em"><b>{escape(heading)}</b><table style="margin-left:0">{body}</table></div>',
    }


def _summary(plan: Plan) -> list[tuple[str, str]]:
    rows = [("One observation", plan.unit)]
    rows += [(f"Claim {number}", f"{claim.statement()}.") for number, claim in enumerate(plan.claims, 1)]
    if plan.conditions:
        sizes = (f"{plan.stage(stage).trials} in the {STAGE_WORDS[stage]}" for stage in STAGES)
        rows.append(("Trials", ", ".join(sizes)))
    if functions := ", ".join(f"{name}(trial)" for name in plan.conditions if name not in plan.command):
        rows.append(("Write", f"{functions}, each under @lab.condition"))
    return rows
