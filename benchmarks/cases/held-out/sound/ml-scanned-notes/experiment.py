# %%
import string

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import MultinomialNB

from ascientist import lab

LETTERS = np.array(list(string.ascii_lowercase))
ALPHAS = [0.03, 0.3, 1.0, 3.0]


def notes(rng, n=400, classes=4, vocabulary=120):
    lexicon = rng.choice(LETTERS, (vocabulary, 8))
    usage = rng.dirichlet(np.full(vocabulary, 0.5), classes)
    labels = rng.integers(classes, size=n)
    texts = []
    for label in labels:
        clean = lexicon[rng.choice(vocabulary, 8, p=usage[label])]
        read = np.where(rng.random(clean.shape) < 0.2, rng.choice(LETTERS, clean.shape), clean)
        texts.append(" ".join(map("".join, read.tolist())))
    return np.array(texts, dtype=object), labels


def choose_alpha(X, y):
    folds = list(StratifiedKFold(3).split(X, y))
    return max(ALPHAS, key=lambda a: sum(MultinomialNB(alpha=a).fit(X[i], y[i]).score(X[j], y[j]) for i, j in folds))


def evaluate(trial, vectorizer):
    train, test, y_train, y_test = trial.split(*notes(trial.rng))
    X = vectorizer.fit_transform(train)
    model = MultinomialNB(alpha=choose_alpha(X, y_train)).fit(X, y_train)
    return {"accuracy": model.score(vectorizer.transform(test), y_test)}


@lab.condition
def words(trial):
    return evaluate(trial, CountVectorizer())


@lab.condition
def trigrams(trial):
    return evaluate(trial, CountVectorizer(analyzer="char_wb", ngram_range=(3, 3)))
