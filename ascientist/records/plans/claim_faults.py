"""Where a claim does not fit its plan."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ascientist.errors import suggest
from ascientist.lab.factors import Level, level_text
from ascientist.lab.kinds import FIRST_KINDS, ROW_KINDS
from ascientist.lab.kinds.scope import is_among
from ascientist.records.base import Location
from ascientist.records.plans.claim import SCOPE_KEYS, AnyOf, Claim
from ascientist.text import count

if TYPE_CHECKING:
    from ascientist.records.plans.plan import Plan

Faults = Iterator[tuple[Location, str]]
_NEEDS_VERSION = 'is new in version 2; put "version: 2" at the top of the plan.'


def claim_faults(claim: Claim, plan: "Plan") -> Faults:
    """Yields each fault with the key that has it. A check is left out where an earlier fault would only confuse it."""
    for checks in ((_of_the_version, _of_the_design), (_of_names, _of_the_scope, _of_levels), (_of_the_count,)):
        faults = [fault for check in checks for fault in check(claim, plan)]
        if faults:
            yield from faults
            return


def _of_the_version(claim: Claim, plan: "Plan") -> Faults:
    if plan.version > 1:
        return
    if type(claim.kind) not in FIRST_KINDS:
        yield ("test",), f"the test {claim.test} {_NEEDS_VERSION}"
    for key in SCOPE_KEYS:
        if getattr(claim, key):
            yield (key,), f'"{key}" {_NEEDS_VERSION}'
    for key in ("treatment", "baseline"):
        if not isinstance(getattr(claim, key), str):
            yield (key,), f"a claim with more than one {key} {_NEEDS_VERSION}"


def _of_the_design(claim: Claim, plan: "Plan") -> Faults:
    about_rows = isinstance(claim.kind, ROW_KINDS)
    if about_rows and plan.design.kind != "observations":
        fix = "declare design: {kind: observations, data: ...}, or compare conditions with test: difference."
        yield ("test",), f"the test {claim.test} is about the rows of a table; {fix}"
    elif plan.design.kind == "observations" and not about_rows:
        fix = "use test: groups, association or moderation."
        yield ("test",), f"the test {claim.test} is about conditions, which observations do not have; {fix}"


def _of_names(claim: Claim, plan: "Plan") -> Faults:
    conditions = {"treatment": claim.treatments(), "baseline": claim.baselines()} if claim.compared() else {}
    conditions |= {"condition": [claim.condition], "conditions": claim.conditions}
    for kind, known, named in (
        ("condition", list(plan.conditions), conditions),
        ("metric", list(plan.metrics), {"metric": [claim.metric], "x": [claim.x], "y": [claim.y]}),
        ("mechanism", list(plan.mechanisms), {"mechanism": [claim.mechanism or ""]}),
    ):
        for key, names in named.items():
            for name in names:
                if name and name not in known:
                    yield (key,), f'the claim names the {kind} "{name}"; {suggest(name, known)}'
    for key in claim.kind.needed_keys():
        if getattr(claim, key) in ("", []) and key != "conditions":
            yield (key,), f'"{key}" is empty; give it a value.'
    for reason in claim.impossibilities():
        yield (), reason


def _of_the_scope(claim: Claim, plan: "Plan") -> Faults:
    if claim.relative and not hasattr(claim.kind, "relative"):
        yield ("relative",), f'the test {claim.test} has no baseline to take a share of; remove "relative".'
    if claim.per and not claim.at_least:
        yield ("per",), '"per" names the factor whose levels "at_least" counts; add "at_least", or remove "per".'
    if isinstance(claim.treatment, AnyOf) and claim.treatment.same and not claim.at_least:
        yield ("treatment",), '"same" asks for one winner in all the settings that "at_least" counts; add that.'
    if isinstance(claim.baseline, AnyOf) and claim.baseline.same:
        yield ("baseline",), '"same" belongs to the treatment; remove it here.'
    if claim.per and claim.per == claim.across:
        yield ("across",), f'"{claim.per}" is both counted and generalised over; keep "at_least" or "across".'
    for key, name in _scoped_names(claim):
        if name in (claim.factor, claim.by, claim.outcome):
            yield (key,), f'the claim compares by "{name}", so "{key}" cannot name it too; remove it there.'
    for name, levels in claim.scope.where.items():
        if not levels:
            yield ("where", name), f'"where" lists no level of "{name}"; name one or more.'


def _of_levels(claim: Claim, plan: "Plan") -> Faults:
    if plan.design.kind == "observations":  # its columns are checked against the data
        return
    factors, known = plan.factors, [*plan.factors, *plan.design.by]
    for key, name in _scoped_names(claim):
        if name not in known:
            yield (key,), _unknown_factor(name, known)
    for name, levels in claim.scope.where.items():
        if name in factors:
            yield from ((("where", name), fault) for fault in _unknown_levels(name, levels, factors[name]))
    if not claim.factor:
        return
    if claim.factor not in factors:
        yield ("factor",), _unknown_factor(claim.factor, list(factors))
    elif len(claim.levels) != 2 or is_among(claim.levels[0], claim.levels[1:]):
        yield ("levels",), f'"levels" must be two different levels of "{claim.factor}", as in [low, high].'
    else:
        yield from ((("levels",), f) for f in _unknown_levels(claim.factor, claim.levels, factors[claim.factor]))


def _of_the_count(claim: Claim, plan: "Plan") -> Faults:
    scope, factors = claim.scope, plan.factors
    if not claim.at_least or (claim.per and claim.per not in factors):  # only the data can count categories
        return
    if claim.per:
        available, noun = len(scope.levels(claim.per, factors[claim.per])), "level"
    else:
        settings = scope.free_settings(factors)
        available, noun = len(settings), "setting"
        if settings == [{}]:
            fix = 'add a factor to "over", name a column of categories with "per", or remove "at_least".'
            yield ("at_least",), f'"at_least" has no settings to count; {fix}'
            return
    if claim.at_least > available:
        yield ("at_least",), f'"at_least" is {claim.at_least}, and the claim covers {count(available, noun)}; lower it.'


def _scoped_names(claim: Claim) -> list[tuple[str, str]]:
    named = [*(("where", name) for name in claim.where), ("per", claim.per), ("across", claim.across)]
    return [(key, name) for key, name in named if name]


def _unknown_factor(name: str, known: Sequence[str]) -> str:
    fix = suggest(name, known) if known else 'list its levels under "over".'
    return f'the claim names the factor "{name}"; {fix}'


def _unknown_levels(name: str, levels: Sequence[Level], known: Sequence[Level]) -> Iterator[str]:
    for level in levels:
        if not is_among(level, known):
            yield f'"{name}" has no level {level_text(level)}; choose from: {", ".join(map(level_text, known))}.'
