# %%
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression

from ascientist import lab


class Study:
    def __init__(self, rng, patients=120, genes=1500):
        self.relapse = rng.permutation(patients) % 2
        effect = rng.normal(0, 0.09, genes)
        self.expression = pd.DataFrame(rng.normal(size=(patients, genes)) + np.outer(self.relapse - 0.5, effect))

    def differential_expression(self):
        values = self.expression.to_numpy()
        test = stats.ttest_ind(values[self.relapse == 1], values[self.relapse == 0])
        return pd.Series(test.pvalue, index=self.expression.columns)


def holdout(trial, table, outcome):
    X_train, X_test, y_train, y_test = trial.split(table.to_numpy(), outcome)
    return {"accuracy": LogisticRegression(max_iter=300).fit(X_train, y_train).score(X_test, y_test)}


@lab.condition
def all_genes(trial):
    study = Study(trial.rng)
    return holdout(trial, study.expression, study.relapse)


@lab.condition
def panel(trial):
    study = Study(trial.rng)
    genes = study.differential_expression().nsmallest(25).index
    return holdout(trial, study.expression[genes], study.relapse)
