"""A table's ideas and digest, as the view of tables shows them."""

import re

from ascientist.records.exploring.exploration import MEANINGS, TableDigest, TableLine
from ascientist.records.exploring.lines import TO_ANSWER
from ascientist.records.runs import check_words
from ascientist.records.work.snapshot import Snapshot
from ascientist.ui.view import Page

_FIELDS = re.compile(r"(?<!\S)--(cluster|weights|randomised)\b")
_TONES = {"held": "good", "did not hold": "bad", "too small to tell": "warn"}


def in_the_forms_words(text: str) -> str:
    """Names the form's field where a notice names the command's option."""
    return _FIELDS.sub(lambda found: f'"{found[1].capitalize()}"', text)


def untested(digest: TableDigest, now: Snapshot) -> list[TableLine]:
    """Lists the lines of the ideas that a joint test could still take."""
    return [line for line in digest.lines if line.outcome == "not tested" and not line.run and line.idea in now.ideas]


def selected(digest: TableDigest, now: Snapshot) -> list[str]:
    return [line.idea for line in untested(digest, now) if now.ideas[line.idea].selected]


def page(digest: TableDigest, now: Snapshot) -> Page:
    tested = [line for line in digest.lines if line.run]
    looks = max((now.runs[line.run].look or 0 for line in tested if line.run in now.runs), default=0)
    return {
        "question": digest.question,
        "notes": [in_the_forms_words(note) for note in digest.notes],
        "ideas": [_idea(line, now) for line in untested(digest, now)],
        "selected": selected(digest, now),
        "looks": looks,
        "set_aside": [each.model_dump() for each in digest.set_aside],
        "summary": digest.summary() if tested else None,
        "outcomes": [
            {"name": outcome, "meaning": MEANINGS[outcome], "lines": own}
            for outcome in MEANINGS
            if (own := [_tested(line, now) for line in tested if line.outcome == outcome])
        ],
    }


def _idea(line: TableLine, now: Snapshot) -> Page:
    idea = now.ideas[line.idea]
    return {
        **line.model_dump(include={"idea", "hypothesis", "warnings", "details"}),
        "selected": idea.selected,
        "has_plot": bool(idea.pattern and idea.pattern.picture),
    }


def _tested(line: TableLine, now: Snapshot) -> Page:
    run = now.runs.get(line.run or "")
    is_in_doubt = line.outcome == "held" and not line.established
    return {
        **line.model_dump(include={"idea", "hypothesis", "run", "answer", "warnings"}),
        "details": [each for each in line.details if not each.startswith(TO_ANSWER)],  # a link does that here
        "badge": {"text": line.standing(), "tone": "warn" if is_in_doubt else _TONES.get(line.outcome, "plain")},
        "is_a_finding": bool(run and run.status == "completed"),
        "is_pending": bool(run and run.status not in ("completed", "failed")),
        "asks": bool(run and check_words.open_questions(run.questions)),
        "curves": len(run.curves) if run else 0,
    }
