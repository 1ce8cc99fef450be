"""A run's report as a document, with a function for each section."""

from ascientist.evidence.trivial import trivial_score
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs import headline
from ascientist.records.runs.finding import ClaimResult
from ascientist.records.runs.foresight import power_of
from ascientist.records.runs.run import Run
from ascientist.records.runs.work import work_rows
from ascientist.reports import run_opening
from ascientist.reports.challenge import challenge_section
from ascientist.reports.content import Evidence, Report
from ascientist.reports.exhibits import Exhibit, Section
from ascientist.reports.explorations import explorations_section
from ascientist.reports.result_tables import Figures, ResultTable, side_by_side
from ascientist.reports.run_code import code_section, files_section
from ascientist.reports.tuning import tuning_section
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.from_markdown import blocks_of
from ascientist.reports.typeset.nodes import Content, Document, Node, bullets, heading, paragraph, strong
from ascientist.text import one_line, shorten

_MOST_ABOUT_A_TABLE = 2000  # characters; the record has the rest


def run_document(report: Report) -> Document:
    """Builds the report of a run, with its results or with what went wrong."""
    run, evidence = report.run, report.evidence
    body = _with_results(report, evidence) if evidence else _without_results(report)
    return Document(
        nodes.text(run.plan.title),
        body.blocks,
        style="report",
        pictures={name: drawing.svg.encode(errors="replace") for name, drawing in body.drawings.items()},
        plotly_figures={name: drawing.figure for name, drawing in body.drawings.items() if drawing.figure},
    )


def _with_results(report: Report, evidence: Evidence) -> Section:
    """The answer, the figures, the checks and the method come first, and the details last."""
    run, finding = report.run, report.finding
    exhibits = {f"figure-{index}.svg": exhibit for index, exhibit in enumerate(report.exhibits, 1)}
    challenge, tuning, explorations = challenge_section(run), tuning_section(run), explorations_section(run)
    results = [*_results(report, exhibits), *_trivial_predictor(run, evidence)]
    sections = [
        *([] if finding.claims else results),  # which are all that an exploratory plan has to show
        *run_opening.checks(report, finding),
        *_method(report, "Method"),
        *challenge.blocks,
        *_limits(report),
        *_reviews(report),
        *explorations.blocks,
        *(results if finding.claims else []),
        *_work(run, evidence),
        *tuning.blocks,
        *_tables(run),
        *_deviations(run),
        *_opinion(run),
        *code_section(run),
        *_history(report),
        *files_section(run, report.bundled),
    ]
    opening = [run_opening.asked(run.plan), run_opening.answer_box(report, finding), _contents(sections)]
    drawings = {name: exhibit.drawing for name, exhibit in exhibits.items() if exhibit.drawing}
    return Section(
        [*opening, *run_opening.figures(run.plan, finding, exhibits), *sections],
        drawings | challenge.drawings | tuning.drawings | explorations.drawings,
    )


def _without_results(report: Report) -> Section:
    run = report.run
    blocks = [run_opening.asked(run.plan), run_opening.no_answer_box(run), *_what_went_wrong(run)]
    blocks += _method(report, "The planned method")
    return Section([*blocks, *_history(report), *files_section(run, report.bundled)])


def _contents(blocks: list[Node]) -> Node:
    """Makes a line of links to the sections that have an id."""
    links: list[Content] = []
    for block in blocks:
        if block.kind == "heading" and block.label:
            links += [" \N{MIDDLE DOT} ", nodes.page_link(block.plain(), block.label)]
    return Node("web", [nodes.note(*links[1:])])


def _hypothesis(report: Report) -> list[Node]:
    blocks = [paragraph(strong("Hypothesis behind the plan:"), f" {report.run.plan.hypothesis}")]
    if report.evidence and report.run.claims:
        blocks.append(nodes.note("These words motivated the experiment. Only the question at the top was tested."))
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
    claims = report.run.claims
    blocks = [heading("Results in detail" if claims else "Results", id="results")]
    if shared := headline.shared_remarks(claims):
        blocks.append(nodes.note(f"For each claim: {' '.join(shared)}"))
    shown = set(run_opening.leading_pictures(exhibits).values())
    for picture, exhibit in exhibits.items():
        blocks.append(heading(exhibit.heading, level=2))
        if exhibit.claim:
            blocks += _claim(report.run, exhibit.claim, exhibit.sentences)
        for table in exhibit.tables:
            blocks += _table(table)
        if exhibit.sentences and not exhibit.claim:
            blocks.append(paragraph(" ".join(exhibit.sentences)))
        if (drawing := exhibit.drawing) and picture not in shown:
            blocks.append(nodes.chart(picture, drawing.about))
            blocks += [] if drawing.figure else [nodes.note(f"{drawing.about}.")]
    if report.run.plan.factors or not any(exhibit.breakdown for exhibit in exhibits.values()):
        blocks += _means(report)
    return blocks


def _claim(run: Run, claim: ClaimResult, sentences: list[str]) -> list[Node]:
    blocks = [paragraph("It tests: ", Node("emphasis", nodes.text(claim.hypothesis)))] if claim.hypothesis else []
    outcome = headline.outcome(claim.verdict, run.finding, run.stage)
    reading = " ".join([f"{claim.figures()}.", claim.reading(), *sentences])
    blocks.append(paragraph(strong(f"{outcome.capitalize()}."), f" {reading}"))
    if power := power_of(run, claim):
        blocks.append(paragraph(f"{power}."))
    method = f"The interval comes from {claim.method}."
    if len(run.claims) > 1:
        method += " The p-value is corrected by Holm's method."
    return [*blocks, nodes.note(" ".join([method, *headline.own_remarks(claim, run.claims)]))]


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
        heading(title, id="method"),
        *_hypothesis(report),
        *blocks_of(plan.method),
        *([paragraph("The conditions are:")] if parts else []),
        bullets(parts),
        paragraph(f"Unit: {plan.unit}"),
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
        whose = "The coding agent's" if run.agent else "The researcher's"
        said = f"{whose} code ran as it was given, with the plan's conditions, metrics and number of trials."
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
    return [heading("Limits", id="limits"), bullets(report.limits())]


def _history(report: Report) -> list[Node]:
    blocks = [heading("Cost and history"), nodes.facts(report.provenance())]
    if report.run.attempts:
        blocks.append(_attempts_table(report.run))
    if report.history.runs > 1:
        blocks.append(_tries_table(report))
    for iteration, version in enumerate(report.run.versions[1:], 2):
        blocks.append(paragraph(f"The builder's reason for iteration {iteration}: {version.reason}"))
    return blocks


def _attempts_table(run: Run) -> Node:
    rows = [
        [str(each.iteration), STAGE_WORDS[each.stage], each.problem or "It ran to the end."] for each in run.attempts
    ]
    return nodes.table(["Iteration", "Stage", "What happened"], rows)


def _tries_table(report: Report) -> Node:
    rows = [
        [f"{each.run} of {each.experiment}", str(each.version), ", ".join(each.changed), each.outcome]
        for each in report.history.tries
    ]
    return nodes.table(["Run", "Version", "Changed", "Outcome"], rows)
