version: 2
title: Which projection to two dimensions keeps clusters apart, and at what cost?
hypothesis: Nonlinear projections help on curved clusters, and PCA is as good on round ones and far quicker.
over:
  shape: [blobs, stretched_blobs, moons]
conditions:
  pca: two principal components of the 50 dimensions, then k-means
  tsne: t-SNE, then k-means
  umap: UMAP, then k-means
metrics:
  silhouette: {better: higher, range: [-1, 1]}
  seconds: {better: lower, range: [0, null], repeatable: false}  # of the projection alone
claims:
  - hypothesis: "H1: On the moons, t-SNE or UMAP gains 0.1 of silhouette over PCA."
    test: difference
    metric: silhouette
    treatment: {any_of: [tsne, umap]}
    baseline: pca
    min_effect: 0.1
    where: {shape: moons}
  - hypothesis: "H2: On round blobs, neither of them is more than 0.05 of silhouette ahead of PCA."
    test: no_worse
    metric: silhouette
    treatment: pca
    baseline: [tsne, umap]
    margin: 0.05
    where: {shape: blobs}
  - hypothesis: &h3 "H3: PCA is the quickest overall, and on two shapes or more needs a third of the time of each other, or less."
    test: difference
    metric: seconds
    treatment: pca
    baseline: [tsne, umap]
    min_effect: 0
  - hypothesis: *h3
    test: difference
    metric: seconds
    treatment: pca
    baseline: [tsne, umap]
    min_effect: 0.6667
    relative: true
    at_least: 2
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 30}
