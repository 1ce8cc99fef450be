"""trial.ask and trial.embed, from the code to a real server and back."""

import email.utils
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from pydantic import BaseModel

from ascientist import lab
from ascientist.errors import AscientistError, InputError, LimitReached
from ascientist.lab import gateway, host_channel
from ascientist.models.failures import failure
from ascientist.models.gateway import Playback, Unserved, read_exchanges, write_exchanges
from ascientist.models.server import Server
from tests import scripted
from tests.samples import add_experiment, configure
from tests.served import ASKING, ASKING_PLAN, KEY, PRICED, score, trial
from tests.waiting import eventually


def test_a_prompt_or_messages_go_with_their_options_to_an_allowed_model(server, connect):
    connect('[models]\nexperiment = ["openai:small", "openai:large"]')
    assert trial().ask("Hello") == str(score("Hello"))
    turns = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}, {"role": "user", "content": "c"}]
    trial().ask(turns, system="Be brief.", model="large", temperature=0, max_tokens=5)
    assert server.requests == [
        {
            "model": "small",
            "max_tokens": 2000,
            "reasoning_effort": "none",
            "messages": [{"role": "user", "content": "Hello"}],
        },
        {
            "model": "large",
            "max_tokens": 5,
            "temperature": 0,
            "reasoning_effort": "none",
            "messages": [{"role": "system", "content": "Be brief."}, *turns],
        },
    ]
    with pytest.raises(Unserved, match='"openai:larger", which is not allowed; did you mean "openai:large"'):
        trial().ask("Hello", model="openai:larger")
    with pytest.raises(TypeError, match="takes a text"):
        trial().ask(["Hello"])
    with pytest.raises(Unserved, match="temperature"):
        trial().ask("Hello", temperature=9)
    assert len(server.requests) == 2


def test_a_schema_gives_a_value_and_a_misfit_is_asked_for_again(server, connect):
    class Answer(BaseModel):
        n: int

    connect()
    replies = iter(['{"n": "one"}', 'Sure:\n```json\n{"n": 1}\n```', '{"n": 2}', "It is [1, 2].", *["No."] * 3])
    server.reply = lambda _: next(replies)
    assert trial().ask("A", schema={"type": "object", "properties": {"n": {"type": "integer"}}}) == {"n": 1}
    assert "/n breaks" in server.prompts()[1] and server.requests[0]["response_format"]["type"] == "json_schema"
    assert trial().ask("B", schema=Answer) == Answer(n=2)
    assert trial().ask("C", schema={"type": "array"}) == [1, 2]
    with pytest.raises(lab.ModelError, match="3 attempts"):
        trial().ask("D", schema=Answer)


def test_embeddings_keep_their_order_across_calls(server, connect):
    connect()
    texts = ["x" * n for n in range(1, 201)]
    assert trial().embed(texts).tolist() == [[n, 0.5] for n in range(1, 201)]
    assert trial().embed("abc").tolist() == [3, 0.5]
    assert [request["model"] for request in server.requests] == ["text-embedding-3-small"] * 3


def test_a_call_is_keyed_by_request_seed_and_order_and_counted_for_each_condition(server, connect, study):
    served = connect(PRICED)
    server.reply = lambda _: f"reply {len(server.requests)}"
    first = trial()
    assert [first.ask("Q \ud83d"), first.ask("Q \ud83d"), trial(seed=2).ask("Q \ud83d")] == [
        "reply 1",
        "reply 2",
        "reply 3",
    ]
    assert trial(condition="other").ask("Q \ud83d") == "reply 1"
    trial(condition="other", off="hint").ask("knocked out")
    assert {name: (used.calls, used.cost_usd) for name, used in served.usage().items()} == {
        "plain": (3, 0.0045),
        "other": (1, 0.0015),
    }
    assert (study.usage().calls, study.usage().cost_usd) == (4, 0.006)
    connect(PRICED)  # as after an interruption
    assert trial(seed=2).ask("Q \ud83d") == "reply 3"
    connect(source=Playback(read_exchanges("calls", write_exchanges(served.exchanges()))))
    assert trial(seed=2).ask("Q \ud83d") == "reply 3"
    with pytest.raises(Unserved, match="not among the recorded"):
        trial(seed=3).ask("Q")
    assert len(server.requests) == 4


