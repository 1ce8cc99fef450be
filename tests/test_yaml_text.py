import pytest

from ascientist.errors import InputError
from ascientist.experiments.planning.analysis_plan import plan_for_analysis
from ascientist.experiments.planning.plan_file import plan_text, read_plan
from ascientist.ideas.files import read_ideas
from ascientist.literature.formats import plain
from tests.samples import PLAN

FULL_PARAMS = "30, params: {size: 1}"  # on line 21


def saved(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return tmp_path / name


def plan_with(tmp_path, params):
    return saved(tmp_path, "plan.yaml", PLAN.replace(FULL_PARAMS, f"30, params: {params}"))


@pytest.mark.parametrize(
    ("params", "values"),
    [
        ("{size: 2024-01-31}", {"size": "2024-01-31"}),
        ("{size: 2024-13-45}", {"size": "2024-13-45"}),
        ("{size: [2024-01-31 10:00:00Z]}", {"size": ["2024-01-31 10:00:00Z"]}),
        ("{size: {2024-01-31: 1}}", {"size": {"2024-01-31": 1}}),
        ("{size: [=, no, true, 010, 1_000, 1e3, null]}", {"size": ["=", "no", True, 10, 1000, 1000.0, None]}),
        ("{size: &a {x: 1}, more: {<<: *a, y: 2}}", {"size": {"x": 1}, "more": {"x": 1, "y": 2}}),
    ],
)
def test_a_parameter_is_what_was_typed_and_survives_writing(tmp_path, params, values):
    plan = read_plan(plan_with(tmp_path, params))
    assert plan.stages.full.params == values
    assert read_plan(saved(tmp_path, "plan.yaml", plan_text(plan))) == plan


@pytest.mark.parametrize("read", [read_plan, plan_for_analysis])
@pytest.mark.parametrize(
    ("params", "words"),
    [
        ("{[a, b]: 1}", "cannot be a key"),
        ("{[[a], b]: 1}", "cannot be a key"),
        ("{size: {{size}}}", "cannot be a key"),
        ("{size: " + "[" * 40 + "]" * 40 + "}", "nested more than 30"),
        ("{size: " + "[" * 3000 + "]" * 3000 + "}", "nested more than 30"),
        ("&a {size: *a}", "alias of itself"),
        ("{size: !!bool maybe}", "not a valid bool"),
        ("{size: " + "9" * 5000 + "}", "not a valid int"),
        ("{size: !!set {a}}", "JSON"),
        ("{size: a\x7fb}", "hidden character U.007F"),
    ],
    ids=range(10),
)
def test_a_fault_in_a_plan_has_its_line(tmp_path, read, params, words):
    with pytest.raises(InputError, match=f"plan.yaml line 21: .*{words}"):
        read(plan_with(tmp_path, params))


def test_a_second_plan_in_the_file_is_refused_and_a_closing_rule_is_not(tmp_path):
    assert read_plan(saved(tmp_path, "plan.yaml", f"---\n{PLAN}---\n")).claims
    with pytest.raises(InputError, match="line 23: a second document"):
        read_plan(saved(tmp_path, "plan.yaml", f"{PLAN}---\n{PLAN}"))


@pytest.mark.parametrize("entry", ["[a, b]: c", "[[a]]: c", "name: {{name}}", "name: " + "[" * 3000], ids=range(4))
def test_a_fault_in_a_file_of_ideas_has_its_line(tmp_path, entry):
    with pytest.raises(InputError, match=r"ideas.yaml line 2: .*(cannot be a key|nested more than)"):
        read_ideas(saved(tmp_path, "ideas.yaml", f"- hypothesis: Cats purr.\n  {entry}"))


def test_front_matter_with_a_list_as_a_key_is_read_as_text(tmp_path):
    paper = plain.read(saved(tmp_path, "paper.md", "---\n[[a]]: b\n---\n# Cats purr\n\nThey do.\n"))
    assert "They do." in paper.text
