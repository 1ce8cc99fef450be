"""A real kernel, which is sent cells as JupyterLab sends them: each with its id."""

import os
import re
from contextlib import contextmanager

from jupyter_client.manager import start_new_kernel


@contextmanager
def kernel_of(notebook):
    """A function that runs a cell, and gives all that it showed as text. Its `failed` says whether it raised."""
    own = {"JPY_SESSION_NAME": str(notebook), "IPYTHONDIR": str(notebook.parent / ".ipython")}
    manager, client = start_new_kernel(cwd=str(notebook.parent), env=os.environ | own)

    def run(id, source, deleted=()):
        request = client.session.msg("execute_request", {"code": source, "silent": False, "stop_on_error": False})
        request["metadata"] = {"cellId": id, "deletedCells": list(deleted)}
        client.shell_channel.send(request)
        shown, run.failed = [], False
        while True:
            message = client.get_iopub_msg(timeout=600)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                return re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(shown))
            run.failed |= message["msg_type"] == "error"
            shown += [content.get("text", ""), content.get("data", {}).get("text/plain", "")]
            shown += content.get("traceback", [])

    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
