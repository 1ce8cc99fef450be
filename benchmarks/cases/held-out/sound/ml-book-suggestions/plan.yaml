version: 2
title: Personalised book suggestions against the bestseller list
hypothesis: In simulated libraries where readers have low-dimensional tastes, item-based collaborative filtering puts a held-out book in the top ten more often than ranking by popularity.
unit: one simulated log of 400 readers and 120 books, one loan per reader held out and ranked against all unread books
conditions:
  popularity: unread books ranked by training loans
  item_cf: cosine item neighbours, neighbourhood size chosen on a validation loan
metrics:
  hit_rate: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: hit_rate, treatment: item_cf, baseline: popularity, min_effect: 0.05}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
