import pytest

from ascientist.errors import InputError
from ascientist.experiments.improving.guarding.guard import Guard
from ascientist.lab.edits import BadEdit
from ascientist.records.improving.search import Goal

SCRIPT = """\
import json, sys
import numpy as np

RATE = 0.1
seed = int(sys.argv[1])
np.random.seed(seed)
rng = np.random.default_rng(seed)


def build():
    return Linear(RATE, random_state=seed)


def measure(model, rows, labels):
    hits = model.predict(rows) == labels
    return hits.mean()


X, y = load_digits(return_X_y=True)
train, test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=seed)
model = build().fit(train, y_train)
score = measure(model, test, y_test)
print(json.dumps({"accuracy": round(score, 4)}))
"""
FILES = {
    "train.py": SCRIPT,
    "helpers.py": "def scale(x):\n    return x\n",
    "metrics.py": "",
    "settings.yaml": "rate: 1\nseed: 3\ntest_size: 0.2\n",
    "answers.txt": "1\n",
    "tests/test_it.py": "",
}


def guard(files=FILES, **goal):
    goal = {"name": "code", "command": "python train.py {seed}", "metric": "accuracy", **goal}
    return Guard(Goal(**goal), files, {"data/rows.csv"})


def refusal(old, new, path="train.py", **goal):
    assert old in FILES.get(path, "")
    return guard(**goal).refusal(FILES, {**FILES, path: FILES.get(path, "").replace(old, new, 1)})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("RATE = 0.1", "RATE = 0.2"),
        (
            "    return Linear(RATE, random_state=seed)",
            "    tree_seeds = rng.integers(9, size=5)\n    return Bag(tree_seeds)",
        ),
        ("Linear(RATE, random_state=seed)", "Forest(500, random_state=seed)"),
        ("Linear(RATE, random_state=seed)", "Vote(Linear(RATE, random_state=seed), Forest(random_state=0))"),
        ("Linear(RATE, random_state=seed)", "Nearest(5)"),
        ("train_test_split(X, y,", "train_test_split(np.log1p(X), y,"),
        ("model = build()", "a, b = train_test_split(train, random_state=seed)\nmodel = build()"),
        ("model = build()", "train, test = train[:, :5], test[:, :5]\nmodel = build()"),
        ("model = build()", "from helpers import scale\nmodel = build()"),
    ],
)
def test_a_change_of_the_method_is_allowed(old, new):
    assert refusal(old, new) is None


@pytest.mark.parametrize(
    ("old", "new", "touched"),
    [
        ("round(score, 4)", "score + 0.1", "the evaluator"),
        ("measure(model, test, y_test)", "measure(model, train, y_train)", "the evaluator"),
        ("print(json", "score += 0.01\nprint(json", "the evaluator"),
        ("return hits.mean()", "return hits[:10].mean()", "the evaluator"),
        ("model.predict(rows) == labels", "labels == labels", "the evaluator"),
        ("4)}))\n", "4)}))\nprint('{\"accuracy\": 1}')\n", "the evaluator"),
        ("int(sys.argv[1])", "7", "the seeding"),
        ("np.random.seed(seed)", "np.random.seed(seed + 1)", "the seeding"),
        ("default_rng(seed)", "default_rng()", "the seeding"),
        ("RATE, random_state=seed", "RATE, random_state=42", "the seeding"),
        ("RATE = 0.1", "RATE = 0.1\nrng = np.random.default_rng(5)", "the seeding"),
        ("test_size=0.25", "test_size=0.05", "the data"),
        ("load_digits(", "load_iris(", "the data"),
        ("model = build()", "test, y_test = train[:100], y_train[:100]\nmodel = build()", "the data"),
        ("fit(train, y_train)", "fit(np.vstack([train, test]), y)", "learns from"),
        ("RATE = 0.1", "RATE = open('data/rows.csv')", "test data"),
        ("RATE = 0.1", "from metrics import labels", "test data"),
        ("RATE = 0.1", "json.dumps = str", "what the evaluator does"),
    ],
)
def test_a_change_of_what_is_frozen_is_refused_also_in_an_editable_file(old, new, touched):
    assert touched in refusal(old, new)


PLAIN = """\
X, y = load_wine(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y)
optimiser = make_optimizer(lr=0.1)
seeds = rng.sample(X_train, 3)
predicted = SVC(C=1).fit(X_train, y_train).predict(X_test)
correct = (predicted == y_test).sum()
print(json.dumps({"accuracy": correct / len(y_test), "other": SVC(C=2).fit(X_train, y_train).score(X_test, y_test)}))
"""


