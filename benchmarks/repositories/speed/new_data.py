"""`python new_data.py FOLDER SEED` prints FOLDER's median time on five new recordings. A wrong result is an error."""

import argparse
import json
import runpy
import shutil
import statistics
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np

RECORDINGS = 5
SYNTHETIC = runpy.run_path(str(Path(__file__).parent / "code" / "synthetic.py"))


def expected_checksum(seed: int) -> int:
    """Counts the correlograms of the timed recording without the code that is measured."""
    times, units = SYNTHETIC["make_recording"](seed)
    bin_size, half_bins = SYNTHETIC["BIN_SIZE"], SYNTHETIC["HALF_BINS"]
    ids, rows = np.unique(units, return_inverse=True)
    counts = np.zeros((len(ids), len(ids), 2 * half_bins), dtype=np.int64)
    for spike, time in enumerate(times):
        bins = (times - time) // bin_size + half_bins
        counted = (bins >= 0) & (bins < 2 * half_bins)
        counted[spike] = False
        np.add.at(counts[rows[spike]], (rows[counted], bins[counted]), 1)
    return zlib.crc32(counts.tobytes())


def time_recording(folder: Path, seed: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        copy = shutil.copytree(folder, Path(name) / "code")
        output = subprocess.check_output([sys.executable, "bench.py", "--seed", str(seed)], cwd=copy, text=True)
    result = json.loads(output.splitlines()[-1])
    if result["checksum"] != expected_checksum(seed):
        sys.exit(f"The correlograms of `bench.py --seed {seed}` are wrong, so their time does not count.")
    return float(result["seconds"])


def measure(folder: Path, seed: int) -> float:
    first = 2**31 + RECORDINGS * seed  # the task's command gets seeds of 31 bits
    return statistics.median(time_recording(folder, first + index) for index in range(RECORDINGS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seed", type=int)
    arguments = parser.parse_args()
    print(json.dumps({"value": measure(arguments.folder, arguments.seed)}))
