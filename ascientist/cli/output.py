"""What commands print: JSON for a program, or lines for a person."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ascientist.api import Study
from ascientist.records.exploring.lines import TO_ANSWER
from ascientist.text import one_line, printable


def emit(as_json: bool, value: Any, lines: Iterable[str]) -> None:
    text = json.dumps(value, indent=2, allow_nan=False) if as_json else printable("\n".join(lines))
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, errors="replace").decode(encoding))


def labelled(label: str, sentences: Iterable[str]) -> Iterator[str]:
    """Gives each sentence a line, with the label before the first."""
    for place, sentence in enumerate(sentences):
        yield f"  {'' if place else f'{label}:':9} {one_line(sentence)}"


def near(path: Path) -> str:
    """The path from the current folder, if it lies below that."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def command(study: Study, words: str) -> str:
    """A command that the user can paste."""
    where = "" if study.folder == Path.cwd() else f" --study {shlex.quote(near(study.folder))}"
    return f"ascientist {words}{where}"


def pasteable(study: Study, detail: str) -> str:
    """A line of a digest, with the study added if it gives the command that answers a question."""
    words = detail.removeprefix(f"{TO_ANSWER}ascientist ")
    return detail if words == detail else TO_ANSWER + command(study, words)
