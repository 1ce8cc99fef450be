"""The code that computes a claim's interval in its notebook: first by hand, and then by the verdict's own test.

The host executes this code, so a plan's text enters it only as a literal, and never as a name or a comment.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ascientist.lab.factors import DATASET, in_words
from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.base import Contrast, Kind, Term, Where
from ascientist.lab.kinds.correlation import Correlation
from ascientist.lab.kinds.groups import Groups
from ascientist.lab.kinds.moderation import Moderation
from ascientist.lab.kinds.scope import only
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.claim_answers import deciding_comparison, deciding_setting
from ascientist.records.runs.finding import ClaimResult
from ascientist.reports.notebook.checked_rows import CheckedRows

_MOST_CELLS = 2_000_000  # rows times terms of a regression by hand


class IntervalCode(NamedTuple):
    about: str  # plain text
    source: str


def interval_code(rows: CheckedRows, number: int) -> IntervalCode:
    plan, claim = rows.plan, rows.claims[number - 1]
    kind, setting = deciding_comparison(claim), deciding_setting(claim)
    where = {**claim.scope.where, **only(setting or {})}
    if obstacle := _obstacle(rows, claim, kind, where):
        about = f"Computes the interval of claim {number} by the verdict's test. No plain formula gives it: {obstacle}."
        return IntervalCode(about, f"print(rows.test({number}))")
    if isinstance(kind, Groups | Association):
        formula, lines = "least squares", _regression(kind, where, plan.design.cluster)
    elif isinstance(kind, Correlation):
        formula, lines = "Fisher's transformation", _correlation(kind, where)
    else:
        formula, lines = "Student's t", _mean(plan, claim, kind, where)
    about = f"Computes the interval of claim {number} by hand with {formula}, and then by the verdict's test."
    if chosen := [words for words in (claim.pair, in_words(setting or {})) if words]:
        about += f" By hand it takes only what decided this run: {', at '.join(chosen)}."
        about += " The verdict's test allows for that choice."
    return IntervalCode(about, "\n".join([*lines, f"print(rows.test({number}, by_hand=(low, high)))"]))


def _obstacle(rows: CheckedRows, claim: ClaimResult, kind: Kind, where: Where) -> str | None:
    plan = rows.plan
    if None in claim.ci or claim.ci[0] == claim.ci[1] or claim.method.startswith("no test"):
        return "the rows are too few, or too much alike"
    if claim.across:
        return f"each level of {claim.across} is one observation, and the levels are ranked"
    if claim.at_least and deciding_setting(claim) is None:
        return "it counts the settings in which the claim holds"
    if len(plan.design.tables) > 1 and (claim.factor == DATASET or len(where.get(DATASET, plan.design.tables)) > 1):
        return "it joins data sets that have rows of their own"
    if isinstance(kind, Correlation) and (plan.factors or plan.design.kind == "prediction"):
        return "it joins the correlations of several settings or seeds"
    if claim.weights:
        return "the rows have weights"
    if isinstance(kind, Groups | Association):
        table = rows.table(kind.columns(), where)
        terms = sum(table[name].nunique() if table[name].dtype.kind not in "biuf" else 1 for name in kind.adjust)
        if claim.relative:
            return "it is a share of the baseline's mean, whose error counts too"
        if plan.design.cluster in kind.adjust or len(table) * terms > _MOST_CELLS:
            return "the regression has a term for each cluster, or very many others"
    return None


def _mean(plan: Plan, claim: ClaimResult, kind: Kind, where: Where) -> list[str]:
    sign = 1 if plan.metrics[claim.metric].better == "higher" else -1
    contrasts = kind.contrasts(sign)
    terms = [term for contrast in contrasts for term in contrast.terms]
    names = {repr(term[1:]): _variable(kind, term, place) for place, term in enumerate(terms, 1)}

    def arguments(term: Term) -> str:
        return _literals(term.condition, claim.metric, where={**where, **(term.at or {})})

    noun = claim.unit if claim.unit in ("trial", "item", "forecast") else "row"
    lines = [f"{names[repr(term[1:])]} = rows.values({arguments(term)})" for term in terms]
    effect = " + ".join(_contrast(contrast, names, claim.relative, len(contrasts) > 1) for contrast in contrasts)
    if origin := kind.origin(sign):
        effect += f" - {origin!r}" if origin > 0 else f" + {-origin!r}"
    meaning = "" if kind.two_sided else ", above zero where it favours the claim"
    lines += [
        "",
        f"# One for each {noun}{meaning}",
        f"effects = {effect}",
        "estimate, n = effects.mean(), len(effects)",
    ]
    if claim.clusters:
        lines += [
            f"totals = np.bincount(rows.clusters({arguments(terms[0])}), effects - estimate)  # of each cluster",
            "error = np.sqrt(np.sum(totals**2) * len(totals) / (len(totals) - 1)) / n",
            "reach = t_quantile(len(totals) - 1, 0.975) * error",
        ]
    else:
        if claim.resampled:
            lines += [
                f"overlap = rows.test_share({_literals(claim.metric, where=where)})  # the splits share their rows",
                "error = effects.std(ddof=1) * np.sqrt(1 / n + overlap)  # Nadeau and Bengio's correction",
            ]
        else:
            lines.append("error = effects.std(ddof=1) / np.sqrt(n)")
        lines.append("reach = t_quantile(n - 1, 0.975) * error")
    lines.append("low, high = estimate - reach, estimate + reach")
    if kind.two_sided:
        room = f"{claim.margin!r} - max(-low, high), {claim.margin!r} - max(0, low, -high)"
        lines.append(f"low, high = {room}  # the room that this leaves inside the margin")
    return lines


def _variable(kind: Kind, term: Term, place: int) -> str:
    if not hasattr(kind, "treatment"):
        return "values" if kind.test == "threshold" else f"values_{place}"
    side = "treated" if term.condition == kind.treatment else "control"
    return f"{side}_{(place + 1) // 2}" if term.at else side


def _contrast(contrast: Contrast, names: dict[str, str], relative: bool, is_one_of_several: bool) -> str:
    parts = []
    for term in sorted(contrast.terms, key=lambda term: term.weight < 0):
        name, size = names[repr(term[1:])], abs(term.weight)
        if size:
            parts.append(f"{'-' if term.weight < 0 else '+'} {name if size == 1 else f'{size:.12g} * {name}'}")
    source = " ".join(parts).removeprefix("+ ")
    if relative and contrast.base:
        return f"({source}) / abs({names[repr(contrast.base[1:])]}.mean())"
    return f"({source})" if is_one_of_several else source


def _correlation(kind: Correlation, where: Where) -> list[str]:
    negated = "-" if kind.direction == "negative" else ""
    return [
        f"x = rows.values({_literals(kind.condition, kind.x, where=where)})",
        f"y = rows.values({_literals(kind.condition, kind.y, where=where)})",
        "",
        f"estimate = {negated}np.corrcoef(x, y)[0, 1]  # above zero where it favours the claim",
        "reach = 1.959964 / np.sqrt(len(x) - 3)",
        "low, high = np.tanh(np.arctanh(estimate) - reach), np.tanh(np.arctanh(estimate) + reach)",
    ]


def _regression(kind: Groups | Association, where: Where, cluster: str | None) -> list[str]:
    columns = list(dict.fromkeys([*kind.columns(), *filter(None, [cluster])]))
    if isinstance(kind, Groups):
        where = {**where, kind.by: [kind.treatment, kind.baseline]}
        predictor = f"rows.in_group(table[{kind.by!r}], {kind.treatment!r})  # true in the treatment's group"
    elif isinstance(kind, Moderation):
        moderator = f"table[{kind.moderator!r}]"
        if kind.levels:
            where = {**where, kind.moderator: kind.levels}
            moderator = f"rows.in_group({moderator}, {kind.levels[1]!r})"
        sides = [f"table[{kind.predictor!r}].astype(float)", moderator]
        predictor = f"{'-' if kind.direction == 'negative' else ''}{' * '.join(sides)}"
    elif kind.direction == "negative":
        predictor = f"-table[{kind.predictor!r}].astype(float)  # negated, since the claim is of a fall"
    else:
        predictor = f"table[{kind.predictor!r}]"
    lines = [f"table = rows.table({_literals(columns, where=where)})", f"predictor = {predictor}"]
    terms = "predictor, np.ones(len(table))"
    if isinstance(kind, Moderation):
        terms += f", {', '.join(sides)}"
    if kind.adjust:
        lines.append(f"adjustment = pd.get_dummies(table[{list(kind.adjust)!r}], drop_first=True)")
        terms += ", adjustment"
    errors = ""
    if cluster:
        errors = f'cov_type="cluster", cov_kwds={{"groups": table[{cluster!r}].factorize()[0]}}, use_t=True'
    return [
        *lines,
        f"terms = np.column_stack([{terms}]).astype(float)",
        "",
        f"fit = OLS(table[{kind.outcome!r}].to_numpy(float), terms).fit({errors})",
        "low, high = fit.conf_int(alpha=0.05)[0]  # of the predictor's coefficient",
    ]


def _literals(*values: str | Sequence[str], where: Where) -> str:
    return ", ".join([*map(repr, values), *([f"where={dict(where)!r}"] if where else [])])
