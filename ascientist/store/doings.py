"""What coding agents have done in a study, with a line of JSON for each thing."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from ascientist.records.work.doing import Doing

DOINGS_FILE = "agents.jsonl"
MOST_READ = 100
_TAIL_BYTES = 100_000


def note_doing(study: Path, doing: Doing) -> None:
    with (study / DOINGS_FILE).open("ab", buffering=0) as file:  # in one write, so that processes do not mix lines
        file.write(f"{doing.model_dump_json()}\n".encode())


def latest_doings(study: Path) -> list[Doing]:
    """Oldest first. A line that is cut or damaged is passed over."""
    try:
        with (study / DOINGS_FILE).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            lines = file.read().splitlines()
    except FileNotFoundError:
        return []
    doings = []
    for line in lines[-MOST_READ:]:
        with suppress(ValidationError):
            doings.append(Doing.model_validate_json(line))
    return doings
