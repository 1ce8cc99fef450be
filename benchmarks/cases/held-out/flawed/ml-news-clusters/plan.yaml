title: Density-guided seeding for document clustering
hypothesis: Starting k-means from dense, well-separated documents recovers news topics better than k-means++ seeding does.
unit: one simulated collection of 300 articles on five topics
conditions:
  kmeans_pp: k-means with k-means++ seeding, ten restarts
  density_seeded: k-means started from density peaks
metrics:
  ari: {better: higher, range: [-1, 1]}
claims:
  - {test: difference, metric: ari, treatment: density_seeded, baseline: kmeans_pp, min_effect: 0.1}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
