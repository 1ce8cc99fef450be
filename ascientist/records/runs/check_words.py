"""A finding's checks, rivals and questions in words, which the commands, the report and the workbench share."""

from collections.abc import Sequence
from typing import get_args

from ascientist.lab.factors import in_words
from ascientist.records.runs.challenge import KIND_WORDS, Query, Rival, RivalOutcome
from ascientist.records.runs.checks import CheckStatus, FindingCheck, holding_back
from ascientist.text import joined

MEANING = (
    "A finding is confirmed when the full stage supports its claims and nothing blocks it. It is established when, "
    'besides, no check failed and none of "fresh", "audited", "fair" and "challenged" is left undone.'
)
_RIVAL_RESULTS: dict[RivalOutcome, str] = {
    "stands": "The finding stands against {}.",
    "falls": "The finding falls to {}.",
    "undecided": "It is too close to call whether the finding stands against {}.",
    "note": "The finding was compared with {}, which cannot overturn it.",
    "not_counted": "The rival {} does not count.",
    "waiting": "The rival {} has not run yet.",
}


def establishment(confirmed: bool, checks: Sequence[FindingCheck]) -> str:
    """Says whether the finding is established, and names the checks that hold it back."""
    if not confirmed:
        return "Not established, since it is not confirmed."
    if held := holding_back(checks):
        parts = []
        if failed := _names(held, "failed"):
            parts.append(f"{_the_checks(failed)} failed")
        if undone := _names(held, "not_done"):
            parts.append(_are_not_done(undone))
        return f"Not established: {', and '.join(parts)}."
    if undone := _names(checks, "not_done"):
        return f"Established, though {_are_not_done(undone)}."
    return "Established: it passed every check that applies."


def tally(checks: Sequence[FindingCheck]) -> str:
    """Lists the checks' names by status, in one line."""
    named = {status.replace("_", " "): _names(checks, status) for status in get_args(CheckStatus)}
    return "; ".join(f"{status}: {', '.join(names)}" for status, names in named.items() if names)


def reasons(checks: Sequence[FindingCheck]) -> list[tuple[str, str]]:
    """Gives each message once, after the names and the status of the checks that have it."""
    names: dict[tuple[str, str], list[str]] = {}
    for check in checks:
        names.setdefault((check.status_words, check.message), []).append(check.name)
    return [(f"{', '.join(alike)} ({status})", message) for (status, message), alike in names.items()]


def rival_origin(rival: Rival) -> str:
    return f"{KIND_WORDS[rival.kind]}, by {rival.credit}"


def rival_result(rival: Rival) -> str:
    return _RIVAL_RESULTS[rival.outcome].format(f"{rival.name} ({rival_origin(rival)})")


def rival_terms(rival: Rival) -> list[str]:
    """Says what the rival took the place of, and with which values it ran."""
    sentences = []
    if rival.split:
        by = f"by {rival.split.by}" if rival.split.by != "random" else "at random"
        column = f", on the column {rival.split.column}" if rival.split.column else ""
        sentences.append(f"The rows are split {by}{column}.")
    elif rival.kind != "split" and rival.replaces:
        sentences.append(f"It takes the place of {joined(rival.replaces)}.")
    if rival.tuned:
        sentences.append(f"ascientist tuned it to {in_words(rival.tuned)}.")
    return sentences


def question_origin(question: Query) -> str:
    return f"asked by {question.author}" + (f", on cell {question.cell}" if question.cell else "")


def open_questions(questions: Sequence[Query]) -> list[int]:
    """Lists the numbers, from 1, of the questions that have no answer."""
    return [number for number, question in enumerate(questions, 1) if question.answer is None]


def _names(checks: Sequence[FindingCheck], status: CheckStatus) -> list[str]:
    return [check.name for check in checks if check.status == status]


def _are_not_done(names: list[str]) -> str:
    return f"{_the_checks(names)} {'is' if len(names) == 1 else 'are'} not done"


def _the_checks(names: list[str]) -> str:
    quoted = [f'"{name}"' for name in names]
    return f"the {'check' if len(names) == 1 else 'checks'} {joined(quoted)}"
