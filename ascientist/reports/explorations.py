"""The report's section on what people said and asked of a finding afterwards. None of it is judged."""

import binascii
import struct
from base64 import b64decode

from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs.exploration import EXPLORATORY, Exploration, Output
from ascientist.records.runs.run import Run
from ascientist.reports.exhibits import Drawing, Section
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Node, heading, paragraph, strong

_PNG_SIZE = struct.Struct(">16xII")  # its width and height follow the signature and the first chunk's name


def explorations_section(run: Run) -> Section:
    if not run.comments and not run.explorations:
        return Section()
    apart = paragraph(strong("This section is no part of the finding."), " Nothing in it was checked.")
    section = Section([heading("Comments and exploration", id="exploration"), apart])
    for comment in run.comments:
        said = f"{comment.author} commented on {comment.time:%Y-%m-%d}: {comment.text}"
        section.blocks.append(Node("quotation", nodes.text(said)))
    for number, exploration in enumerate(run.explorations, 1):
        section.blocks += _question(exploration)
        for place, output in enumerate(exploration.outputs, 1):
            if drawing := _drawing(output):
                picture = f"exploration-{number}-{place}.svg"
                section.drawings[picture] = drawing
                section.blocks.append(nodes.chart(picture, drawing.about))
            else:
                section.blocks.append(_output(output))
            if output.cut:
                section.blocks.append(nodes.note(output.cut))
        if exploration.error:
            section.blocks += [paragraph("The cell did not run to its end:"), nodes.listing(exploration.error)]
    return section


def _question(exploration: Exploration) -> list[Node]:
    origin = (
        f"{exploration.author} asked it on {exploration.time:%Y-%m-%d}. {exploration.code_author} wrote the cell, "
        f"which was run on the rows of the {STAGE_WORDS[exploration.stage]}."
    )
    return [
        heading(exploration.question, level=2),
        nodes.note(f"{EXPLORATORY} {origin}"),
        nodes.listing(exploration.code, "python"),
    ]


def _output(output: Output) -> Node:
    if output.kind == "png":
        return nodes.note("Its picture cannot be read.")
    if output.kind == "text" or not output.columns:
        return nodes.listing(output.text)
    width = len(output.columns)
    return nodes.table(output.columns, [(row + [""] * width)[:width] for row in output.rows])


def _drawing(output: Output) -> Drawing | None:
    """Wraps a PNG in an SVG, so that it travels as the report's other pictures do."""
    try:
        width, height = _PNG_SIZE.unpack_from(b64decode(output.png))
    except (binascii.Error, struct.error):
        return None
    if not width or not height:
        return None
    size = f'width="{width}" height="{height}"'
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} viewBox="0 0 {width} {height}">'
        f'<title>An exploratory figure</title><image {size} href="data:image/png;base64,{output.png}"/></svg>'
    )
    return Drawing("An exploratory figure", svg)
