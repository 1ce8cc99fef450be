"""The tools that the registry of operations marks, and the one way in which each is called."""

import inspect
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from ascientist.agents import tools
from ascientist.agents.bounds import bounded
from ascientist.agents.caller import Caller
from ascientist.agents.errors import BadArguments, error_value
from ascientist.agents.views import View
from ascientist.errors import AscientistError, code_of, explain, suggest
from ascientist.records.base import faults
from ascientist.records.work.registry import REGISTRY, OperationKind
from ascientist.workflow.context.people import acting_as

# They do nothing to a study, and so are not among its operations.
_BESIDE_THE_REGISTRY = {"guide": OperationKind("Reading the guide"), "wait": OperationKind("Asking how it stands")}
_READ_ONLY = ("guide", "wait", "status")
_SHOWN_ARGUMENTS = ("id", "search", "experiment", "replace", "source", "data", "folder", "name", "topic")


@dataclass(frozen=True)
class Tool:
    name: str
    kind: OperationKind
    function: Callable[..., View]

    @property
    def description(self) -> str:
        paragraphs = (inspect.getdoc(self.function) or "").split("\n\n")
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)

    @property
    def read_only(self) -> bool:
        return self.name in _READ_ONLY

    @property
    def parameters(self) -> list[inspect.Parameter]:
        """Those that the agent gives, which follow the caller."""
        return list(inspect.signature(self.function).parameters.values())[1:]

    @cached_property
    def arguments(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default)
            for each in self.parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def in_words(self, given: Mapping[str, Any]) -> str:
        """What the workbench shows of a call."""
        named = [str(given[name]) for name in _SHOWN_ARGUMENTS if given.get(name)]
        if given.get("stage") == "full":
            named.append("to its full stage")
        return f"{self.kind.label}: {', '.join(named)}" if named else self.kind.label


_KINDS = _BESIDE_THE_REGISTRY | {name: kind for name, kind in REGISTRY.items() if kind.tool and not kind.needs_person}
TOOLS = {name: Tool(name, kind, getattr(tools, name)) for name, kind in _KINDS.items()}


def call(caller: Caller, name: str, given: Mapping[str, Any]) -> View:
    """Raises nothing. A call that is refused or fails gives `error` alone."""
    try:
        if name not in TOOLS:
            raise BadArguments(f'There is no tool "{name}"; {suggest(name, TOOLS)}')
        tool = TOOLS[name]
        with acting_as(caller.agent), caller.study._doing(tool.in_words(given)):
            result = tool.function(caller, **_checked(tool, given))
    except (AscientistError, OSError) as error:
        result = {"error": error_value(code_of(error), explain(error))}
    except Exception as error:  # whose message could quote a row
        traceback.print_exc()
        result = {"error": error_value("bug", f"This is a bug in ascientist ({type(error).__name__}).")}
    return result if name == "guide" else bounded(result)


def _checked(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return dict(tool.arguments.model_validate(given))
    except ValidationError as error:
        raise BadArguments(" ".join(sentence for _, sentence in faults(error))) from error
