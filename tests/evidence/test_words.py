"""What a plan's words do to the audit: nothing in version 2, and in a plan with no version only what is documented."""

import random

import numpy as np
import pytest

from ascientist.evidence.audit import audit, words
from ascientist.evidence.claims import judge_claims
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Closing, Observation, Probes, Results, Trials

BASE, NOISE = np.random.default_rng(0).random((2, 12)) / 4
NAMES = {"baseline": "a", "treatment": "b", "metric": "y", "mechanism": "m"}
KINDS = (
    *("seen_rows", "memorised", "untested", "tested", "training_score", "label_leak", "above_chance"),
    *("label_in_features", "fitted_on_all", "feature_leak", "copied_rows", "fallback", "caught", "averaged"),
    *("typed", "noise", "padded", "unrepeatable", "state", "twin", "fixed_seed", "truth", "trivial"),
)
FACTS = ("broad", "deep", "bug", "retries", "signal", "steady", "varies", "lost", "clock", "mean", "value", "rows")
EXCUSES = [each for each in vars(words).values() if isinstance(each, tuple) and isinstance(each[0], words.Words)]
# Those that count in a plan with no version, and those that counted under earlier rules.
LOADED = [form for excuse in EXCUSES for part in excuse for form in part.forms.split(", ")]
LOADED += ["fitness", "accuracy", "seconds", "cross validation", "upper bound", "missing", "converge", "sample"]


def flags_of(seen, names=NAMES, rules=4, about=("a method", "a method"), range_=None, **keys):
    """`seen` has the kind, the condition's role and the facts of each observation."""
    baseline, treatment, metric, mechanism = (names[role] for role in NAMES)
    plan = {
        "title": "A case",
        "hypothesis": "It helps.",
        "unit": "one trial",
        "conditions": dict(zip((baseline, treatment), about, strict=True)),
        "metrics": {metric: {"better": "higher", "range": range_}},
        "mechanisms": {mechanism: about[0]},
        "claims": [{"test": "difference", "min_effect": 0, **names}],
        "stages": {stage: {"trials": 12} for stage in ("mini_pilot", "pilot", "full")},
    }
    plan = Plan.model_validate(plan | keys)
    observations = [
        Observation(kind=kind, condition=names[role], metric=metric, cell=cell, evidence=f"Seen {cell}", facts=facts)
        for cell, (kind, role, facts) in enumerate(seen, start=4)
    ]
    closing = Closing(
        stage="full",
        files={},
        mechanism_calls={treatment: {mechanism: 1}},
        resampled={},
        versions={},
        cells={baseline: 1, treatment: 2, mechanism: 3},
        probes=Probes(reruns=1, made=[], observations=observations),
    )
    results = Results(closing, Trials(), {mechanism: Trials()})
    for trials, name, column in (
        (results.trials, baseline, BASE),
        (results.trials, treatment, BASE + NOISE + 0.3),
        (results.knockouts[mechanism], treatment, BASE),
    ):
        trials.add(name, [metric], {seed: [value] for seed, value in enumerate(column)})
    return audit(plan, judge_claims(plan, results), results, rules)


def test_rewording_and_renaming_change_no_flag_in_version_2():
    rng, raised = random.Random(0), set()

    def prose():
        return " ".join(rng.sample(LOADED, 40))

    def observation():
        facts = {name: 1 for name in FACTS if rng.random() < 0.5}
        facts |= {"fingerprint_0": rng.random(), "own_0": 0.5, "trivial_0": 0.6, "perfect": 1}
        return rng.choice(KINDS), rng.choice(["baseline", "treatment"]), facts

    for _ in range(150):
        seen, range_ = [observation() for _ in range(rng.randint(1, 8))], rng.choice([None, (0, 1)])
        renamed = dict(
            zip(NAMES, ["_".join(each.replace("-", " ").split()) for each in rng.sample(LOADED, 4)], strict=True)
        )
        texts = {key: prose() for key in ("title", "hypothesis", "unit", "method")} | {"limits": [prose()]}
        plain = flags_of(seen, version=2, range_=range_)
        reworded = flags_of(seen, renamed, about=(prose(), prose()), version=2, range_=range_, **texts)
        assert [(f.check, f.severity, f.cell) for f in reworded] == [(f.check, f.severity, f.cell) for f in plain]
        raised |= {flag.check for flag in plain}
    assert raised >= {"leak", "scored_on_training_data", "swallowed_error", "dropped_failures", "made_up", "trivial"}


