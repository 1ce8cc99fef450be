# %%
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ascientist import lab


def predict(trial, classifier):
    model = make_pipeline(StandardScaler(), classifier)
    return model.fit(trial.train.drop(columns="status"), trial.train.status).predict(trial.test)


@lab.condition
def logistic(trial):
    return predict(trial, LogisticRegression())


@lab.condition
def knn(trial):
    return predict(trial, KNeighborsClassifier(3))
