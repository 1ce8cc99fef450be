"""What a finding's claims showed, in a line. A plan's title and prose have no part in it, since nothing tests them."""

from collections import Counter
from collections.abc import Sequence

from ascientist.lab.factors import in_words
from ascientist.records.plans.plan import StageName
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.records.runs.finding import ClaimResult, Finding, Part, Verdict, has_fallen
from ascientist.text import count, joined, number

_PAST: dict[Verdict, str] = {"support": "supported", "reject": "rejected", "inconclusive": "inconclusive"}


def headline(finding: Finding, stage: StageName) -> str:
    """The one claim with its outcome, or the count of each outcome."""
    claims = finding.claims
    data = " on simulated data" if finding.simulated else ""
    if not claims:
        return f"Exploratory{data}: the plan makes no claim"
    tally = Counter(_word(claim.verdict, finding, stage) for claim in claims)
    reservation = data + _reservation(finding, stage)
    if len(claims) == 1:
        (word,) = tally
        lead = "" if word in ("confirmed", "established") else "the claim that "
        return f"{word.capitalize()}{reservation}: {lead}{claims[0].statement()}"
    if len(tally) == 1:
        (word,) = tally
        return f"{'Both' if len(claims) == 2 else f'All {len(claims)}'} claims are {word}{reservation}"
    counts = [f"{times} {'is' if times == 1 else 'are'} {word}" for word, times in tally.most_common()]
    return f"Mixed{reservation}: of {len(claims)} claims, {joined(counts)}"


def outcome(verdict: Verdict, finding: Finding, stage: StageName) -> str:
    """One claim's verdict, with what a reader must know before relying on it."""
    return f"{_word(verdict, finding, stage)}{_reservation(finding, stage)}"


def with_claims(finding: Finding, stage: StageName) -> str:
    """The headline for a list that has no line for each claim."""
    if len(finding.claims) < 2:
        return headline(finding, stage)
    agree = len({claim.verdict for claim in finding.claims}) == 1
    claims = [claim.statement() if agree else f"{claim.statement()}: {claim.verdict}" for claim in finding.claims]
    return f"{headline(finding, stage)} ({'; '.join(claims)})"


def part_line(part: Part) -> str:
    line = f"{in_words(part.setting)}: {part.verdict}, {number(part.estimate)} ({interval_text(part.ci)})"
    return f"{line} for {part.pair}" if part.pair else line


def parts_tally(claim: ClaimResult) -> str:
    verdicts = [part.verdict for part in claim.parts]
    tally = ", ".join(f"{verdicts.count(verdict):,} {verdict}" for verdict in sorted(set(verdicts), reverse=True))
    return f"Its {count(len(verdicts), 'part')}: {tally}"


def is_mixed(claims: Sequence[ClaimResult]) -> bool:
    """Whether some claims are supported and others are not."""
    return len({claim.verdict == "support" for claim in claims}) > 1


def by_hypothesis(claims: Sequence[ClaimResult]) -> dict[str, list[tuple[int, ClaimResult]]]:
    """The claims, each with its number, under the words that they test. Those with no words are under ""."""
    groups: dict[str, list[tuple[int, ClaimResult]]] = {}
    for index, claim in enumerate(claims, 1):
        groups.setdefault(claim.hypothesis.strip(), []).append((index, claim))
    return groups


def shared_remarks(claims: Sequence[ClaimResult]) -> list[str]:
    """The remarks that all of several claims have, which need to be said only once."""
    if len(claims) < 2:
        return []
    first, *others = (claim.remarks() for claim in claims)
    return [remark for remark in first if all(remark in remarks for remarks in others)]


def own_remarks(claim: ClaimResult, claims: Sequence[ClaimResult]) -> list[str]:
    shared = shared_remarks(claims)
    return [remark for remark in claim.remarks() if remark not in shared]


def _word(verdict: Verdict, finding: Finding, stage: StageName) -> str:
    if verdict != "support" or stage != "full" or finding.blocked:
        return _PAST[verdict]
    return "established" if finding.established else "confirmed"


def _reservation(finding: Finding, stage: StageName) -> str:
    if any(flag.check == "veto" for flag in finding.flags):
        return ", but vetoed"
    if has_fallen(finding.flags):
        return f", but {'it' if len(finding.claims) == 1 else 'the finding'} fell to a rival"
    if finding.blocked:
        return ", but blocked"
    return "" if stage == "full" else " (pilot only)"
