"""`doctor --live`: sends what the real work sends, in small, and says what each provider accepted."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from pydantic import BaseModel

from ascientist.errors import AscientistError
from ascientist.experiments.building import advisor, builder, opinion
from ascientist.experiments.challenging import challenger
from ascientist.experiments.explorer import explorer
from ascientist.experiments.exploring import cell_writer
from ascientist.experiments.improving import proposer as improving
from ascientist.experiments.planning import planner, repository_draft
from ascientist.experiments.proposing import proposer
from ascientist.ideas import directions, ideator
from ascientist.literature import concepts, tasks
from ascientist.models import budget
from ascientist.models.failures import Rejected
from ascientist.models.gateway import Gateway, Live
from ascientist.models.meter import Meter
from ascientist.models.provider import Request
from ascientist.models.providers import recording
from ascientist.records.ideas.idea import Proposal
from ascientist.records.methods.method import Development, Score
from ascientist.records.plans.resources import Check
from ascientist.records.settings import Role
from ascientist.records.work.call import Message, Option, Reply, Step, less
from ascientist.reports import reviewer
from ascientist.reports.paper import writer
from ascientist.store.calls import Calls
from ascientist.text import count, one_line
from ascientist.workflow.context.workspace import Workspace

# Every task that a model is given, with its schema. The tests fail on one that is missing here.
TASKS: dict[Role, dict[str, type[BaseModel]]] = {
    "ideator": {
        "ideate": ideator.Proposals,
        "evolve": ideator.Proposals,
        "simplify": ideator.Draft,
        "revise": ideator.Draft,
        "follow_up": ideator.Drafts,
        "diverge": directions.Gaps,
        "score": directions.Judgements,
        "develop": Proposal,
        "explore": explorer.Exploring,
        "revise_hypothesis": explorer.HypothesisDraft,
    },
    "planner": {
        "plan": planner.Planning,
        "plan_repository": repository_draft.RepositoryPlanning,
        "propose": proposer.Conversion,
        "opinion": opinion.Reading,
        "challenge": challenger.Objections,
        "mend_rival": challenger.Mending,
        "concepts": concepts.Atoms,
        "profile": concepts.Profile,
        "development": Development,
        "advise": advisor.Checks,
        "judge": Score,
        "task": tasks.Drafted,
        "paper_outline": writer.Outline,
        "paper_section": writer.Written,
        "paper_revision": writer.Revision,
        "review": reviewer.Scoring,
        "compare": reviewer.Comparing,
    },
    "builder": {
        "improve": improving.Suggestion,
        "build": builder.Code,
        "reflect": builder.Reflection,
        "answering_cell": cell_writer.AnsweringCell,
    },
}
_SHORTEST = [Message(role="user", content="This tests the connection. Give the shortest reply that is valid.")]
_SCHEMA_TOKENS = 64  # a schema is accepted or refused before the first token, so the reply may be cut
_EFFORT_TOKENS = 2000
# As the judge block asks.
_TRIAL = {"messages": [{"role": "user", "content": "Is 7 a prime? Answer yes or no."}], "temperature": 0}
_TRIAL_TOKENS = 16


def examine(workspace: Workspace, working: Sequence[str]) -> Iterator[Check]:
    """Checks the models that passed the free check."""
    models = workspace.settings.models
    live = [model for model in working if model != recording.MODEL]
    requests: dict[str, list[Request]] = {}
    for role in TASKS:
        model = models.of(role)
        if model in live and model and not model.lower().startswith("local:"):  # which refuses no schema
            requests.setdefault(model, []).extend(_requests(workspace, role))
    subjects = [model for model in models.for_trials() if model in live]
    if not (requests or subjects):
        yield Check(name="live", status="fail", message="Nothing was sent, since no live model is ready.")
        return
    _say_cost(workspace, requests, subjects)
    with workspace.any_store() as store:
        earlier = store.calls.usage()
        for model, own in requests.items():
            yield from _check_schemas(workspace, store.calls, model, own)
        for model in subjects:
            yield _check_trial(workspace, store.calls, model)
        workspace.progress.notice(f"The live check has ended: {less(store.calls.usage(), earlier)}.")


def _requests(workspace: Workspace, role: Role) -> Iterator[Request]:
    first_tasks = {schema: task for task, schema in reversed(TASKS[role].items())}
    for schema, task in reversed(first_tasks.items()):
        yield Request(Step(task=task, subject="doctor"), _SHORTEST, schema, _SCHEMA_TOKENS, effort="none")
    if effort := workspace.settings.models.effort.get(role):
        yield Request(
            Step(task=f"the {role}'s effort", subject="doctor"), _SHORTEST, None, _EFFORT_TOKENS, effort=effort
        )


def _say_cost(workspace: Workspace, requests: dict[str, list[Request]], subjects: Sequence[str]) -> None:
    sizes = [(model, _input_tokens(each), each.max_output_tokens) for model in requests for each in requests[model]]
    sizes += [(model, 50, 500) for model in subjects]
    prices = [
        budget.cost(workspace.connect(model).label, given, written, workspace.settings)
        for model, given, written in sizes
    ]
    unpriced = sum(given + written for (_, given, written), usd in zip(sizes, prices, strict=True) if usd is None)
    costs = []
    if any(usd is not None for usd in prices):
        costs.append(f"${max(0.01, sum(usd or 0 for usd in prices)):.2f}")
    if unpriced:
        costs.append(f"{unpriced:,} tokens of no known price")
    workspace.progress.notice(
        f"The live check sends {count(len(sizes), 'call')}, which will cost about {' and '.join(costs)}."
    )


def _input_tokens(request: Request) -> int:
    """A schema may be sent twice, and the provider adds words of its own."""
    schema = request.schema.model_json_schema() if isinstance(request.schema, type) else {}
    return 200 + len(json.dumps(schema)) // 2


def _check_schemas(workspace: Workspace, calls: Calls, model: str, requests: Sequence[Request]) -> Iterator[Check]:
    provider = workspace.connect(model)
    send = partial(Meter(calls, workspace.settings, None).send, provider.label, provider.complete)
    accepted = []
    for number, request in enumerate(requests):
        task = request.step.task
        try:
            call = send(request)
        except Rejected as error:
            yield Check(name="live", status="fail", message=f'For "{task}", {error.cause}')
            continue
        except AscientistError as error:
            left = count(len(requests) - number, "call")
            yield Check(name="live", status="fail", message=f"{error} So {left} to {provider.label} went unchecked.")
            break
        assert call.reply
        if changes := _changes(call.reply, but="effort" if request.schema else None):
            yield Check(name="live", status="warn", message=f'For "{task}" on {provider.label}, {changes}.')
        else:
            accepted.append(task)
    if accepted:
        yield Check(
            name="live",
            status="ok",
            message=f"{provider.label} accepted, as they were sent, the requests for: {', '.join(accepted)}.",
        )


def _changes(reply: Reply, but: Option | None = None) -> str:
    changes = [change for change in reply.adjustments if change.option != but]
    return ", and ".join(change.with_reason() for change in changes)


def _check_trial(workspace: Workspace, calls: Calls, model: str) -> Check:
    gateway = Gateway(Live(workspace.settings, calls, None, workspace.connect))
    request = {**_TRIAL, "task": "ask", "model": model, "max_tokens": _TRIAL_TOKENS, "allow_cut": True}
    origin = {"seed": 0, "order": 0, "condition": "the live check", "knockout": False, "rehearsal": False}
    try:
        gateway.answer({"request": request, **origin})
    except AscientistError as error:
        return Check(name="live", status="fail", message=f"A trial's call failed. {error}")
    if problem := gateway.problem("mini_pilot"):
        return Check(name="live", status="fail", message=f"{model}: {problem}")
    (exchange,) = gateway.exchanges()
    message = f'{model} answered a trial\'s call with "{one_line(exchange.reply.text)[:80]}"'
    if changes := _changes(exchange.reply):
        message += f", after {changes}"
    return Check(name="live", status="warn" if changes else "ok", message=f"{message}.")
