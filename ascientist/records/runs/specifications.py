"""The other reasonable analyses of a claim about rows, and what they mean for its finding."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from ascientist.lab.kinds.wording import as_words
from ascientist.records.base import Record
from ascientist.records.plans.claim import Claim
from ascientist.records.runs.challenge import Query
from ascientist.records.runs.checks import CheckStatus, FindingCheck
from ascientist.records.runs.finding import ClaimResult
from ascientist.text import count, joined, number

CHALLENGER = "the curve of specifications"
# "control" and "group" allow for one more column; "part" takes one group alone; "without" drops what the claim has.
SpecificationKind = Literal["planned", "control", "group", "part", "coding", "outliers", "cluster", "gaps", "without"]
Fate = Literal["stands", "undecided", "falls", "reverses"]
Weight = Literal["fails", "asks", "undecided", "none"]
_MOST_NAMED = 3
_OF_GROUPS = ("group", "part", "without")


class Specification(Record):
    kind: SpecificationKind
    about: str = Field(description='such as "within each species"')
    estimate: float = Field(description="in the claim's own units, and positive where it favours the claim")
    ci: tuple[float, float]
    rows: int
    fate: Fate
    remark: str = Field(default="", description="such as an odds ratio")

    def weight(self, claim: Claim) -> Weight:
        """Says what it does to the finding.

        Only a researcher knows whether a column comes before the two that a claim is about, so that is asked.
        """
        if self.fate == "stands" or self.kind in ("planned", "without"):
            return "none"
        if self.kind in ("control", "group", "part") and claim.randomised:
            return "none"
        if self.kind in ("group", "part") and self.fate == "reverses":
            return "fails"
        if self.kind == "part":
            return "none"
        if self.kind in ("control", "group", "cluster"):
            return "asks"
        return "undecided" if self.fate == "undecided" else "fails"

    def in_units(self, claim: Claim) -> tuple[float, float, float]:
        """Gives the estimate and its interval with the sign that the data have, and a rate's in points."""
        factor = (-1 if claim.direction == "negative" else 1) * (100 if claim.binary else 1)
        low, high = sorted(factor * end for end in self.ci)
        return factor * self.estimate, low, high

    def figures(self, claim: Claim) -> str:
        estimate, low, high = self.in_units(claim)
        return f"{_signed(estimate)}{' points' * claim.binary} (95% interval {_signed(low)} to {_signed(high)})"


class Curve(Record):
    claim: int = Field(ge=1, description="its number in the plan")
    specifications: list[Specification] = Field(min_length=1, description="the planned one first")
    not_computed: dict[str, SpecificationKind] = Field(default_factory=dict, description="the rows did not allow them")
    like_neighbours: bool = Field(default=False, description="whether rows or clusters are alike, as in a series")

    def unsettled(self, claim: Claim) -> list[str]:
        """Lists the controls and clusters that could explain the claim, and could not be tried."""
        kinds = ("cluster",) if claim.randomised else ("cluster", "control", "group")
        return [as_words(about) for about, kind in self.not_computed.items() if kind in kinds]

    def having(self, weight: Weight, claim: Claim) -> list[Specification]:
        return [each for each in self.specifications if each.weight(claim) == weight]

    def flips(self, claim: Claim) -> list[str]:
        """Gives a sentence for each change of sign between all the rows and their groups."""
        own = _signed(self.specifications[0].in_units(claim)[0])
        flipped = [each for each in self.specifications if each.fate == "reverses"]
        within, alone, without = ([each for each in flipped if each.kind == kind] for kind in _OF_GROUPS)
        return [
            f"The sign flips {as_words(each.about)}: the {claim.kind.noun} is then {each.figures(claim)}, not {own}."
            for each in [*(within or alone)[:_MOST_NAMED], *without[:1]]
        ]

    def question(self, claim: Claim) -> str:
        """Asks the researcher about the analyses that only their knowledge of the data can set aside."""
        asked = self.having("asks", claim)
        parts = []
        if controls := [each for each in asked if each.kind != "cluster"]:
            parts.append(
                f"The {claim.kind.noun} loses most of its size {_listed(controls, claim)}. Why is that no explanation "
                "of the finding? A column that follows from the two, or measures one of them again, would be none."
            )
        if clusters := [each for each in asked if each.kind == "cluster"]:
            parts.append(f"The {claim.kind.noun} could be chance {_listed(clusters, claim)}.")
            if any(each.ci[0] > 0 for each in clusters):
                parts.append("The hypothesis was chosen on the same clusters, and is not shown within them.")
            parts.append("Why can the rows count as independent?")
        if unsettled := self.unsettled(claim):
            parts.append(f"The rows allow no test {joined(unsettled)}. Why can that not explain the finding?")
        if self.like_neighbours:
            parts.append(
                "Neighbours in the table are alike in both columns, as in a series in time or on a map. The sealed "
                "rows then share the open rows' chance patterns. Why can they count as independent? A table that is "
                "only sorted would be no such series."
            )
        return " ".join(parts)

    def doubt(self, claim: Claim) -> str:
        """Says in brief what its question is about."""
        if asked := self.having("asks", claim):
            return f"It is in doubt {_listed(asked)}."
        if unsettled := self.unsettled(claim):
            return f"It could not be tested {unsettled[0]}."
        return "It could be chance, since neighbouring rows are alike."


