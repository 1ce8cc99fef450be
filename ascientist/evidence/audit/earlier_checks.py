"""The checks that read a plan's words, as versions 2 and 3 of the rules had them. Their flags must never change."""

import re
from collections.abc import Iterator

import numpy as np

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Observation

_PLANNED = r"\bfail|diverg|converge|singular|f[ae]ll(s|ing)? ?back|counts? as|time.?out|gives? up|retr(y|ies)"
_PLANNED_DROPS = r"\bdrop(s|ped|ping)?\b|\bskip|discard|reject|invalid|malformed|missing|exclud|\bamong\b"
_SCORE = re.compile(r"acc|err|loss|auc|f1|r2|mse|mae|score|precision|recall|correct|brier|test|held", re.I)
_NOT_A_TEST_SCORE = re.compile(r"train|fit|sample|valid|(?<![a-z])(cv|val|oob|coef\w*|param\w*)(?![a-z])", re.I)
_HITS = re.compile(r"(test[_ ])?acc(uracy)?", re.I)
_ABOUT_COPIES = re.compile(r"de-?dup|memori[sz]|contaminat", re.I)
_USES_TEST_LABELS = r"\boracle|prequential|\bonline|\bdefer|upper bound"
_USES_TEST_FEATURES = r"transduct|semi.?supervised|unlabel|covariate shift|domain adapt|test.time"
_NAMELESS = {"score", "value", "outcome", "result", "metric", "x", "y"}
_ADVICE = "Report what the method does on the data."
_TIMING = re.compile(r"time|seconds|secs?\b|_n?s$|_[mu]s$|latency|duration|elapsed|speed|throughput|memory", re.I)


def _declares(case: Case, condition: str, words: str) -> bool:
    """Tells whether the plan's prose says of this condition that it does such a thing on purpose."""
    said = f"{condition} {case.plan.conditions[condition]} {case.plan.method} {case.plan.unit}"
    return case.reads_words and bool(re.search(words, said, re.IGNORECASE))


def _advice(case: Case, check: str) -> str:
    if case.reads_words:
        return "Let it be raised, or say in the plan's method what a failure counts as."
    return f"Let it be raised, or give the condition `allow: {{{check}: why}}` in the plan."


def not_swallowed(case: Case) -> Iterator[Flag]:
    reported = set()
    advice = _advice(case, "swallowed_error")
    for seen in case.seen("fallback"):
        facts = seen.facts
        column = case.column(seen.condition, seen.metric or "")
        if case.claimed(seen) and (facts.get("broad") or facts.get("deep") or not np.ptp(column)):
            reported.add(_place(seen))
            binary = bool(np.isin(column, (0, 1)).all() and np.ptp(column))
            outcome = binary or facts.get("signal") or _declares(case, seen.condition, _PLANNED)
            blocks = facts.get("bug") or facts.get("broad") or not outcome
            yield case.flag("swallowed_error", bool(blocks), f"{seen.evidence}. {advice}", seen)
    for seen in case.seen("caught"):
        facts = seen.facts
        if _place(seen) in reported:
            continue
        careless = facts.get("broad") and (facts.get("deep") or facts.get("bug"))
        if facts.get("retries") and facts.get("deep") and not case.shared(seen):
            message = f"{seen.evidence}. It tries again until it succeeds, so its failures never count."
            message += f" {_advice(case, 'dropped_failures')}"
            yield case.flag("dropped_failures", not _declares(case, seen.condition, _PLANNED), message, seen)
        elif careless:
            blocks = facts.get("bug") or not _declares(case, seen.condition, f"{_PLANNED}|{_PLANNED_DROPS}")
            yield case.flag("swallowed_error", bool(blocks), f"{seen.evidence}. {advice}", seen)
        elif facts.get("deep") and facts.get("substitutes") and not facts.get("signal"):
            message = f"{seen.evidence}. A fixed number takes the result's place."
            yield case.flag("swallowed_error", bool(facts.get("bug")), message, seen)


def failures_counted(case: Case) -> Iterator[Flag]:
    averages = [seen for seen in case.seen("averaged") if case.claimed(seen)]
    for seen in averages:
        cases, lost = seen.facts.get("cases", 0), seen.facts.get("lost", 0)
        # The same number of cases is tried in every trial, and the errors are just those that the average lacks.
        if not (lost and seen.facts.get("steady")):
            continue
        others = [other.facts for other in averages if other.condition != seen.condition]
        whole = any(other.get("cases", 0) + other.get("lost", 0) == cases + lost for other in others)
        alike = any(2 * other.get("lost", 0) > lost for other in others)
        if not (whole or seen.facts.get("varies")) or (alike and not seen.facts.get("varies")):
            continue  # an error that ends a loop
        blocks = (whole or not others) and not alike and not _declares(case, seen.condition, _PLANNED_DROPS)
        yield case.flag("dropped_failures", blocks, f"{seen.evidence}. Count every case, also one that fails.", seen)


