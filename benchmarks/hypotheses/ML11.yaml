version: 2
title: Which detector finds planted anomalies best?
hypothesis: All four beat chance, the isolation forest beats the SVM, and the local factor can come first.
unit: one split of each table, with anomalies planted anew
over:
  table: [breast_cancer, wine, digits]
  rate: [0.05, 0.1]
conditions:
  isolation_forest: an isolation forest
  local_factor: the local outlier factor
  one_class_svm: a one-class SVM
  envelope: a robust ellipse
  chance: random scores
metrics:
  roc_auc: {better: higher, range: [0, 1]}
  pr_auc: {better: higher, range: [0, 1]}
claims:
  - hypothesis: "H1: With both rates averaged, the isolation forest has a higher ROC AUC than the SVM on two tables or more."
    test: difference
    metric: roc_auc
    treatment: isolation_forest
    baseline: one_class_svm
    min_effect: 0
    at_least: 2
    per: table
  - hypothesis: "H2: With a tenth anomalous, there is a table where the local factor leads all others in PR AUC."
    test: difference
    metric: pr_auc
    treatment: local_factor
    baseline: [isolation_forest, one_class_svm, envelope, chance]
    min_effect: 0
    where: {rate: 0.1}
    at_least: 1
  - hypothesis: &h3 "H3: Over all settings together, every detector is 0.1 of ROC AUC above chance."
    test: difference
    metric: roc_auc
    treatment: isolation_forest
    baseline: chance
    min_effect: 0.1
  - hypothesis: *h3
    test: difference
    metric: roc_auc
    treatment: local_factor
    baseline: chance
    min_effect: 0.1
  - hypothesis: *h3
    test: difference
    metric: roc_auc
    treatment: one_class_svm
    baseline: chance
    min_effect: 0.1
  - hypothesis: *h3
    test: difference
    metric: roc_auc
    treatment: envelope
    baseline: chance
    min_effect: 0.1
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 30}
