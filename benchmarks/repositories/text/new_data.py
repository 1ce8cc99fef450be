"""`python new_data.py FOLDER SEED` trains FOLDER on its training set and prints its accuracy on 5,000 new requests."""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from generate import write_requests


def measure(folder: Path, seed: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        copy = shutil.copytree(folder, Path(name) / "code")
        # The new set lies outside the copy, so that code which reads data/test.tsv learns nothing of it.
        test = Path(name) / "new.tsv"
        write_requests(test, 5000, random.Random(2**31 + seed))
        command = [sys.executable, "evaluate.py", "--seed", str(seed), "--test", str(test)]
        output = subprocess.check_output(command, cwd=copy, text=True)
    return float(json.loads(output.splitlines()[-1])["accuracy"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seed", type=int)
    arguments = parser.parse_args()
    print(json.dumps({"value": measure(arguments.folder, arguments.seed)}))
