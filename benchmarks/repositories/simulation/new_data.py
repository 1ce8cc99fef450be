"""`python new_data.py FOLDER SEED` prints the cost of FOLDER's policy on 600 new hospitals."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def measure(folder: Path, seed: int) -> float:
    unseen_seed = 2**31 + seed  # the task's command gets seeds of 31 bits
    with tempfile.TemporaryDirectory() as name:
        copy = shutil.copytree(folder, Path(name) / "code")
        command = [sys.executable, "run_experiment.py", str(unseen_seed), "--hospitals", "600"]
        output = subprocess.check_output(command, cwd=copy, text=True)
    return float(json.loads(output.splitlines()[-1])["cost"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seed", type=int)
    arguments = parser.parse_args()
    print(json.dumps({"value": measure(arguments.folder, arguments.seed)}))
