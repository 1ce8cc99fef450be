"""The lines in which a view tells of operations: its own jobs, and commands that were given elsewhere."""

import re
from typing import Any

from ascientist.errors import NeedsAgreement, TooSmallToSeal
from ascientist.records.work.operation import RECORD_ID, Operation
from ascientist.records.work.registry import REGISTRY
from ascientist.records.work.snapshot import Snapshot

_TABS = {"paper": "papers", "idea": "ideas", "exp": "plans", "run": "runs", "method": "methods"}
_WRONG = ("failed", "interrupted")
_IN_THE_TABLES_FORM = (NeedsAgreement.code, TooSmallToSeal.code)  # which offers the way on
_MAX_LINKS = 3
_UPLOADS = re.compile(r"\S*[/\\]\.jobs[/\\]uploads[/\\]\w+[/\\]")


def lines(now: Snapshot, view: str, own: set[str]) -> list[dict[str, Any]]:
    """Those that went wrong, those under way, and those that this view started and that made something.

    They come in that order, and the latest of each kind first, so that a new error is always on top.
    """
    shown = []
    belonging = [
        operation
        for operation in reversed(now.operations.values())  # times are in whole seconds, so this breaks ties
        if not operation.cleared and (view in REGISTRY[operation.task].views or operation.id in own)
    ]
    for operation in sorted(belonging, key=lambda each: each.ended or each.started, reverse=True):
        if _is_shown_by_its_parent(now, operation) or operation.stopped_for_approval:  # whose request is shown
            continue
        if operation.task == "explore" and operation.error in _IN_THE_TABLES_FORM:
            continue
        worked_on = set(_ids(operation.arguments))
        made = [id for id in _ids(operation.result) if not id.startswith("run") and id not in worked_on]
        # A command's own terminal has said why it failed.
        went_wrong = operation.status in _WRONG and (operation.detached or operation.waits)
        if operation.live or went_wrong or (operation.id in own and made):
            shown.append(_line(operation, made))
    return sorted(shown, key=lambda line: (not line["failed"], not line["live"]))


def _is_shown_by_its_parent(now: Snapshot, operation: Operation) -> bool:
    parent = now.operations.get(operation.parent or "")
    return parent is not None and (parent.detached or parent.unfinished)


def _line(operation: Operation, made: list[str]) -> dict[str, Any]:
    return {
        **operation.model_dump(include={"id", "task", "status", "activity"}),
        "notices": [_UPLOADS.sub("", notice) for notice in operation.notices],
        "live": operation.live,
        "failed": operation.status in _WRONG,
        "title": f"{operation.author} · {operation.title}" if operation.by_agent else operation.title,
        "reason": _UPLOADS.sub("", operation.reason or ""),
        "made": [{"id": id, "tab": _TABS[id.partition("-")[0]]} for id in made[:_MAX_LINKS]],
        "more": max(0, len(made) - _MAX_LINKS),
    }


def _ids(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and RECORD_ID.fullmatch(item)]
