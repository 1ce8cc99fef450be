# %%
from sklearn.datasets import load_wine
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from ascientist import lab

X, y = load_wine(return_X_y=True)


def tuned_accuracy(trial, estimator, grid):
    X_train, X_test, y_train, y_test = trial.split(X, y)
    search = GridSearchCV(estimator, grid, cv=3).fit(X_train, y_train)
    return {"accuracy": search.score(X_test, y_test)}


@lab.condition
def svm(trial):
    return tuned_accuracy(trial, SVC(), {"C": [1, 10]})


@lab.condition
def extra_trees(trial):
    return tuned_accuracy(trial, ExtraTreesClassifier(15, random_state=trial.seed), {"max_features": [2, 4]})
