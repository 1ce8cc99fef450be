# %%
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline

from ascientist import lab

VOCAB = np.array([f"w{i}" for i in range(200)])
QUEUE_SHARE = [0.45, 0.22, 0.15, 0.10, 0.08]


def tickets(rng, n=600):
    base = 1 / np.arange(5, len(VOCAB) + 5) ** 0.7
    topics = base * np.exp(0.6 * rng.normal(size=(len(QUEUE_SHARE), len(VOCAB))))
    topics /= topics.sum(axis=1, keepdims=True)
    queue = rng.choice(len(QUEUE_SHARE), n, p=QUEUE_SHARE)
    texts = [" ".join(rng.choice(VOCAB, 25, p=topics[q])) for q in queue]
    return np.array(texts, dtype=object), queue


def run(trial, classifier):
    train, test, y_train, y_test = trial.split(*tickets(trial.rng))
    model = Pipeline([("tfidf", TfidfVectorizer()), ("clf", classifier)]).fit(train, y_train)
    return {"accuracy": model.score(test, y_test)}


@lab.condition
def logistic(trial):
    return run(trial, LogisticRegression(max_iter=500))


@lab.condition
def network(trial):
    return run(trial, MLPClassifier((32,), solver="lbfgs", alpha=0.3, max_iter=100, random_state=trial.seed))