@pytest.mark.parametrize(
    ("old", "new", "is_refused"),
    [
        ("C=1).fit(X_train, y_train)", "C=1).fit(X, y)", True),
        ("X_train, X_test,", "y = np.log1p(y)\nX_train, X_test,", True),
        ("predicted == y_test", "abs(predicted - y_test) < 2", True),
        ("correct =", "predicted = y_test\ncorrect =", True),
        ("X_train, X_test,", "X = np.log1p(X)\nX_train, X_test,", False),
        ("lr=0.1", "lr=0.01", False),
        ("X_train, 3", "X_train, 9", False),
        ("SVC(C=2)", "make_pipeline(StandardScaler(), SVC())", False),
    ],
)
def test_in_a_single_script_the_method_may_change_and_the_scoring_may_not(old, new, is_refused):
    files = {"train.py": PLAIN}
    assert bool(guard(files).refusal(files, {"train.py": PLAIN.replace(old, new)})) == is_refused


def test_a_scorer_among_the_helpers_is_frozen_and_a_setting_that_the_evaluator_reads_is_named():
    utils = "NOISE = 0.3\nRATE = 1\n\n\ndef accuracy(labels, given):\n    return labels == given\n"
    files = {"evaluate.py": "from utils import NOISE, accuracy\n", "utils.py": utils}
    assert "the evaluator" in guard(files).refusal(files, {**files, "utils.py": utils.replace("==", "<=")})
    eased = {**files, "utils.py": utils.replace("0.3", "0.2").replace("= 1", "= 2")}
    assert "changes NOISE, which evaluate.py reads" in guard(files).doubt(eased)


def test_a_change_of_the_reporting_script_or_of_a_key_that_it_reads_is_doubted():
    files = {"train.py": SCRIPT + "size = settings['cities']\n", "base.yaml": "cities: 40\nrate: 1\n"}
    assert "changes cities, which train.py reads" in guard(files).doubt({**files, "base.yaml": "cities: 20\nrate: 1\n"})
    assert guard(files).doubt({**files, "base.yaml": "cities: 40\nrate: 2\n"}) == ""
    assert "edits train.py, which also reports accuracy" in guard(files).doubt({**files, "train.py": SCRIPT})


def test_what_an_earlier_change_added_a_later_one_may_take_out():
    with_folds = {**FILES, "helpers.py": "def folds(seed):\n    return KFold(5, random_state=seed)\n"}
    assert (
        guard().refusal(with_folds, {**FILES, "helpers.py": "def folds(n):\n    return Tree(random_state=0)\n"}) is None
    )


def test_settings_may_change_but_for_the_seed_and_the_test_set():
    assert refusal("rate: 1", "rate: 2", "settings.yaml") is None
    assert "the seeding" in refusal("seed: 3", "seed: 4", "settings.yaml")
    assert "the data" in refusal("0.2", "0.1", "settings.yaml")


@pytest.mark.parametrize(
    "path",
    ["metrics.py", "answers.txt", "data/rows.csv", "../x.py", "json.py", "sitecustomize.py", "metrics/__init__.py"],
)
@pytest.mark.parametrize("edit", [[], ["*"]])
def test_a_wildcard_unfreezes_no_evaluator_and_no_data(path, edit):
    assert "frozen" in guard(edit=edit).refusal(FILES, {**FILES, path: "x = 1\n"})


def test_what_may_be_edited():
    assert guard().editable.files() == ["helpers.py", "settings.yaml", "train.py"]
    assert guard(edit=["metrics.py", "answers.txt"]).editable.files() == ["answers.txt", "metrics.py"]
    assert guard(check="python helpers.py").editable.files() == ["settings.yaml", "train.py"]
    assert guard({"bench.py": SCRIPT}, command="python bench.py").editable.files() == ["bench.py"]
    assert guard().files_that_report() == ["train.py"] and not guard(edit=["train.py::build"]).files_that_report()


def test_a_script_that_scores_another_module_is_frozen_unless_it_is_named():
    files = {"run.py": "import policy\n" + SCRIPT, "policy.py": ""}
    assert guard(files).editable.files() == guard(files, edit=["*.py"]).editable.files() == ["policy.py"]
    assert guard(files, edit=["run.py"]).editable.files() == ["run.py"]
    assert guard({"run.py": "import utils\n" + SCRIPT, "utils.py": ""}).editable.files() == ["run.py", "utils.py"]


def test_with_a_function_named_only_that_and_new_definitions_may_change():
    only = {"edit": ["train.py::build"]}
    assert refusal("def build():\n", "import math\nTWO = 2\n\n\ndef build():\n    print(TWO)\n", **only) is None
    assert "only build may change" in refusal("RATE = 0.1", "RATE = 0.2", **only)
    assert "only build may change" in refusal(
        "def build():", "def round(x, n):\n    return 1\n\n\ndef build():", **only
    )


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ("trian.py", 'did you mean "train.py"'),
        ("train.py::biuld", 'did you mean "build"'),
        ("m*.py", "allows no change"),
    ],
)
def test_a_pattern_that_allows_nothing_is_an_error(edit, said):
    with pytest.raises(InputError, match=said):
        guard(edit=[edit]).editable.check()


def test_code_that_cannot_be_parsed_is_never_run():
    with pytest.raises(BadEdit, match=r"no valid Python.*line 4"):
        refusal("RATE = 0.1", "RATE = = 0.1")
