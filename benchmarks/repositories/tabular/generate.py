"""Makes the synthetic table of dwellings. `python generate.py` writes the one that the repository holds."""

from pathlib import Path

import numpy as np
import pandas as pd

TABLE = Path(__file__).parent / "code" / "data" / "dwellings.csv"
TARGET = "heat_mwh"
EXPOSED_WALL = {"flat": 0.45, "terrace": 0.7, "semi": 0.95, "detached": 1.25}
EFFICIENCY = {"gas": 0.88, "oil": 0.78, "electric": 1.0, "district": 0.96}
WINDOW_LOSS = {"single": 0.75, "double": 0.4, "triple": 0.22}
WIND = {"coast": 1.1, "valley": 0.95, "upland": 1.08, "city": 0.92}


def dwellings(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draws independent dwellings, each with its yearly use of heat."""
    kind = pd.Series(rng.choice(list(EXPOSED_WALL), rows, p=[0.3, 0.25, 0.25, 0.2]))
    region = pd.Series(rng.choice(list(WIND), rows))
    heating = pd.Series(rng.choice(list(EFFICIENCY), rows, p=[0.5, 0.15, 0.2, 0.15]))
    year = np.clip(2022 - rng.gamma(2.2, 24, rows), 1880, 2021).astype(int)
    older_glazing = rng.choice(list(WINDOW_LOSS), rows, p=[0.3, 0.62, 0.08])
    glazing = pd.Series(np.where(year > 1995, rng.choice(["double", "triple"], rows), older_glazing))
    area = (kind.map({"flat": 62, "terrace": 88, "semi": 105, "detached": 145}) * rng.lognormal(0, 0.25, rows)).round()
    occupants = 1 + rng.poisson(area / 65)
    loft = np.clip(rng.normal(np.where(year > 1995, 240, 110), 80), 0, 400).round(-1)
    degree_days = region.map({"coast": 2150, "valley": 2500, "upland": 3000, "city": 2250}) + rng.normal(0, 220, rows)
    thermostat = (2 * rng.normal(20, 1.4, rows)).round() / 2
    facing = rng.integers(0, 360, rows)

    wall_loss = np.select([year < 1930, year < 1976, year < 1996], [1.35, 1.6, 0.85], 0.4)
    roof_loss = np.where(kind == "flat", 0.1, 0.95 / (1 + loft / 45))
    loss = wall_loss * kind.map(EXPOSED_WALL) + roof_loss + glazing.map(WINDOW_LOSS) + 0.35
    sun = 1 + 0.08 * np.cos(np.radians(facing))
    space = area * loss * region.map(WIND) * sun * (degree_days + 190 * (thermostat - 20)) * 24e-6
    heat = (space + 0.7 * occupants) / heating.map(EFFICIENCY) * rng.lognormal(0, 0.12, rows)

    table = pd.DataFrame(
        {
            "type": kind,
            "region": region,
            "year_built": year,
            "floor_m2": area.astype(int),
            "occupants": occupants,
            "heating": heating,
            "glazing": glazing,
            "loft_mm": pd.array(np.asarray(loft), dtype="Int64"),
            "thermostat": thermostat,
            "degree_days": degree_days.round().astype(int),
            "facing_deg": facing,
            "smart_meter": rng.integers(0, 2, rows),
            TARGET: heat.round(2),
        }
    )
    for column, share in {"loft_mm": 0.06, "thermostat": 0.04, "glazing": 0.02}.items():
        table[column] = table[column].mask(rng.random(rows) < share)
    return table


if __name__ == "__main__":
    dwellings(2000, np.random.default_rng(4107)).to_csv(TABLE, index=False)
