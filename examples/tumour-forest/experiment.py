# %%
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from ascientist import lab


def predict(trial, model):
    features, labels = trial.train.drop(columns=trial.target), trial.train[trial.target]
    wrong = trial.rng.random(len(labels)) < trial.setting["wrong_labels"]
    first, second = trial.classes
    swapped = labels.map({first: second, second: first})
    return model.fit(features, labels.mask(wrong, swapped)).predict(trial.test)


# %%
@lab.condition
def tree(trial):
    return predict(trial, DecisionTreeClassifier(random_state=trial.seed))


@lab.condition
def forest(trial):
    return predict(trial, RandomForestClassifier(30, random_state=trial.seed))
