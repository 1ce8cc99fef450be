"""A researcher's own hypotheses about a table, in a YAML file."""

from pathlib import Path
from typing import Any

from ascientist.errors import InputError, suggest
from ascientist.experiments.explorer.hypotheses import Stated
from ascientist.text import read_pasted
from ascientist.yaml_text import YamlError, typed_document

MOST_HYPOTHESES = 100
_KEYS = ("derive", "claims")

TEMPLATE = """\
# State what you expect, and then test it once:
#   {command}
# The fewer claims, the better each one's chance.

# derive:                     # new columns, each from its own row
#   log_income: log(income)
#   smokes: smoker == "yes"
#   tall: "`body height` > 180"
claims:
  # - {{test: association, outcome: weight, predictor: log_income, direction: negative, adjust: [age]}}
  # - {{test: groups, outcome: smokes, by: region, treatment: north, baseline: south, where: {{sex: female}}}}
  # - {{test: moderation, outcome: weight, predictor: age, moderator: sex, levels: [female, male], direction: positive}}
"""


def read_hypotheses(path: Path) -> list[Stated]:
    """The file has `claims` as a plan has them, and perhaps `derive`. A bare list is taken for the claims."""
    try:
        written, _ = typed_document(read_pasted(path), max_values=20_000)
    except YamlError as error:
        raise InputError(f"{path} line {error.line}: {error.sentence}") from error
    written = {"claims": written} if isinstance(written, list) else written or {}
    if not isinstance(written, dict):
        raise InputError(f'{path} has no claims. List them under "claims", as a plan does.')
    for key in written:
        if key not in _KEYS:
            raise InputError(
                f'{path} has the key "{key}", which a file of hypotheses cannot; {suggest(str(key), _KEYS)}'
            )
    claims, derive = written.get("claims"), written.get("derive") or {}
    if not (claims and isinstance(claims, list) and all(isinstance(claim, dict) for claim in claims)):
        raise InputError(f'{path} has no list under "claims". Write each as in - {{test: association, outcome: ...}}.')
    if len(claims) > MOST_HYPOTHESES:
        raise InputError(f"{path} has {len(claims):,} claims, and the limit is {MOST_HYPOTHESES}. Keep the likeliest.")
    if not isinstance(derive, dict) or not all(isinstance(formula, str) for formula in derive.values()):
        raise InputError(f'In {path}, "derive" must give each new column a formula, as in log_income: log(income).')
    for place, claim in enumerate(claims, 1):
        if any(isinstance(key, int) for key in claim):
            raise InputError(f"{path}, claim {place}: a comma ends a value there. Write a number as 2.5, not as 2,5.")
    formulas = {str(name): formula for name, formula in derive.items()}
    return [_stated(claim, formulas) for claim in claims]


def _stated(claim: dict[str, Any], formulas: dict[str, str]) -> Stated:
    """Its author's words go to the idea, so that a report has only those that were computed."""
    keys = {key: value for key, value in claim.items() if key != "hypothesis"}
    if keys.get("test") == "groups" and keys.get("direction") in ("positive", "negative"):
        direction = keys.pop("direction")
        if direction == "negative":  # a claim of groups says that its treatment is the higher
            keys["treatment"], keys["baseline"] = keys.get("baseline"), keys.get("treatment")
    return Stated(keys, formulas, str(claim.get("hypothesis") or ""))
