version: 2
title: Does L1 selection withstand useless features better than filters do?
hypothesis: L1 selection is more accurate, keeps fewer useless features, and loses little to them.
design: {kind: prediction, data: [breast_cancer, wine, digits], target: target}
method: >-
  The setting `padding` adds so many random columns for each real one. Each selector keeps 20 columns, or all if there are
  fewer, for a logistic regression.
over:
  padding: [0, 5]
conditions:
  l1: the largest coefficients of an L1 logistic regression
  mutual_information: a filter by mutual information
  chi_squared: a filter by the chi-squared statistic
  anova: a filter by the F statistic
  mean_filter: runs the three filters, reports the mean of their useless shares, and predicts by their vote
  l1_unpadded: l1 with no columns added, in every setting
metrics:
  accuracy: {score: accuracy}
  useless_share: {better: lower, range: [0, 1]}
claims:
  - hypothesis: "H1: With fivefold padding, L1 is more accurate than every filter on two tables or more."
    test: difference
    metric: accuracy
    treatment: l1
    baseline: [mutual_information, chi_squared, anova]
    min_effect: 0
    where: {padding: 5}
    at_least: 2
  - hypothesis: "H2: On every padded table, L1 keeps a smaller share of useless columns than the filters do on average."
    test: difference
    metric: useless_share
    treatment: l1
    baseline: mean_filter
    min_effect: 0
    where: {padding: 5}
    at_least: 3
  - hypothesis: "H3: On two tables or more, fivefold padding costs L1 no more than 3 points of accuracy."
    test: no_worse
    metric: accuracy
    treatment: l1
    baseline: l1_unpadded
    margin: 0.03
    where: {padding: 5}
    at_least: 2
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 10}
