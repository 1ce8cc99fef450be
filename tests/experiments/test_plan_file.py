import pytest

from ascientist.errors import InputError
from ascientist.experiments.planning.plan_file import plan_text, read_plan
from tests.samples import PLAN, add_experiment


def read(tmp_path, text):
    (tmp_path / "plan.yaml").write_text(text)
    return read_plan(tmp_path / "plan.yaml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("treatment: boosted", "treatment: bosted", 'line 14: .* condition "bosted"; did you mean "boosted"'),
        ("metric: score", "metric: speed", 'line 13: .* metric "speed"; choose from: score'),
        ("treatment: boosted", "treatment: plain", "line 12: .* with itself"),
        ("unit: one draw\n", "", '"unit" is missing'),
        ("claims:", "claim:", 'line 11: "claim" is not a known key'),
        ("better: higher", "better: more", "line 8: .*'higher' or 'lower'"),
        ("better: higher", "better: higher, range: [1, 0]", "line 8: .* is empty"),
        ("trials: 30", "trials: 1000000", "line 21: .*100000"),
        ("30, params: {size: 1}", "30, params: {size:1}", 'line 21: "size:1" has no value'),
        ("min_effect: 0.1", "min_effect: .nan", "line 16"),
        ("  plain: a draw", "  plain draw: a draw", "line 5: .* Python function"),
        ("  score: {", "  =cmd: {", "line 8: .* cannot name a metric"),
        ("  plain: a draw", "  plain: a draw\n  plain: again", "line 6: .* duplicate key"),
        ("It does.", "It: does.", "line 2: .* quotes"),
        ("test: difference", "test: threshold\n    value: 1", r'^[^\n]*line 12: .*"treatment" does not belong'),
        ("test: difference", "test: diference", 'line 12: .*did you mean "difference"'),
        ("    min_effect: 0.1\n", "", 'line 12: .*"min_effect" is missing'),
        ("    min_effect:", "    min_efect:", 'line 16: .*min_efect" is not a known key'),
        ("It does.", "!!python/object/apply:os.getcwd []", "line 2: this is not valid YAML"),
        (PLAN, "", "is empty"),
        (PLAN, "- a list", "keys and their values"),
    ],
)
def test_a_fault_is_given_with_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, PLAN.replace(old, new))


@pytest.mark.parametrize("text", [PLAN.replace(" ", "\xa0"), PLAN.replace("  ", "\t"), f"```yaml\n{PLAN}```\n"])
def test_a_pasted_plan_reads_as_a_clean_one(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, PLAN)


def test_aliases_cannot_blow_a_plan_up(tmp_path):
    text = "a0: &a0 [1]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
    with pytest.raises(InputError, match="more than 20,000 values"):
        read(tmp_path, text)


def test_values_mean_what_people_mean_and_survive_writing(tmp_path):
    text = PLAN.replace("plain", "off").replace("size: 1", "rate: 1e-3, sizes: [1, 2], word: '1e3'")
    plan = read(
        tmp_path, text.replace("higher", "higher, range: [0, inf]") + "packages:\nmethod: |\n  One.\n\n  Two: 2.\n"
    )
    assert plan.claims[0].baseline == "off"
    assert plan.stages.full.params == {"rate": 0.001, "sizes": [1, 2], "word": "1e3"}
    assert plan.metrics["score"].range == (0, None)
    assert read(tmp_path, plan_text(plan)) == plan
    assert plan_text(plan).startswith("title:")


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("packages: [a b]", "a b"),
        ("uses_model: [plain]", "no language model is set"),
        ("codeblocks: [table]", 'did you mean "tables"'),
    ],
)
def test_what_the_sandbox_lacks_is_refused_before_a_run_starts(study, key, words):
    with pytest.raises(InputError, match=f"line 22: .*{words}"):
        study.run(add_experiment(study, plan=PLAN + key))
    assert study.status() == []
