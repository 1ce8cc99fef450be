"""The trial viewer's page as static HTML, for where there is no kernel. All its text is escaped."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from ascientist.records.display import html_table, without_math
from ascientist.text import count
from ascientist.ui.view import Page

_LINES = 10


def page(trials: Page) -> str:
    size = count(trials["total"], trials["noun"])
    parts = [
        f"<h3>{escape(trials['title'])}</h3>",
        f"<p>{escape(trials['run'])}, {trials['stages'][trials['stage']]}: {size}. Run this cell to browse them.</p>",
    ]
    if subject := trials["subject"]:
        parts += [f"<h4>{escape(subject['title'])}</h4>", *_subject(subject, trials)]
    lines = trials["lines"][:_LINES]
    if lines:
        chosen = trials["selection"]
        head = [trials["noun"], "", chosen["metric"], chosen["treatment"] if lines[0]["gap"] else ""]
        rows = [[line["title"], line["text"], line["scores"], _gap(line)] for line in lines]
        parts += [f"<h4>{len(lines)} of {size}</h4>", html_table(head, _escaped(rows))]
    return without_math("".join(parts))


def _subject(subject: Page, trials: Page) -> Iterator[str]:
    known = [[field["name"], field["text"]] for field in subject["fields"]]
    if subject["expected"] is not None:
        known.append(["expected answer", subject["expected"]])
    yield html_table([], _escaped(known))
    if turns := subject["turns"]:
        rows = [[row["title"] + (" (below)" if row["chosen"] else ""), *row["scores"]] for row in turns["rows"]]
        yield html_table([trials["selection"]["metric"], *trials["conditions"]], _escaped(rows[:_LINES]))
    if arms := subject["arms"]:
        yield html_table(["", *(arm["name"] for arm in arms)], _side_by_side(arms))
    if tested := subject["test_rows"]:
        rows = [
            [str(row["row"]), row["truth"], *(each["text"] for each in row["predictions"])] for row in tested["rows"]
        ]
        yield html_table(["test row", tested["target"], *(arm["name"] for arm in arms)], _escaped(rows[:_LINES]))
    yield from (f"<p>{escape(note)}</p>" for note in subject["notes"])


def _side_by_side(arms: list[Page]) -> list[list[str]]:
    rows = [[score["name"], *(arm["scores"][n]["text"] for arm in arms)] for n, score in enumerate(arms[0]["scores"])]
    rows.append(["prediction", *(arm["prediction"] or "" for arm in arms)])
    rows.append(["model calls", *("\n\n".join(map(_call, arm["calls"])) for arm in arms)])
    rows.append(["log", *(arm["log"] for arm in arms)])
    figures = ["figures", *("".join(map(_figure, arm["figures"])) for arm in arms)]
    return [row for row in [*_escaped(rows), figures] if any(row[1:])]


def _call(call: Page) -> str:
    return "\n".join([*(f"{each['role']}: {each['text']}" for each in call["messages"]), f"reply: {call['reply']}"])


def _figure(png: str) -> str:
    return f'<img alt="A figure of this condition" width="320" src="data:image/png;base64,{escape(png)}">'


def _gap(line: Page) -> str:
    return line["gap"]["text"] if line["gap"] else ""


def _escaped(rows: Iterable[Sequence[str]]) -> list[list[str]]:
    return [list(map(escape, row)) for row in rows]
