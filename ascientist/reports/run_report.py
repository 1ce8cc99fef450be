"""A run's report as a document, with a function for each section."""

from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs.finding import ClaimResult
from ascientist.records.runs.run import Run
from ascientist.reports.content import Evidence, Exhibit, Report
from ascientist.reports.picture import svg
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Content, Document, Node, Tone, bullets, heading, paragraph, strong
from ascientist.text import number, one_line, shorten

_MOST_ABOUT_A_TABLE = 2000  # characters; the record has the rest


def run_document(report: Report) -> Document:
    """Builds the report of a run, with its results or with what went wrong."""
    run, evidence = report.run, report.evidence
    exhibits: dict[str, Exhibit] = {}
    if evidence:
        exhibits = {f"figure-{index}.svg": exhibit for index, exhibit in enumerate(report.exhibits(), 1)}
        blocks = [
            *_verdict(report, evidence),
            *_hypothesis(report),
            *_results(report, exhibits),
            *_method(run, "Method"),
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
            *_method(run, "The planned method"),
            *_history(report),
        ]
    return Document(
        nodes.text(run.plan.title),
        blocks,
        style="report",
        pictures={name: svg(exhibit.figure).encode(errors="replace") for name, exhibit in exhibits.items()},
        plotly_figures={name: exhibit.figure for name, exhibit in exhibits.items()},
    )


def _verdict(report: Report, evidence: Evidence) -> list[Node]:
    run, finding = report.run, evidence.finding
    box = [paragraph(strong(f"Verdict: {finding.standing(run.stage)}."))]
    for flag in finding.flags:
        box.append(Node("flag", [strong(f"{flag.label()} ({flag.severity}):"), *nodes.text(f" {flag.message}")]))
    box += [paragraph(sentence) for sentence in report.context()]
    tone: Tone = "neutral"
    if finding.confirmed:
        tone = "confirmed"
    elif finding.blocked:
        tone = "trouble"
    notebook = _run_file_link("the executed notebook", run.notebook or "")
    trials = nodes.file_link("its raw trials", f"{run.stage}-trials.csv")
    sources = nodes.note("Every result below was computed from ", notebook, f" of {run.id} and ", trials, ".")
    return [nodes.verdict(box, tone), sources]


def _no_verdict(run: Run) -> list[Node]:
    ended = "failed" if run.status == "failed" else f"was {run.status}"
    sentence = f" It {ended} {run.where()}, and says nothing for or against the hypothesis."
    return [nodes.verdict([paragraph(strong("This run has no results."), sentence)], "trouble")]


def _hypothesis(report: Report) -> list[Node]:
    blocks = [heading("Hypothesis"), paragraph(report.run.plan.hypothesis)]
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
            blocks += _claim(exhibit, exhibit.claim, one_of_several=len(exhibits) > 1)
        blocks.append(nodes.chart(picture, "Each trial's results"))
    means = [[condition, *values] for condition, values in report.means().items()]
    return [*blocks, heading("Means", level=2), nodes.table(["Condition", *report.run.plan.metrics], means)]


def _claim(exhibit: Exhibit, claim: ClaimResult, one_of_several: bool) -> list[Node]:
    blocks = [
        nodes.table(
            [claim.quantity(), "95% interval", "Significance", "Trials", "Verdict"],
            [[number(claim.estimate), claim.interval(), claim.chance(), str(claim.trials), strong(claim.verdict)]],
        ),
        paragraph(f"{claim.reading()} {exhibit.knockout}".strip()),
    ]
    if claim.power:
        blocks.append(paragraph(f"{claim.power.sentence()}."))
    method = f"The interval comes from {claim.method}."
    if one_of_several:
        method += " The p-value is corrected by Holm's method."
    return [*blocks, nodes.note(method)]


def _what_went_wrong(run: Run) -> list[Node]:
    blocks = [heading("What went wrong")]
    if run.reason:
        blocks.append(paragraph(run.reason))
    if run.attempts and run.attempts[-1].detail:
        blocks.append(nodes.listing(run.attempts[-1].detail))
    return blocks


def _method(run: Run, title: str) -> list[Node]:
    plan, stage = run.plan, run.plan.stage(run.stage)
    parts: list[list[Content]] = [[strong(name), f": {about}"] for name, about in plan.conditions.items()]
    parts += [["Mechanism ", strong(name), f": {about}"] for name, about in plan.mechanisms.items()]
    size = f"The {STAGE_WORDS[run.stage]} has {stage.trials} trials, with the same seeds in every condition."
    if stage.params:
        settings = [f"{name}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{value}" for name, value in stage.params.items()]
        size += f" Parameters: {', '.join(settings)}."
    return [
        heading(title),
        paragraph(f"Unit: {plan.unit}"),
        *(paragraph(line.strip()) for line in plan.method.splitlines() if line.strip()),
        bullets(parts),
        paragraph(size),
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
        stage = _run_file_link(name, attempt.notebook) if has_notebook else name
        rows.append([str(attempt.iteration), stage, attempt.problem or "It ran to the end."])
    return nodes.table(["Iteration", "Stage", "What happened"], rows)


def _tries_table(report: Report) -> Node:
    rows = [
        [f"{each.run} of {each.experiment}", str(each.version), ", ".join(each.changed), each.outcome]
        for each in report.history.tries
    ]
    return nodes.table(["Run", "Version", "Changed", "Outcome"], rows)


def _code(run: Run, evidence: Evidence) -> list[Node]:
    blocks = [heading("Code")]
    for cell in evidence.cells:
        blocks.append(nodes.listing(cell.source, "python" if cell.kind == "code" else "markdown"))
    for name, source in run.codeblocks.items():
        blocks.append(nodes.folded(f"The codeblock {name}", nodes.listing(source, "python")))
    return blocks


def _run_file_link(words: str, path: str) -> Node:
    """Links to a file of the run. Its path starts with runs/ID/, which is where the report lies."""
    return nodes.file_link(words, path.split("/", 2)[2])
