"""Who is at work: a person, or a coding agent."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ascientist.text import one_line, typed

AGENT_VARIABLE = "ASCIENTIST_AGENT"
_LONGEST_NAME = 80
_agent: ContextVar[str] = ContextVar("agent", default="")


def acting_agent() -> str:
    """The name of the coding agent that is at work. It is empty for a person."""
    return one_line(_agent.get() or os.environ.get(AGENT_VARIABLE, ""))[:_LONGEST_NAME]


@contextmanager
def acting_as(agent: str) -> Iterator[None]:
    """What is done within it is that agent's doing, as are the jobs that it starts. An empty name changes nothing."""
    token = _agent.set(agent or _agent.get())
    try:
        yield
    finally:
        _agent.reset(token)


def signature(author: str | None = None) -> str:
    """The name given, or else the user's own: on a JupyterHub, people often share one login name.

    A coding agent always signs with its own.
    """
    if agent := acting_agent():
        return agent
    if named := author or os.environ.get("ASCIENTIST_AUTHOR") or os.environ.get("JUPYTERHUB_USER"):
        return one_line(typed(named, "author"))[:_LONGEST_NAME]
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "researcher"
