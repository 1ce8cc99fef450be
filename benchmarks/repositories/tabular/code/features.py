import numpy as np

NUMERIC = ["year_built", "floor_m2", "occupants", "loft_mm", "thermostat", "degree_days", "facing_deg", "smart_meter"]
CATEGORICAL = ["type", "region", "heating", "glazing"]


def numeric_block(rows):
    return np.array([[float(r[c]) if r[c] else np.nan for c in NUMERIC] for r in rows])


class Encoder:
    """Survey rows (dicts of strings) -> design matrix."""

    def fit(self, rows):
        X = numeric_block(rows)
        self.mean_ = np.nanmean(X, axis=0)
        self.sd_ = np.nanstd(X, axis=0)
        self.levels_ = [(c, v) for c in CATEGORICAL for v in sorted({r[c] for r in rows}) if v]
        return self

    def transform(self, rows):
        Z = (numeric_block(rows) - self.mean_) / self.sd_
        Z[np.isnan(Z)] = 0.0  # unanswered -> sample mean
        dummies = np.array([[r[c] == v for c, v in self.levels_] for r in rows], dtype=float)
        return np.hstack([Z, dummies])
