"""How a flag reads from version 5 of the rules on: the result, then the evidence, then what to do.

A rerun of a stored result must give its flags word for word, and the probes do not know which rules will judge them.
So their evidence keeps its words, and the result is put before it here.
"""

import re

from ascientist.records.runs.finding import Observation

PLAIN_RULES = 5

_LEAKED = ("Test data leaked into training.", "Test data may have leaked into training.")
_ON_TRAINING_DATA = ("The score is taken on training data.", "The score may be taken on training data.")
_HIDDEN = ("An error is hidden.", "An error may be hidden.")
_LEFT_OUT = ("Failures are left out of the score.", "Failures may be left out of the score.")
_MADE_UP = ("The score is not measured.", "The score may not be measured.")
_DEPENDENT = ("The trials affect each other.", "The trials may affect each other.")

# By the check, or by the check and the kind of observation: what is said of a block, and what of a warning.
_RESULTS: dict[str | tuple[str, str], tuple[str, str]] = {
    "leak": _LEAKED,
    ("leak", "label_in_features"): ("The answer leaked into the features.", "The answer may be in the features."),
    "scored_on_training_data": _ON_TRAINING_DATA,
    ("scored_on_training_data", "untested"): ("The score does not depend on the test rows.",) * 2,
    "swallowed_error": _HIDDEN,
    "dropped_failures": _LEFT_OUT,
    "made_up": _MADE_UP,
    ("made_up", "padded"): ("The score is altered.",) * 2,
    "state_carried": _DEPENDENT,
    "not_repeatable": ("The results do not repeat.",) * 2,
}

# What each check that can block has found, to follow "The audit blocks it, because".
FAULTS = {
    "mechanism_unused": "the credited mechanism is never called",
    "knockout": "the mechanism does not cause the gain",
    "same_conditions": "the conditions do not differ",
    "made_up": "a score is not measured, or is altered",
    "trials_are_copies": "the trials are copies of each other",
    "state_carried": "the trials affect each other",
    "not_repeatable": "the results do not repeat",
    "leak": "test data leaked into training",
    "scored_on_training_data": "a score does not come from unseen rows",
    "swallowed_error": "an error is hidden",
    "dropped_failures": "failures are left out of a score",
    "model_unused": "a model is not used as the plan says",
    "unequal_budgets": "the treatment gets more model calls",
    "fixed_data": "every trial reuses the same data",
}

# Evidence that only a reader of the probes would follow, and what is said in its place.
_PLAINER = (
    (
        r"([Ww])ith only the test rows' labels shuffled, (\S+) passes other training features to the split: .*? labels",
        r"\1hen the test rows' labels are shuffled, the training features of \2 change, so they were chosen or built "
        "from all rows",
    ),
    (
        r"([Ww])ith only the test rows' features changed, (\S+) changes the training rows that it passes to the split",
        r"\1hen only the test rows are changed, the training rows of \2 change too, even before the split",
    ),
    (
        r"([Ww])ith only the test rows' features changed, (\S+) changes the training rows that reach",
        r"\1hen only the test rows are changed, the training rows of \2 change too, in",
    ),
    (r"(uses \S+), which (.*?) learns from the labels", r"\1, which is learned in \2 from the labels"),
    (r"\. The trials change ", ". What the trials change: "),
    (r"from typed numbers and random draws", "from numbers written in the code and random draws"),
    (r"reports the typed number (\S+) as its (\w+)", r"always reports \2 = \1, a number that is written in the code"),
    (r"seeds its own randomness, with", "ignores the trial's seed and sets its own, with"),
    (r"because under its watch the trial", "because, while the audit watched, the trial"),
)


def result_first(check: str, blocks: bool, message: str, about: Observation | str) -> str:
    """Rewords a message that quotes an observation."""
    if not isinstance(about, Observation):
        return message
    for pattern, plainer in _PLAINER:
        message = re.sub(pattern, plainer, message)
    results = _RESULTS.get((check, about.kind)) or _RESULTS.get(check)
    return f"{results[0] if blocks else results[1]} {message}" if results else message


def as_a_block(message: str) -> str:
    """The words that the same flag has where it blocks, by which two claims' flags are seen to be one."""
    for sure, unsure in _RESULTS.values():
        message = message.replace(unsure, sure)
    return message
