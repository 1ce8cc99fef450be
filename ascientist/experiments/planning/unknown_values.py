"""A plan that names a value which its column lacks, from a planner that is shown no value of the rows."""

import re
from collections.abc import Sequence

from ascientist.errors import Infeasible
from ascientist.records.ideas.idea import Idea

# What follows this in a fault may quote the nearest cell.
_UNKNOWN = re.compile(r'\bno (?:row|item)[^"]* has ".*?" in the column "(?P<column>.*?)";', re.DOTALL)
_ADVICE = "you are not shown its values. Try another usual spelling, or say in `obstacle` that its names are needed."


def is_of_unknown_value(fault: str) -> bool:
    return _UNKNOWN.search(fault) is not None


def without_cells(fault: str) -> str:
    """The fault as the planner is told it."""
    found = _UNKNOWN.search(fault)
    return f"{fault[: found.end()]} {_ADVICE}" if found else fault


def names_needed(idea: Idea, faults: Sequence[str]) -> Infeasible:
    """Only its message, which is for the researcher, quotes a cell."""
    columns = dict.fromkeys(f'"{found["column"]}"' for fault in faults if (found := _UNKNOWN.search(fault)))
    missing = f"the names of the groups in {' and '.join(columns)}"
    return Infeasible(
        f"The planner needs {missing} to test {idea.id}, and it is shown no value of the rows. In its last plan, "
        f'{faults[0]} Give the names with `ascientist ideas comment {idea.id} "..."`, and then run '
        f"`ascientist plan {idea.id}`. For new ideas, give them in --guidance.",
        missing,
    )
