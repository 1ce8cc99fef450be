"""From a row of another tool's fields to an idea. What has no place in an idea is kept in its `extra`."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ascientist.ideas.files.values import as_list, as_text, unpacked
from ascientist.records.ideas.idea import Comment, Idea, Part, Variables, short_name
from ascientist.text import one_line

AUTHOR = "imported"
# Each field's names, the preferred first, without CodeScientist's "research_idea_".
_NAMES = {
    "name": "name idea_name title idea_title",
    "hypothesis": "hypothesis short_hypothesis hypotheses claim idea research_question question",
    "summary": "summary short_description title",
    "description": "description long_description abstract details",
    "variables": "variables",
    "metric": "metric metrics",
    "baselines": "baselines baseline",
    "pilot": "pilot pilot_experiment",
    "plan": "plan operationalization_description design_prompt experiments experiment design",
    "resources": "resources external_requirements requirements packages",
    "codeblocks": "codeblocks code_blocks",
    "parts": "parts required_code_and_resources",
    "comments": "comments comment rating_notes notes note",
    "ratings": "ratings rating",
}
_FIELD = {name: field for field, names in reversed(_NAMES.items()) for name in names.split()}
# As `ideas export` writes them: ids, which need translating, and the fields that no other tool has.
_LINKS = ("id", "duplicate_of", "replaced_by", "parents", "papers", "paper_titles", "run", "batch")
_OWN = Idea.model_fields.keys() - {*_NAMES, *_LINKS, "extra"}
_RATINGS = {"very interesting": 5, "interesting": 4, "could work": 4, "not interesting": 2, "unlikely to work": 2}
_VARIABLES = re.compile(r"\b(independent|dependent|control(?:led|s)?|constants?)(?: variables?)?\s*:", re.IGNORECASE)


@dataclass
class Imported:
    idea: Idea
    links: dict[str, list[str]]  # what an export of another study says of its ids, which mean nothing in this one


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """`Short Hypothesis`, `shortHypothesis` and `research_idea_short_hypothesis` are one key."""
    key = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name)).strip("_").lower()
    return re.sub(r"^research_(?:idea_)?(?!question)", "", key)


def field_of(name: str) -> str | None:
    return _FIELD.get(key_of(name))


def off_scale(row: dict[str, Any]) -> bool:
    """Whether it has a rating above 5, which shows that a 3 elsewhere in its file is not 3 of 5."""
    ratings = (as_text(value) for name, value in row.items() if field_of(name) == "ratings")
    return any(5 < _number(rating) < math.inf for rating in ratings)


def idea_of(row: dict[str, Any], rated: bool) -> Imported | None:
    """The idea in a row, or None where it has nothing to make a hypothesis of.

    Unless `rated`, its rating is only kept in `extra`.
    """
    rest = dict(row)
    planned = rest.get("operationalization")
    if isinstance(planned, dict) and "operationalization_description" in planned:
        rest["operationalization"] = planned = dict(planned)
        rest["operationalization_description"] = planned.pop("operationalization_description")
    exported = {"duplicate_of", "hypothesis"} <= rest.keys()
    links = {key: as_list(rest.pop(key, None)) for key in _LINKS} if exported else {}
    values = _own_fields(rest) if exported else {}
    _move_known_fields(rest, values, rated)
    said = [values.get(field, "") for field in ("hypothesis", "summary", "description", "name", "plan")]
    if not any(said):
        return None
    values.setdefault("hypothesis", next(filter(None, said)).split("\n\n")[0])
    values["name"] = one_line(values.get("name", "")) or short_name(values["hypothesis"])
    inner = rest.pop("extra") if exported and isinstance(rest.get("extra"), dict) else {}
    return Imported(Idea(**values, extra=inner | rest), links)


def _move_known_fields(rest: dict[str, Any], values: dict[str, Any], rated: bool) -> None:
    """Moves what has a field from `rest` to `values`. A field's preferred name wins, and comments add up."""
    keys = {key_of(name): name for name in reversed(rest)}
    for field, names in _NAMES.items():
        if field == "ratings" and not rated:
            continue
        for key in names.split():
            name = keys.get(key)
            if name is None or name not in rest:
                continue
            if rest[name] in (None, "", [], {}):
                del rest[name]
                continue
            if field in values and field != "comments":
                continue
            value = _READERS[field](rest[name])
            if not value:
                continue
            if field == "comments":
                value = values.get(field, []) + value
            values[field] = value
            if not _says_more_than_field(field, rest[name]):
                del rest[name]


