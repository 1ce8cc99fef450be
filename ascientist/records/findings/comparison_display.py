"""A comparison of two runs, as text and as static HTML. All of its text is escaped."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from textwrap import fill

from ascientist.records.display import without_math
from ascientist.records.findings.comparison import Axis, Change, Comparison
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs.exploration import aligned
from ascientist.text import one_line, printable

_WIDTH = 100
_SIGNS = {"=": " ", "-": "-", "+": "+"}
_TINTS = {"-": "rgba(211,47,47,0.16)", "+": "rgba(56,142,60,0.18)"}
_CELL = 'style="text-align:left;vertical-align:top"'
_ROW_NAME = 'style="text-align:left;vertical-align:top;white-space:nowrap"'


def as_lines(comparison: Comparison) -> Iterator[str]:
    for run in comparison.runs:
        yield f"{run.id} of {run.experiment}, {STAGE_WORDS[run.stage]}: {one_line(run.title)}"
        yield from (_paragraph(run.question), _paragraph(run.answer), "")
    for axis in comparison.axes:
        yield f"{one_line(axis.title)}, with its 95% interval"
        for each in axis.estimates:
            yield f"  {each.label}: {each.figures()}: {each.standing()}"
            yield f"    {one_line(each.statement)}"
    if comparison.axes:
        yield from ("", _paragraph(comparison.note, ""))
    for heading, rows in _tables(comparison).items():
        table = [[heading, *(run.id for run in comparison.runs)], *([f"  {name}", *rest] for name, *rest in rows)]
        yield from ("", *aligned([[printable(cell) for cell in row] for row in table]))
    if any(comparison.differences().values()):
        yield from ("", comparison.legend())
    for heading, changes in comparison.differences().items():
        yield f"\n{heading}" if changes else f"\n{heading}: the same"
        for change in changes:
            yield f"  {one_line(change.title)}"
            yield from (f"    {printable(_marked(mark, text))}".rstrip() for mark, text in change.lines)


def as_html(comparison: Comparison) -> str:
    runs = comparison.runs
    ids = [run.id for run in runs]
    sides = [
        ["Experiment", *(f"{run.experiment}: {run.title}" for run in runs)],
        ["Stage", *(STAGE_WORDS[run.stage] for run in runs)],
        ["Question", *(run.question for run in runs)],
        ["Answer", *(run.answer for run in runs)],
    ]
    parts = [f"<h3>{escape(' and '.join(ids))}</h3>", _table(["", *ids], sides)]
    if comparison.axes:
        parts += ["<h4>Estimates</h4>", *map(_axis, comparison.axes), f"<p><em>{escape(comparison.note)}</em></p>"]
    for heading, rows in _tables(comparison).items():
        parts += [f"<h4>{heading}</h4>", _table(["", *ids], rows)]
    legend = f"<p>{escape(comparison.legend())}</p>"
    for heading, changes in comparison.differences().items():
        parts.append(f"<h4>{heading}</h4>")
        if changes:
            parts += [legend, *map(_change, changes)]
            legend = ""
        else:
            parts.append("<p>The same.</p>")
    return without_math("".join(parts))


def _tables(comparison: Comparison) -> dict[str, list[list[str]]]:
    tables = {
        "Checks": [[name, *statuses] for name, statuses in comparison.checks().items()],
        "What else differs": [[each.name, *each.values] for each in comparison.circumstances],
    }
    return {heading: rows for heading, rows in tables.items() if rows}


def _paragraph(text: str, indent: str = "  ") -> str:
    return fill(one_line(text), _WIDTH, initial_indent=indent, subsequent_indent=indent)


def _marked(mark: str, text: str) -> str:
    return "  ..." if mark == "~" else f"{_SIGNS[mark]} {text}"


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["".join(f"<th {_CELL}>{escape(name)}</th>" for name in head)]
    for name, *cells in rows:
        values = "".join(f"<td {_CELL}>{escape(cell)}</td>" for cell in cells)
        lines.append(f"<th {_ROW_NAME}>{escape(name)}</th>{values}")
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table style="margin-left:0">{body}</table>'


def _axis(axis: Axis) -> str:
    rows = [[each.label, each.statement, each.figures(), each.standing()] for each in axis.estimates]
    table = _table(["", "Claim", f"{axis.title} (95% interval)", "Verdict"], rows)
    if not axis.svg:
        return table
    content = b64encode(axis.svg.encode(errors="replace")).decode()
    return f'<img src="data:image/svg+xml;base64,{content}" alt="{escape(axis.title)}, in each run">{table}'


def _change(change: Change) -> str:
    lines = []
    for mark, text in change.lines:
        tint = f' style="background-color:{_TINTS[mark]}"' if mark in _TINTS else ""
        lines.append(f"<span{tint}>{escape(_marked(mark, text))}</span>\n")
    return (
        f'<p style="margin-bottom:0">{escape(change.title)}</p><pre style="margin:0.3em 0 1em">{"".join(lines)}</pre>'
    )
