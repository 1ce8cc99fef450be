"""A method's steps as a person reads them, in the terminal and in the workbench."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ascientist.records.ideas.idea import Idea
from ascientist.records.methods.method import CRITERIA, STEPS, ConceptCheck, Method, Remark, Repository, StepName, short
from ascientist.records.runs import check_words, establishment
from ascientist.records.runs.run import Run

TITLES: dict[StepName, str] = {
    "repositories": "Repositories",
    "idea": "Idea",
    "concepts": "Concepts",
    "plan": "Development plan",
    "pilot": "Prototype and advisor",
    "full": "Full stage",
    "ablations": "Ablations and follow-ups",
    "judge": "Judge",
    "paper": "Paper",
}


@dataclass
class StepEntry:
    title: str
    facts: list[tuple[str, str]]
    code: str = ""
    record: str | None = None  # the id of what it is about


@dataclass
class StepView:
    name: StepName
    title: str
    done: bool
    notes: list[str]
    comments: list[Remark]
    table: list[list[str]] = field(default_factory=list)  # its head first
    entries: list[StepEntry] = field(default_factory=list)


def shown_steps(method: Method, ideas: Mapping[str, Idea], runs: Mapping[str, Run]) -> list[StepView]:
    steps = {
        step: StepView(
            step,
            TITLES[step],
            step in method.done,
            method.notes.get(step, []),
            [comment for comment in method.comments if comment.step == step],
        )
        for step in STEPS
    }
    if method.repositories:
        head = ["Repository", "Score", *(name.capitalize() for name in CRITERIA), "Commit", "Licence", "Found"]
        steps["repositories"].table = [head, *map(_row, method.repositories)]
    if idea := ideas.get(method.idea or ""):
        steps["idea"].entries = [
            StepEntry(idea.name, [("Hypothesis", idea.hypothesis), *idea.details()], record=idea.id)
        ]
    steps["concepts"].entries = [
        StepEntry(each.name, each.details(), each.in_code.excerpt if each.in_code else "") for each in method.concepts
    ]
    if method.development:
        parts = [(name.capitalize(), text) for name, text in method.development]
        steps["plan"].entries = [StepEntry("The plan", parts, record=method.experiment)]
    for advice in method.advice:
        checks = [_concept_check(check) for check in advice.checks]
        steps["pilot"].entries.append(StepEntry(f"The advisor on iteration {advice.iteration}", checks))
    if run := runs.get(method.run or ""):
        steps["full" if run.stage == "full" else "pilot"].entries.append(_outcome(run.plan.title, run))
    for each in method.follow_ups:
        own = [run for run in runs.values() if run.experiment == each.experiment]
        waiting = StepEntry(each.title, [("Outcome", each.problem or "Proposed, and not run.")], record=each.idea)
        steps["ablations"].entries.append(_outcome(each.title, own[-1]) if own else waiting)
    steps["judge"].entries = [
        StepEntry(
            f"Judge {at}: {score.score} of 5",
            [(f"Cell {each.cell}", each.reason) for each in score.reasons],
            record=method.run,
        )
        for at, score in enumerate(method.scores, 1)
    ]
    steps["paper"].entries = [StepEntry("The manuscript", [("File", method.paper)])] if method.paper else []
    return list(steps.values())


def _concept_check(check: ConceptCheck) -> tuple[str, str]:
    finding = f"Cell {check.cell}: {check.finding}" if check.cell else check.finding
    return f"{check.concept}: {check.status}", finding


def _row(repository: Repository) -> list[str]:
    scores = [f"{repository.scores[name]:.2f}" if name in repository.scores else "?" for name in CRITERIA]
    name = f"{repository.name}{'' if repository.chosen else ' (not chosen)'}"
    pinned = short(repository.commit) or repository.problem
    return [name, f"{repository.score:.2f}", *scores, pinned, repository.licence, repository.found_by]


def _outcome(title: str, run: Run) -> StepEntry:
    claims = [
        (claim.verdict.capitalize(), " ".join([f"{claim.statement()}.", f"{claim.figures()}.", *claim.remarks()]))
        for claim in run.claims
    ]
    flags = [(f"{flag.label()} ({flag.severity})", flag.message) for flag in run.flags if flag.check != "rival"]
    outcome = ("Outcome", run.activity or run.reason or run.outcome())
    return StepEntry(title, [outcome, *claims, *flags, *_scrutiny(run)], record=run.id)


def _scrutiny(run: Run) -> list[tuple[str, str]]:
    if not (run.confirmed or run.rivals):
        return []
    facts = [("Finding", establishment.verdict_sentence(run)), ("Checks", check_words.tally(run.checks))]
    facts += [(f"Rival {at}", establishment.rival_line(rival)) for at, rival in enumerate(run.rivals, 1)]
    for question in establishment.open_questions(run):
        facts.append((f"Open question {question.number}", f"{question.text} To answer it: {question.command}"))
    return facts
