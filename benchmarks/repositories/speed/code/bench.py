"""Time the correlograms of one synthetic recording."""

import argparse
import json
import time
import zlib

import numpy as np
from spiketools import correlograms
from synthetic import BIN_SIZE, HALF_BINS, make_recording

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    times, units = make_recording(parser.parse_args().seed)

    tic = time.perf_counter()
    ccg = np.asarray(correlograms(times, units, BIN_SIZE, HALF_BINS), dtype=np.int64)
    toc = time.perf_counter()

    print(f"{len(times)} spikes, {len(ccg)} units, {ccg.sum()} pairs")
    print(json.dumps({"seconds": toc - tic, "checksum": zlib.crc32(ccg.tobytes())}))