def _says_more_than_field(field: str, value: Any) -> bool:
    """Whether the file says more than the field holds, so that its own words are kept as well."""
    if field == "parts":
        value = unpacked(value)
        items = value if isinstance(value, list) else [value]
        return any(isinstance(item, dict) and item.keys() - Part.model_fields.keys() for item in items)
    return field == "ratings" and isinstance(value, str) and value.strip().lower() in _RATINGS


def _own_fields(rest: dict[str, Any]) -> dict[str, Any]:
    values = {}
    for name in _OWN:
        if rest.get(name) not in (None, ""):
            try:
                values[name] = _adapter(name).validate_python(unpacked(rest[name]))
            except ValidationError:
                continue
        rest.pop(name, None)
    return values


@lru_cache
def _adapter(field: str) -> TypeAdapter[Any]:
    kind: Any = Idea.model_fields[field].annotation
    return TypeAdapter(kind)


def _variables(value: Any) -> Variables | None:
    value = unpacked(value)
    if isinstance(value, dict):
        labelled = [(key.lower(), as_list(inner)) for key, inner in value.items()]
    else:
        before, *pieces = _VARIABLES.split(as_text(value))
        if any(map(str.isalpha, before)):
            return None
        labelled = [
            (key.lower(), as_list(text.strip(" .\n-*"))) for key, text in zip(pieces[::2], pieces[1::2], strict=True)
        ]
    found: dict[str, list[str]] = {"ind": [], "dep": [], "con": []}
    for label, items in labelled:
        if label[:3] not in found:
            return None
        found[label[:3]] += items
    return Variables(independent=found["ind"], dependent=found["dep"], controlled=found["con"]) if labelled else None


def _parts(value: Any) -> list[Part]:
    value = unpacked(value)
    if isinstance(value, list):
        items = value
    elif isinstance(value, dict):
        items = [value]
    else:
        items = as_list(value)
    return [_part(item if isinstance(item, dict) else {"name": item}) for item in items]


def _part(given: dict[str, Any]) -> Part:
    where = as_text(given.get("where")).lower()
    if where.startswith(("exist", "avail")):
        where = "available"
    elif where != "external":
        where = "build"
    effort = as_text(given.get("effort")).lower()
    if effort not in ("minor", "major"):
        effort = "moderate"
    return Part.model_validate({"name": as_text(given.get("name") or given), "where": where, "effort": effort})


def _comments(value: Any) -> list[Comment]:
    value = unpacked(value)
    items = value if isinstance(value, list) else [value]
    comments = []
    for item in items:
        try:
            comments.append(Comment.model_validate(item))
        except ValidationError:
            given = item if isinstance(item, dict) and item.get("text") else {"text": item}
            if text := as_text(given["text"]):
                comments.append(Comment(author=as_text(given.get("author")) or AUTHOR, text=text))
    return comments


def _ratings(value: Any) -> dict[str, int]:
    """The ratings by author, if each is from 1 to 5 or in CodeScientist's words: another scale is not guessed at."""
    value = unpacked(value)
    by_author = value if isinstance(value, dict) else {AUTHOR: value}
    ratings = {}
    for author, given in by_author.items():
        said = as_text(given).lower()
        number = _RATINGS.get(said) or _number(re.sub(r" ?/ ?5$", "", said))
        if number not in (1, 2, 3, 4, 5):
            return {}
        ratings[one_line(author)] = int(number)
    return ratings


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_NAMES, as_text),
    **dict.fromkeys(("baselines", "resources", "codeblocks"), as_list),
    "variables": _variables,
    "parts": _parts,
    "comments": _comments,
    "ratings": _ratings,
}
