"""Records as static HTML, which a notebook still shows when it has no kernel. All their text is escaped."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from html import escape
from typing import Any, TypeVar

from pydantic import BaseModel

from ascientist.text import number

T = TypeVar("T")
MAX_ROWS = 50
_CELL = 'style="text-align:left;vertical-align:top;white-space:pre-line"'
# For a kind of record and those that extend it: the columns of a list, and what the card of one leaves out.
_COLUMNS = {
    "Paper": ("id", "title", "authors", "year"),
    "Idea": ("id", "name", "hypothesis", "rating", "selected", "comments"),
    "Run": ("id", "title", "outcome", "established", "claims", "flags"),
    "StudyFinding": ("run", "experiment", "title", "outcome", "established", "p", "q", "headline", "by_todays_rules"),
    "Method": ("id", "title", "status", "done", "correctness", "paper"),
    "Operation": ("id", "task", "status", "activity", "reason"),
    "Call": ("model", "run", "time", "cost_usd"),
    "DataPart": ("name", "shape", "columns", "detail", "problem"),
}
_LEFT_OUT = {"DataPart": ("reading",), "Paper": ("digest",), "Idea": ("extra",)}
_RUN_CARD = (
    *_COLUMNS["Run"],
    *("checks", "rivals", "questions"),
    *("reason", "experiment", "iterations", "usage", "notebook", "report"),
)


class Listing(list[T]):
    """A list of records that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return without_math(table(self) if self else "<p>None yet.</p>")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.pretty(self[:MAX_ROWS])


def card(record: BaseModel) -> str:
    return without_math(_shown(record))


def page(title: str, sections: Mapping[str, Sequence[Any]], empty: str = "") -> str:
    parts = [f"<h4>{escape(name)} ({len(rows):,})</h4>{table(rows)}" for name, rows in sections.items() if rows]
    body = "".join(parts) if parts else f"<p>{escape(empty)}</p>"
    return without_math(f"<h3>{escape(title)}</h3>{body}")


def table(records: Sequence[Any]) -> str:
    shown = records[:MAX_ROWS]
    wanted = _for_kind(_COLUMNS, shown[0]) or tuple(type(shown[0]).model_fields)
    columns = [name for name in wanted if any(_filled(_value(record, name)) for record in shown)]
    head = "".join(f"<th {_CELL}>{_label(name)}</th>" for name in columns)
    rows = ("".join(f"<td {_CELL}>{_shown(_value(record, name))}</td>" for name in columns) for record in shown)
    rest = f"<p>The first {MAX_ROWS} of {len(records):,}.</p>" if len(records) > MAX_ROWS else ""
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>{rest}"


def without_math(html: str) -> str:
    """Wraps the HTML so that MathJax takes no dollar sign in it for a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _for_kind(choices: Mapping[str, tuple[str, ...]], record: object) -> tuple[str, ...]:
    return next((choices[kind.__name__] for kind in type(record).__mro__ if kind.__name__ in choices), ())


def _value(record: Any, name: str) -> Any:
    value = getattr(record, name) if hasattr(record, name) else getattr(record.plan, name)
    return value() if callable(value) else value


def _filled(value: Any) -> bool:
    return value is not False and value not in (None, "", [], {})


def _label(name: str) -> str:
    return escape(name.replace("_", " "))


def _fields(record: BaseModel) -> Iterator[tuple[str, Any]]:
    names = _for_kind({"Run": _RUN_CARD}, record) or type(record).model_fields
    return ((_label(name), _value(record, name)) for name in names if name not in _for_kind(_LEFT_OUT, record))


def _sentence(value: Any) -> str | None:
    """A small record as one line, which reads better than a table. None for any other value."""
    match type(value).__name__:
        case "Comment":
            return f"{value.author}, {value.time:%Y-%m-%d %H:%M} UTC: {value.text}"
        case "Flag":
            return f"{value.severity}: {value.message}"
        case "ClaimResult":
            asked = f" It tests: {value.hypothesis}" if value.hypothesis else ""
            return " ".join([f"{value.statement()}: {value.verdict}. {value.figures()}.{asked}", *value.remarks()])
        case "FindingCheck":
            return f"{value.name}: {value.status_words}. {value.message}"
        case "Rival":
            return " ".join([f"{value.name}, by {value.author}: {value.outcome_words()}.", *value.sentences()])
        case "Query":
            return f"{value.text} ({_sentence(value.answer) or 'no answer yet'})"
        case "Usage" | "Options":
            return str(value)
    return value.statement() if hasattr(value, "statement") else None


def _shown(value: Any) -> str:
    if sentence := _sentence(value):
        return escape(sentence)
    if isinstance(value, BaseModel | Mapping):
        pairs = _fields(value) if isinstance(value, BaseModel) else ((escape(str(k)), v) for k, v in value.items())
        rows = (f"<tr><th {_CELL}>{k}</th><td {_CELL}>{_shown(v)}</td></tr>" for k, v in pairs if _filled(v))
        return f"<table>{''.join(rows)}</table>"
    if isinstance(value, list | tuple):
        if value and isinstance(value[0], BaseModel) and not _sentence(value[0]):
            return table(value)
        short = all(isinstance(item, str | int | float) and len(str(item)) < 30 for item in value)
        separator = ", " if short else "<br>"
        return separator.join(map(_shown, value))
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M} UTC"
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    return escape(number(value) if isinstance(value, float) else str(value))
