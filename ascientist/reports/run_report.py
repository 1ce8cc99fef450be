"""A run's report as a document, with a function for each section."""

from ascientist.evidence.trivial import trivial_score
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs import check_words, headline
from ascientist.records.runs.checks import holding_back
from ascientist.records.runs.finding import ClaimResult, Finding
from ascientist.records.runs.foresight import foreseen_power
from ascientist.records.runs.run import Run
from ascientist.records.runs.work import work_rows
from ascientist.reports.challenge import challenge_section
from ascientist.reports.content import Evidence, Report
from ascientist.reports.exhibits import Drawing, Exhibit, run_file_link
from ascientist.reports.result_tables import Figures, ResultTable, side_by_side
from ascientist.reports.tuning import tuning_section
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Content, Document, Node, Tone, bullets, heading, paragraph, strong
from ascientist.store.results import files_of_the_result
from ascientist.text import number, one_line, shorten

_MOST_ABOUT_A_TABLE = 2000  # characters; the record has the rest


def run_document(report: Report) -> Document:
    """Builds the report of a run, with its results or with what went wrong."""
    run, evidence = report.run, report.evidence
    drawings: dict[str, Drawing] = {}  # by the name of its picture
    if evidence:
        exhibits = {f"figure-{index}.svg": exhibit for index, exhibit in enumerate(report.exhibits, 1)}
        challenge, tuning = challenge_section(run, report.bundled), tuning_section(run)
        drawings = {name: exhibit.drawing for name, exhibit in exhibits.items() if exhibit.drawing}
        drawings |= challenge.drawings | tuning.drawings
        blocks = [
            *_verdict(report, evidence),
            *_checks(evidence.finding),
            *_hypothesis(report),
            *_results(report, exhibits),
            *_trivial_predictor(run, evidence),
            *challenge.blocks,
            *_work(run, evidence),
            *tuning.blocks,
            *_method(report, "Method"),
            *_tables(run),
            *_deviations(run),
            *_opinion(run),
            *_reviews(report),
            *_limits(report),
            *_history(report),
            *_code(run, evidence),
        ]
    else:
        blocks = [
            *_no_verdict(run),
            *_hypothesis(report),
            *_what_went_wrong(run),
            *_method(report, "The planned method"),
            *_history(report),
        ]
    return Document(
        nodes.text(run.plan.title),
        blocks,
        style="report",
        pictures={name: drawing.svg.encode(errors="replace") for name, drawing in drawings.items()},
        plotly_figures={name: drawing.figure for name, drawing in drawings.items() if drawing.figure},
    )


def _verdict(report: Report, evidence: Evidence) -> list[Node]:
    run, finding = report.run, evidence.finding
    box = [paragraph(strong(f"{headline.headline(finding, run.stage)}.")), *_outcomes(run, finding)]
    box.append(paragraph(f"Verdict: {finding.standing(run.stage)}."))
    if len({claim.verdict for claim in finding.claims}) > 1:
        box.append(nodes.note("That is for the claims together: support needs all of them, and one rejection rejects."))
    box += _establishment(finding)
    box += [paragraph(sentence) for sentence in report.scope()]
    for flag in finding.flags:
        box.append(Node("flag", [strong(f"{flag.label()} ({flag.severity}):"), *nodes.text(f" {flag.message}")]))
    box += [paragraph(sentence) for sentence in report.context()]
    tone: Tone = "neutral"
    if finding.confirmed:
        tone = "confirmed"
    elif finding.blocked:
        tone = "trouble"
    notebook = run_file_link("the executed notebook", run.notebook or "")
    trials = nodes.file_link("its raw trials" if run.plan.conditions else "its rows", files_of_the_result(run)[0])
    computed = "Every result below but the rivals'" if run.rivals else "Every result below"
    sources = nodes.note(f"{computed} was computed from ", notebook, f" of {run.id} and ", trials, ".")
    return [nodes.verdict(box, tone), sources]


