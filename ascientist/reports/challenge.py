"""The report's section on the challenge: each rival, what became of the gain, and the questions."""

from ascientist.records.runs import check_words
from ascientist.records.runs.challenge import Query, Retest, Rival
from ascientist.records.runs.finding import ClaimResult
from ascientist.records.runs.run import Run
from ascientist.reports.curve import curve_section
from ascientist.reports.exhibits import Drawing, Section
from ascientist.reports.forest import MOST_LINES, Line
from ascientist.reports.readable import effects_picture
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Node, heading, paragraph, strong
from ascientist.text import count, joined


def challenge_section(run: Run) -> Section:
    """Builds the section, which is empty until someone has challenged the finding."""
    if not run.challengers:
        return Section()
    section = Section([heading("The challenge", id="challenge"), paragraph(_summary(run))])
    for number, claim in enumerate(run.claims, 1):
        if drawing := _gains_drawing(run, number, claim):
            picture = f"challenge-{number}.svg"
            section.drawings[picture] = drawing
            section.blocks += [nodes.chart(picture, drawing.about), nodes.note(f"{drawing.about}.")]
    for curve in run.curves:
        title = f"Claim {curve.claim} in other analyses" if len(run.claims) > 1 else "Other analyses"
        own = curve_section(curve, run.claims[curve.claim - 1], f"curve-{curve.claim}.svg")
        section.blocks += [heading(title, level=2), *own.blocks]
        section.drawings |= own.drawings
    for rival in run.rivals:
        section.blocks += _rival(rival)
    if run.questions:
        section.blocks.append(heading("Questions for the researcher", level=2))
        for number, question in enumerate(run.questions, 1):
            section.blocks += _question(number, question)
        section.blocks.append(
            nodes.note(
                "No experiment could settle these doubts, so a researcher answers them. The answers are not checked."
            )
        )
    return section


def _summary(run: Run) -> str:
    rivals = count(len(run.rivals), "rival") if run.rivals else "no rival"
    if run.curves:
        rivals = count(sum(len(curve.specifications) - 1 for curve in run.curves), "other specification")
    questions = f" and {count(len(run.questions), 'question')}" if run.questions else ""
    said = f"It was challenged by {joined(list(dict.fromkeys(run.challengers)))}, with {rivals}{questions}."
    if any(rival.meeting for rival in run.rivals):
        data = " and the same data" if run.plan.design.owned else ""
        said += f" A rival meets the frozen treatment with fresh seeds{data}, and can only weaken the finding."
    return said


def _gains_drawing(run: Run, number: int, claim: ClaimResult) -> Drawing | None:
    """Draws the claim's own estimate above the one against each rival that counts."""
    met: list[tuple[Rival, Retest]] = [
        (rival, retest)
        for rival in run.rivals
        if rival.meeting and not rival.problem
        for retest in rival.meeting.retests
        if retest.claim == number
    ]
    if not met:
        return None
    baselines = claim.baselines()
    lines = [Line(f"{baselines[0]} (baseline)" if len(baselines) == 1 else "As planned", claim.estimate, claim.ci)]
    shown = met[: MOST_LINES - 1]
    lines += [
        Line(rival.name, each.result.estimate, each.result.ci, blocked=not rival.is_fair) for rival, each in shown
    ]
    rivals = "each rival" if len(shown) == len(met) else f"the first {len(shown)} of {len(met)} rivals"
    about = f"The {claim.quantity().lower()} of claim {number} as planned and against {rivals}, with its 95% interval"
    if not all(rival.is_fair for rival, _ in shown):
        about += ". A hollow mark is an unrelated method"
    return Drawing(about, effects_picture(run.plan, claim, lines))


def _rival(rival: Rival) -> list[Node]:
    origin = check_words.rival_origin(rival)
    blocks = [
        heading(f"Rival {rival.name}: {rival.outcome_words()}", level=2),
        paragraph(f"{origin[0].upper()}{origin[1:]}: ", Node("emphasis", nodes.text(rival.about))),
    ]
    if sentences := [*check_words.rival_terms(rival), *rival.sentences()]:
        blocks.append(paragraph(" ".join(sentences)))
    if rival.code:
        blocks.append(nodes.listing(rival.code, "python"))
    return blocks


def _question(number: int, question: Query) -> list[Node]:
    asked = paragraph(strong(f"Question {number}"), f" ({check_words.question_origin(question)}): {question.text}")
    if question.answer is None:
        return [asked, paragraph(strong("It has no answer yet."))]
    return [asked, Node("quotation", nodes.text(f"{question.answer.author} answered: {question.answer.text}"))]
