"""Train the router and score it on the test set."""

import argparse
import json
from collections import Counter
from pathlib import Path

import triage

DATA = Path(__file__).parent / "data"


def load(path: Path) -> tuple[list[str], list[str]]:
    pairs = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    return [text for _, text in pairs], [label for label, _ in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=13)
    parser.add_argument("--train", type=Path, default=DATA / "train.tsv")
    parser.add_argument("--test", type=Path, default=DATA / "test.tsv")
    opts = parser.parse_args()

    router = triage.train(*load(opts.train), seed=opts.seed)
    texts, gold = load(opts.test)
    guesses = [router.predict(text) for text in texts]

    n_gold, n_guessed = Counter(gold), Counter(guesses)
    hits = Counter(label for label, guess in zip(gold, guesses, strict=True) if label == guess)
    f1 = {label: 2 * hits[label] / (n_gold[label] + n_guessed[label]) for label in sorted(n_gold)}
    for label, score in f1.items():
        print(f"{label:<12} n={n_gold[label]:<5} F1={score:.3f}")
    print(json.dumps({"accuracy": hits.total() / len(gold), "macro_f1": round(sum(f1.values()) / len(f1), 4)}))


if __name__ == "__main__":
    main()
