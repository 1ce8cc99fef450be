"""The tools as plain functions, which jupyter-ai finds through the entry point `jupyter_server_mcp.tools`.

They share one server with other packages' tools, so each name starts with ascientist_.
"""

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from ascientist.agents.caller import UNNAMED, Caller, name_of_the_client
from ascientist.agents.toolbox import TOOLS, Tool, call
from ascientist.store.folder import is_study

PREFIX = "ascientist_"
Function = Callable[..., Awaitable[dict[str, Any]]]


def tools() -> list[str]:
    return [f"{__name__}:{PREFIX}{name}" for name in TOOLS]


def __getattr__(name: str) -> Function:
    if not name.startswith(PREFIX) or name.removeprefix(PREFIX) not in TOOLS:
        raise AttributeError(name)
    return _as_a_function(TOOLS[name.removeprefix(PREFIX)])


def _as_a_function(tool: Tool) -> Function:
    signature = inspect.Signature(tool.parameters, return_annotation=dict[str, Any])

    async def function(*arguments: Any, **options: Any) -> dict[str, Any]:
        given = signature.bind(*arguments, **options).arguments
        return await asyncio.to_thread(call, _caller(), tool.name, given)  # Jupyter's own loop must not wait

    function.__name__ = function.__qualname__ = PREFIX + tool.name
    function.__doc__ = tool.description
    function.__annotations__ = {each.name: each.annotation for each in tool.parameters} | {"return": dict[str, Any]}
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _caller() -> Caller:
    """The study is the one that ASCIENTIST_STUDY names, or Jupyter's root folder, or else `study` in that."""
    from jupyter_server.serverapp import ServerApp

    root = Path(ServerApp.instance().root_dir) if ServerApp.initialized() else Path.cwd()
    named = os.environ.get("ASCIENTIST_STUDY") or ("." if is_study(root) else "study")
    return Caller(_agent(), root / Path(named).expanduser(), root)


def _agent() -> str:
    try:
        from fastmcp.server.dependencies import get_context

        return name_of_the_client(get_context().session)
    except (ImportError, RuntimeError):  # it is called from outside jupyter-server-mcp
        return UNNAMED
