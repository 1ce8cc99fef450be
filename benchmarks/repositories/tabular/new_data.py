"""`python new_data.py FOLDER SEED` trains FOLDER on 70% of the table and prints its RMSE on 10,000 new rows."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from generate import TABLE, TARGET, dwellings


def measure(folder: Path, seed: int) -> float:
    rng = np.random.default_rng(2**31 + seed)  # beyond the seed of the committed table
    train = pd.read_csv(TABLE).sample(frac=0.7, random_state=rng)
    test = dwellings(10_000, rng)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        copy = shutil.copytree(folder, scratch / "code")
        train.to_csv(scratch / "train.csv", index=False)
        test.drop(columns=TARGET).to_csv(scratch / "test.csv", index=False)
        files = ["--train", f"{scratch}/train.csv", "--test", f"{scratch}/test.csv", "--out", f"{scratch}/out.csv"]
        command = [sys.executable, "train.py", *files, "--seed", str(seed)]
        subprocess.run(command, cwd=copy, stdout=subprocess.DEVNULL, check=True)
        predictions = pd.read_csv(scratch / "out.csv").to_numpy(float)
    if predictions.shape != (len(test), 1) or not np.isfinite(predictions).all():
        sys.exit(f"train.py must write one finite number for each of the {len(test)} test rows.")
    return float(np.sqrt(np.mean((predictions[:, 0] - test[TARGET].to_numpy()) ** 2)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seed", type=int)
    arguments = parser.parse_args()
    print(json.dumps({"value": measure(arguments.folder, arguments.seed)}))
