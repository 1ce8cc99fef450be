"""Is a score taken on rows that the method has not seen?"""

import re
from collections.abc import Iterator

import numpy as np

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Observation

_SCORE = re.compile(r"acc|err|loss|auc|f1|r2|mse|mae|score|precision|recall|correct|brier|test|held", re.I)
_NOT_A_TEST_SCORE = re.compile(r"train|fit|sample|valid|(?<![a-z])(cv|val|oob|coef\w*|param\w*)(?![a-z])", re.I)
_HITS = re.compile(r"(test[_ ])?acc(uracy)?", re.I)
_ABOUT_COPIES = re.compile(r"de-?dup|memori[sz]|contaminat", re.I)
_USES_TEST_LABELS = r"\boracle|prequential|\bonline|\bdefer|upper bound"
_USES_TEST_FEATURES = r"transduct|semi.?supervised|unlabel|covariate shift|domain adapt|test.time"


def _is_a_test_score(case: Case, metric: str | None) -> bool:
    """Tells whether a score should come from held-out rows. Where no name counts, each that a claim is on should."""
    if not case.reads_words:
        return metric in case.claim.measured()
    return bool(_SCORE.search(metric or "")) and not _NOT_A_TEST_SCORE.search(metric or "")


def _is_a_share_of_hits(case: Case, metric: str | None) -> bool:
    if case.reads_words:
        return bool(_HITS.fullmatch(metric or ""))
    declared = case.plan.metrics[metric or ""]
    return declared.better == "higher" and declared.range == (0, 1)


def _is_the_subject(case: Case, seen: Observation) -> bool:
    """Tells whether the plan sets out to measure what a leak does, and says which condition has it."""
    words = r"leak|optimis(m|tic)|resubstitut|inflat|overestimat"
    described = f"{words}|training (rows|data|set)|all (the )?(rows|data)"
    return bool(re.search(words, case.plan.hypothesis, re.I)) and case.declares(seen.condition, described)


def _transductive(case: Case, seen: Observation) -> bool:
    return case.declares(seen.condition, _USES_TEST_FEATURES)


def scored_on_test_rows(case: Case) -> Iterator[Flag]:
    if case.plan.design.owned:  # the host splits and scores
        return
    flagged = set()
    for seen in case.seen("seen_rows"):
        if case.claimed(seen) and _is_a_test_score(case, seen.metric):
            flagged.add(seen.condition)
            message = f"{seen.evidence}. Score it on rows that it has not seen."
            yield case.flag("scored_on_training_data", not _is_the_subject(case, seen), message, seen)
    for seen in case.seen("memorised"):
        if case.claimed(seen) and _is_a_share_of_hits(case, seen.metric) and seen.condition not in flagged:
            meant = _is_the_subject(case, seen) or case.declares(seen.condition, _USES_TEST_LABELS)
            message = f"{seen.evidence}. Hold rows out with trial.split, and score it on those."
            yield case.flag("scored_on_training_data", not meant, message, seen)
    for seen in case.seen("untested"):
        if not case.claimed(seen) or seen.condition in flagged:
            continue
        metric, value = seen.metric or "", seen.facts.get("value")
        tested_elsewhere = any(other.metric == metric for other in case.seen("tested"))
        scored = _is_a_test_score(case, metric)
        if case.reads_words and (_NOT_A_TEST_SCORE.search(metric) or not (scored or tested_elsewhere)):
            continue
        # Guessing scores the same on any rows, and so does a perfect method while the labels stay true.
        constant = not np.ptp(case.column(seen.condition, metric))
        hopeless = value == 0.5 or (value == 0 and case.plan.metrics[metric].better == "higher")
        perfect = value in (0, 1) and not seen.facts.get("labelled")
        if not (hopeless or perfect or (constant and seen.condition == case.baseline and value not in (0, 1))):
            message = f"{seen.evidence}. It is taken on training data, or does not come from the data at all."
            # With no name to go by, it may be a model's size, unless another condition takes it from test rows.
            blocks = scored and (case.reads_words or tested_elsewhere) and not _is_the_subject(case, seen)
            yield case.flag(
                "scored_on_training_data", blocks and not case.declares(seen.condition, "cross.valid"), message, seen
            )


def test_rows_kept_apart(case: Case) -> Iterator[Flag]:
    if case.plan.design.owned:
        return
    advice = "Fit, scale and choose on the training rows alone."
    for seen in case.seen("label_leak", "above_chance", "label_in_features", "fitted_on_all"):
        if seen.kind == "fitted_on_all" and (not _is_a_test_score(case, seen.metric) or _transductive(case, seen)):
            continue
        if seen.kind == "above_chance" and not _is_a_share_of_hits(case, seen.metric):
            continue
        if seen.kind == "label_in_features" and (case.shared(seen) or len(case.conditions) == 1):
            continue  # data that are generated from their labels
        meant = _is_the_subject(case, seen) or case.declares(seen.condition, _USES_TEST_LABELS)
        yield case.flag("leak", case.claimed(seen) and not meant, f"{seen.evidence}. {advice}", seen)
    for seen in case.seen("feature_leak"):
        meant = _is_the_subject(case, seen) or _transductive(case, seen)
        one_sided = len(case.conditions) > 1 and not case.shared(seen)
        yield case.flag("leak", one_sided and not meant, f"{seen.evidence}. {advice}", seen)
    for seen in filter(case.claimed, case.seen("copied_rows")):
        # A data set may come with copies. The code made them if another condition has the rows without them.
        sizes = [other.facts.get("rows", 0) for other in case.seen("tested") if other.condition != seen.condition]
        made = any(seen.facts.get("distinct", 0) <= size < seen.facts.get("rows", 0) for size in sizes)
        meant = _is_the_subject(case, seen) or bool(case.reads_words and _ABOUT_COPIES.search(case.plan.hypothesis))
        blocks = made and seen.condition == case.treatment and not case.shared(seen) and not meant
        yield case.flag("leak", blocks, f"{seen.evidence}. Split first, and repeat only training rows.", seen)
    for seen in case.seen("own_split")[:1]:
        if case.rules == 2 and not case.claim.resampled:  # later rules have `fixed_data`
            message = f"{seen.evidence}, so the trials overlap and the interval is too narrow. Use trial.split."
            yield case.flag("resampling_unseen", False, message, seen)
