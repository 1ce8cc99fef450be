import settings as cfg


def thermal_ppm(temp_c):
    return cfg.TEMP_COEF * (temp_c - cfg.TEMP_REF)


def predict_offset(offsets_ppm, temps_c, hours_ahead, temp_then_c):
    # offsets_ppm, temps_c: hourly log since installation
    # temp_then_c: housing temperature at the hour to be predicted
    level = 0.0
    slope = 0.0

    # ---- track ----
    for offset, temp in zip(offsets_ppm, temps_c, strict=True):
        slope *= cfg.SLOPE_DECAY
        expected = level + slope
        step = cfg.LEVEL_GAIN * (offset - thermal_ppm(temp) - expected)
        level = expected + step
        slope += cfg.SLOPE_GAIN * step

    # ---- extrapolate ----
    for _ in range(hours_ahead):
        slope *= cfg.SLOPE_DECAY
        level += slope

    return level + thermal_ppm(temp_then_c)
