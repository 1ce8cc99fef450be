"""The parts of a paper that no model wrote, from the records alone."""

from ascientist.reports.content import Report
from ascientist.reports.paper.markup import line_of, with_code
from ascientist.reports.paper.material import Material, Place, Source, Value
from ascientist.reports.paper.prose import Prose
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.from_markdown import blocks_of
from ascientist.reports.typeset.nodes import Content, Node, paragraph, text

_MOST_PRINTED = 30


def recorded_sections(report: Report) -> dict[str, list[Node]]:
    """Gives what a run's plan and report have for the sections other than the results."""
    plan = report.run.plan
    method = blocks_of(plan.method)
    for opening, named in (("The conditions are:", plan.conditions), ("The mechanisms are:", plan.mechanisms)):
        items = [
            [nodes.strong(name), *text(": "), *line_of(about.rstrip(".")), *text(".")] for name, about in named.items()
        ]
        if items:
            method += [paragraph(opening), nodes.bullets(items)]
    method += map(paragraph, report.design())
    if not plan.claims:  # else the subsection on statistics says it
        method.append(paragraph("The unit of observation: ", *line_of(plan.unit.rstrip(".")), "."))
    limits = [line_of(limit) if limit in plan.limits else with_code(limit) for limit in report.limits()]
    return {
        "Introduction": [paragraph("The hypothesis behind the work: ", *line_of(plan.hypothesis))],
        "Method": method,
        "Limitations": [nodes.bullets(limits)] if limits else [],
    }


def title(material: Material) -> list[Node]:
    return line_of(material.sources[0].title)


def abstract(material: Material, prose: Prose) -> list[Node]:
    blocks = []
    for source in material.sources:
        if source.claims:
            blocks.append(paragraph(f"{source.question} {source.answer}"))
            place = source.values[f"{next(iter(source.claims))}.estimate"].place
            prose.value(Value("the answer, from the claims' estimates and the means behind them", "Abstract", place))
    return blocks or [paragraph("This sets out what the notebooks show.")]


def section(name: str, material: Material, prose: Prose) -> list[Node]:
    if name == "Related work":
        cited = [[*text(f"{paper.title} "), prose.cite(key)] for key, paper in material.papers.items()]
        return [paragraph("The study holds these papers."), nodes.bullets(cited)] if cited else []
    blocks = []
    for source in material.sources:
        own = _results(source, prose) if name == "Results" else source.recorded.get(name, [])
        if own and len(material.sources) > 1:
            blocks.append(Node("heading", [*text(f"{source.name}: "), *line_of(source.title)], level=2))
        blocks += own
    return blocks


def _results(source: Source, prose: Prose) -> list[Node]:
    if source.audited:
        return _claims(source, prose)
    lines: dict[tuple[Place, str], list[Content]] = {}
    for value in [value for value in source.values.values() if value.printed][-_MOST_PRINTED:]:
        if (line := value.printed) and (value.place, line.whole) not in lines:
            origin: list[Content] = [", from ", Node("code", text=line.expression)] if line.expression else []
            lines[value.place, line.whole] = [line.before, prose.value(value), line.after, *origin]
    return [paragraph("The notebook printed these values."), nodes.bullets(lines.values())] if lines else []


def _claims(source: Source, prose: Prose) -> list[Node]:
    blocks = []
    for number, (name, claim) in enumerate(source.claims.items(), 1):
        result, subject = claim.result, f"Claim {number}" if len(source.claims) > 1 else "The claim"
        estimate, interval, p = (prose.value(source.values[f"{name}.{part}"]) for part in ("estimate", "interval", "p"))
        said = text(f"{subject} is that {result.statement()}")
        if result.hypothesis:
            said += [*text(" (in the plan's words: \""), *line_of(result.hypothesis.rstrip(".")), *text('")')]
        verdict = f". It is {claim.words}: {result.quantity().lower()} "
        blocks.append(paragraph(*said, verdict, estimate, ", 95% interval ", interval, ", ", p, "."))
    return blocks
