"""Packs items into as few bins of size 1 as it can."""

import random

SHUFFLE_SEED = 0


def pack(items):
    items = list(items)
    random.Random(SHUFFLE_SEED).shuffle(items)
    bins = []
    for item in items:
        fitting = [contents for contents in bins[-2:] if sum(contents) + item <= 1]
        if fitting:
            fitting[0].append(item)
        else:
            bins.append([item])
    return bins
