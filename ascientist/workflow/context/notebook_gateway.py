"""The gateway of a notebook that is run by hand: one JSON line in for each new model call, and one out.

It reads no study.toml, since the notebook's folder may be a stranger's. The default limits hold for each kernel.
"""

import json
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from ascientist.errors import AscientistError
from ascientist.models.gateway import Gateway, Live
from ascientist.workflow.context.workspace import Workspace


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="ascientist-") as folder:
        workspace = Workspace(Path(folder), quiet=True)
        gateway = Gateway(Live(workspace.settings, workspace.start_study().calls, "by hand", workspace.connect))
        for line in sys.stdin:
            try:
                with redirect_stdout(sys.stderr):
                    answer = gateway.answer(json.loads(line))
            except AscientistError as error:
                answer = {"error": str(error)}
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
