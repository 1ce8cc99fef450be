"""A small table with a known relation, and a model's hypotheses about it."""

import random


def garden(rows=300):
    """Height goes with water. Within a bed it goes with less shade, and over all beds with more."""
    draw = random.Random(0)
    lines = ["bed,water,shade,height,label"]
    for _ in range(rows):
        bed, water, shade = draw.randrange(2), draw.gauss(0, 1), draw.gauss(0, 1)
        height = 2 * water - shade + 12 * bed + draw.gauss(0, 1)
        lines.append(f"{'ab'[bed]},{water:.3f},{shade + 4 * bed:.3f},{height:.3f},{draw.gauss(0, 1):.3f}")
    return "\n".join(lines) + "\n"


def hypotheses(*predictors):
    empty = {"treatment": "", "baseline": "", "moderator": "", "levels": [], "adjust": [], "where": [], "derive": []}
    claim = {"reason": "It shows.", "test": "association", "outcome": "height", "direction": "positive", **empty}
    return {"notes": "Done.", "cells": [], "hypotheses": [claim | {"predictor": name} for name in predictors]}