def _place(seen: Observation) -> tuple[object, ...]:
    return seen.condition, seen.cell, seen.facts.get("line")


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
    return bool(re.search(words, case.plan.hypothesis, re.I)) and _declares(case, seen.condition, described)


def _transductive(case: Case, seen: Observation) -> bool:
    return _declares(case, seen.condition, _USES_TEST_FEATURES)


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
            meant = _is_the_subject(case, seen) or _declares(case, seen.condition, _USES_TEST_LABELS)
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
                "scored_on_training_data", blocks and not _declares(case, seen.condition, "cross.valid"), message, seen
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
        meant = _is_the_subject(case, seen) or _declares(case, seen.condition, _USES_TEST_LABELS)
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


def measured(case: Case) -> Iterator[Flag]:
    made = [seen for seen in case.seen("typed", "noise") if case.claimed(seen)]
    metrics = {name: case.plan.metrics[name] for name in case.claim.measured()}
    unmeasured = {(seen.condition, seen.metric) for seen in made}
    nothing_measured = len(unmeasured) == len(case.conditions) * len(case.claim.measured())
    # Draws with no range claim to measure nothing: they show how a plan works. Where names count, it is like "score".
    nameless = not case.reads_words or all(name.lower() in _NAMELESS for name in metrics)
    toy = nothing_measured and nameless and not any(metric.range for metric in metrics.values())
    for seen in made:
        mean, spread = seen.facts.get("mean", 0), seen.facts.get("spread", 0)
        if seen.kind == "typed":
            # Doing nothing, or guessing, has a result that is known without a trial.
            known = seen.condition == case.baseline and (mean == 0.5 or not mean % 1)
            yield case.flag("made_up", not known, f"{seen.evidence}. {_ADVICE}", seen)
        elif abs(mean) > 3.5 * spread and (nothing_measured or not _may_be_a_given(case, seen)):
            yield case.flag("made_up", not toy, f"{seen.evidence}. {_ADVICE}", seen)
        elif nothing_measured and not any(each.facts.get("mechanism") for each in made):  # a die is all noise too
            yield case.flag("made_up", False, f"{seen.evidence}, so the result is built into the code.", seen)
    for seen in case.seen("padded"):
        if case.claimed(seen) and not case.shared(seen) and _is_a_bonus(case, seen):
            yield case.flag("made_up", True, f"{seen.evidence}. {_ADVICE}", seen)


def _may_be_a_given(case: Case, seen: Observation) -> bool:
    """Tells whether draws may be meant: a correlation's input, or a baseline that leaves all to chance."""
    return case.claim.kind.has_drawn_input or (seen.condition == case.baseline and bool(seen.facts.get("many")))


def _is_a_bonus(case: Case, seen: Observation) -> bool:
    """Tells whether the adjustment is to a share, or is all that tells two conditions apart."""
    metric = seen.metric or ""
    if len(case.conditions) < 2:
        return False
    first, last = (case.column(name, metric) for name in (case.conditions[0], case.conditions[-1]))
    offset = np.ptp(last - first) < 1e-9 * np.ptp(first)
    ratio = first.all() and np.ptp(first) > 0 and np.ptp(last / first) < 1e-9
    return case.plan.metrics[metric].range == (0, 1) or bool(offset or ratio)


def repeatable(case: Case) -> Iterator[Flag]:
    for seen in case.seen("state", "unrepeatable", "order"):
        grave = case.claimed(seen) and seen.facts.get("size", 1) > 0.01
        if seen.kind != "unrepeatable":
            message = f"{seen.evidence}. Build what a trial changes inside the condition."
            yield case.flag("state_carried", grave and seen.kind == "state", message, seen)
        elif seen.facts.get("clock") and not case.reads_words:
            message = f"{seen.evidence}. Draw all randomness from trial.rng, or mark a timing `repeatable: false`."
            yield case.flag("not_repeatable", grave, message, seen)
        elif seen.facts.get("clock") and _TIMING.search(seen.metric or ""):
            message = f"{seen.evidence}. If it is a timing, give it `repeatable: false` in the plan."
            yield case.flag("not_repeatable", False, message, seen)
        else:
            message = f"{seen.evidence}. Draw all randomness from trial.rng, and keep nothing between trials."
            yield case.flag("not_repeatable", grave, message, seen)
