version: 2
title: A linear autoencoder for track recommendation
hypothesis: A shallow linear autoencoder recommends held-out tracks better than item-based collaborative filtering.
unit: one simulated log of 400 listeners and 150 tracks, with one track held out per listener
conditions:
  item_knn: item-based nearest neighbours with cosine similarity
  autoencoder: closed-form linear autoencoder with a zero diagonal
metrics:
  hit_rate: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: hit_rate, treatment: autoencoder, baseline: item_knn, min_effect: 0.02}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
