from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from ascientist.errors import AscientistError, BadReply, OutOfCredit
from ascientist.models.failures import Unanswered, failure
from ascientist.models.server import Server
from ascientist.records.work.call import Step
from ascientist.workflow.context.workspace import Workspace
from tests.answering import AnsweringServer
from tests.samples import configure


class Answer(BaseModel):
    n: int


@pytest.fixture
def server(monkeypatch):
    with AnsweringServer(Answer=lambda _: {"n": 1}) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


def ask(agent, text="Q"):
    return agent.ask(Step(task="retry", subject=text), Answer, lambda reply: reply.n, problem=text)


@pytest.mark.parametrize("trouble", ["429", "500", "dropped reply"])
def test_an_outage_is_waited_out_with_few_calls_however_many_wait(server, study, trouble, monkeypatch):
    monkeypatch.setattr("ascientist.models.outages.FIRST_WAIT_SECONDS", 0.05)
    agent = Workspace(study.folder).agent("planner")
    ask(agent)
    server.fail(trouble, 1)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: ask(agent, str(n)), range(8))) == [1] * 8
    assert study.usage().calls == 9 and server.refused <= 8 * 4 + 6


def test_an_outage_that_lasts_pauses_the_work(server, study):
    configure(study, "[models]\noutage_seconds = 0.2")
    agent = Workspace(study.folder).agent("planner")
    ask(agent)
    server.fail("500", 600)
    with pytest.raises(AscientistError, match=r"not answered for 0\.2 seconds .* paused"):
        ask(agent)
    assert study.usage().cost_usd == pytest.approx(0.00325)


def test_a_model_that_has_never_answered_is_not_waited_for(server, study):
    server.fail("500", 600)
    with pytest.raises(AscientistError, match="status 500"):
        ask(Workspace(study.folder).agent("planner"))
    assert server.refused == 4


def test_an_empty_account_is_not_tried_again(server, study):
    server.fail("empty account", 600)
    with pytest.raises(OutOfCredit, match=r"paused.*ascientist resume"):
        ask(Workspace(study.folder).agent("planner"))
    assert server.refused == 1


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (400, {"type": "invalid_request_error", "message": "Your credit balance is too low to access"}, OutOfCredit),
        (402, {"message": "Insufficient credits"}, OutOfCredit),
        (200, {"type": "overloaded_error", "message": "Overloaded"}, Unanswered),
    ],
)
def test_other_providers_words_are_understood(status, error, kind):
    assert (
        type(failure("anthropic:x", Server.from_environment("openai"), status, {"type": "error", "error": error}, {}))
        is kind
    )


def test_a_recorded_reply_is_recalled_unless_it_failed_before(server, study):
    agent = Workspace(study.folder).agent("builder", "run-1")
    agent.recall, server.replies["Answer"] = True, lambda _: {"n": "no"}
    with pytest.raises(BadReply):
        ask(agent)
    server.replies["Answer"] = lambda _: {"n": 2}
    assert (ask(agent), ask(agent), server.served.total()) == (2, 2, 4)
