# %%
import numpy as np
from sklearn.naive_bayes import MultinomialNB

from ascientist import lab

LABELLED, PER_ROUND, WORDS = 40, 80, 300


def reviews(rng, n=800):
    sentiment = rng.permutation(n) % 2
    category = rng.integers(6, size=n)
    logits = 0.7 * rng.normal(size=(6, WORDS))[category] + 0.22 * rng.normal(size=(2, WORDS))[sentiment]
    p = np.exp(logits)
    return rng.multinomial(50, p / p.sum(axis=1, keepdims=True)), sentiment


def train(X, y, rounds):
    used = np.arange(LABELLED)
    model = MultinomialNB().fit(X[used], y[used])
    for _ in range(rounds):
        pool = np.setdiff1d(np.arange(len(X)), used)
        confidence = model.predict_proba(X[pool]).max(axis=1)
        used = np.concatenate([used, pool[np.argsort(-confidence)[:PER_ROUND]]])
        model = MultinomialNB().fit(X[used], y[used])
    return model


def run(trial, rounds):
    X_train, X_test, y_train, y_test = trial.split(*reviews(trial.rng))
    return {"accuracy": train(X_train, y_train, rounds).score(X_test, y_test)}


@lab.condition
def supervised(trial):
    return run(trial, rounds=0)


@lab.condition
def self_trained(trial):
    return run(trial, rounds=4)
