version: 2
title: Mixtures for elongated clusters
hypothesis: For three elongated Gaussian clusters of random orientation in four dimensions, a full-covariance mixture recovers the clusters better than k-means when both are told the number of clusters.
unit: one simulated sample of 450 points
conditions:
  kmeans: k-means, five restarts, lowest inertia kept
  mixture: full-covariance Gaussian mixture, five restarts, highest likelihood kept
metrics:
  ari: {better: higher, range: [-1, 1]}
claims:
  - {test: difference, metric: ari, treatment: mixture, baseline: kmeans, min_effect: 0.05}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 24}
