"""What became of a run's finding, in the lines that digests, methods and papers share."""

from ascientist.records.runs import check_words
from ascientist.records.runs.challenge import Rival
from ascientist.records.runs.run import Run
from ascientist.records.work.campaign import OpenQuestion
from ascientist.text import joined


def fallen_to(run: Run) -> list[Rival]:
    return [rival for rival in run.rivals if rival.outcome == "falls"]


def verdict_sentence(run: Run) -> str:
    """Says whether the run's finding is established, and if not, why."""
    if rivals := fallen_to(run):
        return f"Neither confirmed nor established: the finding fell to {joined([rival.name for rival in rivals])}."
    if not run.confirmed and any(claim.confirmed for claim in run.claims):
        return "Not established, since only some of its claims are confirmed."
    return check_words.establishment(run.confirmed, run.checks)


def rival_line(rival: Rival) -> str:
    """Says who wrote the rival, and what became of the gain."""
    opening = f"Against {rival.name} ({check_words.rival_origin(rival)}): {rival.outcome_words()}."
    return " ".join([opening, *rival.sentences()])


def open_questions(run: Run) -> list[OpenQuestion]:
    return [
        OpenQuestion(
            number=number,
            text=run.questions[number - 1].text,
            command=f'ascientist answer {run.id} {number} "WHY IT IS NO FAULT"',
        )
        for number in check_words.open_questions(run.questions)
    ]
