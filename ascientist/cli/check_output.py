"""How commands print a finding's checks, rivals and questions."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ascientist.cli.output import labelled
from ascientist.records.runs import check_words
from ascientist.records.runs.challenge import Query, Rival
from ascientist.records.runs.checks import FindingCheck
from ascientist.records.runs.finding import Flag
from ascientist.text import one_line

INDENT = " " * 12
_SEVERITIES = {"block": "Blocked", "warn": "Warning", "note": "Note"}


def flag_lines(flags: Sequence[Flag]) -> Iterator[str]:
    for flag in flags:
        yield from labelled(_SEVERITIES[flag.severity], [flag.message])


def check_lines(checks: Sequence[FindingCheck], flags: Sequence[Flag], opening: str = "") -> Iterator[str]:
    """Names the checks that passed, and says why each other did not. `flags` were printed before them."""
    passed = [check.name for check in checks if check.status == "passed"]
    first = f"{opening} Passed: {', '.join(passed)}.".strip() if passed else opening
    lines = [first] if first else []
    flagged = {flag.message for flag in flags}
    for names, message in check_words.reasons([check for check in checks if check.status in ("failed", "not_done")]):
        lines.append(f"{names}: {'See above.' if message in flagged else message}")
    return labelled("Checks", lines)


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
        **rival.model_dump(
            mode="json", include={"name", "kind", "about", "author", "by_its_author", "replaces", "tuned"}
        ),
        "outcome": rival.outcome,
        "message": " ".join(rival.sentences()),
        "retests": retests,
        "notebook": str(folder / rival.meeting.notebook) if rival.meeting else None,
    }


def question_value(number: int, question: Query) -> dict[str, Any]:
    return {"number": number, **question.model_dump(mode="json")}
