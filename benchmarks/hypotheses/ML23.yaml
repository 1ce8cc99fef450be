version: 2
title: Do losses over pairs or lists rank better than regression?
hypothesis: They rank better than regression on single documents.
over:
  queries: [easy, noisy, sparse]
conditions:
  pointwise: linear regression on each document's grade
  pairwise: a linear RankNet
  listwise: a linear ListMLE
metrics:
  ndcg_10: {better: higher, range: [0, 1]}
  map_10: {better: higher, range: [0, 1]}
claims:
  - hypothesis: "H1: For two kinds of query or more, the loss over lists gains 0.03 of NDCG over regression."
    test: difference
    metric: ndcg_10
    treatment: listwise
    baseline: pointwise
    min_effect: 0.03
    at_least: 2
  - hypothesis: "H2: One of the two losses has a higher NDCG than regression for every kind of query."
    test: difference
    metric: ndcg_10
    treatment: {any_of: [pairwise, listwise], same: true}
    baseline: pointwise
    min_effect: 0
    at_least: 3
  - hypothesis: "H3: For two kinds or more, whichever loss is better there gains 0.02 of MAP over regression."
    test: difference
    metric: map_10
    treatment: {any_of: [pairwise, listwise]}
    baseline: pointwise
    min_effect: 0.02
    at_least: 2
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 30}
