"""How much work an idea is, from the parts that it needs and those that this study lacks."""

import re
import sys

from ascientist.records.ideas.idea import Effort, Idea
from ascientist.records.plans.resources import Resources

_SIZE = {"minor": 1, "moderate": 3, "major": 8}
_WHERE = {"available": 1, "build": 2, "external": 3}
_MISSING_CODEBLOCK = 2
_MISSING_PACKAGE = 1
_PACKAGE = re.compile(r"([A-Za-z][\w.-]*)(?: \(.*\))?")  # such as "nltk (for WordNet)"


def effort(idea: Idea, resources: Resources) -> Effort:
    lacks = [part.name for part in idea.parts if part.where != "available"]
    points = sum(_SIZE[part.effort] * _WHERE[part.where] for part in idea.parts)
    # Another tool's codeblocks were available there, and are not here.
    blocks = [name for name in idea.codeblocks if name not in resources.codeblocks]
    installed = {_normalised(name) for name in (*resources.machine.packages, *resources.codeblocks, "sklearn", "cpu")}
    named = [found[1] for text in idea.resources if (found := _PACKAGE.fullmatch(text))]
    packages = [name for name in named if _normalised(name) not in installed and name not in sys.stdlib_module_names]
    points += _MISSING_CODEBLOCK * len(blocks) + _MISSING_PACKAGE * len(packages)
    states_needs = idea.parts or idea.codeblocks or idea.resources
    return Effort(points=points if states_needs else None, lacks=list(dict.fromkeys([*lacks, *blocks, *packages])))


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower())
