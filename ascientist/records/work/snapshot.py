"""All of a study that a view shows, as it stood a moment ago."""

from dataclasses import dataclass, field

from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.plan import Experiment
from ascientist.records.runs.run import Run
from ascientist.records.settings import Settings
from ascientist.records.work.call import Usage
from ascientist.records.work.doing import Doing
from ascientist.records.work.operation import Operation


@dataclass
class Snapshot:
    papers: dict[str, Paper] = field(default_factory=dict)
    ideas: dict[str, Idea] = field(default_factory=dict)
    experiments: dict[str, Experiment] = field(default_factory=dict)
    runs: dict[str, Run] = field(default_factory=dict)
    operations: dict[str, Operation] = field(default_factory=dict)
    doings: list[Doing] = field(default_factory=list)  # the latest of coding agents
    usage: Usage = field(default_factory=Usage)
    settings: Settings = field(default_factory=Settings)
    problem: str = ""  # why the settings cannot be read
    revisions: dict[str, int] = field(default_factory=dict)
