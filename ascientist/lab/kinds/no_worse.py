"""A treatment is not worse than a baseline by more than a margin."""

from dataclasses import dataclass

from ascientist.lab.kinds.equivalence import Equivalence


@dataclass(frozen=True)
class NoWorse(Equivalence):
    test = "no_worse"
