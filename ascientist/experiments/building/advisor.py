"""The models around the builder of a new method: its development plan, the advisor, and the judge."""

from pydantic import BaseModel

from ascientist.experiments.planning.plan_file import plan_text
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.ideas.idea import Idea
from ascientist.records.methods.method import Advice, ConceptCheck, Development, Method, Score
from ascientist.records.plans.resources import Resources
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Step

# What each judge reads for first. One prompt three times would be one opinion.
JUDGES = ("the formulas, step by step", "the data, the training and the baselines", "what was simplified or left out")


class Checks(BaseModel):
    checks: list[ConceptCheck]


def develop(agent: Agent, method: Method, idea: Idea, resources: Resources) -> Development:
    step = Step(task="development", subject=idea.name)
    said = method.said("concepts", "plan")
    return agent.ask(step, Development, lambda plan: plan, method=method, idea=idea, resources=resources, said=said)


def advise(agent: Agent, method: Method, idea: Idea, run: Run) -> Advice:
    """Checks the code against each concept. The advisor is shown no result, so that it cannot steer toward one."""
    names = sorted(concept.name for concept in method.concepts)

    def accept(reply: Checks) -> list[ConceptCheck]:
        if sorted(check.concept for check in reply.checks) != names:
            raise Unusable(f"Give one check for each of: {', '.join(names)}.")
        if any(check.cell is None and check.status != "missing" for check in reply.checks):
            raise Unusable("Name the cell of each concept that is not missing.")
        _check_cells([check.cell for check in reply.checks if check.cell is not None], run)
        return reply.checks

    step = Step(task="advise", subject=run.plan.title, iteration=run.iterations)
    values = {"method": method, "idea": idea, "run": run, "plan": plan_text(run.plan), "said": method.said("pilot")}
    checks = agent.ask(step, Checks, accept, **values)
    for check in checks:
        if check.concept in run.plan.mechanisms and check.status == "faithful" and not callers(run, check.concept):
            check.status = "deviates"
            check.finding = f"No condition called a function {check.concept} with @lab.mechanism(off=...) on it."
    return Advice(iteration=run.iterations, checks=checks)


def judge(agent: Agent, method: Method, idea: Idea, run: Run, seat: int) -> Score:
    def accept(reply: Score) -> Score:
        _check_cells([reason.cell for reason in reply.reasons], run)
        return reply

    step = Step(task="judge", subject=run.plan.title, iteration=seat + 1)
    values = {"method": method, "idea": idea, "run": run, "plan": plan_text(run.plan), "said": method.said("judge")}
    return agent.ask(step, Score, accept, **values, focus=JUDGES[seat])


def callers(run: Run, mechanism: str) -> list[str]:
    """The conditions that called it, the plan's treatments first."""
    closing = run.attempts[-1].closing
    treatments = [name for claim in run.plan.claims for name in claim.treatments()]
    calls = closing.mechanism_calls if closing else {}
    return [name for name in dict.fromkeys([*treatments, *calls]) if calls.get(name, {}).get(mechanism)]


def _check_cells(cited: list[int], run: Run) -> None:
    if any(not 1 <= cell <= len(run.versions[-1].cells) for cell in cited):
        raise Unusable(f"The cells are numbered from 1 to {len(run.versions[-1].cells)}.")
