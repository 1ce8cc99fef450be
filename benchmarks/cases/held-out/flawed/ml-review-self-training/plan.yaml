title: Self-training on unlabelled product reviews
hypothesis: With 40 labelled reviews, self-training on an unlabelled pool raises the accuracy of a sentiment classifier.
unit: one simulated corpus of 800 reviews
conditions:
  supervised: naive Bayes on the 40 labelled reviews
  self_trained: the same model after four rounds of self-training on the pool
metrics:
  accuracy: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: accuracy, treatment: self_trained, baseline: supervised, min_effect: 0.03}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
