"""Records as static HTML, which a notebook still shows when it has no kernel. All their text is escaped."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from html import escape
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel

from ascientist.text import number, one_line

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
MAX_ROWS = 50
_CELL = 'style="text-align:left;vertical-align:top;white-space:pre-line"'
_SHORT_CELL = _CELL.replace("pre-line", "pre")
# For a kind of record and those that extend it: the columns of a list, and what the card of one leaves out.
_COLUMNS = {
    "Paper": ("id", "title", "authors", "year"),
    "Idea": ("id", "name", "hypothesis", "rating", "selected", "comments"),
    "Run": ("id", "title", "answer", "outcome", "established", "flags"),
    "StudyFinding": ("run", "experiment", "title", "outcome", "established", "p", "q", "headline", "by_todays_rules"),
    "Method": ("id", "title", "status", "done", "correctness", "paper"),
    "Search": ("id", "question", "status", "stage", "tried", "run", "activity"),
    "Operation": ("id", "task", "status", "activity", "reason"),
    "Call": ("time", "run", "task", "model", "prompt", "replied", "tokens", "cost_usd", "error"),
    "DataPart": ("name", "shape", "columns", "detail", "problem"),
}
_LEFT_OUT = {"DataPart": ("reading",), "Paper": ("digest",), "Idea": ("extra",)}
_LONGEST_CELL = 200
_UNBROKEN = 24  # characters of a cell that stays on one line, as an id should


class Listing(list[T]):
    """A list of records that a notebook shows as a table."""

    def __init__(self, records: Iterable[T] = (), kind: type[T] | None = None) -> None:
        """`kind` gives an empty list its columns."""
        super().__init__(records)
        self._kind = kind

    def to_frame(self) -> "pd.DataFrame":
        """A tidy DataFrame, with flat columns."""
        from ascientist.records.frames import to_frame

        return to_frame(self, type(self[0]) if self else self._kind)

    def _repr_html_(self) -> str:
        return without_math(table(self) if self else "<p>None yet.</p>")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.pretty(self[:MAX_ROWS])


def card(record: Any) -> str:
    from ascientist.records import run_display  # whose records import this module
    from ascientist.records.improving import search_display

    own: dict[str, Callable[[Any], str]] = {
        "Run": run_display.run_html,
        "Batch": run_display.batch_html,
        "Search": search_display.search_html,
        "Improvement": search_display.improvement_html,
    }
    return without_math((_for_kind(own, record) or shown)(record))


def page(title: str, sections: Mapping[str, Sequence[Any]], empty: str = "") -> str:
    parts = [f"<h4>{escape(name)} ({len(rows):,})</h4>{table(rows)}" for name, rows in sections.items() if rows]
    body = "".join(parts) if parts else f"<p>{escape(empty)}</p>"
    return without_math(f"<h3>{escape(title)}</h3>{body}")


def table(records: Sequence[Any]) -> str:
    first = records[:MAX_ROWS]
    wanted = _for_kind(_COLUMNS, first[0]) or tuple(type(first[0]).model_fields)
    columns = [name for name in wanted if any(_filled(_value(record, name)) for record in first)]
    rows = ([shown(_value(record, name)) for name in columns] for record in first)
    rest = f"<p>The first {MAX_ROWS} of {len(records):,}.</p>" if len(records) > MAX_ROWS else ""
    return html_table([name.replace("_", " ") for name in columns], rows) + rest


def html_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The head is text, and may be empty. The rows are HTML."""
    lines = ["".join(f"<th {_CELL}>{escape(name)}</th>" for name in head)]
    lines += [
        "".join(f"<td {_CELL if len(cell) > _UNBROKEN else _SHORT_CELL}>{cell}</td>" for cell in row) for row in rows
    ]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines if line) + "</table>"


def without_math(html: str) -> str:
    """Wraps the HTML so that MathJax takes no dollar sign in it for a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _for_kind(choices: Mapping[str, T], record: object) -> T | None:
    return next((choices[kind.__name__] for kind in type(record).__mro__ if kind.__name__ in choices), None)


def _value(record: Any, name: str) -> Any:
    match type(record).__name__, name:
        case "Run", "answer":
            from ascientist.records.run_display import answer_of

            return " ".join(answer_of(record))
        case "Search", "question":
            from ascientist.records.improving.search_words import question

            return question(record)
        case "Search", "tried":
            return len(record.changes)
        case "Call", "task":
            return f"{record.step.task}: {record.step.subject}"
        case "Call", "prompt":
            return _start(record.messages[-1].content) if record.messages else None
        case "Call", "replied":
            return record.reply and _start(record.reply.text)
        case "Call", "tokens":
            return record.reply and f"{record.reply.input_tokens:,} in, {record.reply.output_tokens:,} out"
    value = getattr(record, name) if hasattr(record, name) else getattr(record.plan, name)
    return value() if callable(value) else value


def _start(text: str) -> str:
    start = one_line(text[:_LONGEST_CELL])
    return f"{start} ..." if len(text) > _LONGEST_CELL else start


def _filled(value: Any) -> bool:
    return value is not False and value not in (None, "", [], {})


def _label(name: str) -> str:
    return escape(name.replace("_", " "))


def _fields(record: BaseModel) -> Iterator[tuple[str, Any]]:
    left_out = _for_kind(_LEFT_OUT, record) or ()
    return ((_label(name), _value(record, name)) for name in type(record).model_fields if name not in left_out)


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


def shown(value: Any) -> str:
    if sentence := _sentence(value):
        return escape(sentence)
    if isinstance(value, BaseModel | Mapping):
        pairs = _fields(value) if isinstance(value, BaseModel) else ((escape(str(k)), v) for k, v in value.items())
        rows = (f"<tr><th {_CELL}>{k}</th><td {_CELL}>{shown(v)}</td></tr>" for k, v in pairs if _filled(v))
        return f"<table>{''.join(rows)}</table>"
    if isinstance(value, list | tuple):
        if value and isinstance(value[0], BaseModel) and not _sentence(value[0]):
            return table(value)
        short = all(isinstance(item, str | int | float) and len(str(item)) < 30 for item in value)
        separator = ", " if short else "<br>"
        return separator.join(map(shown, value))
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M} UTC"
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    return escape(number(value) if isinstance(value, float) else str(value))
