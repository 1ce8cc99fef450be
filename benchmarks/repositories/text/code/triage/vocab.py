"""Tokens and bag-of-words vectors."""

import re
from collections import Counter

import numpy as np

MIN_COUNT = 3
STOPWORDS = {"a", "the", "our", "is", "has", "was", "in", "on", "at", "to", "as", "by"}


def tokenize(text: str) -> list[str]:
    return [tok for tok in re.findall(r"[a-z0-9']+", text.lower()) if tok not in STOPWORDS]


class Vocabulary:
    def __init__(self, texts: list[str]) -> None:
        counts = Counter(tok for text in texts for tok in tokenize(text))
        kept = sorted(tok for tok, n in counts.items() if n >= MIN_COUNT)
        self.index = {tok: i for i, tok in enumerate(kept)}

    def __len__(self) -> int:
        return len(self.index)

    def encode(self, text: str) -> np.ndarray:
        vec = np.zeros(len(self))
        for tok in tokenize(text):
            if tok in self.index:
                vec[self.index[tok]] += 1
        return vec
