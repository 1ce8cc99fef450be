"""Format 4: runs point at versions and results, the database keeps evidence, and long work has one table."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

Values = dict[str, Any]
_USAGE_KEYS = ("calls", "input_tokens", "output_tokens", "priced_usd", "unpriced_tokens")


def split_runs(db: sqlite3.Connection, study: Path) -> None:
    for (number,) in db.execute("SELECT number FROM runs").fetchall():
        (record,) = db.execute("SELECT record FROM runs WHERE number = ?", [number]).fetchone()
        with suppress(ValueError, LookupError, TypeError):  # a damaged record is named when it is read
            run = split_run(json.loads(record))
            for result in run["results"]:
                result["evidence"] = _keep_evidence(db, study / "runs" / f"run-{number}", run["attempts"], result)
            db.execute("UPDATE runs SET record = ? WHERE number = ?", (json.dumps(run), number))


def split_run(flat: Values) -> Values:
    """A run of formats 1 to 3, in a study or a bundle, as format 4 has it."""
    run = dict(flat)
    run["plans"] = [{"plan": run.pop("plan")}]
    files = {f"codeblocks/{name}.py": source for name, source in run.pop("codeblocks", {}).items()}
    if files and run.get("versions"):
        first, *later = run["versions"]
        run["versions"] = [{**first, "files": {**files, "codeblocks/__init__.py": ""}}, *later]

    flags = run.pop("flags", [])
    run["opinion_flags"] = [flag for flag in flags if flag["check"] == "model_opinion"]
    audit = [flag for flag in flags if flag["check"] not in ("model_opinion", "veto", "failed_trial", "bad_value")]
    judged = {"verdict": run.pop("verdict", None), "claims": run.pop("claims", []), "flags": audit}
    run.pop("confirmed", None)
    run["results"] = []
    if stage := run.pop("passed", None):
        attempts = enumerate(run["attempts"], 1)
        number, attempt = [(n, each) for n, each in attempts if each["stage"] == stage and not each.get("problem")][-1]
        run["results"].append({"stage": stage, "plan": 1, "attempt": number, "rules": _rules(attempt), **judged})

    infeasible = run.pop("infeasible", False)
    if run.get("status") == "failed":
        trial = next((flag for flag in flags if flag["check"] in ("failed_trial", "bad_value")), None)
        run["failure"] = {"kind": "infeasible" if infeasible else _failure_kind(run.get("reason") or ""), "flag": trial}
    return run


def _rules(attempt: Values) -> int:
    """The first release's harness noted no cells and made no probes. Every later one notes each condition's cell."""
    closing = attempt.get("closing") or {}
    return 2 if closing.get("cells") or closing.get("probes") else 1


def _failure_kind(reason: str) -> str:
    """Those releases kept only the words."""
    if "The study reached its" in reason:
        return "out_of_budget"
    return "limit" if "study.toml" in reason else "code"


def _keep_evidence(db: sqlite3.Connection, folder: Path, attempts: list[Values], result: Values) -> dict[str, str]:
    """Copies in the files that are still as they were executed. The others are looked for in the folder, as before."""
    attempt, stage = attempts[result["attempt"] - 1], result["stage"]
    tables = (attempt.get("closing") or {}).get("files", {})
    kept = {}
    for name in (*tables, f"{stage}.ipynb", f"{stage}-calls.jsonl"):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            content = (folder / name).read_bytes()
            digest = hashlib.sha256(content).hexdigest()
            if tables.get(name, digest) != digest or (name.endswith(".ipynb") and not _as_executed(content, attempt)):
                continue
            db.execute("INSERT OR IGNORE INTO evidence VALUES (?, ?)", (digest, content))
            kept[name] = digest
    return kept


def _as_executed(notebook: bytes, attempt: Values) -> bool:
    sources, closings = [], []
    for cell in json.loads(notebook)["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and source and "injected-parameters" not in cell["metadata"].get("tags", []):
            sources.append(source)
        closings += [output.get("metadata", {}).get("ascientist") for output in cell.get("outputs", [])]
    same_code = hashlib.sha256(json.dumps(sources).encode()).hexdigest() == attempt["code_digest"]
    return same_code and any(closing and _is_within(closing, attempt["closing"]) for closing in closings)


def _is_within(shown: Any, stored: Any) -> bool:
    """Whether the two are equal, but for keys that the stored one gained with their defaults."""
    if isinstance(shown, dict) and isinstance(stored, dict):
        return all(key in stored and _is_within(value, stored[key]) for key, value in shown.items())
    if isinstance(shown, list) and isinstance(stored, list):
        return len(shown) == len(stored) and all(map(_is_within, shown, stored))
    return bool(shown == stored)


def gather_operations(db: sqlite3.Connection, study: Path) -> None:
    """Campaigns, orders and batches of ideas each had files of their own, which are read here for the last time."""
    db.execute("UPDATE operations SET record = json_set(record, '$.detached', json('true')) WHERE json_valid(record)")
    numbers = count(1)
    for pattern, convert in (
        ("campaigns/*/campaign.json", _campaign),
        (".orders/*.json", _order),
        ("batches/*.json", _ideas),
    ):
        for path, values in _read_all(study, pattern):
            with suppress(LookupError, TypeError):
                operation = {"author": "", "status": "interrupted", "unfinished": True, **convert(db, path, values)}
                id = operation["id"] = f"op-{next(numbers)}"
                insert = "INSERT INTO operations (id, record) VALUES (?, ?)"
                number = db.execute(insert, (id, json.dumps(operation))).lastrowid
                for run in operation["runs"] if "subject" in operation else []:
                    db.execute("UPDATE calls SET operations = ? WHERE run = ?", (f"/{number}/", run))


def _read_all(study: Path, pattern: str) -> Iterator[tuple[Path, Values]]:
    for path in sorted(study.glob(pattern), key=lambda path: path.stat().st_mtime):
        with suppress(OSError, ValueError):
            yield path, json.loads(path.read_bytes())


def _order(db: sqlite3.Connection, path: Path, order: Values) -> Values:
    given = order["arguments"]
    state = {}
    if order["task"] == "run":
        arguments, options = [given["experiment"]], {"stage": given["stage"], "repeats": given["repeats"]}
    elif order["task"] == "batch":
        arguments, options = [given["ids"]], {key: given[key] for key in ("repeats", "stage", "comments")}
    else:
        arguments, options = (
            [],
            {"ideas": given["generate"], **{key: given[key] for key in ("top", "stage", "guidance")}},
        )
        state = {"ideas": order["ideas"], "generated": order["generated"]}
    call = {"task": order["task"], "arguments": arguments, "options": options, "terms": [arguments, options]}
    return {**call, "runs": order["runs"], "state": state}


def _ideas(db: sqlite3.Connection, path: Path, batch: Values) -> Values:
    """It waits out of view, since `resume` never took these and some were stopped on purpose."""
    return {
        "task": "generate_ideas",
        "options": {**batch["order"], "budget_usd": batch["budget_usd"]},
        "terms": batch["order"],
        "state": {"batch": path.stem},
        "budget_usd": batch["budget_usd"],
        "earlier_usage": {"priced_usd": batch["spent_usd"]},
        "cleared": True,
    }


def _campaign(db: sqlite3.Connection, path: Path, campaign: Values) -> Values:
    operation = {
        "task": "discover",
        "options": {**campaign["terms"], "budget_usd": campaign["budget_usd"]},
        "terms": campaign["terms"],
        "subject": path.parent.name,
        "status": {"running": "interrupted", "out of budget": "completed"}.get(campaign["status"], campaign["status"]),
        "unfinished": campaign["status"] != "completed",
        "state": {"rounds": campaign["rounds"]},
        "runs": [run for each in campaign["rounds"] for entry in each["entries"] for run in entry["runs"]],
        "budget_usd": campaign["budget_usd"],
    }
    # Its runs' calls are known by their run. The rest of what it spent is what the study spent while it was at work.
    (study_usd,) = db.execute("SELECT total(cost_usd) FROM calls").fetchone()
    spent = (study_usd if campaign["stopped_at_usd"] is None else campaign["stopped_at_usd"]) - campaign[
        "elsewhere_usd"
    ]
    for run in operation["runs"]:
        spent -= db.execute("SELECT total(cost_usd) FROM calls WHERE run = ?", [run]).fetchone()[0]
    totals = db.execute(
        "SELECT count(*), total(input_tokens), total(output_tokens), ?, "
        "total(CASE WHEN cost_usd IS NULL THEN input_tokens + output_tokens END) "
        "FROM calls WHERE run IS NULL AND NOT pending AND number > ?",
        (max(0.0, spent), campaign["calls_before"]),
    ).fetchone()
    return {**operation, "earlier_usage": dict(zip(_USAGE_KEYS, totals, strict=True))}
