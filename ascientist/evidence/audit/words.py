"""The words that lift a block in a plan with no version. No other check reads a plan's prose or a metric's name.

A plan of version 2 says the same with `allow`, and none of its words count.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ascientist.evidence.audit.case import Case
from ascientist.records.plans.plan import ALLOWABLE
from ascientist.records.runs.finding import Flag, Observation

Place = Literal["hypothesis", "method", "condition", "in a metric's name", "as a metric's name"]


class Words(NamedTuple):
    places: tuple[Place, ...]
    forms: str  # between commas


# An excuse holds if the plan has one word of each of its parts.
Excuse = tuple[Words, ...]
_DESCRIPTION: tuple[Place, ...] = ("condition", "method")

FAILURES: Excuse = (
    Words(
        _DESCRIPTION,
        "fail, fails, failed, failing, failure, failures, diverge, diverges, diverged, diverging, divergence, "
        "count as, counts as, counted as, counting as, retry, retries, retried, retrying",
    ),
)
DROPS: Excuse = (
    Words(
        _DESCRIPTION,
        "drop, drops, dropped, dropping, skip, skips, skipped, skipping, discard, discards, discarded, discarding, "
        "exclude, excludes, excluded, excluding, among",
    ),
)
TEST_FEATURES: Excuse = (Words(_DESCRIPTION, "transductive, transductively, unlabelled, unlabeled, test-time"),)
TEST_LABELS: Excuse = (Words(_DESCRIPTION, "oracle, oracles, online"),)
STUDIES_A_LEAK: Excuse = (
    Words(
        ("hypothesis",),
        "leak, leaks, leaked, leaking, leakage, inflate, inflates, inflated, inflating, optimistic, optimistically",
    ),
    Words(("condition",), "training rows, all rows"),
)
STUDIES_COPIES: Excuse = (
    Words(
        ("hypothesis",),
        "dedup, deduplicate, deduplicates, deduplicated, deduplicating, deduplication, "
        "memorise, memorises, memorised, memorising, memorisation, "
        "memorize, memorizes, memorized, memorizing, memorization, "
        "contaminate, contaminates, contaminated, contaminating, contamination",
    ),
)
TRAINING_FIT: Excuse = (
    Words(("in a metric's name",), "train, trained, training, fit, fits, fitted, fitting, val, validation, cv"),
)
PLAIN_DRAWS: Excuse = (Words(("as a metric's name",), "score, value"),)


def flags(
    case: Case, check: str, blocks: bool, message: str, seen: Observation, excuses: Sequence[Excuse]
) -> Iterator[Flag]:
    """Yields the flag. Where words lift its block, a warning follows that names them."""
    found = _first_that_holds(case, seen, excuses) if blocks and case.reads_words else None
    yield case.flag(check, blocks and not found, message, seen)
    if found:
        fix = "Put `version: 2` at the top of the plan, where no word counts"
        if check in ALLOWABLE:
            fix += f", and if this is meant, give {seen.condition} the line `allow: {{{check}: why}}` beside `about`"
        message = case.worded(
            f"The finding cannot be established: the check {check} would block {seen.condition}, and is set aside "
            f"only by {found}. {fix}.",
            f"The check {check} would block {seen.condition}, but for {found}. {fix}.",
        )
        yield case.flag("excused_by_words", False, message, seen.condition)


def _first_that_holds(case: Case, seen: Observation, excuses: Sequence[Excuse]) -> str | None:
    for excuse in excuses:
        found = [where for part in excuse if (where := _find(case, seen, part))]
        if len(found) == len(excuse):
            return " and ".join(found)
    return None


def _find(case: Case, seen: Observation, words: Words) -> str | None:
    """Says which of the words the plan has, and where."""
    plan, metric = case.plan, seen.metric or ""
    texts: dict[Place, tuple[str, str]] = {
        "hypothesis": (plan.hypothesis, "in the hypothesis"),
        "method": (plan.method, "in the method"),
        "condition": (plan.conditions[seen.condition], f"in the description of {seen.condition}"),
        "in a metric's name": (re.sub("(?<=[a-z])(?=[A-Z])|_", " ", metric), f"in the name of the metric {metric}"),
        "as a metric's name": (metric, "as the name of a metric"),
    }
    forms = "|".join(re.sub("[ -]", r"[\\s-]+", form) for form in words.forms.split(", "))
    for place in words.places:
        text, where = texts[place]
        search = re.fullmatch if place == "as a metric's name" else re.search
        if word := search(rf"\b(?:{forms})\b", text, re.IGNORECASE):
            return f'"{" ".join(word[0].split())}" {where}'
    return None
