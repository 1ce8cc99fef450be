"""A manuscript and its material as one document. What a reader must be told is put in here, whoever wrote the rest."""

from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote

from ascientist.records.methods.manuscript import Manuscript, ManuscriptPart
from ascientist.reports.paper import bibliography, subsections
from ascientist.reports.paper.material import CLAIMS_TABLE, Material, Source, Table, Value
from ascientist.reports.paper.prose import Prose, anchor, passages
from ascientist.reports.typeset import fonts, nodes
from ascientist.reports.typeset.nodes import Document, Node, paragraph, text
from ascientist.text import count, shorten


class Composer:
    def __init__(self, manuscript: Manuscript, material: Material) -> None:
        self._manuscript, self._material = manuscript, material
        self.prose = Prose(material)
        self.warnings: list[str] = []
        self._pictures: dict[str, bytes] = {}
        self._placed = 0

    def document(self) -> Document:
        manuscript, prose = self._manuscript, self.prose
        title = prose.inlines(manuscript.title) if manuscript.title else text(self._material.sources[0].title)
        abstract = self._part(manuscript.abstract, exhibits=False)
        blocks = self._sections() + self._record()
        papers = [self._material.papers[key] for key in prose.citations]
        if papers:
            listed = [
                Node("paragraph", text(f"[{at}] {bibliography.entry(paper)}"), label=paper.id)
                for at, paper in enumerate(papers, 1)
            ]
            blocks.append(Node("references", listed))
        byline = f"Written by a language model, {manuscript.model}, with ascientist"
        return Document(
            title,
            [self._notice(), *blocks, self._cells()],
            byline if manuscript.model else "Assembled from the notebooks by ascientist, with no language model",
            abstract,
            self._pictures,
            bibliography.bibtex(papers),
        )

    def _sections(self) -> list[Node]:
        """Ends the set-up and the results with their computed parts. A text with no results gets such a section."""
        sections, sources, prose = list(self._manuscript.sections), self._material.sources, self.prose
        if self._material.claims and not subsections.results_section(sections):
            sections.append(ManuscriptPart(heading="Results"))
        set_up, results = subsections.set_up_section(sections), subsections.results_section(sections)
        blocks = []
        for part in sections:
            name = prose.inlines(part.heading) if part.text else text(part.heading)
            content = self._part(part)
            if part is set_up:
                content += subsections.on_tuning(sources, prose)
            if part is results:
                content += subsections.on_checks(sources, prose)
            if content:
                blocks += [Node("heading", name, level=1), *content]
        return blocks

    def _part(self, part: ManuscriptPart, exhibits: bool = True) -> list[Node]:
        if not part.text:
            return self._assembled(part.heading)
        blocks: list[Node] = []
        for kind, group in groupby(passages(part.text), key=lambda passage: passage[0]):
            texts = [words for _, words in group]
            if kind == "item":
                blocks.append(nodes.bullets([*map(self.prose.inlines, texts)]))
                continue
            for words in texts:
                content = self.prose.inlines(words)
                blocks.append(
                    Node("heading", content, level=2) if kind == "heading" and exhibits else paragraph(*content)
                )
                if exhibits:
                    blocks += self._exhibits()
        if exhibits:
            blocks += self._exhibits()
        return blocks

    def _assembled(self, heading: str) -> list[Node]:
        """Assembles a part that no model wrote, from the records alone."""
        sources, prose = self._material.sources, self.prose
        if heading == "Abstract":
            asked = [line for source in sources if source.audited for line in source.recorded["Introduction"]]
            opening = (
                f"The work was motivated by this hypothesis: {' '.join(asked)} "
                if asked
                else "This sets out what the notebooks show. "
            )
            findings = [item for source in sources for item in [*self._findings(source), *_established(source)]]
            return [paragraph(opening, *findings)]
        if heading == "Related work":
            cited = [[*text(f"{paper.title} "), prose.cite(key)] for key, paper in self._material.papers.items()]
            return [paragraph("The study holds these papers."), nodes.bullets(cited)] if cited else []
        if heading == "Introduction":
            return [
                paragraph("The question behind the work: " if source.audited else "", line)
                for source in sources
                for line in source.recorded.get(heading, [])
            ]
        if heading != "Results":
            return [paragraph(line) for source in sources for line in source.recorded.get(heading, [])]
        blocks = [paragraph(*self._findings(source)) for source in sources if source.claims]
        for source in (source for source in sources if not source.audited):
            printed = [value for name, value in source.values.items() if not value.setting and ".table" not in name]
            items = [[prose.value(value), *text(f", {value.about}")] for value in printed[-30:]]
            if items:
                blocks.append(nodes.bullets(items))
        for name in self._material.exhibits:
            prose.exhibit(name)
        return blocks + self._exhibits()

    def _findings(self, source: Source) -> list[Node]:
        made: list[Node] = []
        asked: list[str] = []
        for name, claim in source.claims.items():
            estimate, interval, p = (
                self.prose.value(source.values[f"{name}.{x}"]) for x in ("estimate", "interval", "p")
            )
            if claim.result.hypothesis and claim.result.hypothesis not in asked:
                asked.append(claim.result.hypothesis)
                made += text(f'We asked: "{claim.result.hypothesis}" ')
            made += text(
                f"The claim that {claim.result.statement()} is {claim.words} ({claim.result.quantity().lower()} "
            )
            made += [estimate, *text(", 95% interval "), interval, *text(", "), p, *text("). ")]
        return made

    def _exhibits(self) -> list[Node]:
        """Places the tables and figures that have been referred to and not yet shown."""
        blocks, prose = [], self.prose
        while self._placed < len(prose.exhibits):
            name = prose.exhibits[self._placed]
            exhibit, self._placed = self._material.exhibits[name], self._placed + 1
            written = self._manuscript.captions.get(name)
            caption = prose.inlines(written) if written else text(exhibit.caption)
            if exhibit.place:
                caption += [*text(" From "), prose.to_cell(exhibit.place, text(str(exhibit.place))), *text(".")]
            if isinstance(exhibit, Table):
                cells: list[Sequence[Value | str]] = [exhibit.head, *exhibit.rows]
                rows = [[prose.value(x) if isinstance(x, Value) else text(str(x))[0] for x in row] for row in cells]
                blocks.append(Node("table", caption, label=anchor(name), rows=rows))
            else:
                file = f"{anchor(name)}.{exhibit.suffix}"
                self._pictures[file] = exhibit.draw()
                if exhibit.boxes:
                    self.warnings.append(
                        f"The figure from {exhibit.place} was drawn with boxes for {fonts.listed(exhibit.boxes)}. "
                        'Set matplotlib\'s rcParams["font.family"] to a font that has them, and run the cell again.'
                    )
                blocks.append(Node("figure", caption, file, anchor(name)))
        return blocks

    def _record(self) -> list[Node]:
        blocks = [Node("heading", text("Record of the experiments"), level=1)]
        if self._material.claims:
            table = self.prose.exhibit(CLAIMS_TABLE)
            opening = "This section is generated from the study's records. "
            blocks += [paragraph(opening, table, " gives every claim, whatever came of it."), *self._exhibits()]
        told: dict[str, str] = {}  # a knock-out has the deviations of the code that it shares
        for source in self._material.sources:
            blocks.append(paragraph(nodes.strong(f"{source.name}: {source.title}"), f" ({source.standing})"))
            lines = [
                f"It shares deviations with {told[line]}." if line in told else line for line in source.disclosures
            ]
            told = {line: source.name for line in source.disclosures if line.startswith("Deviation")} | told
            blocks.append(nodes.bullets(dict.fromkeys(lines)))
        return blocks + [paragraph(line) for line in self._manuscript.notes]

    def _notice(self) -> Node:
        sources, marks = self._material.sources, self.prose.marks
        verdicts = "; ".join(f"{source.name}, {source.standing}" for source in sources)
        said = [nodes.strong("Verdict:" if len(sources) == 1 else "Verdicts:"), *text(f" {verdicts}. ")]
        for source in sources:
            if source.claims:
                said += text(f"{source.headline}. " if len(sources) == 1 else f"{source.name}: {source.headline}. ")
                said += _established(source)
        if self._manuscript.model:
            said += text(
                "A language model wrote this text, and no person has checked it. Its numbers, tables and figures were "
                "filled in from the executed notebooks, and it cites only retrieved records. "
            )
        else:
            said += text("No model wrote this: it is an outline of the records, with no argument of its own. ")
        if marks:
            said.append(nodes.strong(f"Marked in the text: {count(marks, 'passage')} that failed those checks."))
        return Node("notice", [paragraph(*said)])

    def _cells(self) -> Node:
        blocks = [Node("heading", text("The cells behind the numbers"))]
        for source in self._material.sources:
            for place in sorted((p for p in self.prose.places if p.source == source.name), key=lambda p: p.cell):
                _, code, printed = source.cells[place.cell - 1]
                where = [nodes.strong(str(place)), *text(" of "), Node("link", text(source.path), quote(source.path))]
                shown = [Node("listing", text=shorten(part, 6000)) for part in (code, printed) if part]
                blocks.append(Node("cell", [paragraph(*where), *shown], label=place.anchor))
        return Node("web", blocks)


def _established(source: Source) -> list[Node]:
    return text(f"{source.scrutiny.verdict} ") if source.scrutiny else []
