import gzip
import json
import subprocess
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ascientist.lab import ModelError
from codeblocks import (
    agents,
    bandits,
    baselines,
    bootstrap,
    conceptnet,
    episodes,
    generation,
    judge,
    optimisation,
    questions,
    simulation,
    tables,
    training,
)
from codeblocks.graphs import KnowledgeGraph
from codeblocks.network import Network
from tests.blocks.needing import block


def saying(*replies):
    def ask(prompt, **options):
        ask.prompts.append(prompt)
        return replies[min(len(ask.prompts), len(replies)) - 1]

    ask.prompts = []
    return ask


def test_the_gradients_are_those_of_the_weighted_loss():
    rng = np.random.default_rng(0)
    net, X, y, weights = Network(3, 5, 4, rng), rng.normal(size=(8, 3)), rng.integers(4, size=8), rng.random(8)
    before = (net.losses(X, y) * weights).mean()
    for parameter, gradient in zip(net.parameters, net.gradients(X, y, weights), strict=True):
        for index in np.ndindex(parameter.shape):
            parameter[index] += 1e-7
            assert ((net.losses(X, y) * weights).mean() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-5)
            parameter[index] -= 1e-7


def test_the_best_arm_has_no_regret_and_ucb_learns_it():
    bandit = bandits.Bandit(4, 2000, np.random.default_rng(1))
    assert bandit.play(lambda *_: bandit.chances[0].argmax()) == 0
    assert bandit.play(bandits.ucb1) < bandit.play(lambda pulls, _: pulls.argmin()) / 4


@pytest.mark.parametrize(
    ("reply", "action", "invalid"),
    [
        ("Thought: I could open door.\n**Action**: `take red key`", "take red key", 0),
        ("action: Take the red key ring.\nAction: open door", "take red key ring", 0),
        ("Action: opne door", "open door", 0),
        ("I will open the door now", "open door", 0),
        ("Action: fly away", "fly away", 1),
        ("", "", 1),
    ],
)
def test_an_agent_reads_its_action_and_never_invents_one(reply, action, invalid):
    agent = agents.ReAct(saying(reply))
    assert agent(episodes.Episode(actions=["open door", "take red key", "take red key ring"])) == action
    assert agent.invalid == invalid


def test_an_agent_that_guesses_takes_the_nearest_action_and_counts_it_as_unmatched():
    game = episodes.Episode(actions=["open door", "take red key", "take rope"])
    agent = agents.ReAct(
        saying("Action: open door", "Action: grab that key", ""), "Hurry.", guess=np.random.default_rng(0)
    )
    assert (agent(game), agent(game), agent.matched_share()) == ("open door", "take red key", 0.5)
    assert {agent(game) for _ in range(30)} == set(game.actions) and "Hurry." in agent.ask.prompts[0]


def test_an_agent_with_memory_is_shown_its_notes_in_a_later_episode():
    class Still(episodes.Episode):
        def _act(self, action):
            return "Nothing happens."

    ask, memory = (
        saying("Action: wait", "Action: wait", "Waiting is useless.", "Action: wait"),
        agents.Memory(capacity=1),
    )
    episodes.play(Still(actions=["wait"]), agents.MemoryAgent(ask, memory, every=2), max_steps=3)
    agents.MemoryAgent(ask, memory)(Still(actions=["wait"]))
    assert ["useless" in prompt for prompt in ask.prompts] == [False, False, False, True, True]
    memory.add("Newer.")
    assert memory.notes == ["Newer."]


def test_a_judge_gives_none_for_what_it_cannot_read_and_half_where_the_order_decides():
    assert [judge.read_yes_no(text) for text in ("**No**.", "Yes or no: yes", "Nobody knows")] == [False, True, None]
    assert [judge.read_number(text, 1, 5) for text in ("4/5", "From 1 to 5: 2", "7", "-3", "good")] == [
        4,
        2,
        None,
        None,
        None,
    ]
    assert [judge.prefer(saying(*said), "wit", "a", "b") for said in ("12", "21", "11", "1?")] == [1, 0, 0.5, None]
    assert judge.rate(saying("4"), "wit", "a") == 0.75


def test_generation_keeps_distinct_checked_records_and_never_pads():
    ask = saying({"items": ["a", "A", "too long"]}, {"items": ["a", "b"]})
    assert generation.generate(ask, "a letter", {"type": "string"}, 2, keep=lambda text: len(text) == 1) == ["a", "b"]
    with pytest.raises(ModelError, match="2 usable records of 3"):
        generation.generate(ask, "a letter", {"type": "string"}, 3)


