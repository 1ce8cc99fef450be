"""Routing of repair requests."""

from .perceptron import Perceptron
from .vocab import Vocabulary


class Router:
    def __init__(self, vocab: Vocabulary, learner: Perceptron) -> None:
        self.vocab = vocab
        self.learner = learner

    def predict(self, text: str) -> str:
        return self.learner.predict(self.vocab.encode(text))


def train(texts: list[str], labels: list[str], seed: int) -> Router:
    vocab = Vocabulary(texts)
    learner = Perceptron(sorted(set(labels)), len(vocab))
    learner.fit([vocab.encode(text) for text in texts], labels, seed)
    return Router(vocab, learner)
