"""A campaign's digest as a document."""

from ascientist.records.work.call import total
from ascientist.records.work.campaign import MEANINGS, Digest, DigestLine, price
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Content, Document, Node, heading, paragraph


def digest_document(digest: Digest) -> Document:
    """Builds the digest: a table of outcomes, then each idea under its outcome."""
    blocks = [_summary(digest), _outcomes_table(digest)]
    for index, (ending, lines) in enumerate(digest.by_ending().items(), 1):
        blocks.append(heading(ending.capitalize(), id=f"part-{index}"))
        for line in lines:
            blocks += _idea(line)
    return Document(nodes.text(f"Digest of {digest.id}"), blocks, style="report")


def _summary(digest: Digest) -> Node:
    summary = nodes.strong(f"{digest.summary().capitalize()}.")
    return nodes.verdict([paragraph(summary), paragraph(f"It spent {digest.spending()}.")])


def _outcomes_table(digest: Digest) -> Node:
    rows: list[list[Content]] = []
    for index, (ending, lines) in enumerate(digest.by_ending().items(), 1):
        cost = price(total([line.usage for line in lines]))
        rows.append([Node("link", nodes.text(ending), f"#part-{index}"), str(len(lines)), cost, MEANINGS[ending]])
    return nodes.table(["Outcome", "Ideas", "Cost", "Meaning"], rows)


def _idea(line: DigestLine) -> list[Node]:
    name = nodes.document_link(line.name, f"../../runs/{line.runs[0]}/report") if line.report else line.name
    return [heading(name, level=2), nodes.note(line.facts()), nodes.bullets(line.details)]
