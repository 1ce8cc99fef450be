"""Which true values is a metric scored against? The host compares that between conditions."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ascientist.lab.probes.reruns import Reruns

_MOST_CLASSES = 200
_MOST_FINGERPRINTS = 16


def are_classes(values: Any) -> bool:
    if values.dtype.kind == "f" and np.any(values % 1):
        return False
    return len(set(values.ravel().tolist())) <= min(_MOST_CLASSES, max(2, values.size // 3))


def fingerprint(values: Any) -> int:
    """Is the same for classes under other names, and for numbers in another order or about another centre."""
    if values.dtype.kind not in "iuf" or are_classes(values):
        codes: dict[Any, int] = {}
        return zlib.crc32(np.array([codes.setdefault(each, len(codes)) for each in values.ravel().tolist()]).tobytes())
    centred = values.astype(float) - values.astype(float).mean()
    return zlib.crc32(f"{values.size} {centred.std():.4g} {np.abs(centred).mean():.4g}".encode())


def note_truth(
    reruns: Reruns, kind: str, name: str, metric: str, seed: int, truths: Sequence[Any], parts: Sequence[Any] = ()
) -> None:
    """Observes the arrays of which one holds the true values. The first is the likeliest.

    `parts` are all that the trial scored against. The worst of the same groups is one truth, whichever group it is.
    """
    if not truths:
        return
    prints = list(dict.fromkeys(map(fingerprint, truths[: 4 * _MOST_FINGERPRINTS])))[:_MOST_FINGERPRINTS]
    if len(parts) > 1:
        prints.append(zlib.crc32(str(sorted(set(map(fingerprint, parts)))).encode()))
    facts: dict[str, Any] = {f"fingerprint_{number}": each for number, each in enumerate(prints)}
    first = truths[0]
    what = f"{len(first):,} labels"
    if first.dtype.kind in "iuf" and not are_classes(first):
        what = f"{len(first):,} values around {float(first.mean()):.3g}"
    reruns.observe(kind, name, f"{name} scores {metric} against {what}", metric, seed=seed, **facts)
