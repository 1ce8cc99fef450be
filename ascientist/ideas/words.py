"""Ideas as weighted words, which is how they are compared where there is no embedder."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from ascientist.records.ideas.idea import Idea
from ascientist.text import STOP_WORDS

Weights = dict[str, float]
# What any hypothesis says, whatever it is about.
_FILLER = frozenset(
    """achieve achieves analyze approach approaches based beat beats benefit benefits better boost boosts compare
    compared create develop effective effectively enable enables enhance enhances evaluate examine give gives help helps
    higher implement improve improved improves improving increase increases investigate lead leads make makes method
    methods outperform outperforms perform performance performs produce produces raise raises result results show shows
    significantly studies study studying test testing tests use used uses using versus vs yield yields""".split()  # noqa: SIM905
)
_READ = 1500  # characters of each field


def words(text: str) -> list[str]:
    return re.findall(r"[\u3040-\u9fff]|\d+(?:\.\d+)?|[^\W_\d\u3040-\u9fff]+", text.casefold())


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The word's stem, which is empty for a word that says nothing."""
    if word in STOP_WORDS or word in _FILLER:
        return ""
    return word if word[0].isdigit() else re.sub(r"(?<=...)(?:ing|ed|es|s|e)$", "", word)[:7]


def terms(text: str) -> set[str]:
    """Its stems, and each two that stand together."""
    stems = list(filter(None, map(stem, words(text[:_READ]))))
    return {*stems, *map(" ".join, pairwise(stems))}


def gist(idea: Idea) -> str:
    return f"{re.sub(r'[-_]', ' ', idea.name)}. {idea.hypothesis} {idea.description}"


def counts(idea: Idea) -> Counter[str]:
    """In how many of its fields each term stands. Its name counts twice, unless it only repeats the hypothesis."""
    texts = [idea.summary, idea.hypothesis, idea.description]
    if not idea.hypothesis.startswith(idea.name.removesuffix(" ...")):
        texts = [idea.name, idea.name, *texts]
    found: Counter[str] = Counter()
    for text in texts:
        found.update(terms(text))
    return found


class Vocabulary:
    """Weighs a term by how rare it is among these texts."""

    def __init__(self, texts: Iterable[Iterable[str]]) -> None:
        self.size = 0
        self._seen: Counter[str] = Counter()
        for text in texts:
            self.size += 1
            self._seen.update(iter(text))

    def weigh(self, found: Counter[str]) -> Weights:
        """A vector of length 1."""
        size = self.size + 3
        raw = {term: times * math.log(1 + size / (self._seen[term] + 3)) for term, times in found.items()}
        length = math.hypot(*raw.values())
        return {term: weight / length for term, weight in raw.items()}


def likeness(first: Weights, second: Weights) -> float:
    return sum(first[term] * second[term] for term in first.keys() & second.keys())


def matrix(ideas: Sequence[Idea]) -> Any:
    """A sparse row of length 1 for each idea."""
    from scipy.sparse import csr_matrix

    found = [counts(idea) for idea in ideas]
    vocabulary = Vocabulary(found)
    columns: dict[str, int] = {}
    values = []
    places = []
    ends = [0]
    for item in found:
        for term, weight in sorted(vocabulary.weigh(item).items()):
            values.append(weight)
            places.append(columns.setdefault(term, len(columns)))
        ends.append(len(values))
    return csr_matrix((values, places, ends), shape=(len(ideas), max(1, len(columns))), dtype="float32")