def _establishment(finding: Finding) -> list[Node]:
    """Says whether it is established. Of a confirmed finding it says what holds it back, unless a flag does."""
    if not finding.checks:
        return []
    said = paragraph(strong(check_words.establishment(finding.confirmed, finding.checks)))
    flagged = {flag.message for flag in finding.flags}
    held = holding_back(finding.checks) if finding.confirmed else []
    return [said, bullets(dict.fromkeys(check.message for check in held if check.message not in flagged))]


def _checks(finding: Finding) -> list[Node]:
    if not finding.checks:
        return []
    held = holding_back(finding.checks)
    rows: list[list[Content]] = [
        [check.name, strong(check.status_words) if check in held else check.status_words, check.message]
        for check in finding.checks
    ]
    return [heading("Checks"), nodes.table(["Check", "Status", "Why"], rows), nodes.note(check_words.MEANING)]


def _outcomes(run: Run, finding: Finding) -> list[Node]:
    """Gives each hypothesis its words, and each of its claims its outcome and numbers."""
    blocks, claims = [], finding.claims
    for words, numbered in headline.by_hypothesis(claims).items():
        if words:
            blocks.append(paragraph("Asked: ", Node("emphasis", nodes.text(words))))
        elif blocks:
            blocks.append(paragraph("Also tested:"))
        items: list[list[Content]] = []
        for index, claim in numbered:
            outcome = strong(headline.outcome(claim.verdict, finding, run.stage))
            said: list[Content] = [f"Claim {index}, that {claim.statement()}: ", outcome, ". "]
            items.append([*(said if len(claims) > 1 else []), f"{claim.figures()}."])
        blocks.append(bullets(items))
        for index, claim in numbered:
            if claim.verdict == "support" and (remarks := headline.own_remarks(claim, claims)):
                blocks.append(nodes.note(f"Claim {index}: " if len(numbered) > 1 else "", " ".join(remarks)))
    if shared := headline.shared_remarks(claims):
        blocks.append(nodes.note(f"For each claim: {' '.join(shared)}"))
    return blocks


def _no_verdict(run: Run) -> list[Node]:
    ended = "failed" if run.status == "failed" else f"was {run.status}"
    sentence = f" It {ended} {run.where()}, and says nothing for or against the hypothesis."
    return [nodes.verdict([paragraph(strong("This run has no results."), sentence)], "trouble")]


def _hypothesis(report: Report) -> list[Node]:
    blocks = [heading("The question"), paragraph(f"Hypothesis behind the plan: {report.run.plan.hypothesis}")]
    if report.evidence and report.run.claims:
        blocks.append(nodes.note("These words motivated the experiment. Only its claims were tested."))
    if report.papers:
        titles: list[Content] = []
        for paper in report.papers:
            titles += [" and ", Node("title", nodes.text(paper.title))]
        blocks.append(paragraph("The idea came from ", *titles[1:], "."))
    if report.idea:
        for comment in report.idea.comments:
            blocks.append(Node("quotation", nodes.text(f"{comment.author} commented: {comment.text}")))
    return blocks


def _results(report: Report, exhibits: dict[str, Exhibit]) -> list[Node]:
    blocks = [heading("Results")]
    for picture, exhibit in exhibits.items():
        blocks.append(heading(exhibit.heading, level=2))
        if exhibit.claim:
            blocks += _claim(report.run, exhibit.claim, exhibit.sentences)
        for table in exhibit.tables:
            blocks += _table(table)
        if exhibit.sentences and not exhibit.claim:
            blocks.append(paragraph(" ".join(exhibit.sentences)))
        if drawing := exhibit.drawing:
            blocks.append(nodes.chart(picture, drawing.about))
            blocks += [] if drawing.figure else [nodes.note(f"{drawing.about}.")]
    if report.run.plan.factors or not any(exhibit.breakdown for exhibit in exhibits.values()):
        blocks += _means(report)
    return blocks


