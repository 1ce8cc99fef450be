"""The opening of a run's report: the question and its answer, the figures, and the checks."""

from collections.abc import Mapping
from itertools import groupby

from ascientist.records.plans.plan import Plan
from ascientist.records.runs import check_words
from ascientist.records.runs.answer import MOST_CLAIMS, answer_in_parts, claim_answer, question
from ascientist.records.runs.checks import holding_back
from ascientist.records.runs.claim_answers import claim_question
from ascientist.records.runs.establishment import fallen_to
from ascientist.records.runs.finding import Finding, Flag
from ascientist.records.runs.run import Run
from ascientist.records.runs.summary import certainty, rival_sentences
from ascientist.reports.content import Report
from ascientist.reports.exhibits import Exhibit
from ascientist.reports.run_code import cell_link
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Content, Node, Tone, bullets, heading, paragraph, strong


def asked(plan: Plan) -> Node:
    """Asks what was tested, which the title may not say."""
    if not 1 < len(plan.claims) <= MOST_CLAIMS:
        return paragraph(Node("emphasis", nodes.text(question(plan))))
    questions = [Node("emphasis", nodes.text(claim_question(plan, claim))) for claim in plan.claims]
    return Node("steps", [Node("group", [each]) for each in questions], level=1)


def answer_box(report: Report, finding: Finding) -> Node:
    run = report.run
    said = answer_in_parts(run.plan, finding, run.stage)
    if len(said.evidence) > 1:
        box = [paragraph(strong(said.lead)), bullets(said.evidence)]
        box += [paragraph(said.caution)] if said.caution else []
    else:
        box = [paragraph(strong(said.lead), f" {' '.join([*said.evidence, said.caution]).strip()}")]
    faults = [flag for flag in finding.flags if flag.severity == "block" and flag.check != "rival"]
    box += [Node("flag", _flag(run, flag)) for flag in faults]
    box += [Node("flag", nodes.text(" ".join(rival_sentences(run, rival)))) for rival in fallen_to(run)]
    flips = [flip for curve in run.curves for flip in curve.flips(finding.claims[curve.claim - 1])]
    box += [Node("flag", nodes.text(flip)) for flip in flips if flip != said.caution]
    if warnings := sum(flag.severity == "warn" for flag in finding.flags):
        box.append(pointer_to_warnings(warnings))
    box += map(paragraph, report.beside_the_answer())
    alerts = [Node("flag", nodes.text(alert)) for alert in report.alerts]
    return nodes.verdict([*alerts, *box], "trouble" if alerts else _tone(finding))


def pointer_to_warnings(warnings: int) -> Node:
    link = nodes.page_link("the warning" if warnings == 1 else f"the {warnings} warnings", "checks")
    return paragraph("Read ", link, " under Checks too.")


def no_answer_box(run: Run) -> Node:
    ended = "failed" if run.status == "failed" else f"was {run.status}"
    sentence = f" It {ended} {run.where()}, and says nothing for or against the hypothesis."
    return nodes.verdict([paragraph(strong("This run has no results."), sentence)], "trouble")


def leading_pictures(exhibits: Mapping[str, Exhibit]) -> dict[int, str]:
    """Names the picture that opens the report for each claim: its own, or else that of its metric, once."""
    drawn = {name: exhibit for name, exhibit in exhibits.items() if exhibit.drawing}
    of_metrics = {exhibit.breakdown.metric: name for name, exhibit in drawn.items() if exhibit.breakdown}
    claims = [(name, exhibit.claim) for name, exhibit in exhibits.items() if exhibit.claim]
    pictures = {}
    for number, (name, claim) in enumerate(claims, 1):
        if picture := name if name in drawn else of_metrics.pop(claim.metric, None):
            pictures[number] = picture
    return pictures


def figures(plan: Plan, finding: Finding, exhibits: Mapping[str, Exhibit]) -> list[Node]:
    blocks, pictures = [], leading_pictures(exhibits)
    for number, claim in enumerate(finding.claims, 1):
        if len(finding.claims) > 1:
            blocks.append(heading(f"Claim {number}: {claim_question(plan, claim)}", level=2))
        if len(finding.claims) > MOST_CLAIMS:  # of which the answer gives only a count
            blocks.append(paragraph(claim_answer(plan, finding, number)))
        caption = certainty(plan, claim, finding.blocked)
        if number in pictures and (drawing := exhibits[pictures[number]].drawing):
            blocks.append(nodes.chart(pictures[number], drawing.about))
            caption = f"{drawing.about}. {caption}"
        blocks.append(nodes.note(caption))
    return blocks


def checks(report: Report, finding: Finding) -> list[Node]:
    run = report.run
    # `verify` finds the line "Verdict: ..." in the report of every release.
    blocks = [heading("Checks", id="checks"), paragraph(f"Verdict: {finding.standing(run.stage)}.")]
    if len({claim.verdict for claim in finding.claims}) > 1:
        blocks.append(
            nodes.note(
                "That is for the claims together. It is support only if all of them hold, and reject if one fails."
            )
        )
    if finding.checks:
        blocks += [paragraph(strong(check_words.establishment(finding.confirmed, finding.checks)))]
        blocks += [_checks_table(finding), nodes.note(check_words.MEANING)]
    flags = [_flag(run, flag) for flag in finding.flags if flag.severity != "block"]
    return [*blocks, bullets([*flags, *report.beside_the_checks()])]


def _tone(finding: Finding) -> Tone:
    if finding.blocked:
        return "trouble"
    return "confirmed" if finding.established else "neutral"


def _flag(run: Run, flag: Flag) -> list[Node]:
    said: list[Content] = [strong(f"{flag.label()} ({flag.severity}):"), f" {flag.message}"]
    if link := cell_link(run, flag.cell):
        said.append(Node("web", nodes.inlines([" ", link])))
    return nodes.inlines(said)


def _checks_table(finding: Finding) -> Node:
    held = holding_back(finding.checks)
    rows: list[list[Content]] = []
    for (status, message), neighbours in groupby(finding.checks, lambda check: (check.status_words, check.message)):
        alike = list(neighbours)
        names = ", ".join(check.name for check in alike)
        rows.append([names, strong(status) if any(check in held for check in alike) else status, message])
    return nodes.table(["Check", "Status", "Why"], rows)