def test_trials_that_measure_time_wait_as_long_for_a_known_reply(server, connect):
    server.delay = 0.2
    assert connect(timed=True).concurrency == 1
    trial().ask("Q")
    started = time.monotonic()
    trial(condition="other").ask("Q")
    assert time.monotonic() - started >= 0.2 and len(server.requests) == 1


@pytest.mark.parametrize(
    ("limits", "usage", "sent"),
    [
        ("run_usd = 0.5", (2000, 100), 19),  # $0.025 each, and a little more is reserved
        ("study_usd = 0.5", (10, 100), 94),  # most of each reservation comes back
        ("run_usd = 3.5", (100_000, 100), 3),  # a server that charges for more than it was sent
        ("run_calls = 7", (1, 1), 7),
        ("study_calls = 0", (1, 1), 0),
    ],
)
def test_32_threads_stop_at_a_limit_exactly_where_one_would(server, connect, study, limits, usage, sent):
    served = connect(f"{PRICED}[limits]\n{limits}")
    server.delay, server.usage = 0.02, usage

    def ask_on(seed):
        for order in range(100):
            request = {"task": "ask", "messages": [{"role": "user", "content": "Q"}], "max_tokens": 100}
            source = {"condition": "plain", "knockout": False, "rehearsal": False}
            served.answer({"request": request, "seed": seed, "order": order, **source})

    with ThreadPoolExecutor(32) as pool:
        errors = [pool.submit(ask_on, seed) for seed in range(32)]
    assert all(isinstance(error.exception(), LimitReached) for error in errors)
    assert limits.split()[0] in str(errors[0].exception())
    assert len(server.requests) == study.usage().calls == sent
    assert study.usage().cost_usd <= float(limits.split()[-1])


def test_a_retry_waits_as_long_as_the_server_says_and_is_one_call(server, connect, study):
    connect(PRICED)
    server.refusals = [(429, {"retry-after": "0.4"}), (503, {})]
    trial().ask("Q")
    assert server.times[1] - server.times[0] >= 0.4
    assert (len(server.requests), study.usage().calls, study.usage().cost_usd) == (3, 1, 0.0015)
    server.refusals = [(429, {"retry-after": "7200"})]
    with pytest.raises(AscientistError, match="wait of 120 minutes"):
        trial().ask("R")
    server.refusals = [(500, {})] * 9
    with pytest.raises(AscientistError, match="status 500"):
        trial().ask("S")
    assert len(server.refusals) == 5 and study.usage().cost_usd == 0.0015


def test_retry_after_may_be_a_date_or_nonsense():
    def wait(value):
        return failure("m", Server.from_environment("openai"), 429, "", {"retry-after": value}).wait

    assert 28 < wait(email.utils.formatdate(time.time() + 30, usegmt=True)) <= 30
    assert [wait("-1"), wait("soon"), wait("nan")] == [0, None, None]


def test_no_retry_is_sent_once_the_stage_has_ended(server, connect):
    served = connect()
    server.refusals = [(429, {"retry-after": "60"})]
    threading.Timer(0.5, served.close).start()
    with pytest.raises(AscientistError, match="not sent"):
        trial().ask("Q")
    assert len(server.requests) <= 1


def test_each_attempt_that_may_have_been_charged_for_is_reserved(model, connect):
    connect('[prices]\n"openai:gpt-5" = {input = 0, output = 100}\n[limits]\nrun_usd = 0.5')
    model.say(*[httpx2.ReadTimeout("slow")] * 2, scripted.completion("late"))
    with pytest.raises(LimitReached, match=r"\$0.40 is spent or reserved"):
        trial().ask("Q")
    assert len(model.requests) == 2


def test_a_key_that_a_server_repeats_does_not_reach_the_code(server, connect):
    connect()
    server.reply = lambda _: f"You sent {KEY}"
    assert trial().ask("Q") == "You sent ***"


