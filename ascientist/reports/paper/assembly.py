"""The parts of a paper that no model wrote, from the records alone."""

from ascientist.reports.paper.material import Material, Source
from ascientist.reports.paper.prose import Prose
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Node, heading, paragraph, text

_MOST_PRINTED = 30


def title(material: Material) -> list[Node]:
    return text(material.sources[0].title)


def abstract(material: Material) -> list[Node]:
    answered = [f"{source.question} {source.answer}" for source in material.sources if source.claims]
    return [paragraph(line) for line in answered or ["This sets out what the notebooks show."]]


def section(name: str, material: Material, prose: Prose) -> list[Node]:
    if name == "Related work":
        cited = [[*text(f"{paper.title} "), prose.cite(key)] for key, paper in material.papers.items()]
        return [paragraph("The study holds these papers."), nodes.bullets(cited)] if cited else []
    blocks = []
    for source in material.sources:
        own = _results(source, prose) if name == "Results" else _recorded(name, source)
        if own and len(material.sources) > 1:
            blocks.append(heading(f"{source.name}: {source.title}", level=2))
        blocks += own
    return blocks


def _recorded(name: str, source: Source) -> list[Node]:
    lines = source.recorded.get(name, [])
    if name == "Limitations":
        return [nodes.bullets(lines)] if lines else []
    if name == "Introduction" and source.audited:
        return [paragraph("The hypothesis behind the work: ", line) for line in lines]
    return [paragraph(line) for line in lines]


def _results(source: Source, prose: Prose) -> list[Node]:
    if source.audited:
        return _claims(source, prose)
    printed = [value for value in source.values.values() if value.between][-_MOST_PRINTED:]
    lines = [[value.between[0], prose.value(value), value.between[1]] for value in printed if value.between]
    return [paragraph("The notebook printed these values."), nodes.bullets(lines)] if lines else []


def _claims(source: Source, prose: Prose) -> list[Node]:
    blocks = []
    asked: list[str] = []
    for name, claim in source.claims.items():
        result, opening = claim.result, ""
        estimate, interval, p = (prose.value(source.values[f"{name}.{part}"]) for part in ("estimate", "interval", "p"))
        if result.hypothesis and result.hypothesis not in asked:
            asked.append(result.hypothesis)
            opening = f'The plan says: "{result.hypothesis}" '
        verdict = f"{opening}The claim that {result.statement()} is {claim.words} ({result.quantity().lower()} "
        blocks.append(paragraph(verdict, estimate, ", 95% interval ", interval, ", ", p, ")."))
    return blocks
