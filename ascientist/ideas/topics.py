"""Names for the map's regions: the words that set the ideas of each apart from the rest."""

import math
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ascientist.ideas.map import Place
from ascientist.ideas.words import stem, words
from ascientist.records.ideas.idea import Idea

_FEWEST_IDEAS = 12  # fewer have room for their own names
_MOST_REGIONS = 14
_MOST_READ = 2000
_LEAST_SHARE = 0.25  # of a region's ideas that have a word of its name
_LEAST_LIFT = 1.5  # how much more often than the other ideas


class Topic(NamedTuple):
    name: str
    x: float
    y: float
    size: int


def topics(ideas: Sequence[Idea], places: Mapping[str, Place]) -> list[Topic]:
    """The largest first. A region whose ideas share no telling word has no name, and is left out."""
    placed = [idea for idea in ideas if idea.id in places]
    if len(placed) < _FEWEST_IDEAS:
        return []
    if len(placed) > _MOST_READ:
        placed = [placed[at] for at in sorted(np.random.default_rng(0).permutation(len(placed))[:_MOST_READ])]
    points = np.array([places[idea.id] for idea in placed])
    spellings: dict[str, Counter[str]] = {}
    stems = [_stems(idea, spellings) for idea in placed]
    everywhere = Counter(term for each in stems for term in each)
    regions = _regions(points)
    found: dict[frozenset[str], Topic] = {}
    for region, size in Counter(regions.tolist()).most_common():
        members = np.flatnonzero(regions == region)
        here = Counter(term for at in members for term in stems[at])
        telling = _telling(here, size, everywhere, len(placed))
        if telling:
            name = ", ".join(spellings[term].most_common(1)[0][0] for term in telling)
            x, y = np.median(points[[at for at in members if telling[0] in stems[at]]], axis=0).tolist()
            found.setdefault(frozenset(telling), Topic(name, x, y, size))
    return list(found.values())


def _stems(idea: Idea, spellings: dict[str, Counter[str]]) -> set[str]:
    found = set()
    for word in words(f"{idea.name} {idea.hypothesis}"[:400]):
        if (term := stem(word)) and len(word) > 2 and not word[0].isdigit():
            found.add(term)
            spellings.setdefault(term, Counter())[word[:24]] += 1
    return found


def _regions(points: np.ndarray) -> np.ndarray:
    from scipy.cluster.vq import kmeans2

    distinct = np.unique(points, axis=0)
    number = min(_MOST_REGIONS, round(math.sqrt(len(points) / 2)), len(distinct))
    starts = [distinct[0]]
    while len(starts) < number:  # each as far from the others as can be, so that a small island gets one too
        distances = np.linalg.norm(distinct[:, None] - np.array(starts), axis=2).min(axis=1)
        starts.append(distinct[distances.argmax()])
    with warnings.catch_warnings(action="ignore"):  # about a region that ends up empty
        return np.asarray(kmeans2(points, np.array(starts), iter=20, minit="matrix")[1])


def _telling(here: Counter[str], size: int, everywhere: Counter[str], total: int) -> list[str]:
    """Up to two stems that are common in the region, and rare outside it."""
    scores = {}
    for term, times in here.items():
        share = times / size
        elsewhere = (everywhere[term] - times + 1) / (total - size + 2)
        if times > 1 and size < total and share >= _LEAST_SHARE and share >= _LEAST_LIFT * elsewhere:
            scores[term] = share * math.log(share / elsewhere)
    return sorted(scores, key=lambda term: (-scores[term], term))[:2]
