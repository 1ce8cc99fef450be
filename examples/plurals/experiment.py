# %%
import re

from ascientist import lab

RULES = {r"(s|x|z|ch|sh)$": r"\1es", r"([^aeiou])y$": r"\1ies", r"fe?$": "ves"}


@lab.mechanism(off=lambda noun: noun + "s")
def respell(noun):
    for ending, plural in RULES.items():
        if re.search(ending, noun):
            return re.sub(ending, plural, noun)
    return noun + "s"


# %%
@lab.condition
def add_s(trial):
    return {"prediction": trial.item["noun"] + "s"}


@lab.condition
def rules(trial):
    return {"prediction": respell(trial.item["noun"])}
