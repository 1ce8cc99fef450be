"""A finding's checks, rivals and questions, as the view of findings shows them."""

from ascientist.records.runs import check_words
from ascientist.records.runs.challenge import Query, Rival, beats_a_baseline
from ascientist.records.runs.checks import FindingCheck, holding_back
from ascientist.records.runs.finding import has_fallen
from ascientist.records.runs.run import Run
from ascientist.records.work.snapshot import Snapshot
from ascientist.study import StudyCore
from ascientist.text import joined
from ascientist.ui.pictures import picture
from ascientist.ui.view import Page

_OF_RIVALS = "A model writes fairer rivals, which are then run. This spends money on model calls."
_RIVAL_TONES = {"stands": "good", "falls": "bad", "undecided": "warn", "waiting": "warn"}


def checks(run: Run) -> Page | None:
    if not run.checks:
        return None
    return {"rows": [_check(check) for check in run.checks], "meaning": check_words.MEANING}


def curves(study: StudyCore, run: Run) -> list[Page]:
    """Gives each curve of specifications, also of a claim that is not supported: its sign may flip in groups."""
    if not run.curves:
        return []
    pages = []
    for curve, drawing in zip(run.curves, study._drawn_curves(run), strict=True):
        claim = run.claims[curve.claim - 1]
        pages.append(
            {
                "claim": claim.statement() if len(run.claims) > 1 else None,
                "flips": curve.flips(claim),
                "picture": picture(drawing.svg, drawing.about),
                "rows": [
                    [each.about, each.figures(claim), f"{each.rows:,}", each.fate] for each in curve.specifications
                ],
                "not_computed": joined(list(curve.not_computed)) if curve.not_computed else "",
            }
        )
    return pages


def challenge(study: StudyCore, run: Run, now: Snapshot) -> Page | None:
    """None for a run that cannot be challenged: a pilot, or one with no supported claim."""
    supported = [claim for claim in run.claims if claim.verdict == "support"]
    if run.stage != "full" or not supported:
        return None
    return {
        "rivals": [_rival(rival) for rival in run.rivals],
        "questions": [_question(number, question) for number, question in enumerate(run.questions, 1)],
        **(_offer_for_rows(run, now) if study._can_have_curves(run) else {"verb": _verb(run), "about": _OF_RIVALS}),
        "under_way": any(
            job.live and job.task == "challenge" and run.id in job.arguments for job in now.operations.values()
        ),
        "own": f"ascientist challenge {run.id} --code FILE" if any(map(beats_a_baseline, supported)) else None,
    }


def _offer_for_rows(run: Run, now: Snapshot) -> Page:
    """The curve needs no model. Once it is there, only a model can add to it."""
    models = now.settings.models
    has_a_model = bool(models.of(models.reviewing_role()))
    asks = "A model reads the finding and may ask questions, which spends money on model calls."
    if not run.curves:
        tries = "It tests the claim again with other controls, codings and clusters."
        return {"verb": "Try other analyses", "about": f"{tries} {asks if has_a_model else 'That needs no model.'}"}
    return {"verb": "Ask a model for objections" if has_a_model and _verb(run) else None, "about": asks}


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
