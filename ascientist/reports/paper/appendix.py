"""A paper's appendices. The ids of runs, the numbers of cells and the names in the code stand here alone."""

import textwrap
from collections.abc import Sequence
from urllib.parse import quote

from ascientist.reports.paper.markup import line_of, with_code
from ascientist.reports.paper.material import Material, Place, Source
from ascientist.reports.paper.names import capitalised
from ascientist.reports.paper.prose import Prose
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Content, Node, heading, paragraph, strong, text
from ascientist.text import shorten


def record(sources: Sequence[Source], notes: Sequence[str]) -> list[Node]:
    """Lists each source's attempts, failures, flags and deviations."""
    blocks = [heading("Appendix A. Record of the experiments", 0), paragraph("This is computed from the records.")]
    told: dict[str, str] = {}  # a knock-out has the deviations of the code that it shares
    for source in sources:
        if len(sources) > 1:
            blocks.append(paragraph(Node("strong", [*text(f"{source.name}: "), *line_of(source.title)])))
        lines = [f"It shares deviations with {told[line]}." if line in told else line for line in source.disclosures]
        told = {line: source.name for line in source.disclosures if line.startswith("Deviation")} | told
        blocks.append(nodes.bullets(map(with_code, dict.fromkeys(lines))))
    return blocks + [paragraph(line) for line in notes]


def origins(material: Material, prose: Prose) -> list[Node]:
    """Gives the notebook and the cell of each number, table and figure that the paper shows."""
    blocks = [heading("Appendix B. Where the numbers come from", 0)]
    for source in material.sources:
        blocks.append(_notebook(source, material.labels[source.name] if len(material.sources) > 1 else ""))
        if rows := _traces(source, material, prose):
            blocks.append(nodes.table(["In the paper", "What it is", "Cell"], rows))
    names: list[list[Content]] = [[said, Node("code", text=name)] for name, said in material.words.used.items()]
    if names:
        opening = paragraph("The code and the data spell these names differently.")
        blocks += [opening, nodes.table(["In the paper", "In the code"], names)]
    return blocks


def cells(sources: Sequence[Source], places: set[Place]) -> Node:
    """Shows those cells, on a page."""
    blocks = [heading("Appendix C. The cells behind the numbers", 0)]
    for source in sources:
        for place in sorted((place for place in places if place.source == source.name), key=lambda place: place.cell):
            _, code, printed = source.cells[place.cell - 1]
            where = paragraph(
                strong(f"{source.name}, cell {_cell_name(source, place)}"),
                " of ",
                Node("link", text(source.path), quote(source.path)),
            )
            shown = [Node("listing", text=shorten(part, 6000)) for part in (code, printed) if part]
            blocks.append(Node("cell", [where, *shown], label=place.anchor))
    return Node("web", blocks)


def _notebook(source: Source, label: str) -> Node:
    link = nodes.file_link(source.file, source.path)
    if not source.audited:
        return paragraph(f"{label or 'The notebook'} is ", link, ".")
    opening = f"{label or 'The experiment'} is {source.name} of the study, and its notebook is "
    return paragraph(opening, link, ". A number in brackets is the one that stands beside the cell.")


def _cell_name(source: Source, place: Place) -> str:
    return f"[{source.counts[place.cell]}]" if place.cell in source.counts else f"{place.cell} from the top"


def _traces(source: Source, material: Material, prose: Prose) -> list[list[Content]]:
    found: list[tuple[Place, str, str]] = []
    for value, shown in prose.values:
        about = (
            f'Printed in "{textwrap.shorten(value.printed.whole, 160)}"' if value.printed else capitalised(value.about)
        )
        found.append((value.place, shown, material.words.in_text(about)))
    shown_by: dict[Place, list[str]] = {}
    for name in prose.exhibits:
        if place := material.exhibits[name].place:
            shown_by.setdefault(place, []).append(prose.exhibit(name).plain())
    found += [
        (place, ", ".join(labels), "The whole of each" if len(labels) > 1 else "The whole of it")
        for place, labels in shown_by.items()
    ]
    own = sorted((each for each in found if each[0].source == source.name), key=lambda each: each[0].cell)
    return [[shown, about, prose.to_cell(place, text(_cell_name(source, place)))] for place, shown, about in own]