def test_a_graph_routes_only_along_the_relations_given():
    graph = KnowledgeGraph([("a", "north", "b"), ("b", "east", "c"), ("a", "sees", "c")])
    assert (graph.route("a", "c"), graph.route("a", "c", ["north", "east"])) == (["sees"], ["north", "east"])
    assert (graph.route("c", "a"), graph.route("x", "x"), graph.find("x")) == (None, [], [])
    assert graph.overlap([("a", "north", "b"), ("x", "y", "z")]) == 0.25


def test_names_stay_text_in_a_picture():
    pictures = block("graph_pictures")
    facts = [('say "hi"\\', '"]; x -> y [label="', "<b>")]
    laid = json.loads(subprocess.check_output(["dot", "-Tjson"], input=pictures.dot(facts), text=True))
    drawn = [part["text"] for each in laid["objects"] + laid["edges"] for part in each["_ldraw_"] if "text" in part]
    assert drawn == [facts[0][0], facts[0][2], facts[0][1]] and pictures.draw(facts).data.startswith(b"\x89PNG")


def test_a_gallery_shows_each_titles_first_graph_once_when_the_cell_ends(monkeypatch):
    pictures, shown, shell = block("graph_pictures"), [], mock.Mock()
    monkeypatch.setattr(pictures, "get_ipython", lambda: shell)
    monkeypatch.setattr(pictures, "display", shown.append)
    gallery, graph = pictures.Gallery(), KnowledgeGraph([("a", "in", "b")])
    for _ in range(2):
        gallery.add("agent", graph)
        graph.add("c", "in", "d")
        shell.events.register.call_args.args[1](None)
    assert [picture.data for picture in shown] == [pictures.draw([("a", "in", "b")]).data]


def test_conceptnet_keeps_one_language_and_refuses_another_file(tmp_path):
    rows = [("IsA", "en/cat/n", "en/pet", 2), ("Synonym", "en/cat", "fr/chat", 9), ("HasA", "en/cat", "en/tail", 3)]
    text = "".join(f'/a/\t/r/{r}\t/c/{a}\t/c/{b}\t{{"weight": {w}}}\r\n' for r, a, b, w in rows)
    (tmp_path / "c.csv.gz").write_bytes(gzip.compress(text.encode()))
    assert [edge.end for edge in conceptnet.ConceptNet(tmp_path / "c.csv.gz").about("cat")] == ["tail", "pet"]
    (tmp_path / "other.csv").write_text("cat,pet\n")
    with pytest.raises(ValueError, match="five columns"):
        conceptnet.ConceptNet(tmp_path / "other.csv")


def test_the_bootstrap_agrees_with_the_t_interval_on_many_normal_values():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 300))
    gain, test = bootstrap.compare(first, second, rng), stats.ttest_rel(first, second)
    assert (gain.low, gain.high, gain.p) == pytest.approx((*test.confidence_interval(), test.pvalue), abs=0.02)


