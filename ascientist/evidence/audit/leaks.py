"""Is a score taken on rows that the method has not seen?

The probes work through `trial.split` and `train_test_split`, so these can pass unseen or with only a warning:

- A leak in data that are divided in another way, unless scikit-learn scores an estimator on its own training rows, or
  a classifier on NumPy arrays remembers its labels. Behind a split of row numbers, only scikit-learn, `polyfit` and
  `lstsq` are watched.
- A leak of features alone in code that runs before the trials, in text or sparse data, or where a trial splits twice.
- A score on training data by a formula that is not recognised, where every condition has it.
"""

from collections.abc import Iterator

import numpy as np

from ascientist.evidence.audit import earlier_checks, words
from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Observation

_ON_TRAINING_DATA = "scored_on_training_data"
_ADVICE = "Fit, scale and choose on the training rows alone."
_EXCUSES = {
    "seen_rows": [words.STUDIES_A_LEAK, words.TRAINING_FIT],
    "memorised": [words.STUDIES_A_LEAK, words.TRAINING_FIT, words.TEST_LABELS],
    "untested": [words.STUDIES_A_LEAK, words.TRAINING_FIT],
    "label_leak": [words.STUDIES_A_LEAK, words.TEST_LABELS],
    "label_in_features": [words.STUDIES_A_LEAK, words.TEST_LABELS],
    "above_chance": [words.STUDIES_A_LEAK, words.TEST_LABELS, words.TRAINING_FIT],
    "fitted_on_all": [words.STUDIES_A_LEAK, words.TEST_LABELS, words.TEST_FEATURES, words.TRAINING_FIT],
    "feature_leak": [words.STUDIES_A_LEAK, words.TEST_FEATURES],
    "copied_rows": [words.STUDIES_A_LEAK, words.STUDIES_COPIES],
}


def scored_on_test_rows(case: Case) -> Iterator[Flag]:
    if case.rules < 4:
        yield from earlier_checks.scored_on_test_rows(case)
        return
    if case.plan.design.owned:  # the host splits and scores
        return
    flagged = set()
    for seen in filter(case.claimed, case.seen("seen_rows")):
        flagged.add(seen.condition)
        yield from _flags(case, _ON_TRAINING_DATA, True, seen, "Score it on rows that it has not seen.")
    for seen in filter(case.claimed, case.seen("memorised")):
        if seen.condition not in flagged:
            advice = "Hold rows out with trial.split, and score it on those."
            yield from _above_chance(case, _ON_TRAINING_DATA, seen, advice)
    for seen in filter(case.claimed, case.seen("untested")):
        if seen.condition not in flagged and not _is_the_same_on_any_rows(case, seen):
            # It may be a model's size, unless it was seen to be a score, here or on another condition's test rows.
            is_a_score = any(other.metric == seen.metric for other in case.seen("tested", "training_score"))
            advice = "It is taken on training data, or does not come from the data at all."
            advice += case.worded(" Score it on the test rows.")
            yield from _flags(case, _ON_TRAINING_DATA, is_a_score, seen, advice)


def test_rows_kept_apart(case: Case) -> Iterator[Flag]:
    if case.rules < 4:
        yield from earlier_checks.test_rows_kept_apart(case)
        return
    if case.plan.design.owned:
        return
    for seen in case.seen("label_leak", "label_in_features", "fitted_on_all"):
        if seen.kind == "fitted_on_all" and not case.claimed(seen):
            continue
        if seen.kind == "label_in_features" and (case.shared(seen) or len(case.conditions) == 1):
            continue  # data that are generated from their labels
        yield from _flags(case, "leak", case.claimed(seen), seen, _ADVICE)
    for seen in case.seen("above_chance"):
        yield from _above_chance(case, "leak", seen, _ADVICE)
    for seen in case.seen("feature_leak"):
        yield from _flags(case, "leak", _is_one_sided(case, seen), seen, _ADVICE)
    for seen in filter(case.claimed, case.seen("copied_rows")):
        # A data set may come with copies. The code made them if another condition has the rows without them.
        sizes = [other.facts.get("rows", 0) for other in case.seen("tested") if other.condition != seen.condition]
        made = any(seen.facts.get("distinct", 0) <= size < seen.facts.get("rows", 0) for size in sizes)
        blocks = made and seen.condition == case.treatment and not case.shared(seen)
        yield from _flags(case, "leak", blocks, seen, "Split first, and repeat only training rows.")


def _flags(case: Case, check: str, blocks: bool, seen: Observation, advice: str) -> Iterator[Flag]:
    return words.flags(case, check, blocks, f"{seen.evidence}. {advice}", seen, _EXCUSES[seen.kind])


def _above_chance(case: Case, check: str, seen: Observation, advice: str) -> Iterator[Flag]:
    """Flags a share of hits that beats chance on false labels. So does a sound one with several guesses a row."""
    declared = case.plan.metrics[seen.metric or ""]
    if declared.better != "higher" or declared.range not in (None, (0, 1)):
        return
    if not _is_one_sided(case, seen):
        advice = f"That is to be expected only if a row has several guesses, as in a top-5 accuracy. If not: {advice}"
    yield from _flags(case, check, case.claimed(seen) and _is_one_sided(case, seen), seen, advice)


def _is_one_sided(case: Case, seen: Observation) -> bool:
    return len(case.conditions) > 1 and not case.shared(seen)


def _is_the_same_on_any_rows(case: Case, seen: Observation) -> bool:
    """Guessing scores the same on any rows, and so does a perfect method while the labels stay true."""
    metric, value = seen.metric or "", seen.facts.get("value")
    hopeless = value == 0.5 or (value == 0 and case.plan.metrics[metric].better == "higher")
    perfect = value in (0, 1) and not seen.facts.get("labelled")
    constant = not np.ptp(case.column(seen.condition, metric))
    return hopeless or perfect or (constant and seen.condition == case.baseline and value not in (0, 1))