STATEFUL = (
    ASKING[0],
    ASKING[1],
    """\
import random
from concurrent.futures import ThreadPoolExecutor
import numpy as np

world = {}  # shared between trials, as an agent's environment often is

def episode(trial, phrase):
    world["total"] = random.random()
    for step in range(2):
        reply = trial.ask(phrase(f"{world['total']} {random.random()} {np.random.rand()}"))
        world["total"] += float(reply) * np.random.rand()
    with ThreadPoolExecutor(2) as pool:
        world["total"] += sum(map(float, pool.map(trial.ask, [phrase(f"{n} {trial.seed}") for n in range(2)])))
    print("played", trial.seed)
    return {"score": world["total"]}

@lab.condition
def plain(trial):
    return episode(trial, str)

@lab.condition
def hinted(trial):
    return episode(trial, hint)""",
)


def test_concurrent_trials_give_the_rows_and_the_output_of_trials_in_series(server, tmp_path):
    from ascientist import Study

    def together(request):
        """The pilot's replies wait until several are asked for."""
        eventually(lambda: len(server.requests) <= 16 or server.most_at_once >= 6)
        return alone(request)

    seen, alone = {}, server.reply
    for concurrency in (1, 32):
        study = Study(tmp_path / str(concurrency) / "study").init()
        configure(study, f"[models]\nconcurrency = {concurrency}")
        server.requests, server.most_at_once = [], 0
        server.reply = together if concurrency > 1 else alone
        (run,) = study.run(add_experiment(study, STATEFUL, ASKING_PLAN)).runs
        folder = study.folder / "runs" / "run-1"
        cell = next(c for c in json.loads((folder / "pilot.ipynb").read_text())["cells"] if c["id"] == "trials")
        text = "".join("".join(output.get("text", "")) for output in cell["outputs"])
        seen[concurrency] = [path.read_text() for path in sorted(folder.glob("*.csv"))], sorted(server.prompts()), text
        assert (run.model_usage["hinted"].calls, run.models) == (24, ["openai:served"])
    assert seen[1] == seen[32] and len(seen[1][0]) == 2 and "played" in seen[1][2]
    assert len(server.requests) == (2 + 6) * 2 * 4  # the knock-out and the audit ask nothing new
    assert server.most_at_once >= 6


def test_a_limit_ends_32_concurrent_trials_whatever_they_catch_and_the_run_goes_on_from_there(server, study):
    swallowing = ASKING[2].replace("trial.ask(", "ask(trial, ")
    swallowing += "\n\ndef ask(trial, prompt):\n    try:\n        return trial.ask(prompt, max_tokens=10)\n"
    swallowing += "    except BaseException:\n        return '0'"
    plan = ASKING_PLAN.replace("mini_pilot: {trials: 2}", "mini_pilot: {trials: 16}")
    configure(study, f"{PRICED}[models]\nconcurrency = 32\n[limits]\nrun_usd = 0.5")
    server.delay, server.usage = 0.3, (2000, 10)
    (run,) = study.run(add_experiment(study, [*ASKING[:2], swallowing], plan)).runs
    assert run.status == "failed" and "Raise run_usd" in run.reason
    assert len(server.requests) == 24 and run.cost_usd == pytest.approx(24 * 0.0205)
    configure(study, PRICED)
    server.delay = 0
    assert study.run(run.id).runs[0].status == "completed"
    assert len(server.prompts()) == len(set(server.prompts())) == (16 + 6) * 2


def test_rehearsals_stop_once_a_trial_asks_something_else(monkeypatch):
    rehearsed = []
    monkeypatch.setenv("ASCIENTIST_LAB_CONCURRENCY", "2")
    monkeypatch.setattr(
        "ascientist.lab.rehearsal.rehearse", lambda trials, width: rehearsed.append(len(trials)) or True
    )

    knockouts = [False, True, False] * 12

    def arms(sent):
        monkeypatch.setattr(host_channel, "exchange", lambda _: {"reply": {"text": "a"}, "sent": sent})
        return list(
            gateway.run_arms([lambda: lab.Trial(1, "pilot", {}).ask("Q")] * 36, [True, True, False] * 12, knockouts)
        )

    assert arms(sent=False) == ["a"] * 36 and rehearsed == [4, 20]
    assert arms(sent=True) == ["a"] * 36 and rehearsed == [4, 20, 4]


def test_an_experiment_that_needs_a_model_says_so_before_it_runs(study):
    with pytest.raises(InputError, match="ASCIENTIST_MODEL"):
        study.run(add_experiment(study, ASKING, ASKING_PLAN))
