# %%
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from ascientist import lab

FEATURES = ["jitter", "shimmer", "hnr", "rpde", "dfa", "ppe", "f0", "spread"]
SHIFT = np.array([0.6, 0.6, -0.5, 0.3, 0.0, 0.4, 0.0, 0.0])


def recordings(rng, speakers=60, vowels=8):
    frames = []
    for s in range(speakers):
        diagnosis = s % 2
        voice = rng.normal(size=len(FEATURES)) + diagnosis * SHIFT
        frames.append(np.column_stack([rng.normal(voice, 0.45, (vowels, len(FEATURES))), np.full(vowels, diagnosis)]))
    return pd.DataFrame(np.vstack(frames), columns=FEATURES + ["diagnosis"])


def assess(trial, classifier, grid):
    df = recordings(trial.rng)
    X_train, X_test, y_train, y_test = trial.split(df[FEATURES], df["diagnosis"])
    pipe = Pipeline([("scale", StandardScaler()), ("clf", classifier)])
    return {"accuracy": GridSearchCV(pipe, grid, cv=3).fit(X_train, y_train).score(X_test, y_test)}


@lab.condition
def logistic(trial):
    return assess(trial, LogisticRegression(), {"clf__C": [0.03, 0.3, 3]})


@lab.condition
def neighbours(trial):
    return assess(trial, KNeighborsClassifier(), {"clf__n_neighbors": [3, 9, 27]})
