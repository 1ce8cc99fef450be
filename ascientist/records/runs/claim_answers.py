"""One claim as a question, and what was measured of it, in plain words."""

from dataclasses import replace

from ascientist.lab.factors import DATASET, Setting, level_text
from ascientist.lab.kinds.base import Kind, RowKind, Where
from ascientist.lab.kinds.scope import only
from ascientist.lab.kinds.wording import Scale, as_words
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Metric, Plan
from ascientist.records.runs.finding import ClaimResult
from ascientist.text import count, one_line

# The host's scores that count a share of the rows. Others lie between 0 and 1 too, as an AUC does, and are no rates.
_RATES = frozenset(
    {"accuracy", "balanced_accuracy", "precision", "precision_macro", "recall", "recall_macro"}
    | {"exact_match", "number_match", "choice_match"}
)


def scale_of(plan: Plan, claim: Claim) -> Scale:
    """Gives how the claim's numbers are read, from what the plan declares of its metric."""
    metric = plan.metrics.get(claim.metric)
    if metric is None:
        return Scale(share=claim.binary, relative=claim.relative)
    sign = 1 if metric.better == "higher" else -1
    return Scale(sign, is_a_rate(metric), claim.relative, only_metric=len(plan.metrics) == 1)


def claim_question(plan: Plan, claim: Claim) -> str:
    places = _where(claim.scope.where)
    if claim.at_least:
        places.append(f"in at least {count(claim.at_least, 'setting') if not claim.per else _levels(claim)}")
    if claim.across:
        places.append(f"for {_plural(claim.across)} in general")
    return sentence(", ".join([*places, claim.kind.question(scale_of(plan, claim))]), "?")


def claim_relation(claim: Claim) -> str:
    """States a claim about rows as what goes with what."""
    kind = claim.kind
    assert isinstance(kind, RowKind)
    return sentence(", ".join([*_where(claim.scope.where), kind.relation()]))


def claim_evidence(plan: Plan, claim: ClaimResult, opening: str = "") -> str:
    """Says what was measured, after an opening such as "as measured"."""
    if claim.ci == (None, None) and not claim.estimate:
        return sentence(f"there was {claim.method}" if claim.method.startswith("no test") else "nothing was estimated")
    found = deciding_comparison(claim).found(claim.estimate, claim.means, scale_of(plan, claim))
    places = [opening] if opening else []
    return " ".join([sentence(", ".join([*places, *_places(plan, claim), found])), *_on_the_choice(plan, claim)])


def claim_reason(plan: Plan, claim: ClaimResult) -> str:
    """Says why the verdict is what it is, where the measured effect does not make that plain."""
    low, high = claim.ci
    scale = scale_of(plan, claim)
    if claim.verdict == "support":
        return ""
    if low is None or high is None:
        return "Nothing shows how far off that may be." if claim.estimate else ""
    asked = f"the {scale.planned(claim.min_effect)} that the plan asked for"
    if claim.verdict == "reject":
        if claim.estimate <= 0:
            return ""
        return f"That is real, but less than {asked}." if low > 0 else f"That may be chance, and is less than {asked}."
    if low <= 0:
        return sentence(span) if (span := claim_span(plan, claim)) else ""
    if claim.estimate < claim.min_effect:
        return f"That is more than chance would give, but may be less than {asked}."
    return "With several claims tested at once, that could still be chance."


def claim_span(plan: Plan, claim: ClaimResult) -> str:
    """Words the 95% interval, with no capital and no end. An unbounded one, or one of no width, has no words."""
    low, high = claim.ci
    if low is None or high is None or low == high:
        return ""
    return claim.kind.span(low, high, scale_of(plan, claim))


def deciding_comparison(claim: ClaimResult) -> Kind:
    """Gives the claim between the two conditions whose estimate it has, where it compares several."""
    pairs = [pair for pair in claim.scope.pairs() if pair]
    named = [pair for pair in pairs if claim.pair == f"{pair['treatment']} against {pair['baseline']}"]
    return replace(claim.kind, **named[0]) if named else claim.kind


def deciding_setting(claim: ClaimResult) -> Setting | None:
    """Gives the setting whose estimate a claim with `at_least` has."""
    return next((part.setting for part in claim.parts if claim.at_least and part.estimate == claim.estimate), None)


def sentence(words: str, end: str = ".") -> str:
    """Gives the words a capital and an end. A name such as kNN keeps its case."""
    words = one_line(words)
    if words.partition(" ")[0].islower():
        words = words[0].upper() + words[1:]
    return words + end


def is_a_rate(metric: Metric) -> bool:
    if metric.score:
        return metric.score in _RATES
    return metric.binary or metric.range == (0, 1)


def _places(plan: Plan, claim: ClaimResult) -> list[str]:
    places = _where(claim.scope.where)
    if claim.at_least:
        setting = deciding_setting(claim)
        return places + (_where(only(setting)) if setting else ["in the setting that decides it"])
    if claim.across:
        # Gaps in both directions can cancel, and then no level is like the middle one.
        over = "on balance over" if claim.test == "equivalence" else "for a typical one of"
        return [*places, f"{over} {claim.trials:,} {_plural(claim.across)}"]
    if (settings := len(claim.scope.free_settings(plan.factors))) > 1:
        places.append(f"averaged over {count(settings, 'setting')}")
    return places


def _on_the_choice(plan: Plan, claim: ClaimResult) -> list[str]:
    """Says which of several settings, treatments and baselines the numbers are of, and how widely they hold."""
    sentences = []
    scope, held = claim.scope, sum(part.verdict == "support" for part in claim.parts)
    if claim.at_least and len(claim.parts) > 1:
        which = "best" if claim.at_least == 1 else f"weakest of the best {claim.at_least}"
        if claim.at_least == len(claim.parts):
            which = "weakest"
        counted = _plural(claim.per) if claim.per else "settings"
        sentences.append(f"Of {len(claim.parts):,} {counted}, that is the {which}.")
    elif claim.verdict == "support" and held < len(claim.parts):
        parts = "settings" if all(part.setting.keys() <= plan.factors.keys() for part in claim.parts) else "groups"
        sentences.append(f"Tested alone, {held or 'none'} of the {len(claim.parts):,} {parts} showed it clearly.")
    chosen = []
    if len(scope.treatments) > 1:
        chosen.append(f"the best of {len(scope.treatments)} treatments")
    if len(scope.baselines) > 1:
        chosen.append(f"the {'easiest' if scope.any_baseline else 'hardest'} of {len(scope.baselines)} baselines")
    if chosen and claim.pair:
        sentences.append(f"Those figures are for {' and '.join(chosen)}.")
    return sentences


def _where(where: Where) -> list[str]:
    parts = [as_words(f"{name} is {' or '.join(map(level_text, levels))}") for name, levels in where.items()]
    return [f"where {' and '.join(parts)}"] if parts else []


def _levels(claim: Claim) -> str:
    assert claim.at_least and claim.per
    if claim.per == DATASET:
        return count(claim.at_least, "data set")
    return f"{count(claim.at_least, 'level')} of {as_words(claim.per)}"


def _plural(factor: str) -> str:
    return "data sets" if factor == DATASET else f"levels of {as_words(factor)}"
