"""What would a predictor that learns nothing score on a condition's own split?"""

from ascientist.lab.probes.leaks import Watched
from ascientist.lab.probes.reruns import Reruns


def look_at_trivial(reruns: Reruns, name: str, firsts: list[Watched]) -> None:
    pass
