"""A table's digest as a document."""

from collections.abc import Mapping

from ascientist.records.exploring.exploration import MEANINGS, TableDigest, TableLine
from ascientist.records.exploring.lines import TO_ANSWER
from ascientist.records.runs.run import Run
from ascientist.records.work.campaign import price
from ascientist.reports.curve import curve_drawing
from ascientist.reports.exhibits import Drawing, Section
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Content, Document, Node, heading, paragraph, strong


def table_digest_document(digest: TableDigest, runs: Mapping[str, Run], drawings: Mapping[str, Drawing]) -> Document:
    """`drawings` has the rows behind each run's claim."""
    blocks = [paragraph(Node("emphasis", nodes.text(digest.question)))] if digest.question else []
    blocks += [nodes.verdict([paragraph(strong(digest.summary())), *map(paragraph, digest.notes)]), *_contents(digest)]
    pictures: dict[str, bytes] = {}
    for outcome, lines in digest.by_outcome().items():
        blocks += [heading(outcome.capitalize()), nodes.note(f"Here {MEANINGS[outcome]}.")]
        for line in lines:
            section = _line(line, runs.get(line.run or ""), drawings.get(line.run or ""))
            blocks += section.blocks
            pictures |= {name: drawing.svg.encode(errors="replace") for name, drawing in section.drawings.items()}
    if digest.set_aside:
        blocks += [heading("Set aside"), nodes.bullets(f"{each.hypothesis} {each.reason}" for each in digest.set_aside)]
    last: list[Content] = [f"The model cost {price(digest.usage)}. "] if digest.usage.calls else []
    if digest.notebook:
        last += ["The open rows are explored in ", nodes.file_link("a notebook", f"../../{digest.notebook}"), "."]
    blocks += [nodes.note(*last)] if last else []
    return Document(nodes.text(f"What holds in {digest.data}"), blocks, style="report", pictures=pictures)


def _contents(digest: TableDigest) -> list[Node]:
    rows: list[list[Content]] = [
        [nodes.page_link(line.hypothesis, line.idea), line.standing() + "; see its warning" * bool(line.warnings)]
        for lines in digest.by_outcome().values()
        for line in lines
    ]
    return [nodes.table(["Hypothesis", "Outcome"], rows)] if rows else []


def _line(line: TableLine, run: Run | None, drawing: Drawing | None) -> Section:
    section = Section([heading(line.hypothesis.removesuffix("."), level=2, id=line.idea), paragraph(line.answer)])
    section.blocks += [paragraph(strong(warning)) for warning in line.warnings]
    section.blocks.append(nodes.bullets(map(_detail, line.details)))
    if run and drawing:
        shown = {f"{run.id}-rows.svg": drawing}
        if run.curves and (line.outcome == "held" or run.curves[0].flips(run.claims[0])):
            shown[f"{run.id}-curve.svg"] = curve_drawing(run.curves[0], run.claims[0])
        for name, each in shown.items():
            section.blocks += [nodes.chart(name, each.about), nodes.note(f"{each.about}.")]
        section.drawings = shown
    link: list[Content] = (
        [", tested in ", nodes.document_link(run.id, f"../../runs/{run.id}/report")] if run and run.report else []
    )
    section.blocks.append(nodes.note(line.idea, *link, "."))
    return section


def _detail(words: str) -> list[Content]:
    """A command is typeset as code, which keeps its quotes straight."""
    if words.startswith(TO_ANSWER):
        return [TO_ANSWER, Node("code", text=words.removeprefix(TO_ANSWER))]
    return [words]
