"""The computed subsections on tuning, statistics and what was checked, and the sections that they end."""

import re
from collections.abc import Sequence

from ascientist.records.methods.manuscript import ManuscriptPart
from ascientist.records.runs.check_words import MEANING
from ascientist.reports.paper.markup import with_code
from ascientist.reports.paper.material import Source, Table, Value
from ascientist.reports.paper.prose import Prose
from ascientist.reports.paper.statistical_tests import OF_MEANS, RULE
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Node, heading, paragraph, strong

_TERMS = f"This part is computed from the records. {MEANING}"
# Patterns of headings, the likeliest first.
_OF_RESULTS = (r"\bresults?\b", r"\bfindings?\b", r"^experiments?$|^evaluation$")
_OF_THE_SET_UP = (r"\bset[- ]?up\b", r"^experiment", r"\bmethod")


def results_section(sections: Sequence[ManuscriptPart]) -> ManuscriptPart | None:
    """Finds the section that states the results, by its heading or else by its references to claims."""

    def references(section: ManuscriptPart) -> int:
        return len(re.findall(r"\{\{\s*[\w-]+\.claim\d", section.text))

    return _headed(sections, _OF_RESULTS) or max(filter(references, sections), key=references, default=None)


def set_up_section(sections: Sequence[ManuscriptPart]) -> ManuscriptPart | None:
    return _headed(sections, _OF_THE_SET_UP) or results_section(sections)


def on_tuning(sources: Sequence[Source], prose: Prose) -> list[Node]:
    blocks = []
    for source in sources:
        if source.tuning:
            blocks += [paragraph(*_named(source, sources), source.tuning.caption), _table(source.tuning, prose)]
    return [heading("Tuning", level=2), *blocks] if blocks else []


def on_statistics(sources: Sequence[Source]) -> list[Node]:
    blocks = [paragraph(*_named(source, sources), " ".join(source.tests)) for source in sources if source.tests]
    if blocks and any(source.has_intervals_of_means for source in sources):
        blocks.append(paragraph(OF_MEANS))
    return [heading("Statistical analysis", level=2), paragraph(RULE), *blocks] if blocks else []


def on_checks(sources: Sequence[Source], prose: Prose) -> list[Node]:
    blocks = []
    for source in sources:
        if found := source.scrutiny:
            opening = paragraph(*_named(source, sources), strong(found.verdict), f" {found.simulated}".rstrip())
            blocks += [
                opening,
                _table(found.checks, prose),
                nodes.bullets(map(with_code, found.rivals + found.questions)),
            ]
    if not blocks:
        return []
    return [heading("What was checked", level=2), paragraph(_TERMS), *blocks]


def _headed(sections: Sequence[ManuscriptPart], patterns: Sequence[str]) -> ManuscriptPart | None:
    fitting = (each for pattern in patterns for each in sections if re.search(pattern, each.heading, re.IGNORECASE))
    return next(fitting, None)


def _named(source: Source, sources: Sequence[Source]) -> list[Node]:
    return [Node("emphasis", nodes.text(f"{source.name}. "))] if len(sources) > 1 else []


def _table(table: Table, prose: Prose) -> Node:
    rows = [
        [prose.value(cell) if isinstance(cell, Value) else Node("group", with_code(cell)) for cell in row]
        for row in table.rows
    ]
    return nodes.table(table.head, rows)
