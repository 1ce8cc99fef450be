version: 2
title: Neighbourhood correction for film ratings
hypothesis: A user-neighbourhood correction predicts held-out film ratings with lower error than user and film biases alone.
unit: one simulated table of 5000 ratings by 300 users of 200 films
conditions:
  biases: global mean with regularised user and film biases
  neighbourhood: the biases plus a weighted residual of similar users
metrics:
  rmse: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: rmse, treatment: neighbourhood, baseline: biases, min_effect: 0.02}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 30}
