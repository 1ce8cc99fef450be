# %%
import pandas as pd
from scipy import stats

from ascientist import lab

STUDIES = 1000


def coverage(rng, equal_var):
    sd, delta = rng.uniform(2, 4), rng.uniform(-1, 1)
    small, large = rng.normal(delta, sd, (STUDIES, 10)), rng.normal(0, 1, (STUDIES, 40))
    ci = stats.ttest_ind(small, large, axis=1, equal_var=equal_var).confidence_interval(0.95)
    table = pd.DataFrame({"low": ci.low, "high": ci.high})
    covered = table.low.le(delta) & table.high.ge(delta)
    return {"coverage_gap": abs(float(covered.mean()) - 0.95)}


@lab.condition
def pooled(trial):
    return coverage(trial.rng, equal_var=True)


@lab.condition
def welch(trial):
    return coverage(trial.rng, equal_var=False)
