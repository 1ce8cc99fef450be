"""How commands print a finding's checks, rivals and questions."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ascientist.records.runs import check_words
from ascientist.records.runs.challenge import Query, Rival
from ascientist.records.runs.checks import FindingCheck
from ascientist.records.runs.finding import Flag
from ascientist.text import one_line

INDENT = " " * 12


def check_lines(checks: Sequence[FindingCheck], flags: Sequence[Flag]) -> Iterator[str]:
    """Gives one line to all that are in order, and its message to each other. `flags` were printed before them."""
    in_order = [check for check in checks if check.status in ("passed", "not_applicable")]
    lines = [check_words.tally(in_order)] if in_order else []
    flagged = {flag.message for flag in flags}
    for names, message in check_words.reasons([check for check in checks if check not in in_order]):
        lines.append(f"{names}: {'See the flag above.' if message in flagged else one_line(message)}")
    for place, line in enumerate(lines):
        yield f"{INDENT if place else '  Checks:   '}{line}"


def rival_lines(rival: Rival) -> Iterator[str]:
    yield f"  Rival:    {rival.name} ({one_line(check_words.rival_origin(rival))}): {rival.outcome_words()}"
    yield from (f"{INDENT}{one_line(sentence)}" for sentence in rival.sentences())


def question_lines(number: int, question: Query) -> Iterator[str]:
    yield f"  Question: {number}. {one_line(f'{question.text} ({check_words.question_origin(question)})')}"
    if question.answer:
        yield f"{INDENT}{one_line(f'{question.answer.author} answered: {question.answer.text}')}"


def rival_value(folder: Path, rival: Rival) -> dict[str, Any]:
    retests = [
        {
            **retest.model_dump(mode="json", include={"claim", "before", "fate"}),
            **retest.result.model_dump(mode="json", include={"estimate", "ci", "trials"}),
        }
        for retest in (rival.meeting.retests if rival.meeting else [])
    ]
    return {
        **rival.model_dump(mode="json", include={"name", "kind", "about", "author", "replaces", "tuned"}),
        "outcome": rival.outcome,
        "message": " ".join(rival.sentences()),
        "retests": retests,
        "notebook": str(folder / rival.meeting.notebook) if rival.meeting else None,
    }


def question_value(number: int, question: Query) -> dict[str, Any]:
    return {"number": number, **question.model_dump(mode="json")}
