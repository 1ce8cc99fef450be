"""What an operation returned, as its record keeps it."""

from typing import Any

from pydantic_core import to_jsonable_python

from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.plan import Experiment
from ascientist.records.runs.run import Batch, Run


def brief(value: Any) -> Any:
    """A stored record is given by its id and what was found out about it, since the store has the rest."""
    if isinstance(value, Batch):
        return brief(value.runs)
    if isinstance(value, list):
        return [brief(item) for item in value]
    if isinstance(value, Run):
        return value.id
    if isinstance(value, Paper | Idea | Experiment) and value.id:
        stored = next(kind for kind in (Paper, Idea, Experiment) if isinstance(value, kind))
        added = value.model_dump(mode="json", exclude=set(stored.model_fields))
        return {"id": value.id, **added} if added else value.id
    return to_jsonable_python(value, fallback=str)