def curve_check(curves: Sequence[Curve], claims: Sequence[ClaimResult], questions: Sequence[Query]) -> FindingCheck:
    status, message = _outcome(curves, claims, questions)
    return FindingCheck(name="challenged", status=status, message=message)


def _outcome(
    curves: Sequence[Curve], claims: Sequence[ClaimResult], questions: Sequence[Query]
) -> tuple[CheckStatus, str]:
    pairs = [(curve, claims[curve.claim - 1]) for curve in curves if curve.claim <= len(claims)]
    supported = {place for place, claim in enumerate(claims, 1) if claim.verdict == "support"}
    for curve, claim in pairs:
        if failing := curve.having("fails", claim):
            if any(each.kind in ("group", "part") for each in failing):
                return "failed", curve.flips(claim)[0]
            return "failed", f"The {claim.kind.noun} goes away {_listed(failing, claim)}."
    if not pairs or supported - {curve.claim for curve in curves}:
        return "not_done", "No other analysis of its rows has been tried."
    answered = {question.text for question in questions if question.answer}
    for curve, claim in pairs:
        if curve.question(claim) and curve.question(claim) not in answered:
            return "not_done", f"{curve.doubt(claim)} The researcher has yet to answer the question on that."
        if undecided := curve.having("undecided", claim):
            return "not_done", f"The rows are too few to tell whether it stands {_listed(undecided)}."
    if unanswered := sum(question.answer is None for question in questions):
        return "not_done", f"The researcher has yet to answer {count(unanswered, 'question')}."
    others = [each for curve in curves for each in curve.specifications[1:] if each.kind not in ("part", "without")]
    if not others:
        return "not_done", "The rows allowed no other analysis."
    standing = sum(each.fate == "stands" for each in others)
    message = f"It stands in {standing:,} of {len(others):,} other {'analysis' if len(others) == 1 else 'analyses'}"
    if standing < len(others):
        why = "the researcher has answered for the rest" if questions else "the rest do not bear on a randomised trial"
        message += f", and {why}"
    missing = [about for curve in curves for about, kind in curve.not_computed.items() if kind != "part"]
    return "passed", f"{message}. The rows allowed none {as_words(joined(missing))}." if missing else f"{message}."


def _listed(specifications: Sequence[Specification], claim: Claim | None = None) -> str:
    named = [
        as_words(each.about) + (f", where it is {each.figures(claim)}" if claim else "")
        for each in specifications[:_MOST_NAMED]
    ]
    if rest := len(specifications) - len(named):
        named.append(f"in {rest:,} more {'analysis' if rest == 1 else 'analyses'}")
    return "; and ".join(named) if claim else joined(named)


def _signed(value: float) -> str:
    return f"+{number(value)}" if value > 0 else number(value)
