"""Finds wording that a verdict does not bear out. It goes by phrases, so it knows English alone, and not all of it."""

import re
from collections.abc import Iterator, Sequence

from ascientist.records.runs.finding import ClaimResult
from ascientist.reports.paper.material import Material, Standing

_PHRASES = re.compile(
    r"\b(?:(?P<never>prov(?:es?|ed|en|ing)(?! to be| difficult)|state[- ]of[- ]the[- ]art|conclusively|definitively"
    r"|beyond (?:any )?doubt|guarantees? (?:better|higher|lower)|breakthrough|unprecedented)"
    r"|(?P<sure>confirm(?:s|ed|ing)?|validates?)"
    # Not "an established optimiser", nor "we establish a baseline".
    r"|(?P<settled>establish(?:es|ing|ed(?=\s*(?:[^\w\s]|$)| (?:that|an?|the|our|its?|this|by|as|in|on|for|with|against"
    r"|and|but|here|\w+ly|(?:finding|result|gain|effect|improvement|advantage|benefit|claim)s?)\b))?"
    r"(?! (?:an?|the|our) (?:\w+ )?(?:baseline|benchmark|protocol|notation)))"
    r"|(?P<denied>(?:does|did|do)(?: not|n't) (?:\w+ly )?(?:outperform|beat|improve|help)|fail(?:s|ed)? to "
    r"(?:outperform|beat|improve)|(?:is|was|were|are) (?:rejected|refuted|inconclusive|not supported|not significant))"
    r"|(?P<same>(?:has|had|have|makes?|made|is|was) no (?:effect|difference|impact)|(?:is|are|was|were) equivalent)"
    r"|(?P<fresh>fresh(?:ly (?:drawn|generated|sampled))? (?:data|samples?|draws?|seeds|rows))"
    r"|(?P<tested>significant(?:ly)?)"
    r"|(?P<win>outperform(?:s|ed|ing)?|beats?|surpass(?:es|ed)?|superior(?:ity)?|better than|wins|improv(?:es|ed)"
    r"|(?:clear|large|substantial|consistent|marked|strong|dramatic) (?:improvement|gain|advantage|benefit)s?"
    r"|(?:is|was|are|were) (?:\w+ly )?(?:effective|supported|more accurate|the best)|performs? best"
    r"|supports? (?:our|the|this) (?:hypothesis|claim)))\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:not|no|never|neither|nor|nothing|none|cannot|fail\w*|whether|if|unless|until|may|might|could|would|should"
    r"|hypothesi[sz]\w+ (?:is |was )?that|predict(?:ed|s)? that|expect\w*"
    r"|(?:claims?|claimed|states?|stated) (?:is |was )?that"
    r"|(?:aims?|meant|intended|designed|needed|required|order) to|rather than|only when)\b|n't\b",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?:[^.!?]|[.!?](?!\s+[^a-z\s]|\s*$))+[.!?]?")
_TURN = re.compile(r";|\b(?:but|yet|however|whereas|while|nevertheless|still)\b|, (?:and|so)\b", re.IGNORECASE)
_CONCESSION = re.compile(r"\s*(?:although|though|even though|despite|while)\b[^,]*,", re.IGNORECASE)
_OURS = re.compile(r"\b(?:we|our|proposed|here)\b", re.IGNORECASE)
_KNOCKED_OUT = re.compile(r"\b(?:without|switched off|knock\w*|remov\w+)", re.IGNORECASE)


def contradictions(
    words: str, references: Sequence[tuple[int, str]], citations: Sequence[int], material: Material
) -> Iterator[tuple[int, int, str]]:
    """Yields each phrase that goes too far: its start, its end and why. `references` and `citations` are positions."""
    for sentence in _SENTENCE.finditer(words):
        start, end = sentence.span()
        named = [name for at, name in references if start <= at < end]
        of_others = any(start <= at < end for at in citations) and not named and not _OURS.search(sentence[0])
        if of_others or sentence[0].endswith("?"):
            continue
        turns = [turn.end() for turn in _TURN.finditer(words, start, end)]
        if concession := _CONCESSION.match(words, start, end):
            turns.append(concession.end())
        for phrase in _PHRASES.finditer(words, start, end):
            first = max([start, *(at for at in turns if at <= phrase.start())])
            last = min([end, *(at for at in turns if at > phrase.start())])
            before, after = words[first : phrase.start()], words[phrase.end() : last]
            if _HEDGE.search(before):
                continue
            near = [name for at, name in references if first <= at < last]
            if phrase["fresh"]:
                why = _not_fresh(named, material)
            elif material.claims and not _of_plain_notebooks(named, material):
                claims = _bound(near, material) or _mentioned(before + after, material) or _bound(named, material)
                why = _against(phrase, before, after, claims, material)
            else:
                why = _untested(phrase, named, material)
            if why:
                yield *phrase.span(), f'"{phrase[0]}" goes too far in "{_quoted(sentence[0])}": {why}'


