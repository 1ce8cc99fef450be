"""What any executed notebook shows: printed numbers, tables and figures, and the numbers typed in its code."""

import hashlib
import io
import json
import re
import tokenize
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from ascientist.errors import InputError
from ascientist.reports.paper import plots
from ascientist.reports.paper.material import Picture, Place, Printed, Source, Table, Value
from ascientist.reports.typeset.from_markdown import blocks_of
from ascientist.text import count, fenced, one_line, printable, read_text, shorten

MAX_MB = 100
VALUES_PER_CELL, SETTINGS, TABLE_ROWS, TABLE_COLUMNS, PICTURES = 40, 60, 30, 40, 20
REFERABLE_COLUMNS, LONGEST_CELL = 10, 400
NUMBER = re.compile(
    r"(?<![\w.])(?<![^\W\d]-)[-\u2212]?(?:\d{1,3}(?:,\d{3})+(?![\d,])|\d*\.\d+|\d+)(?:[eE][-+]?\d+)?%?(?!\.?\d)"
)
_PLOTLY = "application/vnd.plotly.v1+json"


def read_notebook(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.convert(nbformat.reader.reads(read_text(path, MAX_MB)), 4)
        for cell in notebook.cells:
            outputs_whole = all(hasattr(output, "output_type") for output in cell.get("outputs", []))
            if not (outputs_whole and {"source", "cell_type"} <= cell.keys()):
                raise ValueError("a cell lacks its source or its type, or the type of an output")
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a notebook that can be read. Open it in Jupyter, and save it.") from error
    return notebook


def opened(name: str, title: str, link: str, notebook: NotebookNode) -> Source:
    cells = [(cell.cell_type, str(cell.source), _printed(cell)) for cell in notebook.cells]
    return Source(name, title, link, hashlib.sha256(json.dumps(cells).encode()).hexdigest(), cells)


def ordinary_source(name: str, path: Path, link: str) -> Source:
    """Reads a notebook that a researcher wrote. Raises InputError if it has never been run."""
    notebook = read_notebook(path)
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    title = re.search(r"^# +(.+)", re.sub(r"(?s)```.*?```", "", "\n".join(prose)), re.MULTILINE)
    source = opened(name, one_line(title[1]) if title else path.stem, link, notebook)
    source.file = path.name
    gather(source, notebook, range(1, len(notebook.cells) + 1))
    if not source.exhibits and all(value.setting for value in source.values.values()):
        raise InputError(f"{path} shows no number, table or figure. Run all its cells, and save it.")
    parts = [
        text if kind == "markdown" else f"Cell {number}:\n{fenced(shorten(text, 2500), 'python')}"
        for number, (kind, text, _) in enumerate(source.cells, 1)
        if text.strip()
    ]
    source.account = shorten("\n\n".join(parts), 30_000)
    source.standing = "not audited, and with no stated claim"
    notes = [re.sub(rf"(?m)^{re.escape(title[0])}$", "", text) for text in prose] if title else prose
    source.recorded = {"Introduction": [block for text in notes for block in blocks_of(text)]}
    source.disclosures[:0] = [
        f"{path.name} is the researcher's own notebook. Its values were read from its saved outputs: it was not run "
        "again, and the number of attempts behind it is unknown.",
        *_irregularities(notebook),
    ]
    return source


def gather(source: Source, notebook: NotebookNode, numbers: Sequence[int]) -> None:
    """Adds what these cells show to the source."""
    for number in numbers:
        cell, place, stem = notebook.cells[number - 1], Place(source.name, number), f"{source.name}.cell{number}"
        if cell.cell_type != "code":
            continue
        lines: list[str] = []
        for index, output in enumerate(cell.get("outputs", []), 1):
            data = output.get("data", {})
            if picture := _picture(source, data, place):
                if _PLOTLY not in data:
                    picture.boxes = _missing_glyphs(cell)
                source.exhibits[f"{stem}.figure{index}"] = picture
            elif table := _table(str(data.get("text/html", "")), place):
                source.exhibits[f"{stem}.table{index}"] = table
                source.declared += _names([*table.head, *(item for row in table.rows for item in row)])
                for down, whole in enumerate(table.rows, 1):
                    row = whole[:REFERABLE_COLUMNS]
                    cells = {f"{stem}.table{index}.r{down}c{across}": item for across, item in enumerate(row, 1)}
                    source.values |= {name: item for name, item in cells.items() if isinstance(item, Value)}
            else:
                lines += _text(output).splitlines()
        last = one_line(cell.source.strip().rpartition("\n")[2])[:80]
        found = [value for line in lines for value in _printed_values(line, last, place)]
        named = [(f"{stem}.{index}", value) for index, value in enumerate(found, 1)]
        # Of a long log, the end says most.
        source.values |= named if len(named) <= VALUES_PER_CELL else [*named[:8], *named[8 - VALUES_PER_CELL :]]
        source.declared += _names(re.findall(r"\w+", " ".join(line[:2000] for line in lines[-VALUES_PER_CELL:])))
        for written, line in _literals(cell.source):
            add_setting(source, written, line, place)


def add_setting(source: Source, written: str, context: str, place: Place) -> None:
    name = f"{source.name}.typed.{written.replace(',', '').replace('%', 'pc')}"
    if name not in source.values and sum(value.setting for value in source.values.values()) < SETTINGS:
        source.values[name] = Value(f'in "{one_line(context)[:70]}"', written, place, (_float(written),), setting=True)


def _names(labels: Sequence[Value | str]) -> list[str]:
    return [label for label in labels if isinstance(label, str) and label.isidentifier()]


def _literals(code: str) -> Iterator[tuple[str, str]]:
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.NUMBER and NUMBER.fullmatch(written := token.string.replace("_", "")):
                yield written, token.line


def _printed_values(line: str, expression: str, place: Place) -> Iterator[Value]:
    if re.search(r"\d+%\||it/s\]|^<.* (?:at 0x|size )|^\[<", line):  # a progress bar, or an object's address
        return
    for found in NUMBER.finditer(line[:2000]):
        before, after = line[max(0, found.start() - 70) : found.start()], line[found.end() : found.end() + 30]
        about = one_line(f"{before}__{after}")
        labelled = re.search(r"[^\W\d_]", re.sub(r"np\.\w+|array", "", before + after))
        value = _value(f'printed as "{about}"' + ("" if labelled else f" by `{expression}`"), found[0], place)
        yield replace(value, printed=Printed(line[:2000], *found.span(), "" if labelled else expression))


def _value(about: str, written: str, place: Place) -> Value:
    value = _float(written)
    return Value(
        about,
        f"{value:.4g}" if re.search(r"\.\d{6}", written) and abs(value) < 1e4 and "%" not in written else written,
        place,
        (value,),
    )


def _float(written: str) -> float:
    return float(re.sub(r"[,%]", "", written).replace("\u2212", "-")) / (100 if written.endswith("%") else 1)


def _text(output: NotebookNode) -> str:
    if output.output_type == "stream":
        return printable(str(output.get("text", ""))) if output.get("name") != "stderr" else ""
    data = output.get("data", {})
    return printable(str(data.get("text/markdown") or data.get("text/plain", "")))


def _printed(cell: NotebookNode) -> str:
    return "\n".join(filter(None, (_text(output).rstrip() for output in cell.get("outputs", []))))


def _missing_glyphs(cell: NotebookNode) -> frozenset[str]:
    """Finds the characters that matplotlib said it had no font for. Boxes with no saved warning are not found."""
    said = "".join(str(output.get("text", "")) for output in cell.outputs if output.get("name") == "stderr")
    return frozenset(chr(int(code)) for code in re.findall(r"Glyph (\d{1,6}) .*missing from (?:current )?font", said))


def _picture(source: Source, data: Any, place: Place) -> Picture | None:
    from PIL import Image

    if sum(isinstance(exhibit, Picture) for exhibit in source.exhibits.values()) >= PICTURES:
        return None
    try:
        if raster := data.get("image/png") or data.get("image/jpeg"):
            Image.open(io.BytesIO(b64decode(raster))).convert("RGBA").save(saved := io.BytesIO(), "png")
            return Picture("", "png", lambda _: saved.getvalue(), place)
        if _PLOTLY in data:
            figure = data[_PLOTLY]
            plots.draw(figure)  # to learn now whether it can be drawn
            source.declared += _names(plots.labels_of(figure))
            caption = one_line(plots.title_of(figure.get("layout", {})))
            return Picture(caption, "svg", lambda names: plots.draw(figure, names.in_text), place)
        if "image/svg+xml" in data:
            from defusedxml.ElementTree import fromstring

            fromstring(drawing := str(data["image/svg+xml"]).encode())
            return Picture("", "svg", lambda _: drawing, place)
    except (OSError, ValueError, TypeError, LookupError, AttributeError, SyntaxError, Image.DecompressionBombError):
        source.disclosures.append(f"A figure in {place} could not be drawn here, and is left out.")
    return None


class _Grid(HTMLParser):
    """The first table in a page, with cells that span others repeated."""

    def __init__(self) -> None:
        super().__init__()
        self.cells: dict[tuple[int, int], list[str]] = {}
        self.heads, self._row, self._done = 1, -1, False
        self._open: list[str] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self._row += 1
        if tag in ("td", "th") and not self._done and self._row < 1000:
            spans = {key: min(int(value), 50) for key, value in attrs if value and re.fullmatch(r"\d{1,4}", value)}
            column = next(at for at in range(len(self.cells) + 1) if (self._row, at) not in self.cells)
            self._open = []
            for down in range(spans.get("rowspan", 1)):
                self.cells |= {(self._row + down, column + at): self._open for at in range(spans.get("colspan", 1))}

    def handle_endtag(self, tag: str) -> None:
        if tag == "table":
            self._done = True
        elif tag in ("td", "th"):
            self._open = None
        elif tag == "thead":
            self.heads = self._row + 1

    def handle_data(self, data: str) -> None:
        if self._open is not None:
            self._open.append(data)


def _table(page: str, place: Place) -> Table | None:
    grid = _Grid()
    grid.feed(page if "<table" in page else "")
    if not grid.cells:
        return None
    height, width = (max(at[axis] for at in grid.cells) + 1 for axis in (0, 1))
    texts = [
        [_cell_text(grid.cells.get((down, across), [])) for across in range(min(width, TABLE_COLUMNS))]
        for down in range(height)
    ]
    head = [" ".join(filter(None, column)) for column in zip(*texts[: grid.heads], strict=True)]
    body = texts[grid.heads :][:TABLE_ROWS]
    if not body or not head:
        return None
    if len(head) > 1 and not head[0] and [row[0] for row in body] == [*map(str, range(len(body)))]:  # pandas' own index
        head, body = head[1:], [row[1:] for row in body]
    rows: list[list[Value | str]] = [
        [
            _value(f"{name} of {row[0]}", item, place) if NUMBER.fullmatch(item) else item
            for name, item in zip(head, row, strict=True)
        ]
        for row in body
    ]
    cut = height - grid.heads > TABLE_ROWS or width > TABLE_COLUMNS
    return Table("", head, rows, place, "These are the first rows and columns of a larger table." if cut else "")


def _cell_text(parts: list[str]) -> str:
    text = one_line("".join(parts))
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}\N{HORIZONTAL ELLIPSIS}"


def _irregularities(notebook: NotebookNode) -> Iterator[str]:
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    counts = [cell.execution_count for cell in code if isinstance(cell.get("execution_count"), int)]
    if len(counts) < len(code):
        yield f"{count(len(code) - len(counts), 'cell')} of it had not been run."
    if counts != list(range(1, len(counts) + 1)):
        yield "Its cells were not run once each from top to bottom, so a fresh run may give other values."
    for number, cell in enumerate(notebook.cells, 1):
        if any(output.output_type == "error" for output in cell.get("outputs", [])):
            yield f"Its cell {number} ended in an error."
