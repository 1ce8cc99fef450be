import argparse
import json

import numpy as np
from predictor import predict_offset
from rack import run_sensor

HOLD_OVER_H = 12

cli = argparse.ArgumentParser()
cli.add_argument("-s", "--seed", type=int, default=1)
cli.add_argument("-n", "--sensors", type=int, default=16)
args = cli.parse_args()

rng = np.random.default_rng(args.seed)
errors_ppm = []
for _ in range(args.sensors):
    logged_h = int(rng.integers(2 * 168, 6 * 168))
    offsets, temps = run_sensor(rng, logged_h + HOLD_OVER_H)
    predicted = predict_offset(offsets[:logged_h], temps[:logged_h], HOLD_OVER_H, temps[-1])
    errors_ppm.append(float(predicted) - offsets[-1])

print(f"sensors: {args.sensors}   bias: {np.mean(errors_ppm):+.2f} ppm   worst: {np.max(np.abs(errors_ppm)):.2f} ppm")
print(json.dumps({"mae": float(np.mean(np.abs(errors_ppm)))}))