def _quoted(sentence: str) -> str:
    return re.sub("\ufffc+", "...", sentence).strip()[:160]


def _of_plain_notebooks(named: Sequence[str], material: Material) -> bool:
    tested = tuple(f"{source.name}." for source in material.sources if source.claims)
    return bool(named) and not any(name.startswith((*tested, "table.")) for name in named)


def _bound(names: Sequence[str], material: Material) -> list[Standing]:
    claims = [material.values[name].claim for name in names if name in material.values]
    return [material.standings[claim] for claim in dict.fromkeys(claims) if claim]


def _says(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name).replace('_', '[ _-]')}(?!\w)", text, re.IGNORECASE))


def _mentioned(text: str, material: Material) -> list[Standing]:
    """Finds the claims that the text names most of."""
    scores = [sum(_says(text, name) for name in _names_in(claim.result)) for claim in material.claims.values()]
    best = max(scores)
    return [claim for claim, score in zip(material.claims.values(), scores, strict=True) if score == best and best]


def _names_in(claim: ClaimResult) -> list[str]:
    of_rows = [claim.outcome, claim.predictor, *claim.baselines(), *claim.treatments()] if claim.outcome else []
    return [*claim.compared(), *claim.measured(), *filter(None, of_rows)]


def _against(phrase: re.Match[str], before: str, after: str, meant: list[Standing], material: Material) -> str | None:
    if phrase["never"]:
        return "no experiment here can show that."
    claims = meant or list(material.claims.values())

    def fits(claim: Standing) -> bool:
        result = claim.result
        below = result.ci[1] is not None and result.ci[1] < 0 and not claim.blocked
        if phrase["sure"]:
            return claim.confirmed
        if phrase["settled"]:
            return claim.established
        if phrase["same"]:
            equal = result.kind.asserts_sameness and claim.holds
            return equal or (result.verdict == "reject" and not below) or bool(_KNOCKED_OUT.search(before + after))
        if phrase["denied"]:
            return not claim.holds or result.kind.asserts_sameness or bool(_KNOCKED_OUT.search(before + after))
        if phrase["tested"]:
            worse = re.match(r" (?:worse|behind|hurt|harm|degrade)", after) is not None
            return not claim.blocked and (below if worse else claim.holds or (bool(meant) and result.p < 0.05))
        of_baseline = any(_says(before, name) for name in result.baselines())
        if of_baseline and not any(_says(before, name) for name in result.treatments()):
            return below and not result.kind.asserts_sameness
        return claim.holds and (not result.kind.asserts_sameness or "support" in phrase[0])

    fitting = [fits(claim) for claim in claims]
    if all(fitting) or (phrase["denied"] and any(fitting)):
        return None
    claim = next(claim for claim in claims if not fits(claim))
    advice = "" if len(claims) == 1 else " If you mean another claim, refer to its estimate in the same clause."
    words = f"{claim.words}, and not established" if phrase["settled"] else claim.words
    return f"the claim that {claim.result.statement()} is {words}.{advice}"


def _not_fresh(named: Sequence[str], material: Material) -> str | None:
    meant = [source for source in material.sources if any(name.startswith(f"{source.name}.") for name in named)]
    reused = [source.name for source in meant or material.sources if source.reused_data]
    return f"the trials of {reused[0]} reused data that earlier ones had seen." if reused else None


def _untested(phrase: re.Match[str], named: Sequence[str], material: Material) -> str | None:
    if phrase["never"] or phrase["sure"] or phrase["settled"]:
        return "no stated claim was tested here."
    abouts = " ".join(material.values[name].about for name in named if name in material.values)
    if phrase["tested"] and not re.search(r"\b(?:p|p.?val\w*|ci|interval)\b", abouts, re.IGNORECASE):
        return "the sentence refers to no test."
    return "the sentence refers to no value, table or figure." if phrase["win"] and not named else None
