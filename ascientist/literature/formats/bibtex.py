"""BibTeX and BibLaTeX, as Zotero, Better BibTeX, JabRef and Mendeley write them."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names

from ascientist.literature.formats.latex_source import plain_text
from ascientist.literature.formats.library_export import LibraryEntry, identified, library_text
from ascientist.literature.reading import year_in
from ascientist.records.ideas.paper import Paper

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # each entry that fails is named, once, by the caller


def entries(path: Path) -> Iterator[LibraryEntry]:
    for line, _, fields in _blocks(path):
        yield LibraryEntry(f"line {line}", _paper(fields) if fields else None, _attachments(fields.get("file", "")))


def cited(path: Path, keys: set[str]) -> dict[str, Paper]:
    return {key: _paper(fields) for _, key, fields in _blocks(path) if key in keys}


def _blocks(path: Path) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Each entry's line, key and fields. One that cannot be parsed has no fields; a repeated key is no fault."""
    text = re.sub(r"^[ \t]*%.*", "", library_text(path), flags=re.MULTILINE)
    library = parse_string(text, parse_stack=[])
    strings: dict[str, str] = {}
    for block in library.blocks:
        item = getattr(block, "ignore_error_block", None) or block
        if isinstance(item, model.String):
            strings[item.key.lower()] = _value(item.value, strings)
        elif isinstance(item, model.Entry):
            fields = {field.key.lower(): _value(field.value, strings) for field in reversed(item.fields)}
            yield (block.start_line or 0) + 1, item.key, fields
        elif isinstance(item, model.ParsingFailedBlock):
            yield (block.start_line or 0) + 1, "", {}


def _value(raw: str, strings: dict[str, str]) -> str:
    """A field's value without its braces or quotes, and with the names of @string put in. A bare month stays."""
    pieces = _concatenated(raw) if "#" in raw else [raw.strip()]
    return "".join(part[1:-1] if part[:1] in '{"' else strings.get(part.lower(), part)[:1000] for part in pieces)


def _concatenated(raw: str) -> list[str]:
    """The pieces that `#` joins, outside braces and quotes."""
    pieces = []
    start = 0
    depth = 0
    quoted = False
    for mark in re.finditer(r'(?<!\\)[{}"#]', raw):
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth -= 1
        elif mark[0] == '"' and not depth:
            quoted = not quoted
        elif mark[0] == "#" and not depth and not quoted:
            pieces.append(raw[start : mark.start()].strip())
            start = mark.end()
    pieces.append(raw[start:].strip())
    return pieces


def _paper(fields: dict[str, str]) -> Paper:
    def text(*keys: str) -> str:
        return _plain(next((fields[key] for key in keys if fields.get(key)), ""))

    people = split_multiple_persons_names(fields.get("author") or fields.get("editor") or "")
    paper = Paper(
        title=": ".join(filter(None, [text("title"), text("subtitle")])),
        authors=[_name(person) for person in people if person != "others"],
        year=year_in(fields.get("year") or fields.get("date")),
        abstract=text("abstract"),
        venue=text("journal", "journaltitle", "booktitle", "school", "institution", "publisher"),
        doi=re.sub(r"[\\{}]", "", fields.get("doi", "")),
        url=re.sub(r"[\\{}]", "", fields.get("url", "")),
        pmid=re.sub(r"\D", "", fields.get("pmid", "")),
    )
    archive = fields.get("archiveprefix") or fields.get("eprinttype") or "arXiv"
    return identified(paper, f"{archive}:{fields.get('eprint', '')}", fields.get("note", ""), fields.get("number", ""))


def _plain(value: str) -> str:
    if re.search(r"\\(?![%&_#])", value):  # the converter is slow, and most values have only braces and signs
        value = re.sub(r"\\(?:textless|textgreater)\b", lambda tag: "<" if "less" in tag[0] else ">", value)
        return plain_text(re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", value)).replace("\xa0", " ")
    return re.sub(r"[{}\\]", "", value).replace("---", "\u2014").replace("--", "\u2013").replace("~", " ")


def _name(person: str) -> str:
    """Given names first. A comma inside braces belongs to the name of an organisation."""
    parts = [_plain(part).strip() for part in re.split(r",(?![^{]*\})", person)]
    return " ".join([parts[-1], *parts[:-1]])


def _attachments(value: str) -> list[str]:
    """The paths in `Title:path:type;...`, or in Better BibTeX's bare `path;...`."""
    paths = []
    for item in re.split(r"(?<!\\);", value):
        parts = re.split(r"(?<!\\):(?!(?<=\b[A-Za-z]:)[\\/])", item)
        paths.append(re.sub(r"\\([\\:;_&%#${}])", r"\1", parts[-2] if len(parts) > 2 else parts[-1]).strip())
    return [path for path in paths if path]
