import numpy as np

SPAN_PPM = 400.0
SPAN_PER_K = 1.5e-3
ZEROED_AT_K = 293.15

# ---- noise shaping filter ----
NUM = (1.0, -1.487, 0.585)
DEN = (1.0, -1.9, 0.9)


def shape_noise(x):
    # direct form II transposed
    out = []
    z1 = z2 = 0.0
    for v in x.tolist():
        y = NUM[0] * v + z1
        z1 = NUM[1] * v - DEN[1] * y + z2
        z2 = NUM[2] * v - DEN[2] * y
        out.append(y)
    return np.array(out)


def run_sensor(rng, hours):
    # ---- housing temperature ----
    day = 2 * np.pi * np.arange(hours) / 24 + rng.uniform(0, 2 * np.pi)
    temp_k = rng.normal(294.0, 2.0) + rng.uniform(1.0, 4.0) * np.sin(day) + rng.normal(0, 0.3, hours)

    # ---- baseline ----
    noise_ppm = rng.uniform(1.5, 3.0) * rng.standard_t(5, hours)
    offset_ppm = shape_noise(noise_ppm) + SPAN_PPM * SPAN_PER_K * (temp_k - ZEROED_AT_K)

    return offset_ppm.tolist(), (temp_k - 273.15).tolist()
