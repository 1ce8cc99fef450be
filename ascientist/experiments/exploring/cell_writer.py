"""Has a model write the cell that answers a question. It is never shown a value of the rows, or an output."""

import ast
import builtins
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field

from ascientist.errors import Infeasible
from ascientist.experiments.exploring.execution import CellRun
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Step
from ascientist.text import one_line, parse_python, unfenced

MOST_CODE = 6000
_MOST_COLUMNS = 200
_MOST_WORDS_IN_A_LABEL = 12
_LIBRARIES_ERRORS = {
    *("AxisError", "DataError", "IndexingError", "InvalidIndexError", "LinAlgError", "MergeError"),
    *("SpecificationError", "UFuncTypeError", "UndefinedVariableError"),
}
_WAYS_TO_SHOW = {"print", "display", "Markdown", "HTML", "Latex"}


class AnsweringCell(BaseModel):
    code: str | None = Field(description="one Python cell that reads `trials`; null if the columns cannot answer")
    obstacle: str | None = Field(description="with no code: what the rows lack, in one sentence; otherwise null")


class FailedCell(NamedTuple):
    code: str
    problem: str  # as `told_problem` gives it


def write_cell(agent: Agent, run: Run, question: str, types: Mapping[str, str], failed: Sequence[FailedCell]) -> str:
    """`types` has each column's type. Raises Infeasible if the model finds that they cannot answer the question."""

    def accept(reply: AnsweringCell) -> str:
        code = unfenced(reply.code or "").strip()
        if code:
            _check(code)
            return code
        if not (reply.obstacle or "").strip():
            raise Unusable("Give the code, or else the obstacle.")
        raise Infeasible(
            f"{agent.provider.label} wrote no cell, and says: {one_line(reply.obstacle or '')[:400]} "
            "Ask another question, or give a cell of your own."
        )

    step = Step(task="answering_cell", subject=run.plan.title, iteration=1 + len(failed))
    columns = dict(list(types.items())[:_MOST_COLUMNS])
    values = {"run": run, "plan": plan_text(run.plan), "question": question, "columns": columns, "failed": failed}
    return agent.ask(step, AnsweringCell, accept, **values)


def told_problem(code: str, ran: CellRun) -> str:
    """Why a cell failed, for the model. An error's message often quotes the data, so only the cell's own words pass."""
    if ran.stopped:
        return ran.stopped
    if not ran.raised:
        return "It showed nothing. End it with an expression, or call display."
    name = ran.raised.name
    is_known = name in _LIBRARIES_ERRORS or isinstance(getattr(builtins, name, None), type)
    told = f"It raised {name if is_known else 'an error'}"
    if ran.raised.line:
        told += f" in line {ran.raised.line}"
    own_words = set(re.findall(r"[A-Za-z_]\w*", code))
    quoted = re.findall(r"""['"]([A-Za-z_]\w*)['"]""", ran.raised.message)
    if named := [word for word in dict.fromkeys(quoted) if word in own_words]:
        told += f", about {', '.join(f'`{word}`' for word in named[:5])}"
    return f"{told}."


def _check(code: str) -> None:
    """Raises Unusable for a cell that is no computation on the rows, or that has the model's own say in it."""
    if len(code) > MOST_CODE:
        raise Unusable(f"The cell has more than {MOST_CODE:,} characters. Write a short one.")
    try:
        tree = parse_python(code)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise Unusable(f"The cell is not plain Python: {error}. Use no magics.") from error
    nodes = list(ast.walk(tree))
    if not any(isinstance(node, ast.Name) and node.id == "trials" and isinstance(node.ctx, ast.Load) for node in nodes):
        raise Unusable("The cell does not read `trials`. All that it shows must be computed from those rows.")
    for node in nodes:
        if _is_a_sentence(node) or _shows_a_constant(node):
            raise Unusable(
                f"Line {getattr(node, 'lineno', 1)} would show words or numbers of your own. "
                "Show only what is computed from `trials`, with short labels."
            )


def _is_a_sentence(node: ast.AST) -> bool:
    if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        return False
    return sum(word.strip(".,:;").isalpha() for word in node.value.split()) > _MOST_WORDS_IN_A_LABEL


def _shows_a_constant(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant()):
            return True
        case ast.Call(ast.Name(name), arguments) if name in _WAYS_TO_SHOW and arguments:
            return all(isinstance(argument, ast.Constant) for argument in arguments)
    return False
