"""Lists of records as tidy DataFrames, whose columns and types are the same when the list is empty."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from ascientist.records.findings.meta import StudyFinding
from ascientist.records.ideas.idea import Idea
from ascientist.records.runs.answer import answer
from ascientist.records.runs.finding import ClaimResult
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Call

Row = dict[str, Any]  # a column that it leaves out has a gap
Types = dict[str, str]
_TEXT, _NUMBER, _WHOLE, _FLAG, _TIME = "string", "float64", "Int64", "bool", "datetime64[us, UTC]"


def _of_type(kind: str, *names: str) -> Types:
    return dict.fromkeys(names, kind)


def _fields(record: object, types: Types) -> Row:
    """Those of the record's attributes that are columns."""
    return {name: getattr(record, name) for name in types if hasattr(record, name)}


_CLAIM = {
    **_of_type(_TEXT, "claim", "metric"),
    **_of_type(_NUMBER, "estimate", "ci_low", "ci_high", "p"),
    "observations": _WHOLE,
}


def _claim(claim: ClaimResult) -> Row:
    return {
        "claim": claim.statement(),
        "metric": claim.metric or claim.outcome or None,
        "estimate": claim.estimate,
        "ci_low": claim.ci[0],
        "ci_high": claim.ci[1],
        "p": claim.p,
        "observations": claim.trials,
    }


_RUN = {
    **_of_type(_TEXT, "id", "experiment", "title", "status", "stage", "verdict"),
    **_of_type(_FLAG, "confirmed", "established", "blocked"),
    "claims": _WHOLE,
    **_CLAIM,
    **_of_type(_TEXT, "answer", "reason", "design", "author"),
    "started": _TIME,
    **_of_type(_NUMBER, "seconds", "cost_usd"),
    **_of_type(_WHOLE, "input_tokens", "output_tokens", "iterations"),
}


def _run(run: Run) -> Iterator[Row]:
    """The estimate is that of its first claim."""
    yield {
        **_fields(run, _RUN),
        "title": run.plan.title,
        "claims": len(run.plan.claims),
        **(_claim(run.claims[0]) if run.claims else {}),
        "answer": answer(run.plan, run.finding, run.stage) if run.result else None,
        "design": run.plan.design.kind,
        "input_tokens": run.usage.input_tokens,
        "output_tokens": run.usage.output_tokens,
    }


_FINDING = {
    **_of_type(_TEXT, "run", "experiment", "title", "outcome"),
    **_of_type(_FLAG, "confirmed", "established"),
    **_CLAIM,
    "q": _NUMBER,
    **_of_type(_TEXT, "answer", "headline", "by_todays_rules"),
}


def _finding(finding: StudyFinding) -> Iterator[Row]:
    """The estimate is that of its first claim, and p the whole finding's."""
    yield {**(_claim(finding.claims[0]) if finding.claims else {}), **_fields(finding, _FINDING)}


_IDEA = {
    **_of_type(_TEXT, "id", "name", "hypothesis", "description", "metric"),
    **_of_type(_FLAG, "selected", "dismissed"),
    "rating": _NUMBER,
    **_of_type(_WHOLE, "ratings", "comments", "novelty_score", "soundness_score", "potential_score"),
    **_of_type(_TEXT, "origin", "papers", "parents", "duplicate_of", "replaced_by", "run"),
    "created": _TIME,
}


def _idea(idea: Idea) -> Iterator[Row]:
    scores = {f"{name}_score": value for name, value in idea.scores or ()}
    yield {
        **_fields(idea, _IDEA),
        **scores,
        "ratings": len(idea.ratings),
        "comments": len(idea.comments),
        "papers": ", ".join(idea.papers),
        "parents": ", ".join(idea.parents),
    }


_CALL = {
    "time": _TIME,
    **_of_type(_TEXT, "run", "task", "subject", "model", "system", "prompt", "reply", "ending", "error"),
    **_of_type(_WHOLE, "messages", "input_tokens", "output_tokens", "reasoning_tokens"),
    **_of_type(_NUMBER, "cost_usd", "seconds"),
}


def _call(call: Call) -> Iterator[Row]:
    """The prompt is its last message."""
    yield {
        **_fields(call, _CALL),
        **_fields(call.step, _CALL),
        **_fields(call.reply, _CALL),
        "system": "\n\n".join(message.content for message in call.messages if message.role == "system") or None,
        "prompt": call.messages[-1].content if call.messages else None,
        "reply": call.reply.text if call.reply else None,
        "messages": len(call.messages),
    }


_KINDS: dict[type, tuple[Types, Callable[[Any], Iterator[Row]]]] = {
    Run: (_RUN, _run),
    StudyFinding: (_FINDING, _finding),
    Idea: (_IDEA, _idea),
    Call: (_CALL, _call),
}


def to_frame(records: Sequence[Any], kind: type | None) -> pd.DataFrame:
    """Any other kind of record has a column for each of its fields, and for each field of those."""
    for known, (types, rows_of) in _KINDS.items():
        if kind and issubclass(kind, known):
            rows = [row for record in records for row in rows_of(record)]
            columns = {name: pd.Series([row.get(name) for row in rows], dtype=each) for name, each in types.items()}
            return pd.DataFrame(columns)
    return pd.json_normalize([record.model_dump() for record in records])
