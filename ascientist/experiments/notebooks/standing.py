"""The cells that say where a finding stands: its answer, its verdict and its checks."""

from nbformat import NotebookNode

from ascientist.experiments.notebooks.layout import prose_cell
from ascientist.records.plans.plan import StageName
from ascientist.records.runs import earlier_words, power_words
from ascientist.records.runs.answer import answer_in_parts, question
from ascientist.records.runs.finding import ClaimResult, Finding
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.text import markdown

ANSWER_CELL, VERDICT_CELL, CHECKS_CELL = STANDING_CELLS = ("answer", "verdict", "checks")
_SCOPE = (
    "*This is the result of {run} as it was executed. Running the notebook again does not change it, and a later "
    "challenge or veto can. The run's report has the latest.*"
)


def restate(notebook: NotebookNode, run: Run) -> None:
    """Gives the notebook the run's answer below its title, and the verdict and the checks at its end."""
    answer, *ending = standing_cells(run)
    others = [cell for cell in notebook.cells if cell.get("id") not in STANDING_CELLS]
    notebook.cells = [*others[:1], answer, *others[1:], *ending]


def standing_cells(run: Run) -> list[NotebookNode]:
    finding = run.finding
    lead, evidence, caution = answer_in_parts(run.plan, finding, run.stage)
    asked = f"**Question.** {markdown(question(run.plan))}"
    answered = f"**{markdown(lead)}** {markdown(' '.join([*evidence, caution]))}"
    cells = [
        prose_cell(ANSWER_CELL, asked, answered, _SCOPE.format(run=markdown(run.id))),
        prose_cell(VERDICT_CELL, *verdict_paragraphs(finding, run.stage)),
    ]
    if finding.checks:
        checks = [f"- **{check.name}**, {check.status_words}. {markdown(check.message)}" for check in finding.checks]
        cells.append(prose_cell(CHECKS_CELL, "## Checks", "\n".join(checks)))
    return cells


def verdict_paragraphs(finding: Finding, stage: StageName, rules: int = CURRENT_RULES) -> list[str]:
    """Stored notebooks are compared with these words, so a change to them needs a new version of the rules."""
    power = earlier_words.power if rules <= earlier_words.LAST_RULES else power_words.advice
    return [
        f"## Verdict: {finding.standing(stage)}",
        "Computed outside the sandbox from the rows of this execution. Running the notebook again does not change it.",
        *(_verdict_on(claim, rules) for claim in finding.claims),
        *(f"- {markdown(power(claim))}." for claim in finding.claims if claim.power),
        *(f"- **{flag.severity}**: {markdown(flag.message)}" for flag in finding.flags),
    ]


def _verdict_on(claim: ClaimResult, rules: int) -> str:
    said = earlier_words.remarks(claim) if rules <= earlier_words.LAST_RULES else claim.remarks()
    remarks = [markdown(remark) for remark in said] if rules > 2 else []
    figures = markdown(claim.figures()) if claim.outcome else claim.figures()  # a column's name may be any text
    return " ".join([f"- {markdown(claim.statement(rules))}: **{claim.verdict}**. {figures}.", *remarks])
