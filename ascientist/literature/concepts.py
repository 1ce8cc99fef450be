"""Splits an idea into atomic concepts, and ties each to a formula in a paper and to code in a repository."""

import keyword
import re
from collections.abc import Callable, Mapping, Sequence

from pydantic import BaseModel, Field

from ascientist.errors import BadReply
from ascientist.literature.repositories.snippets import Snippet
from ascientist.literature.search.passages import Match
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Text
from ascientist.records.ideas.idea import Idea
from ascientist.records.methods.method import Concept, InCode, InPaper
from ascientist.records.work.call import Step

MAX_CONCEPTS = 8
Search = Callable[[str], tuple[list[Match], list[Snippet]]]


class Atom(BaseModel):
    name: str = Field(description="a Python identifier")
    definition: Text
    without: str | None = Field(description="for a mechanism, what is done in its place when it is off; else null")
    search: Text = Field(description="words that a paper's passage or a function about it would have")


class Atoms(BaseModel):
    concepts: list[Atom] = Field(min_length=1)


class Quoted(BaseModel):
    passage: int
    quote: Text = Field(description="its formula or definition, copied exactly")


class Located(BaseModel):
    snippet: int
    first_line: int
    last_line: int


class Profile(BaseModel):
    in_paper: Quoted | None
    in_code: Located | None
    formula: str = Field(description="the concept as this method needs it, in LaTeX")
    notes: str = Field(description="how the sources differ from that, and what an implementer must mind")
    search_again: str | None = Field(description="other words, if something is missing that the sources should have")


def decompose(agent: Agent, idea: Idea, titles: Sequence[str], said: Sequence[str]) -> list[Concept]:
    def accept(reply: Atoms) -> list[Concept]:
        names = [atom.name for atom in reply.concepts]
        usable = all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
        if not usable or len(set(names) - {"lab", "trial"}) < len(names) or len(names) > MAX_CONCEPTS:
            raise Unusable(f"Give at most {MAX_CONCEPTS} concepts, each named by a Python identifier of its own.")
        return [Concept(**dict(atom)) for atom in reply.concepts]

    return agent.ask(Step(task="concepts", subject=idea.name), Atoms, accept, idea=idea, titles=titles, said=said)


def profile(agent: Agent, concept: Concept, search: Search, commits: Mapping[str, str], said: Sequence[str]) -> Concept:
    """Finds the concept in the papers and the code.

    A place that does not exist is sent back. If it is never put right, the concept is left as not found.
    """
    found, again = _ask_analyst(agent, concept, search(f"{concept.name} {concept.search}"), commits, said, 1)
    if again and not (found.in_paper and found.in_code):
        more, _ = _ask_analyst(agent, concept, search(again), commits, said, 2)
        if (more.in_paper and not found.in_paper) or (more.in_code and not found.in_code):
            found.notes = f"{found.notes} After a second search: {more.notes}".strip()
        found.in_paper = found.in_paper or more.in_paper
        found.in_code = found.in_code or more.in_code
    return found


def _ask_analyst(
    agent: Agent,
    concept: Concept,
    shown: tuple[list[Match], list[Snippet]],
    commits: Mapping[str, str],
    said: Sequence[str],
    iteration: int,
) -> tuple[Concept, str | None]:
    passages, snippets = shown
    found = concept.model_copy()

    def accept(reply: Profile) -> str | None:
        found.formula = reply.formula
        found.notes = reply.notes
        found.in_paper = _in_paper(reply.in_paper, passages) if reply.in_paper else None
        found.in_code = _in_code(reply.in_code, snippets, commits) if reply.in_code else None
        if reply.in_paper and not found.in_paper:
            raise Unusable("That passage does not have that quote. Copy a whole formula exactly, or give null.")
        if reply.in_code and not found.in_code:
            raise Unusable("That snippet does not have those lines. Give lines that it shows, or null.")
        return reply.search_again

    step = Step(task="profile", subject=concept.name, iteration=iteration)
    try:
        return found, agent.ask(step, Profile, accept, concept=concept, passages=passages, snippets=snippets, said=said)
    except BadReply:
        found.notes = f"{found.notes} The analyst gave no answer whose places could all be checked.".strip()
        return found, None


def _in_paper(quoted: Quoted, passages: Sequence[Match]) -> InPaper | None:
    bare = "".join(quoted.quote.split())
    if not 1 <= quoted.passage <= len(passages) or len(bare) < 8:
        return None
    passage = passages[quoted.passage - 1]
    found = re.search(r"\s*".join(map(re.escape, bare)), passage.text)
    return InPaper(paper=passage.paper, section=passage.section, quote=found[0]) if found else None


def _in_code(located: Located, snippets: Sequence[Snippet], commits: Mapping[str, str]) -> InCode | None:
    if not 1 <= located.snippet <= len(snippets):
        return None
    snippet = snippets[located.snippet - 1]
    first, last = located.first_line, located.last_line
    excerpt = "\n".join(snippet.lines[first - snippet.first : last - snippet.first + 1])[:6000]
    if not (snippet.first <= first <= last <= snippet.last and excerpt.strip()):
        return None
    name = snippet.repository
    return InCode(repository=name, commit=commits[name], path=snippet.path, lines=(first, last), excerpt=excerpt)
