"""What every part of `Study` starts from."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from ascientist.errors import PersonsStep
from ascientist.records.runs.run import Run
from ascientist.store.folder import is_study
from ascientist.workflow.context.people import AGENT_VARIABLE, acting_agent, acting_as, signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.lifecycle import begin

if TYPE_CHECKING:
    from distributed import Client

AnyPath = str | PathLike[str]
Scheduler: TypeAlias = "AnyPath | Client | None"  # a Dask scheduler's address or file, or a client of it
Method = TypeVar("Method", bound=Callable[..., Any])


class Base:
    def __init__(self, folder: AnyPath = ".", *, quiet: bool = False) -> None:
        self.folder = as_path(folder)
        self._quiet = quiet

    def _workspace(self) -> Workspace:
        return Workspace(self.folder, self._quiet)  # anew each time, so that edited settings count

    @contextmanager
    def _operation(self, task: str, /, *arguments: Any, **options: Any) -> Iterator[Workspace]:
        """A workspace for this call as an operation. A folder that is no study has nowhere to record one."""
        workspace = self._workspace()
        with begin(workspace, task, arguments, options) if is_study(self.folder) else nullcontext():
            yield workspace

    def _followed_in_summaries(self, run: Run) -> Run:
        """For a run whose standing may have changed."""
        if run.plan.has_a_repository:
            from ascientist.workflow.discovery.improving.reporting import follow

            follow(self._workspace().store, run)
        elif run.plan.design.explored:
            from ascientist.workflow.discovery.exploring import digest

            digest.follow(self._workspace().store, run)
        return run

    @staticmethod
    def _signature(author: str | None = None) -> str:
        return signature(author)

    @staticmethod
    def _acting_agent() -> str:
        return acting_agent()

    @staticmethod
    def _acting_as(agent: str) -> AbstractContextManager[None]:
        return acting_as(agent)


def persons_step(method: Method) -> Method:
    """Refuses a coding agent. It goes on each method that the registry marks as needing a person."""

    @wraps(method)
    def guarded(*arguments: Any, **options: Any) -> Any:
        if agent := acting_agent():
            raise PersonsStep(
                f"`{method.__name__}` is a person's step, and {agent} is a coding agent. Ask the researcher to take "
                f"it, in the workbench or in a terminal where {AGENT_VARIABLE} is not set."
            )
        return method(*arguments, **options)

    return cast(Method, guarded)


def as_path(path: AnyPath) -> Path:
    return Path(path).expanduser().absolute()
