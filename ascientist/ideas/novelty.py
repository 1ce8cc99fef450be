"""What to search for, and which of the retrieved papers are nearest to an idea."""

import re
from collections import Counter
from collections.abc import Sequence

from ascientist.ideas.duplicates import Embed
from ascientist.ideas.words import Vocabulary, counts, gist, likeness, stem, terms, words
from ascientist.records.ideas.idea import Idea, Neighbour

QUERY_WORDS = 6  # some services want every word to match
SHOWN = 5
_PASSAGE = 500


def query(idea: Idea) -> str:
    """The words that the idea comes back to most."""
    found = counts(idea)
    spelt: dict[str, str] = {}
    for word in words(gist(idea)):
        if stem(word) and len(word) > 1 and not word[0].isdigit():
            spelt.setdefault(stem(word), word)
    chosen = set(sorted(spelt, key=lambda term: -found[term])[:QUERY_WORDS])
    return " ".join(word for term, word in spelt.items() if term in chosen) or idea.name


def nearest(idea: Idea, retrieved: Sequence[Neighbour], embed: Embed) -> list[Neighbour]:
    """The nearest few, each with its similarity and the part of its passage that is most to the point.

    A similarity only orders one idea's list. It is much lower by words alone than by meaning.
    """
    texts = [f"{paper.title}. {paper.passage}" for paper in retrieved]
    rows = embed([gist(idea), *texts])
    if rows is not None:
        similarities = (rows[1:] @ rows[0]).tolist()
    else:
        found = [Counter(terms(text)) for text in texts]
        vocabulary = Vocabulary(found)
        own = vocabulary.weigh(counts(idea))
        similarities = [likeness(own, vocabulary.weigh(item)) for item in found]
    ranked = sorted(zip(similarities, retrieved, strict=True), key=lambda pair: -pair[0])[:SHOWN]
    return [
        paper.model_copy(update={"similarity": round(similarity, 2), "passage": _to_the_point(paper.passage, idea)})
        for similarity, paper in ranked
    ]


def _to_the_point(passage: str, idea: Idea) -> str:
    wanted = counts(idea).keys()
    starts = [0, *(found.end() for found in re.finditer(r"[.?!] ", passage[: max(0, len(passage) - _PASSAGE // 2)]))]
    start = max(starts, key=lambda at: len(terms(passage[at : at + _PASSAGE]) & wanted))
    rest = passage[start:]
    return rest if len(rest) <= _PASSAGE else rest[:_PASSAGE].rpartition(" ")[0] + " ..."
