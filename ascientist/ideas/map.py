"""Places on a plane for ideas, so that ideas in like words lie together.

Only nearness means something: t-SNE does not keep the larger distances.
"""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascientist.ideas.words import matrix
from ascientist.records.ideas.idea import Idea

Place = tuple[float, float]
LANDMARKS = 1200  # t-SNE lays these out, and every other idea goes beside the nearest of them
_KEPT = 0.7  # while this share of the ideas has a place, the map is not drawn again


def lay_out(ideas: Sequence[Idea], earlier: Mapping[str, Place]) -> dict[str, Place]:
    """Each idea's place, with both coordinates from 0 to 1."""
    rows = matrix(ideas)
    places = np.full((len(ideas), 2), 0.5)
    fixed = [at for at, idea in enumerate(ideas) if idea.id in earlier]
    if len(fixed) >= max(20, _KEPT * len(ideas)):
        places[fixed] = [earlier[ideas[at].id] for at in fixed]
    else:
        drawn = np.random.default_rng(0).permutation(len(ideas)).tolist()
        fixed = sorted(sorted(drawn, key=lambda at: bool(ideas[at].duplicate_of))[:LANDMARKS])
        places[fixed] = _spread(rows[fixed])
    landmarks = rows[fixed].T.tocsr()
    for at in sorted(set(range(len(ideas))) - set(fixed)):
        nearest = fixed[int((rows[at] @ landmarks).toarray().argmax())]
        beside = np.random.default_rng(zlib.crc32(ideas[at].id.encode())).normal(0, 0.25 / len(ideas) ** 0.5, 2)
        places[at] = places[nearest] + beside
    return {idea.id: (x, y) for idea, (x, y) in zip(ideas, places.clip(0, 1).round(4).tolist(), strict=True)}


def _spread(rows: Any) -> Any:
    size = rows.shape[0]
    if size < 4:
        return np.array([[0.3, 0.35], [0.7, 0.35], [0.5, 0.7]])[:size] if size > 1 else 0.5
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    distances = (1 - (rows @ rows.T).toarray()).clip(1e-3, 1)
    np.fill_diagonal(distances, 0)
    model = TSNE(metric="precomputed", init="random", perplexity=min(25, (size - 1) / 3), max_iter=500, random_state=0)
    with threadpool_limits(1):  # on a busy machine its threads spin, and take ten times as long
        places = model.fit_transform(distances).astype(float)
    places -= places.min(axis=0)
    return 0.04 + 0.92 * places / places.max(axis=0).clip(1e-9)
