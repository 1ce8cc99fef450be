version: 2
title: Which topic model is most coherent, and which recovers the newsgroups?
hypothesis: NMF is more coherent than LSA, and LDA recovers the groups better than LSA.
unit: one fit to each corpus, from a random start
design: {kind: simulation, fixed: [newsgroups]}
over:
  corpus: [distinct, computing, science]
conditions:
  lda: latent Dirichlet allocation with four topics
  nmf: non-negative factorisation with four topics
  lsa: a truncated SVD with four topics
metrics:
  coherence: {better: higher}
  ari: {better: higher, range: [-1, 1]}  # of each document's strongest topic against its newsgroup
claims:
  - hypothesis: "H1: On two corpora or more, NMF's topics are more coherent than LSA's."
    test: difference
    metric: coherence
    treatment: nmf
    baseline: lsa
    min_effect: 0
    at_least: 2
  - hypothesis: "H3: On two corpora or more, LDA is 0.03 ahead of LSA in the adjusted Rand index."
    test: difference
    metric: ari
    treatment: lda
    baseline: lsa
    min_effect: 0.03
    at_least: 2
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 30}
limits:
  - "H2: It counts the corpora on which two metrics have the same winner, and bounds that count from above. No test compares winners, and there is no `at_most`."
