"""How to read and use a search's result, in the sentences that the report, the workbench and a notebook share."""

import shlex
from pathlib import Path

from ascientist.records.improving.search import OUTCOME_WORDS, Change, Gain, Outcome, Search
from ascientist.records.improving.search_words import answer, outcome
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.records.runs.run import Run
from ascientist.text import joined, number

TOO_HOPEFUL = (
    "Gains measured in races are too hopeful and decide nothing: of many attempts, some win by luck. "
    "Only the final run can confirm a gain."
)


def answer_in_parts(search: Search, run: Run | None) -> tuple[str, str]:
    """The answer's first sentence, and the rest."""
    lead, stop, rest = answer(search, run).partition(". ")
    return lead + stop.strip(), rest


def apply_command(search: Search, run: Run | None, study: Path) -> str | None:
    """None unless the final run, as it stands now, confirms the gain."""
    if search.patch is None or run is None or not run.confirmed:
        return None
    return shlex.join(["git", "am", (study / search.patch).as_posix()])


def commit_first(search: Search) -> str:
    """Empty unless the patch changes a file that differed from its commit."""
    changed = {edit.path for change in search.best_changes() for edit in change.edits}
    paths = [path for path in search.uncommitted if path in changed]
    if not paths:
        return ""
    return (
        f"Commit {joined(paths)} first. The patch changes {'it' if len(paths) == 1 else 'them'} as the search found "
        f"{'it' if len(paths) == 1 else 'them'}, with edits that were not committed."
    )


def outcome_words(search: Search, run: Run | None) -> dict[Outcome, str]:
    """The words for each outcome that the search has had, in the usual order."""
    words = {change.outcome: outcome(change, run) for change in search.changes}
    return {name: words[name] for name in OUTCOME_WORDS if name in words}


def signed_gain(gain: Gain | None) -> str:
    """A gain with its interval, short enough for a table. Positive is better."""
    if gain is None:
        return ""
    estimate = f"{'+' if gain.estimate > 0 else ''}{number(gain.estimate)}"
    return estimate if None in gain.ci else f"{estimate} ({interval_text(gain.ci)})"


def origin(change: Change) -> str:
    """Who made a change, and on top of what."""
    base = f"{'change' if len(change.base) == 1 else 'changes'} {joined(list(map(str, change.base)))}"
    return f"By {change.author}, on top of {base if change.base else 'the original'}."


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
