title: A discriminant embedding for digit retrieval
hypothesis: Embeddings learned with a class-discriminant objective retrieve digits of the same class better than principal-component embeddings.
unit: one random split of 1000 digits into gallery and queries
conditions:
  principal: principal components, nearest gallery image
  discriminant: shrinkage discriminant projection, nearest gallery image
metrics:
  recall_at_1: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: recall_at_1, treatment: discriminant, baseline: principal, min_effect: 0.03}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
