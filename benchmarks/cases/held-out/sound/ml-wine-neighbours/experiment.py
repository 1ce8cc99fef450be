# %%
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from ascientist import lab

X, y = load_wine(return_X_y=True)


def evaluate(trial, scaler):
    X_train, X_test, y_train, y_test = trial.split(X, y)
    pipe = Pipeline([("scale", scaler), ("knn", KNeighborsClassifier())])
    search = GridSearchCV(pipe, {"knn__n_neighbors": [1, 5, 11, 21]}, cv=3).fit(X_train, y_train)
    return {"accuracy": search.score(X_test, y_test)}


@lab.condition
def raw(trial):
    return evaluate(trial, "passthrough")


@lab.condition
def standardised(trial):
    return evaluate(trial, StandardScaler())