def _claim(run: Run, claim: ClaimResult, sentences: list[str]) -> list[Node]:
    blocks = [paragraph("It tests: ", Node("emphasis", nodes.text(claim.hypothesis)))] if claim.hypothesis else []
    blocks += [
        nodes.table(
            [claim.quantity(), "95% interval", "Significance", f"{claim.unit.capitalize()}s", "Verdict"],
            [[number(claim.estimate), claim.interval(), claim.chance(), str(claim.trials), strong(claim.verdict)]],
        ),
        paragraph(" ".join([claim.reading(), *sentences])),
    ]
    if power := claim.power.sentence() if claim.power else foreseen_power(run, claim):
        blocks.append(paragraph(f"{power}."))
    method = f"The interval comes from {claim.method}."
    if len(run.claims) > 1:
        method += " The p-value is corrected by Holm's method."
    return [*blocks, nodes.note(" ".join([method, *claim.remarks()]))]


def _table(table: ResultTable) -> list[Node]:
    def shown(cell: str | Figures) -> Content:
        if isinstance(cell, str):
            return cell
        return strong(cell.text) if cell.best else cell.text

    return [nodes.table(table.head, [list(map(shown, row)) for row in table.rows]), nodes.note(table.caption)]


def _means(report: Report) -> list[Node]:
    plan, means = report.run.plan, report.means()
    if not means:
        return []
    blocks = [heading("Means over all settings" if plan.factors else "Means", level=2)]
    for metrics in side_by_side(list(plan.metrics)):
        rows = [[condition, *(own[metric] for metric in metrics)] for condition, own in means.items()]
        blocks.append(nodes.table(["Condition", *metrics], rows))
    return blocks


def _trivial_predictor(run: Run, evidence: Evidence) -> list[Node]:
    """Shows the baselines too, since one that a constant answer beats makes any gain easy."""
    finding = evidence.finding
    if not finding.trivial:
        return []
    of_baselines = [
        trivial_score(run.plan, claim, name, evidence.results)
        for claim in finding.claims
        if claim.compared()
        for name in claim.baselines()
    ]
    scores = list(dict.fromkeys(score for score in [*finding.trivial, *of_baselines] if score))
    rows: list[list[Content]] = [
        [
            score.condition,
            score.metric,
            f"{score.own:.4g}",
            f"{score.trivial:.4g} ({score.predictor})",
            "yes" if score.beaten else strong("no"),
        ]
        for score in scores
    ]
    return [
        heading("Beside a predictor that learns nothing", level=2),
        nodes.table(["Condition", "Metric", "Its score", "Trivial predictor", "Beats it"], rows),
        *(nodes.note(f"{score.sentence()}.") for score in scores if score.remark),
    ]


def _work(run: Run, evidence: Evidence) -> list[Node]:
    counted = evidence.results.closing.work
    work = {name: counted[name] for name in run.plan.conditions if name in counted}
    if not work:
        return []
    blocks = [heading("Each side's work")]
    rows = list(work_rows(work))
    for names in side_by_side(list(work)):
        table = [[label, *(amounts[name] for name in names)] for label, amounts in rows]
        blocks.append(nodes.table(["In one trial", *names], table))
    key = "CPU time is the median trial's. Fits, and the calls and steps that the sides share, are counted in a rerun."
    if run.plan.factors:
        key += " Each figure is for one setting."
    if not run.tuning or not run.tuning.chosen:
        key += " The harness tuned no side."
    return [*blocks, nodes.note(key)]


def _what_went_wrong(run: Run) -> list[Node]:
    blocks = [heading("What went wrong")]
    if run.reason:
        blocks.append(paragraph(run.reason))
    if run.attempts and run.attempts[-1].detail:
        blocks.append(nodes.listing(run.attempts[-1].detail))
    return blocks


