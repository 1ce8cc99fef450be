"""lm-evaluation-harness's output as a table: a row for each model and question or, with no samples, for each run."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ascientist.lab.decoding import UTF_8
from ascientist.lab.tables import wording
from ascientist.lab.tables.cells import Cells
from ascientist.lab.tables.formats import damage_named
from ascientist.lab.tables.options import TableError
from ascientist.lab.tables.typed import json_records
from ascientist.text import read_json

_LOG = re.compile(r"(?:results|samples_(?P<task>.+))_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl?")
_RESULTS_MB = 50
Record = dict[str, Any]


def is_log(path: Path) -> bool:
    return bool(_LOG.fullmatch(path.name))


def read_logs(path: Path, measures: Callable[[str], bool], item_columns: Sequence[str] | None = None) -> Cells:
    """`measures` says whether a column such as "arc_easy/acc,none" may be a metric of the plan.

    For a design of items, a question has the columns `item`, `task` and those of its fields that `item_columns` names.
    """
    files = [path] if path.is_file() else sorted(path.rglob("*.json*"))
    logs = [file for file in files if is_log(file) and not file.name.startswith(".")]
    root = path.absolute().parents[1] if path.is_file() else path.absolute()
    if samples := [file.absolute() for file in logs if file.name.startswith("samples_")]:
        return _of_samples(samples, root, measures, item_columns)
    if not logs:
        raise TableError(
            "This folder has no results or samples of lm-evaluation-harness. Give a table, or that folder."
        )
    if item_columns is not None:
        raise TableError("It has no samples, so it has no items. Run the harness again with --log_samples.")
    cells = Cells.of_records(enumerate((_run(file.absolute(), root) for file in logs), 1), "run")
    cells.notices.append(
        "It has no samples, so each run is one trial, paired by its seed. With the harness's --log_samples, "
        "each question would be one."
    )
    return cells


def _names(file: Path, root: Path) -> Record:
    """What a condition may be called: the model, with or without its owner, or the folder of its output."""
    model = file.parent.name.replace("__", "/")
    return {"model": model, "model name": model.rpartition("/")[2], "folder": file.relative_to(root).parts[0]}


def _run(file: Path, root: Path) -> Record:
    log = read_json(file, _RESULTS_MB)
    with damage_named(file):
        results = {f"{task}/{name}": value for task, named in log["results"].items() for name, value in named.items()}
        seeds = [str(log["config"].get(f"{kind}_seed")) for kind in ("random", "numpy", "torch", "fewshot")]
        return {**_names(file, root), "seed": "/".join(seeds), **results}


def _of_samples(
    files: Sequence[Path], root: Path, measures: Callable[[str], bool], item_columns: Sequence[str] | None
) -> Cells:
    records: list[Record] = []
    taken: dict[str, None] = {}
    others: dict[str, None] = {}
    questions: dict[str, Any] = {}
    for file in files:
        task = re.sub(_LOG, r"\g<task>", file.name)
        by_question: dict[str, Record] = {}
        for question, digest, fields, values in _samples(file, task):
            if questions.setdefault(question, digest) != digest:
                raise TableError(
                    f'"{question}" is another question in {file.relative_to(root)} than in an earlier file, so their '
                    "answers cannot be paired. Run every model on the same version of the task."
                )
            keys = {"seed": question}
            if item_columns is not None:
                keys = {"item": question, "task": task} | {key: fields[key] for key in item_columns if key in fields}
            for name, value in values.items():
                spellings = [spelling for spelling in (name, f"{task}/{name}") if measures(spelling)]
                if spellings:
                    by_question.setdefault(question, {**_names(file, root), **keys})[spellings[0]] = value
                else:
                    others[f"{task}/{name}"] = None
        records += by_question.values()
        if by_question:
            taken[task] = None
    if not records:
        raise TableError(f"Its samples have no metric of the plan. Name one there as they do: {wording.names(others)}.")
    cells = Cells.of_records(enumerate(records, 1), "sample")
    cells.notices.append(
        f"Each question of {wording.names(taken)} is one {'trial' if item_columns is None else 'item'}."
    )
    if passed := dict.fromkeys(task for name in others if (task := name.partition("/")[0]) not in taken):
        cells.notices.append(f"Skipped the tasks {wording.names(passed)}, which have no metric of the plan.")
    return cells


def _samples(file: Path, task: str) -> Iterator[tuple[str, Any, Record, Record]]:
    """Each sample's question, that question's hash and fields, and its metrics. Each filter has a sample."""
    try:
        with damage_named(file):
            for _, sample in json_records(file, UTF_8):
                names = sample.get("metrics") or [name for name, value in sample.items() if isinstance(value, float)]
                values = {f"{name},{sample.get('filter', 'none')}": sample[name] for name in names}
                yield f"{task} {sample['doc_id']}", sample.get("doc_hash"), sample.get("doc") or {}, values
    except TableError as error:
        raise TableError(error.about(file.name)) from error