@pytest.mark.parametrize(
    "saved",
    [
        "size,shop,sold\n1.5,café,yes\n2,,no\n3,b,\n".encode(),
        "sep=;\r\nsize ;shop;sold\r\n1,5;café;yes\r\n2;;no\r\n;;\r\n".encode("cp1252"),
        "size\tshop\tsold\t\n1.5\tcafé\tyes\t\n2\t\tno\t\n".encode("utf-16"),
        "```csv\nsize,shop,sold\nm2,-,\n1.5,café,yes\n2,,no\n```\n".encode(),
        "Sales, first quarter\n\nsize,shop,sold\n1.5,café ,yes \n2,,no\n".encode("utf-8-sig"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "t.csv").write_bytes(saved)
    X, y = baselines.load(tmp_path / "t.csv", "sold")
    assert (list(X), X["size"].tolist(), X["shop"][0], y.tolist()) == (
        ["size", "shop"],
        [1.5, 2],
        "café",
        ["yes", "no"],
    )


@pytest.mark.parametrize("rows", ['"1,200.5",a\n3,b', "1.200,5;a\n3;b", "1\xa0200,5;a\n3;b"])
def test_marks_between_thousands_leave_a_column_numeric(tmp_path, rows):
    (tmp_path / "t.csv").write_text(f"price{';' if ';' in rows else ','}sold\n{rows}\n", encoding="utf-8")
    assert baselines.load(tmp_path / "t.csv", "sold")[0]["price"].tolist() == [1200.5, 3]


@pytest.mark.parametrize("name", ["linear", "neighbours", "forest", "boosting"])
def test_each_baseline_beats_the_dummy_with_gaps_and_an_unseen_category(name):
    size = np.random.default_rng(0).normal(size=200)
    X = pd.DataFrame({"size": np.r_[np.nan, size[1:]], "shop": [*["a", None] * 99, "new", "new"]})

    def r2(name):
        return baselines.scores(baselines.make(name, "regression", 0).fit(X[:150], size[:150]), X[150:], size[150:])[
            "r2"
        ]

    assert r2(name) > 0.8 and r2("dummy") <= 0


ARC = {"question": "Q", "choices": {"text": ["x", "y"], "label": ["1", "2"]}, "answerKey": "2"}
SQUAD = {"context": "C", "qas": [{"question": "Q", "answers": [{"text": "a"}, {"text": "b"}]}]}


@pytest.mark.parametrize(
    ("name", "text", "answers"),
    [
        ("own.csv", "Question;Answer\nQ;007\n;\n", ("007",)),
        ("gsm.jsonl", '{"question": "Q", "answer": "2 + 5\\n#### 7"}\n' * 2, ("7",)),
        ("mmlu.json", json.dumps([{"question": "Q", "choices": ["x", "y"], "answer": 0}]), ("x",)),
        ("arc.json", json.dumps([ARC]), ("y",)),
        ("hotpot.json", json.dumps([{"question": "Q", "answer": "no", "context": [["T", ["One."]]]}]), ("no",)),
        ("squad.json", json.dumps({"data": [{"paragraphs": [SQUAD]}]}), ("a", "b")),
    ],
)
def test_questions_are_read_in_the_layouts_of_the_public_sets(tmp_path, name, text, answers):
    (tmp_path / name).write_text(text)
    assert {(item.text, item.answers) for item in questions.load(tmp_path / name)} == {("Q", answers)}


@pytest.mark.parametrize(
    ("item", "prompt"),
    [
        (ARC, "Q\n1. x\n2. y"),
        ({"Question": "Q", "choices": np.array(["x", "y"])}, "Q\nA. x\nB. y"),
        ({"question": "Q", "choices": None, "context": [["T", ["One."]]]}, "T: One.\nQ"),
        ({"question": "Q", "context": {"title": ["T"], "sentences": [["One."]]}}, "T: One.\nQ"),
    ],
)
def test_an_items_prompt_has_the_labels_that_its_answer_uses(item, prompt):
    assert questions.of(item).prompt() == prompt


def test_predictions_cover_a_class_that_the_training_rows_lack():
    train = pd.DataFrame({"kind": ["a", "c"] * 10, "size": [0.0, 9.0] * 10})
    trial = SimpleNamespace(train=train, test=train[["size"]][:2], target="kind", classes=["a", "b", "c"])
    chances = baselines.predict(trial, baselines.make("forest", "classification", 0), probabilities=True)
    assert chances.to_numpy().tolist() == [[1, 0, 0], [0, 0, 1]]
    assert tables.classes_of(trial, tables.arrays(trial)[1]).tolist() == train["kind"].tolist()


def test_answers_are_scored_as_models_write_them():
    sums, choice = questions.Question("?", ("-1200",)), questions.Question("?", ("blue",), choices=("red", "blue"))
    assert [questions.number_match(text, sums) for text in ("So -1,200.", "5-1200", "none")] == [1, 0, 0]
    replies = ("B", "(B) blue", "The answer is B.", "Blue", "A", "A blue one")
    assert [questions.choice_match(text, choice) for text in replies] == [1, 1, 1, 1, 0, 0]
    for item in questions.arithmetic(20, np.random.default_rng(0)):
        assert sum(map(int, item.text[8:-1].replace("+ ", "").replace("- ", "-").split())) == int(item.answers[0])


def test_simulations_agree_with_theory():
    rng = np.random.default_rng(0)
    waited = simulation.waits(rng.exponential(2, 50_000).cumsum(), rng.exponential(1, 50_000))
    assert waited.mean() == pytest.approx(1, rel=0.1)  # M/M/1 at half load
    left = simulation.gillespie({"n": 3000}, [(lambda state, _: state["n"], {"n": -1})], 1, rng)["n"].iloc[-1]
    assert left == pytest.approx(3000 / np.e, rel=0.07)


@pytest.mark.parametrize("name", ["sphere", "ellipsoid", "rosenbrock", "rastrigin", "ackley"])
def test_an_optimiser_gets_exactly_its_budget_and_the_least_value_is_zero(name):
    rng = np.random.default_rng(0)
    problem = optimisation.Problem(name, 3, 100, rng)
    assert problem.solve(lambda each: optimisation.differential_evolution(each, rng)) > 0 and len(problem.curve) == 100
    fresh = optimisation.Problem(name, 3, 1, rng)
    assert fresh(fresh._centre) == pytest.approx(0, abs=1e-12)


def test_early_stopping_keeps_the_best_epoch():
    rng = np.random.default_rng(0)
    X, y, net = rng.normal(size=(80, 5)), rng.integers(2, size=80), Network(5, 32, 2, rng)
    losses = training.fit(net, X[:40], y[:40], rng, 200, rate=training.cosine(0.1, 0.01), validation=(X[40:], y[40:]))
    assert len(losses) == np.argmin(losses) + 11 and net.losses(X[40:], y[40:]).mean() == min(losses)
