import argparse
import json
from statistics import fmean

from bloodbank import simulate
from instances import draw_hospitals
from policy import Policy

p = argparse.ArgumentParser()
p.add_argument("seed", type=int)
p.add_argument("--hospitals", type=int, default=30)
a = p.parse_args()

results = [simulate(site, demand, Policy(site)) for site, demand in draw_hospitals(a.seed, a.hospitals)]

costs = [r["cost"] for r in results]
print(f"{len(results)} hospitals, cost from {min(costs):.3f} to {max(costs):.3f}")
print(json.dumps({k: round(fmean(r[k] for r in results), 5) for k in results[0]}))
