title: A compact gene panel for relapse
hypothesis: A panel of 25 genes predicts relapse in new patients more accurately than the whole expression profile.
unit: one simulated study of 120 patients and 1500 genes
conditions:
  all_genes: logistic regression on every gene
  panel: logistic regression on the 25 most differentially expressed genes
metrics:
  accuracy: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: accuracy, treatment: panel, baseline: all_genes, min_effect: 0.05}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
