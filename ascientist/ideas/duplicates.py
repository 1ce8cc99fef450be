"""Ideas that one experiment would answer together.

Groups are joined by average linkage, the most alike first. An idea meets only the few that share its rarest terms, so
the work for each idea does not grow with the study.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from ascientist.ideas.words import Vocabulary, Weights, counts, gist, likeness, stem, words
from ascientist.records.ideas.idea import Idea

# Chosen on the "tune" pairs of benchmarks/duplicate-pairs.csv, for precision first: a false duplicate hides an idea.
# Those pairs all come from CodeScientist's ideas, so another field may fare worse.
BY_WORDS = 0.3
WITH_MEANING = 0.58  # for one part of the likeness in words and two parts of that in meaning
_UNLIKE, _PLAINLY_ALIKE = 0.1, 0.6  # outside this likeness in words, the embedder is not asked
_SHORT = 40  # terms. The fewer an idea has, the more of them it must share,
_SHORT_MARGIN = 0.35  # up to this much more
_OTHER_SUBJECT = 0.12  # the further likeness in words that is asked of ideas with a subject each of their own
_EMBEDDED = 6  # members, which stand for their group's meaning
_TERMS = 25
_PER_TERM = 20
_CANDIDATES = 6
_REVERSING = frozenset(
    """no not never cannot t fail fails worse worsens lower lowers less fewer reduce reduces decrease decreases hurt
    hurts harm harms degrade degrades slower slows underperform underperforms""".split()  # noqa: SIM905
)
Embed = Callable[[Sequence[str]], Any]  # a row of length 1 for each text, or None if there is no embedder


class _Group:
    """Ideas that are duplicates of each other.

    Its vector is the sum of its members', made when first needed: most stored ideas are never looked at.
    """

    def __init__(self, number: int, idea: Idea, found: Counter[str], vocabulary: Vocabulary) -> None:
        self.number = number  # the lower of two leads when they join
        self.members = [idea]
        self.terms = len(found)
        self.ancestors: set[str] = set()  # of its new members
        self.alone = False
        self.into: _Group | None = None
        self._vocabulary = vocabulary
        self._unweighed = [found]
        self._total: Weights = {}

    @property
    def total(self) -> Weights:
        while self._unweighed:
            self._add(self._vocabulary.weigh(self._unweighed.pop()))
        return self._total

    def current(self) -> "_Group":
        group = self
        while group.into:
            group = group.into
        return group

    def absorb(self, other: "_Group") -> None:
        self.members += other.members
        self.ancestors |= other.ancestors
        self._unweighed += other._unweighed
        self._add(other._total)
        other.into = self
        other.members = []
        other._unweighed = []
        other._total = {}

    def _add(self, vector: Weights) -> None:
        for term in vector.keys() & self._total.keys():
            vector[term] += self._total[term]
        self._total.update(vector)


class Groups:
    def __init__(self, stored: Mapping[str, Idea], embed: Embed) -> None:
        """`stored` is read again as it grows. Its groups gain members, and are never joined to each other."""
        self._stored = stored
        self._embed = embed
        self._vocabulary = Vocabulary([])
        self._groups: list[_Group] = []
        self._settled = 0
        self._by_term: dict[str, list[_Group]] = defaultdict(list)
        self._by_wording: dict[str, _Group] = {}

    def originals(self, new: Sequence[Idea], alone: Container[int] = ()) -> list[Idea | None]:
        """For each new idea, the earliest that it repeats, which may be among the new.

        That is never one in a group with its ancestors, and there is none for the places in `alone`.
        """
        coming = list(map(counts, new))
        if len(self._groups) + len(new) > 1.5 * self._vocabulary.size:  # its sense of what is rare is out of date
            self._rebuild(coming)
        self._settled = first = len(self._groups)
        pairs = []
        for at, idea in enumerate(new):
            group = self._add_group(idea, coming[at])
            group.ancestors = set(self._ancestors(idea))
            group.alone = at in alone
            same = self._by_wording[_wording(idea)].current()
            if same is not group and not self._barred(same, group):
                same.absorb(group)
            else:
                pairs += [(other, group) for other in self._candidates(group)]
        self._join(pairs)
        leaders = [group.current().members[0] for group in self._groups[first:]]
        return [None if leader is idea else leader for idea, leader in zip(new, leaders, strict=True)]

    def _rebuild(self, coming: Sequence[Counter[str]]) -> None:
        stored = list(map(counts, self._stored.values()))
        self._vocabulary = Vocabulary([*stored, *coming])
        self._groups = []
        self._by_term = defaultdict(list)
        self._by_wording = {}
        by_id: dict[str | None, _Group] = {}
        for idea, found in zip(self._stored.values(), stored, strict=True):
            by_id[idea.id] = group = self._add_group(idea, found)
            if idea.duplicate_of in by_id and idea.duplicate_of != idea.id:
                by_id[idea.duplicate_of].current().absorb(group)

    def _add_group(self, idea: Idea, found: Counter[str]) -> _Group:
        group = _Group(len(self._groups), idea, found, self._vocabulary)
        self._groups.append(group)
        self._by_wording.setdefault(_wording(idea), group)
        for term in found:
            self._by_term[term].append(group)
        return group

    def _candidates(self, group: _Group) -> list[_Group]:
        """Those with most of its weightiest terms, among the latest ideas to have each."""
        weighted = sorted((weight, term) for term, weight in group.total.items() if len(self._by_term[term]) > 1)
        shared: dict[_Group, float] = defaultdict(float)
        for weight, term in weighted[-_TERMS:]:
            for other in self._by_term[term][-_PER_TERM - 1 : -1]:
                shared[other] += weight * weight
        return sorted(shared, key=shared.__getitem__)[-_CANDIDATES:]

    def _join(self, pairs: Sequence[tuple[_Group, _Group]]) -> None:
        """Joins the pairs that are alike enough, the most alike first.

        A pair waits its turn on its words alone, and is judged afresh then, since its groups may have grown.
        """
        waiting = [(-self._margin(*pair, upper_bound=True), at) for at, pair in enumerate(pairs)]
        heapq.heapify(waiting)
        while waiting and waiting[0][0] < 0:
            _, at = heapq.heappop(waiting)
            first, second = sorted((group.current() for group in pairs[at]), key=lambda group: group.number)
            if first is second or self._barred(first, second):
                continue
            margin = self._margin(first, second)
            if margin <= 0:
                continue
            if waiting and margin < -waiting[0][0] - 0.005:
                heapq.heappush(waiting, (-margin, at))
            elif not _differ_in_claim(first.members[0], second.members[0], min(first.terms, second.terms) < _SHORT):
                first.absorb(second)

    def _margin(self, first: _Group, second: _Group, upper_bound: bool = False) -> float:
        """Above 0 where the groups are alike enough. `upper_bound` is the most that the embedder could make of it."""
        first, second = first.current(), second.current()
        in_words = likeness(first.total, second.total) / len(first.members) / len(second.members)
        short = _SHORT_MARGIN * max(0, 1 - min(first.terms, second.terms) / _SHORT)
        if in_words < _UNLIKE:
            return 0
        if in_words >= _PLAINLY_ALIKE + short / 2:
            return 1 + in_words
        if second.members[0].ratings:  # someone has read it, and took it for an idea of its own
            return 0
        if upper_bound:
            return max(in_words - BY_WORDS - short, (in_words + 2) / 3 - WITH_MEANING - short / 2)
        one, other = first.members[:_EMBEDDED], second.members[:_EMBEDDED]
        if _has_own_subject(one, second.total) and _has_own_subject(other, first.total):
            short += _OTHER_SUBJECT
        rows = self._embed([gist(idea) for idea in (*one, *other)])
        if rows is None:
            return in_words - BY_WORDS - short
        in_meaning = float((rows[: len(one)] @ rows[len(one) :].T).mean())
        return (in_words + 2 * in_meaning) / 3 - WITH_MEANING - short / 2

    def _barred(self, first: _Group, second: _Group) -> bool:
        if second.number < self._settled or second.alone:
            return True
        return bool(second.ancestors) and any(member.id in second.ancestors for member in first.members)

    def _ancestors(self, idea: Idea) -> Iterator[str]:
        waiting = list(idea.parents)
        seen = set(idea.parents)
        while waiting:
            if ancestor := self._stored.get(waiting.pop()):
                yield ancestor.id
                waiting += set(ancestor.parents) - seen
                seen.update(ancestor.parents)


def _wording(idea: Idea) -> str:
    return " ".join(idea.hypothesis.casefold().split()).rstrip(". ")


def _has_own_subject(ideas: Sequence[Idea], mentioned: Container[str]) -> bool:
    """Whether each idea names something, in both its name and its hypothesis, that the other group never mentions.

    Two methods that are tried in one setting share most of their words, but not these.
    """
    subjects = (set(map(stem, words(idea.name))) & set(map(stem, words(idea.hypothesis))) for idea in ideas)
    return all(any(word and word not in mentioned for word in subject) for subject in subjects)


def _differ_in_claim(idea: Idea, other: Idea, short: bool) -> bool:
    """Whether the hypotheses are one sentence with the claim reversed, or with one thing put in another's place.

    "Dropout helps on small tables" and "Mixup helps on small tables" share nearly every word, and are two ideas.
    """
    first, second = words(idea.hypothesis)[:80], words(other.hypothesis)[:80]
    if len(set(first) ^ set(second)) > 8:
        return False
    edits = [edit for edit in SequenceMatcher(None, first, second, autojunk=False).get_opcodes() if edit[0] != "equal"]
    if bool(_REVERSING.intersection(first)) != bool(_REVERSING.intersection(second)) and len(edits) <= 2:
        return True
    if not short and idea.description != other.description:
        return False
    if len(edits) > 3:
        return False
    first_stems = set(map(stem, first)) | {""}
    second_stems = set(map(stem, second)) | {""}
    for kind, first_start, first_end, second_start, second_end in edits:
        if kind == "replace":
            only_in_first = set(map(stem, first[first_start:first_end])) - second_stems
            only_in_second = set(map(stem, second[second_start:second_end])) - first_stems
            if only_in_first or only_in_second:
                return True
    return False
