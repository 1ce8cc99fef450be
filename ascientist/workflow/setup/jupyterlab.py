"""Starting JupyterLab on a study, and checking that it can show the workbench."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from ascientist.records.plans.resources import Check
from ascientist.shipped import shipped
from ascientist.store import files
from ascientist.workflow.context.people import AGENT_VARIABLE
from ascientist.workflow.context.workspace import Workspace

NOTEBOOK = "workbench.ipynb"
# The defaults for a user who has not chosen.
_DEFAULTS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},  # its question would cover the workbench
    "@jupyterlab/notebook-extension:tracker": {"codeCellConfig": {"lineWrap": True}},  # a %%plan cell has paragraphs
}
# A folder of JupyterLab's that the workbench needs, and the package that puts it there.
_PARTS = {
    "lab/static": "jupyterlab",
    "kernels/python3": "ipykernel",
    "labextensions/@jupyter-widgets/jupyterlab-manager": "jupyterlab-widgets",
    "labextensions/anywidget": "anywidget",
}


def check() -> Check:
    from jupyter_core.paths import jupyter_path

    missing = [package for part, package in _PARTS.items() if not any(map(os.path.isdir, jupyter_path(part)))]
    if missing:
        fix = shlex.join([sys.executable, "-m", "pip", "install", "--force-reinstall", "--no-deps", *missing])
        message = f"It cannot show the workbench: the files of {' and '.join(missing)} are missing. Run `{fix}`."
        return Check(name="jupyterlab", status="fail", message=message)
    message = f"JupyterLab {metadata.version('jupyterlab')} has the workbench's widgets. `ascientist lab` opens it."
    return Check(name="jupyterlab", status="ok", message=message)


def serve(workspace: Workspace, options: Sequence[str]) -> int:
    folder = workspace.start_study().folder
    if not (folder / NOTEBOOK).exists():  # it is the researcher's from then on
        files.write(folder / NOTEBOOK, (shipped("notebooks") / NOTEBOOK).read_bytes())
    own = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{NOTEBOOK}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container, where there is no other user
        own.append("--allow-root")
    given = {option.partition("=")[0] for option in options}
    own = [option for option in own if option.partition("=")[0] not in given]
    command = [sys.executable, "-P", "-m", "jupyterlab", *own, *options]
    # So that the kernel is this Python, which has ascientist, even where the user has a python3 kernel of their own.
    variables = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"}
    variables.pop(AGENT_VARIABLE, None)  # the workbench is a person's, whoever starts it
    with tempfile.TemporaryDirectory(prefix="ascientist-") as settings:
        files.write(Path(settings, "labconfig", "default_setting_overrides.json"), json.dumps(_DEFAULTS))
        for name, first in (("PATH", str(Path(sys.executable).parent)), ("JUPYTER_CONFIG_PATH", settings)):
            variables[name] = os.pathsep.join(filter(None, [first, variables.get(name)]))
        with subprocess.Popen(command, cwd=folder, env=variables, stdout=2) as server:
            try:
                return server.wait()
            except KeyboardInterrupt:
                server.terminate()
                server.wait()
                return 0
