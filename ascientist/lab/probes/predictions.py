"""The probes of a design whose data the host owns. It splits and scores, so none of them looks for a leak."""

from typing import Any

from ascientist.lab.arms import PREDICTION
from ascientist.lab.probes.averages import AverageWatcher, look_at_averages
from ascientist.lab.probes.cells import look_for_unread_code
from ascientist.lab.probes.fallbacks import FallbackWatcher, look_at_fallbacks, may_swallow, suspects
from ascientist.lab.probes.formulas import look_at_formulas, look_for_twins
from ascientist.lab.probes.learning import LearningWatcher, look_at_learning
from ascientist.lab.probes.repeats import OF_REPEATS
from ascientist.lab.probes.replies import look_at_replies
from ascientist.lab.probes.reruns import Reruns, close
from ascientist.lab.probes.work import WorkWatcher


def watch(reruns: Reruns, name: str) -> bool:
    """Runs the condition's last trial again under watch, and returns whether it gave the same."""
    look_for_twins(reruns, name)
    look_at_formulas(reruns, name)
    seed = reruns.seeds[-1]
    fallbacks = FallbackWatcher(reruns.source)
    averages = AverageWatcher(reruns.source, reruns.arms[name])
    learning = LearningWatcher(reruns.source)
    work = WorkWatcher(reruns.source)
    metrics = reruns.rerun(name, seed, fallbacks, averages, learning, work)
    reruns.note_faults(name, fallbacks, averages, work)  # with no leak to find, nothing rests on what is learned
    look_for_unread_code(reruns, name, work.ran)
    if metrics is None:
        reruns.note_unfinished(name, seed, watched=True)
    else:
        reruns.work[name] = work.counts(metrics)
        reruns.made.add("watched trials")
        look_at_learning(reruns, name, metrics, learning)
    if may_swallow(reruns.source):
        others = [other for other in suspects(reruns, name) if other != seed]
        for other in others[: min(8, len(reruns.seeds) // 10)]:
            reruns.watch(name, other, fallbacks, averages)
    look_at_fallbacks(reruns, name, fallbacks)
    look_at_averages(reruns, name, averages, fallbacks.errors())
    look_at_replies(reruns, name)
    first = reruns.arms[name][seed].metrics
    return metrics is not None and all(close(metrics[metric], first[metric]) for metric in reruns.repeatable)


def of_the_scores(observations: list[dict[str, Any]], scored: list[str]) -> list[dict[str, Any]]:
    """Puts what was seen of the predictions' fingerprint in words of the metrics that are scored from them."""
    kept = [seen for seen in observations if seen["metric"] != PREDICTION or not scored]
    for seen in observations:
        if seen["metric"] == PREDICTION and seen["kind"] in OF_REPEATS:
            cause = seen["evidence"].partition(". The")[2]
            evidence = f"{seen['condition']} gave other predictions when a trial was run again"
            evidence += f". The{cause}" if cause else ""
            kept += [{**seen, "metric": metric, "evidence": evidence} for metric in scored]
    return kept
