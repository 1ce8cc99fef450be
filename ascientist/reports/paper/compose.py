"""A manuscript and its material as one document. What a reader must be told is put in here, whoever wrote the rest."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from ascientist.records.methods.manuscript import Manuscript, ManuscriptPart
from ascientist.reports.paper import appendix, assembly, bibliography, subsections
from ascientist.reports.paper.markup import line_of
from ascientist.reports.paper.material import CLAIMS_TABLE, Material, Picture, Source, Table, Value
from ascientist.reports.paper.names import capitalised
from ascientist.reports.paper.prose import Prose, anchor, passages
from ascientist.reports.typeset import fitting, fonts, nodes
from ascientist.reports.typeset.nodes import Document, Node, paragraph, text
from ascientist.text import count, joined


class Composer:
    def __init__(self, manuscript: Manuscript, material: Material, authors: Sequence[str] = ()) -> None:
        self._manuscript, self._material, self._authors = manuscript, material, authors
        self.prose = Prose(material)
        self.warnings: list[str] = []
        self._pictures: dict[str, bytes] = {}
        self._placed = 0

    def document(self) -> Document:
        manuscript, material, prose = self._manuscript, self._material, self.prose
        title = prose.inlines(manuscript.title) if manuscript.title else assembly.title(material)
        abstract = self._part(manuscript.abstract, exhibits=False)
        sections = self._sections()
        title, abstract = self._in_words(title), self._in_words(abstract)
        blocks = self._in_words([self._notice(), *sections])
        papers = [material.papers[key] for key in prose.citations]
        if papers:
            listed = [
                Node("paragraph", text(f"[{at}] {bibliography.entry(paper)}"), label=paper.id)
                for at, paper in enumerate(papers, 1)
            ]
            blocks.append(Node("references", listed))
        blocks += self._in_words(appendix.record(material.sources, manuscript.notes))
        blocks += appendix.origins(material, prose)
        blocks.append(appendix.cells(material.sources, prose.places))
        fitted = [part for block in blocks for part in (fitting.panels(block) if block.kind == "table" else [block])]
        return Document(title, fitted, self._byline(), abstract, self._pictures, bibliography.bibtex(papers))

    def _in_words(self, content: list[Node]) -> list[Node]:
        return [self._material.words.in_node(node) for node in content]

    def _byline(self) -> str:
        if self._authors:
            return "; ".join(self._authors) if any("," in name for name in self._authors) else joined(self._authors)
        if self._manuscript.model:
            return f"Written by a language model, {self._manuscript.model}, with ascientist"
        return "Assembled from the notebooks by ascientist, with no language model"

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
                content += subsections.on_tuning(sources, prose) + subsections.on_statistics(sources)
            if part is results:
                content += self._claims() + subsections.on_checks(sources, prose)
            if content:
                blocks += [Node("heading", name, level=1), *content]
        return blocks

    def _part(self, part: ManuscriptPart, exhibits: bool = True) -> list[Node]:
        if not part.text:
            return self._assembled(part.heading) if exhibits else assembly.abstract(self._material, self.prose)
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
        blocks = assembly.section(heading, self._material, self.prose)
        if heading == "Results" and self._material.exhibits:
            if len(self._material.sources) > 1:
                blocks.append(nodes.heading("Tables and figures", level=2))
            for name in self._material.exhibits:
                self.prose.exhibit(name)
        return blocks + self._exhibits()

    def _claims(self) -> list[Node]:
        """Adds the table of all claims, where the text has not shown it."""
        if not self._material.claims or CLAIMS_TABLE in self.prose.exhibits:
            return []
        opening = paragraph(self.prose.exhibit(CLAIMS_TABLE), " gives every claim, whatever came of it.")
        return [opening, *self._exhibits()]

    def _exhibits(self) -> list[Node]:
        """Places the tables and figures that have been referred to and not yet shown."""
        blocks = []
        while self._placed < len(self.prose.exhibits):
            name = self.prose.exhibits[self._placed]
            exhibit, self._placed = self._material.exhibits[name], self._placed + 1
            blocks.append(self._table(name, exhibit) if isinstance(exhibit, Table) else self._figure(name, exhibit))
        return blocks

    def _table(self, name: str, table: Table) -> Node:
        shown = self.prose.in_table if table.place else self.prose.value
        head = [capitalised(self._material.words.in_text(title)) for title in table.head]
        rows = [[shown(cell) if isinstance(cell, Value) else cell for cell in row] for row in table.rows]
        return replace(nodes.table(head, rows), children=self._caption(name, table), label=anchor(name))

    def _figure(self, name: str, picture: Picture) -> Node:
        file = f"{anchor(name)}.{picture.suffix}"
        self._pictures[file] = picture.draw(self._material.words)
        if picture.boxes:
            self.warnings.append(
                f"The figure from {picture.place} was drawn with boxes for {fonts.listed(picture.boxes)}. "
                'Set matplotlib\'s rcParams["font.family"] to a font that has them, and run the cell again.'
            )
        return Node("figure", self._caption(name, picture), file, anchor(name))

    def _caption(self, name: str, exhibit: Table | Picture) -> list[Node]:
        if written := self._manuscript.captions.get(name):
            caption = self.prose.inlines(written)
        else:
            caption = text(capitalised(self._material.words.in_text(exhibit.caption)) or "As the notebook shows it.")
        if isinstance(exhibit, Table) and exhibit.note:
            caption += text(f" {exhibit.note}")
        if not exhibit.place:
            return caption
        lead = text(f"{exhibit.place.source}. ") if len(self._material.sources) > 1 else []
        link = Node("web", [*text(" "), self.prose.to_cell(exhibit.place, text("(source)"))])
        return [*lead, Node("group", caption), link]

    def _notice(self) -> Node:
        sources, marks = self._material.sources, self.prose.marks
        blocks = []
        for source in sources:
            lead = [*text(f"{source.name} ("), *line_of(source.title), *text("):")]
            lead = lead if len(sources) > 1 else text("Verdict:")
            blocks.append(paragraph(Node("strong", lead), f" {_verdict(source)}"))
        if model := self._manuscript.model:
            said = text(
                f"A language model, {model}, wrote this text, and no person has checked it. Its numbers, tables and "
                "figures were filled in from the executed notebooks, and it cites only retrieved records. "
            )
        else:
            said = text("No model wrote this: it is an outline of the records, with no argument of its own. ")
        if marks:
            said.append(nodes.strong(f"Marked in the text: {count(marks, 'passage')} that failed those checks."))
        return Node("notice", [*blocks, paragraph(*said)])


def _verdict(source: Source) -> str:
    if not source.scrutiny:
        return f"{capitalised(source.standing)}."
    return f"{source.headline}. {source.scrutiny.verdict}"
