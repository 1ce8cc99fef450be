"""A finding's checks, rivals and questions, as the view of findings shows them."""

from ascientist.records.runs import check_words
from ascientist.records.runs.challenge import Query, Rival, beats_a_baseline
from ascientist.records.runs.checks import FindingCheck, holding_back
from ascientist.records.runs.finding import has_fallen
from ascientist.records.runs.run import Run
from ascientist.records.work.snapshot import Snapshot
from ascientist.ui.view import Page

_RIVAL_TONES = {"stands": "good", "falls": "bad", "undecided": "warn", "waiting": "warn"}


def checks(run: Run) -> Page | None:
    if not run.checks:
        return None
    return {"rows": [_check(check) for check in run.checks], "meaning": check_words.MEANING}


def challenge(run: Run, now: Snapshot) -> Page | None:
    """None for a run that cannot be challenged: a pilot, or one with no supported claim."""
    supported = [claim for claim in run.claims if claim.verdict == "support"]
    if run.stage != "full" or not supported:
        return None
    return {
        "rivals": [_rival(rival) for rival in run.rivals],
        "questions": [_question(number, question) for number, question in enumerate(run.questions, 1)],
        "verb": _verb(run),
        "under_way": any(
            job.live and job.task == "challenge" and run.id in job.arguments for job in now.operations.values()
        ),
        "own": f"ascientist challenge {run.id} --code FILE" if any(map(beats_a_baseline, supported)) else None,
    }


def _verb(run: Run) -> str | None:
    """The words on the button. A finding that has fallen has none, since no further rival can raise it."""
    if has_fallen(run.flags):
        return None
    if any(rival.outcome == "waiting" for rival in run.rivals):
        return "Go on with the challenge"
    return "Challenge again" if run.challengers else "Challenge"


def _check(check: FindingCheck) -> Page:
    tone = {"passed": "good", "failed": "bad"}.get(check.status, "warn" if holding_back([check]) else "plain")
    return {"name": check.name, "badge": {"text": check.status_words, "tone": tone}, "message": check.message}


def _rival(rival: Rival) -> Page:
    tone = _RIVAL_TONES.get(rival.outcome, "plain") if rival.is_fair else "plain"
    return {
        **rival.model_dump(include={"name", "about", "code"}),
        "origin": check_words.rival_origin(rival),
        "badge": {"text": rival.outcome_words(), "tone": tone},
        "sentences": [*check_words.rival_terms(rival), *rival.sentences()],
        "notebook": rival.meeting.notebook if rival.meeting else None,
    }


def _question(number: int, question: Query) -> Page:
    return {
        **question.model_dump(mode="json", include={"text", "answer"}),
        "number": number,
        "origin": check_words.question_origin(question),
    }
