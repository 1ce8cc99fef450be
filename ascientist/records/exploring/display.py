"""A table's digest as a notebook shows it."""

from html import escape

from ascientist.records.display import html_table, without_math
from ascientist.records.exploring.exploration import TableDigest


def digest_html(digest: TableDigest) -> str:
    rows = []
    for outcome, lines in digest.by_outcome().items():
        for line in lines:
            said = [escape(line.answer), *(f"<b>{escape(each)}</b>" for each in line.warnings)]
            said += map(escape, line.details)
            rows.append([escape(line.run or line.idea), escape(line.hypothesis), outcome, " ".join(said)])
    table = html_table(["", "Hypothesis", "Outcome", "What was measured"], rows) if rows else ""
    heading = f"<h3>{escape(digest.data)}: {escape(digest.summary())}</h3>"
    return without_math(f"{heading}{table}<p>{escape(' '.join(digest.notes))}</p>")