LEAK = [("label_leak", "treatment", {})]
SEEN_ROWS = [("seen_rows", "treatment", {})]
DROPPED = [("averaged", "treatment", {"cases": 30, "lost": 10, "steady": 1, "varies": 1})]
DRAWS = [("noise", role, {"mean": 1, "spread": 0.1}) for role in ("baseline", "treatment")]


def named(metric):
    return {"names": NAMES | {"metric": metric}}


@pytest.mark.parametrize(
    ("seen", "plan", "check", "found"),
    [
        (LEAK, {"about": ("plain", "An Oracle")}, "leak", '"Oracle" in the description of b'),
        (DROPPED, {"method": "Those that stall are skipped."}, "dropped_failures", '"skipped" in the method'),
        (SEEN_ROWS, named("train_accuracy"), "scored_on_training_data", '"train" in the name of the metric'),
        (SEEN_ROWS, named("meanValLoss"), "scored_on_training_data", '"Val" in the name of the metric'),
        (
            SEEN_ROWS,
            {"hypothesis": "A leak inflates it.", "about": ("plain", "scored on all\nrows")},
            "scored_on_training_data",
            '"leak" in the hypothesis and "all rows" in the description of b',
        ),
    ],
)
def test_a_documented_word_lifts_a_block_and_leaves_a_warning_with_the_line_to_write(seen, plan, check, found):
    lifted, warning = flags_of(seen, **plan)
    assert [(flag.check, flag.severity) for flag in (lifted, warning)] == [
        (check, "warn"),
        ("excused_by_words", "warn"),
    ]
    assert all(part in warning.message for part in (found, "`version: 2`", f"`allow: {{{check}: why}}`"))
    assert [flag.severity for flag in flags_of(seen, version=2, **plan)] == ["block"]


@pytest.mark.parametrize(
    ("seen", "plan"),
    [
        (LEAK, {"unit": "a table of online orders"}),
        (LEAK, {"names": NAMES | {"treatment": "online"}}),
        (LEAK, {"about": ("plain", "an upper bound")}),
        (DROPPED, {"method": "Skipjack tuna are weighed."}),
        (SEEN_ROWS, named("fitness")),
        (SEEN_ROWS, named("quality")),
        (SEEN_ROWS, {"hypothesis": "A leak inflates it.", "method": "It has training rows."}),
    ],
)
def test_other_words_and_places_lift_no_block_though_earlier_rules_keep_their_flags(seen, plan):
    assert [flag.severity for flag in flags_of(seen, **plan)] == ["block"]
    earlier = flags_of(seen, rules=3, **({"names": NAMES | {"metric": "accuracy"}} | plan))
    assert all(flag.severity == "warn" and flag.check != "excused_by_words" for flag in earlier)


@pytest.mark.parametrize("kind", ["above_chance", "memorised"])
@pytest.mark.parametrize(("roles", "severity"), [(["treatment"], "block"), (["baseline", "treatment"], "warn")])
def test_hits_on_false_labels_block_under_any_name_unless_all_conditions_have_them(kind, roles, severity):
    assert {flag.severity for flag in flags_of([(kind, role, {}) for role in roles])} == {severity}


def test_the_words_of_one_condition_do_not_excuse_another():
    assert [flag.severity for flag in flags_of(LEAK, about=("an oracle", "a method"))] == ["block"]


@pytest.mark.parametrize(("metric", "severity"), [("score", "warn"), ("test_score", "block")])
def test_plain_draws_are_excused_only_under_a_name_that_claims_nothing(metric, severity):
    flags = flags_of(DRAWS, **named(metric))
    assert {flag.severity for flag in flags} == {severity}
    assert ("excused_by_words" in {flag.check for flag in flags}) == (severity == "warn")
