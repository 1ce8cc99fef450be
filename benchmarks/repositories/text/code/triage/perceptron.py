"""Multiclass perceptron, with the weights averaged over epochs."""

import numpy as np

EPOCHS = 8


class Perceptron:
    def __init__(self, classes: list[str], n_features: int) -> None:
        self.classes = classes
        self.weights = np.zeros((len(classes), n_features))

    def fit(self, vectors: list[np.ndarray], labels: list[str], seed: int) -> None:
        rng = np.random.default_rng(seed)
        current = np.zeros_like(self.weights)
        for _ in range(EPOCHS):
            for i in rng.permutation(len(vectors)):
                gold = self.classes.index(labels[i])
                guess = np.argmax(current @ vectors[i])
                if guess != gold:
                    current[gold] += vectors[i]
                    current[guess] -= vectors[i]
            self.weights += current / EPOCHS

    def predict(self, vector: np.ndarray) -> str:
        return self.classes[np.argmax(self.weights @ vector)]
