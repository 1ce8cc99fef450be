# ---- smoothing ----
LEVEL_GAIN = 0.35
SLOPE_GAIN = 0.2
SLOPE_DECAY = 0.9  # per hour

# ---- temperature compensation ----
TEMP_COEF = 0.6  # ppm/K
TEMP_REF = 20.0  # degC