def _method(report: Report, title: str) -> list[Node]:
    plan = report.run.plan
    parts: list[list[Content]] = [[strong(name), f": {about}"] for name, about in plan.conditions.items()]
    parts += [["Mechanism ", strong(name), f": {about}"] for name, about in plan.mechanisms.items()]
    design = report.design()
    if params := plan.stage(report.run.stage).params:
        settings = [f"{name}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{value}" for name, value in params.items()]
        design[-1] += f" Parameters: {', '.join(settings)}."
    return [
        heading(title),
        paragraph(f"Unit: {plan.unit}"),
        *(paragraph(line.strip()) for line in plan.method.splitlines() if line.strip()),
        bullets(parts),
        *map(paragraph, design),
    ]


def _tables(run: Run) -> list[Node]:
    """Says how the researcher's tables were read, since a row that was left out can change a result."""
    items: list[list[Content]] = []
    for item in run.data:
        declared = f" Declared: {item.options}." if item.options.declared() else ""
        for part in item.parts:
            if part.reading:
                said = shorten(f": shape {part.size}.{declared} {part.detail}", _MOST_ABOUT_A_TABLE)
                items.append([strong(f"{item.entry} {part.name}".strip()), one_line(said)])
    if not items:
        return []
    scope = nodes.note("This is how lab.table reads them. Code that reads a file in its own way may differ.")
    return [heading("Data"), bullets(items), scope]


def _deviations(run: Run) -> list[Node]:
    title = heading("Deviations from the plan")
    if not run.plan.conditions and not run.deviations:
        return []
    if not run.built:
        said = "The researcher's code ran as it was given, with the plan's conditions, metrics and number of trials."
        return [title, paragraph(said)]
    if run.deviations:
        return [title, paragraph("In the builder's own words:"), bullets(run.deviations)]
    said = "The builder reported none. The conditions, metrics and number of trials were checked against the plan."
    return [title, paragraph(said)]


def _opinion(run: Run) -> list[Node]:
    if not run.opinion:
        return []
    return [
        heading("A model's opinion"),
        paragraph(f"{run.opinion.summary()}. {run.opinion.reason}"),
        nodes.note("Nothing in this section was checked, and it has no part in the verdict."),
    ]


def _reviews(report: Report) -> list[Node]:
    reviews = report.reviews()
    return [heading("Reviews"), bullets(reviews)] if reviews else []


def _limits(report: Report) -> list[Node]:
    return [heading("Limits"), bullets(report.limits())]


def _history(report: Report) -> list[Node]:
    blocks = [heading("Cost and history"), nodes.facts(report.provenance())]
    if report.run.attempts:
        blocks.append(_attempts_table(report))
    if report.history.runs > 1:
        blocks.append(_tries_table(report))
    for iteration, version in enumerate(report.run.versions[1:], 2):
        blocks.append(paragraph(f"The builder's reason for iteration {iteration}: {version.reason}"))
    return blocks


def _attempts_table(report: Report) -> Node:
    attempts = report.run.attempts
    rows: list[list[Content]] = []
    for position, attempt in enumerate(attempts, 1):
        has_notebook = not report.bundled or position == len(attempts)
        name = STAGE_WORDS[attempt.stage]
        stage = run_file_link(name, attempt.notebook) if has_notebook else name
        rows.append([str(attempt.iteration), stage, attempt.problem or "It ran to the end."])
    return nodes.table(["Iteration", "Stage", "What happened"], rows)


def _tries_table(report: Report) -> Node:
    rows = [
        [f"{each.run} of {each.experiment}", str(each.version), ", ".join(each.changed), each.outcome]
        for each in report.history.tries
    ]
    return nodes.table(["Run", "Version", "Changed", "Outcome"], rows)


def _code(run: Run, evidence: Evidence) -> list[Node]:
    blocks = [heading("Code")] if evidence.cells else []
    for cell in evidence.cells:
        blocks.append(nodes.listing(cell.source, "python" if cell.kind == "code" else "markdown"))
    for name, source in run.codeblocks.items():
        blocks.append(nodes.folded(f"The codeblock {name}", nodes.listing(source, "python")))
    return blocks
