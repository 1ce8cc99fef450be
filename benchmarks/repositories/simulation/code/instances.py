# Random problem instances.

import math
import random
from collections import namedtuple

DAYS = 26 * 7
WEEK = (1.25, 1.2, 1.1, 1.15, 1.2, 0.6, 0.5)  # Mon..Sun

# What the blood bank knows about itself. Costs are per unit, except c_order (per delivery).
Site = namedtuple("Site", "shelf_life lead_time c_short c_waste c_hold c_order")


def poisson(rng, lam):
    k, t = 0, rng.expovariate(1.0)
    while t < lam:
        k += 1
        t += rng.expovariate(1.0)
    return k


def draw_hospital(rng):
    site = Site(
        shelf_life=rng.choice([3, 4, 5]),
        lead_time=rng.choice([1, 1, 2]),
        c_short=rng.uniform(3.0, 12.0),
        c_waste=rng.uniform(1.5, 4.0),
        c_hold=0.05,
        c_order=rng.uniform(0.0, 2.0),
    )
    size = math.exp(rng.uniform(math.log(4), math.log(25)))
    elective = rng.uniform(0.3, 1.0)
    shape = rng.uniform(6, 30)

    demand, x = [], 0.0
    for t in range(DAYS):
        x = 0.96 * x + rng.gauss(0, 0.06)
        lam = size * math.exp(x) * (1 + elective * (WEEK[t % 7] - 1))
        demand.append(poisson(rng, lam * rng.gammavariate(shape, 1 / shape)))
    return site, demand


def draw_hospitals(seed, n):
    rng = random.Random(seed)
    return [draw_hospital(rng) for _ in range(n)]
