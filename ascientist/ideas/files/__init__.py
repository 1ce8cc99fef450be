"""Ideas in other tools' files. Each format gives rows of fields, and `fields` makes ideas of those."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.ideas.files import markdown, table
from ascientist.ideas.files.fields import Imported, field_of, idea_of, key_of, off_scale
from ascientist.ideas.files.values import cleaned
from ascientist.lab.tables.options import Options
from ascientist.text import check_size, decoding, one_line, read_json, read_pasted, read_text
from ascientist.yaml_text import YamlError, text_documents

MAX_MB = 200
MAX_WRITTEN_MB = 10  # of YAML and Markdown, which people write by hand and which are slower to read
MAX_IDEAS = 100_000
TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".dta", ".sav")
SUFFIXES = (".json", ".jsonl", *TABLES, ".md", ".markdown", ".txt", ".yaml", ".yml")


def read_ideas(
    path: Path, options: Options | None = None, tell: Callable[[str], None] | None = None
) -> tuple[list[Imported], list[str]]:
    """The file's ideas, and a sentence for each entry that is none. Raises InputError where it holds no idea."""
    options = options or Options()
    notices: list[str] = []
    with decoding(options.encoding, tell):
        rows = list(_rows(path, options, notices))
    if tell:
        for notice in notices:
            tell(one_line(f"{path}: {notice}"))
    if len(rows) > MAX_IDEAS:
        raise InputError(f"{path} has {len(rows):,} ideas, over the limit of {MAX_IDEAS:,}. Split it.")
    ideas = []
    refused = []
    rated = not any(off_scale(row) for _, row in rows if isinstance(row, dict))
    for where, row in rows:
        fields = row if isinstance(row, dict) else {"hypothesis": row}
        if imported := idea_of(fields, rated):
            ideas.append(imported)
        elif any(fields.values()):
            refused.append(f"{path} {where} has no hypothesis, name or description. Give it one.")
    if not ideas:
        raise InputError(f'{path} holds no ideas. Each needs a field or a column such as "hypothesis" or "name".')
    return ideas, refused


def _rows(path: Path, options: Options, notices: list[str]) -> Iterator[tuple[str, Any]]:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"{path} is not a kind of file that ideas can be read from. Give one of: {', '.join(SUFFIXES)}."
        )
    check_size(path, MAX_MB)
    if suffix in TABLES or (suffix == ".txt" and (options.separator or table.has_header(path, options))):
        yield from table.rows(path, options, notices)
    elif suffix in (".md", ".markdown", ".txt"):
        yield from markdown.rows(read_text(path, MAX_WRITTEN_MB))
    else:
        value = read_json(path, MAX_MB) if "json" in suffix else _yaml(path)
        yield from ((f"entry {number}", row) for number, row in enumerate(_listed(cleaned(value, path)), 1))


def _yaml(path: Path) -> Any:
    try:
        documents = [item for item in text_documents(read_pasted(path, MAX_WRITTEN_MB)) if item]
    except YamlError as error:
        raise InputError(f"{path} line {error.line}: {error.sentence}") from error
    return documents[0] if len(documents) == 1 else documents


def _listed(value: Any) -> list[Any]:
    """The ideas, whether they are a list, a list under some key, a mapping by name, or just one."""
    if isinstance(value, list):
        return [row for item in value for row in (_listed(item) if _holds_ideas(item) else [item])]
    if not isinstance(value, dict):
        return []
    key = next((key for key in value if key_of(key).endswith("ideas")), None)
    if key and not _is_idea(value):
        return _listed(value[key])
    if any(map(field_of, value)) and (_is_idea(value) or not any(map(_holds_ideas, value.values()))):
        return [value]
    if lists := [item for item in value.values() if isinstance(item, list) and _holds_ideas(item)]:
        return _listed(lists)
    named = [(key, row) for key, row in value.items() if isinstance(row, dict) and any(map(field_of, row))]
    return [{"id" if "name" in map(field_of, row) else "name": key, **row} for key, row in named]


def _is_idea(row: dict[str, Any]) -> bool:
    return "hypothesis" in map(field_of, row)


def _holds_ideas(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(row, dict) and any(map(field_of, row)) for row in value)
    return isinstance(value, dict) and any(key_of(key) == "ideas" for key in value)
